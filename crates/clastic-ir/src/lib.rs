//! The kernel IR of Clastic: verifier, optimiser, fuser and OpenCL C emitter.
