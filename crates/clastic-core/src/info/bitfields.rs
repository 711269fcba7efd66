//! OpenCL's bitfields. Bits that have no name here are kept.

use super::decode::{Decode, readable};
use super::listing::{ToValue, Value};
use crate::sys;

macro_rules! bitfields {
    ($($(#[$doc:meta])* $name:ident $(or $narrow:ident)? { $($(#[doc = $flag_doc:tt])* $flag:ident = $constant:ident,)* })*) => {$(
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[repr(transparent)]
            pub struct $name: u64 {
                $($(#[doc = $flag_doc])* const $flag = sys::$constant;)*
                const _ = !0;
            }
        }

        impl $name {
            /// Wraps these bits, known or not.
            ///
            /// # Safety
            ///
            /// If the value goes on to a driver, each bit must be one that the driver defines for this bitfield.
            pub const unsafe fn new(bits: u64) -> Self {
                Self::from_bits_retain(bits)
            }

            /// The bits, including those that have no name.
            pub const fn raw(self) -> u64 {
                self.bits()
            }
        }

        impl Decode for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                u64::decode(bytes)$(.or_else(|| $narrow::decode(bytes).map(u64::from)))?.map(Self::from_bits_retain)
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Value {
                names(self.bits(), &[$((sys::$constant, stringify!($constant)),)*])
            }
        }

        readable!(in $name);
    )*};
}

fn names(bits: u64, known: &[(u64, &str)]) -> Value {
    let set = (0..u64::BITS)
        .map(|shift| 1 << shift)
        .filter(|bit| bits & bit != 0);
    let name = |bit| match known.iter().find(|(value, _)| *value == bit) {
        Some((_, name)) => (*name).to_owned(),
        None => format!("{bit:#x}"),
    };
    Value::List(set.map(name).map(Value::Text).collect())
}

bitfields! {
    /// What kind of processor a device is. Drivers may set several bits, so test with `contains`.
    DeviceType {
        /// The platform's own choice of device.
        DEFAULT = CL_DEVICE_TYPE_DEFAULT,
        /// The host's processor.
        CPU = CL_DEVICE_TYPE_CPU,
        /// A graphics processor.
        GPU = CL_DEVICE_TYPE_GPU,
        /// Dedicated hardware, such as an FPGA.
        ACCELERATOR = CL_DEVICE_TYPE_ACCELERATOR,
        /// A device that does not run OpenCL C.
        CUSTOM = CL_DEVICE_TYPE_CUSTOM,
    }

    /// What a device can run.
    ExecutionCapabilities {
        /// OpenCL kernels.
        EXEC_KERNEL = CL_EXEC_KERNEL,
        /// Functions of the host program.
        EXEC_NATIVE_KERNEL = CL_EXEC_NATIVE_KERNEL,
    }

    /// How a device handles one floating-point type.
    FPConfig {
        /// Subnormal numbers are not flushed to zero.
        DENORM = CL_FP_DENORM,
        /// Infinities and quiet NaNs exist.
        INF_NAN = CL_FP_INF_NAN,
        /// It can round to the nearest value, ties to even.
        ROUND_TO_NEAREST = CL_FP_ROUND_TO_NEAREST,
        /// It can round towards zero.
        ROUND_TO_ZERO = CL_FP_ROUND_TO_ZERO,
        /// It can round towards either infinity.
        ROUND_TO_INF = CL_FP_ROUND_TO_INF,
        /// It has a fused multiply-add.
        FMA = CL_FP_FMA,
        /// Basic arithmetic is done in software.
        SOFT_FLOAT = CL_FP_SOFT_FLOAT,
        /// Division and square root can be correctly rounded.
        CORRECTLY_ROUNDED_DIVIDE_SQRT = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    }

    /// The kinds of shared virtual memory that a device has.
    SVMCapabilities {
        /// Allocations that the host maps before it touches them.
        COARSE_GRAIN_BUFFER = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        /// Allocations that need no map.
        FINE_GRAIN_BUFFER = CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        /// All of the host's memory.
        FINE_GRAIN_SYSTEM = CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
        /// Atomic operations that the host and the device both observe.
        ATOMICS = CL_DEVICE_SVM_ATOMICS,
    }

    /// How a queue behaves, or what a device's queues can do.
    QueueProperties {
        /// Commands may overtake one another.
        OUT_OF_ORDER_EXEC_MODE_ENABLE = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        /// Commands are timed.
        PROFILING_ENABLE = CL_QUEUE_PROFILING_ENABLE,
        /// Kernels enqueue to it.
        ON_DEVICE = CL_QUEUE_ON_DEVICE,
        /// Kernels enqueue to it unless they name another.
        ON_DEVICE_DEFAULT = CL_QUEUE_ON_DEVICE_DEFAULT,
    }

    /// The levels of the memory hierarchy at which a device can be split.
    AffinityDomain {
        /// One part for each NUMA node.
        NUMA = CL_DEVICE_AFFINITY_DOMAIN_NUMA,
        /// One part for each level 4 cache.
        L4_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
        /// One part for each level 3 cache.
        L3_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
        /// One part for each level 2 cache.
        L2_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
        /// One part for each level 1 cache.
        L1_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
        /// The first of the above at which the device divides.
        NEXT_PARTITIONABLE = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
    }

    /// The flags with which a memory object was created.
    BufferFlagsInfo {
        /// Kernels read and write it.
        READ_WRITE = CL_MEM_READ_WRITE,
        /// Kernels only write it.
        WRITE_ONLY = CL_MEM_WRITE_ONLY,
        /// Kernels only read it.
        READ_ONLY = CL_MEM_READ_ONLY,
        /// Its storage is memory that the host supplied.
        USE_HOST_PTR = CL_MEM_USE_HOST_PTR,
        /// Its storage is memory that the host can reach.
        ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR,
        /// It began as a copy of host memory.
        COPY_HOST_PTR = CL_MEM_COPY_HOST_PTR,
        /// The host only writes it.
        HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY,
        /// The host only reads it.
        HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY,
        /// The host neither reads nor writes it.
        HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS,
        /// It is shared virtual memory that needs no map.
        SVM_FINE_GRAIN_BUFFER = CL_MEM_SVM_FINE_GRAIN_BUFFER,
        /// It is shared virtual memory with atomic operations.
        SVM_ATOMICS = CL_MEM_SVM_ATOMICS,
        /// One kernel both reads and writes the image.
        KERNEL_READ_AND_WRITE = CL_MEM_KERNEL_READ_AND_WRITE,
    }

    /// The qualifiers of a kernel's parameter.
    ArgTypeQualifier {
        /// It points to `const` data, or into constant memory.
        CONST = CL_KERNEL_ARG_TYPE_CONST,
        /// It is a `restrict` pointer.
        RESTRICT = CL_KERNEL_ARG_TYPE_RESTRICT,
        /// It points to `volatile` data.
        VOLATILE = CL_KERNEL_ARG_TYPE_VOLATILE,
        /// It is a pipe.
        PIPE = CL_KERNEL_ARG_TYPE_PIPE,
    }

    /// The orderings and scopes that a device's atomic operations or fences take.
    AtomicCapabilities {
        /// Relaxed ordering.
        ORDER_RELAXED = CL_DEVICE_ATOMIC_ORDER_RELAXED,
        /// Acquire and release orderings.
        ORDER_ACQ_REL = CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
        /// Sequentially consistent ordering.
        ORDER_SEQ_CST = CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
        /// The scope of one work-item.
        SCOPE_WORK_ITEM = CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
        /// The scope of one work-group.
        SCOPE_WORK_GROUP = CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
        /// The scope of one device.
        SCOPE_DEVICE = CL_DEVICE_ATOMIC_SCOPE_DEVICE,
        /// The scope of every device that shares the memory.
        SCOPE_ALL_DEVICES = CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
    }

    /// How far a device lets kernels launch kernels.
    ///
    /// PoCL 3.1 gives 32 bits, so for this one type that is a right size too.
    DeviceEnqueueCapabilities or u32 {
        /// It has queues on the device.
        SUPPORTED = CL_DEVICE_QUEUE_SUPPORTED,
        /// The default one can be replaced.
        REPLACEABLE_DEFAULT = CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
    }
}
