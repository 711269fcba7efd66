//! Owned OpenCL handles, typed queries and memory ordered by references.
