//! Checked OpenCL kernel launches and replayable graphs.
