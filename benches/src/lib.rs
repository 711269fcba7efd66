//! Benchmarks of Clastic beside raw calls and its peers.
