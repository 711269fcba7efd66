//! What most programs need: `use clastic::prelude::*;`.

pub use crate::{
    AsView, AsViewMut, Buffer, Context, Device, DeviceCopy, Error, Event, Graph, Image, Kernel,
    KernelParameters, Launch, LaunchConfig, LocalMem, Null, Param, Pinned, Plan, Platform, Program,
    Queue, Result, Sampler,
};
pub use crate::{
    Double2, Double3, Double4, Float2, Float3, Float4, Int2, Int3, Int4, Uchar4, Uint2, Uint3,
    Uint4,
};
