//! A stand-in OpenCL library that forwards to the real one, counts and misbehaves.
