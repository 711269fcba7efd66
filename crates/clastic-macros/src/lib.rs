//! The procedural macros of Clastic.
