//! The OpenCL library, opened at run time.
