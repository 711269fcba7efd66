//! OpenCL's enumerations. Vendors add values, so each is a number with named constants.

use std::fmt;

use super::decode::{Decode, Item, readable};
use super::listing::{ToValue, Value};
use crate::sys;

macro_rules! enums {
    ($($(#[$doc:meta])* $name:ident($raw:ty) { $($value:ident = $constant:ident,)* })*) => {$(
        $(#[$doc])*
        ///
        /// A value that has no name here is kept, and `Debug` shows its number.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name($raw);

        impl $name {
            $(
                #[doc = concat!("`", stringify!($constant), "`.")]
                pub const $value: Self = Self(sys::$constant as $raw);
            )*

            /// Wraps a value, known or not.
            pub const fn new(raw: $raw) -> Self {
                Self(raw)
            }

            /// The value as the driver has it.
            pub const fn raw(self) -> $raw {
                self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::$value => f.write_str(stringify!($value)),)*
                    Self(raw) => write!(f, "{}({raw:#x})", stringify!($name)),
                }
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Value {
                Value::Text(match *self {
                    $(Self::$value => stringify!($constant).to_owned(),)*
                    Self(raw) => format!("{raw:#x}"),
                })
            }
        }

        impl Decode for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                <$raw>::decode(bytes).map(Self)
            }
        }

        impl Item for $name {
            const SIZE: usize = size_of::<$raw>();
        }

        readable!(in $name);
    )*};
}

enums! {
    /// Whether a device's local memory is dedicated storage or a part of global memory.
    LocalMemType(u32) {
        NONE = CL_NONE,
        LOCAL = CL_LOCAL,
        GLOBAL = CL_GLOBAL,
    }

    /// What a device's cache of global memory holds.
    MemCacheType(u32) {
        NONE = CL_NONE,
        READ_ONLY_CACHE = CL_READ_ONLY_CACHE,
        READ_WRITE_CACHE = CL_READ_WRITE_CACHE,
    }

    /// A way to split a device.
    PartitionProperty(isize) {
        NONE = CL_NONE,
        EQUALLY = CL_DEVICE_PARTITION_EQUALLY,
        BY_COUNTS = CL_DEVICE_PARTITION_BY_COUNTS,
        BY_AFFINITY_DOMAIN = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
    }

    /// What a kernel may do with an image or pipe parameter.
    ArgAccessQualifier(u32) {
        READ_ONLY = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        WRITE_ONLY = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        READ_WRITE = CL_KERNEL_ARG_ACCESS_READ_WRITE,
        NONE = CL_KERNEL_ARG_ACCESS_NONE,
    }

    /// The address space of a kernel's parameter, or of what it points to.
    ArgAddressQualifier(u32) {
        GLOBAL = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        LOCAL = CL_KERNEL_ARG_ADDRESS_LOCAL,
        CONSTANT = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        PRIVATE = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    }

    /// How a program's last build, compilation or link went.
    BuildStatus(i32) {
        SUCCESS = CL_BUILD_SUCCESS,
        NONE = CL_BUILD_NONE,
        ERROR = CL_BUILD_ERROR,
        IN_PROGRESS = CL_BUILD_IN_PROGRESS,
    }

    /// How far a program is from being able to run.
    ProgramBinaryType(u32) {
        NONE = CL_PROGRAM_BINARY_TYPE_NONE,
        COMPILED_OBJECT = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        LIBRARY = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        EXECUTABLE = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    }

    /// What a memory object is.
    MemObjectType(u32) {
        BUFFER = CL_MEM_OBJECT_BUFFER,
        IMAGE1D = CL_MEM_OBJECT_IMAGE1D,
        IMAGE1D_ARRAY = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        IMAGE1D_BUFFER = CL_MEM_OBJECT_IMAGE1D_BUFFER,
        IMAGE2D = CL_MEM_OBJECT_IMAGE2D,
        IMAGE2D_ARRAY = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        IMAGE3D = CL_MEM_OBJECT_IMAGE3D,
        PIPE = CL_MEM_OBJECT_PIPE,
    }

    /// The channels of a pixel, in the order of their storage.
    ChannelOrder(u32) {
        R = CL_R,
        A = CL_A,
        RG = CL_RG,
        RA = CL_RA,
        RGB = CL_RGB,
        RGBA = CL_RGBA,
        BGRA = CL_BGRA,
        ARGB = CL_ARGB,
        ABGR = CL_ABGR,
        INTENSITY = CL_INTENSITY,
        LUMINANCE = CL_LUMINANCE,
        DEPTH = CL_DEPTH,
        RX = CL_Rx,
        RGX = CL_RGx,
        RGBX = CL_RGBx,
        SRGB = CL_sRGB,
        SRGBX = CL_sRGBx,
        SRGBA = CL_sRGBA,
        SBGRA = CL_sBGRA,
    }

    /// How the channels of a pixel are stored.
    ChannelType(u32) {
        SNORM_INT8 = CL_SNORM_INT8,
        SNORM_INT16 = CL_SNORM_INT16,
        UNORM_INT8 = CL_UNORM_INT8,
        UNORM_INT16 = CL_UNORM_INT16,
        UNORM_SHORT_565 = CL_UNORM_SHORT_565,
        UNORM_SHORT_555 = CL_UNORM_SHORT_555,
        UNORM_INT_101010 = CL_UNORM_INT_101010,
        UNORM_INT_101010_2 = CL_UNORM_INT_101010_2,
        SIGNED_INT8 = CL_SIGNED_INT8,
        SIGNED_INT16 = CL_SIGNED_INT16,
        SIGNED_INT32 = CL_SIGNED_INT32,
        UNSIGNED_INT8 = CL_UNSIGNED_INT8,
        UNSIGNED_INT16 = CL_UNSIGNED_INT16,
        UNSIGNED_INT32 = CL_UNSIGNED_INT32,
        HALF_FLOAT = CL_HALF_FLOAT,
        FLOAT = CL_FLOAT,
    }

    /// What a sampler gives for coordinates outside the image.
    AddressingMode(u32) {
        NONE = CL_ADDRESS_NONE,
        CLAMP_TO_EDGE = CL_ADDRESS_CLAMP_TO_EDGE,
        CLAMP = CL_ADDRESS_CLAMP,
        REPEAT = CL_ADDRESS_REPEAT,
        MIRRORED_REPEAT = CL_ADDRESS_MIRRORED_REPEAT,
    }

    /// What a sampler gives for coordinates between pixels.
    FilterMode(u32) {
        NEAREST = CL_FILTER_NEAREST,
        LINEAR = CL_FILTER_LINEAR,
    }

    /// How far a command has come. A negative value is the error with which it failed.
    ExecutionStatus(i32) {
        QUEUED = CL_QUEUED,
        SUBMITTED = CL_SUBMITTED,
        RUNNING = CL_RUNNING,
        COMPLETE = CL_COMPLETE,
    }

    /// The command that an event stands for.
    CommandType(u32) {
        NDRANGE_KERNEL = CL_COMMAND_NDRANGE_KERNEL,
        TASK = CL_COMMAND_TASK,
        NATIVE_KERNEL = CL_COMMAND_NATIVE_KERNEL,
        READ_BUFFER = CL_COMMAND_READ_BUFFER,
        WRITE_BUFFER = CL_COMMAND_WRITE_BUFFER,
        COPY_BUFFER = CL_COMMAND_COPY_BUFFER,
        READ_IMAGE = CL_COMMAND_READ_IMAGE,
        WRITE_IMAGE = CL_COMMAND_WRITE_IMAGE,
        COPY_IMAGE = CL_COMMAND_COPY_IMAGE,
        COPY_IMAGE_TO_BUFFER = CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        COPY_BUFFER_TO_IMAGE = CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        MAP_BUFFER = CL_COMMAND_MAP_BUFFER,
        MAP_IMAGE = CL_COMMAND_MAP_IMAGE,
        UNMAP_MEM_OBJECT = CL_COMMAND_UNMAP_MEM_OBJECT,
        MARKER = CL_COMMAND_MARKER,
        ACQUIRE_GL_OBJECTS = CL_COMMAND_ACQUIRE_GL_OBJECTS,
        RELEASE_GL_OBJECTS = CL_COMMAND_RELEASE_GL_OBJECTS,
        READ_BUFFER_RECT = CL_COMMAND_READ_BUFFER_RECT,
        WRITE_BUFFER_RECT = CL_COMMAND_WRITE_BUFFER_RECT,
        COPY_BUFFER_RECT = CL_COMMAND_COPY_BUFFER_RECT,
        USER = CL_COMMAND_USER,
        BARRIER = CL_COMMAND_BARRIER,
        MIGRATE_MEM_OBJECTS = CL_COMMAND_MIGRATE_MEM_OBJECTS,
        FILL_BUFFER = CL_COMMAND_FILL_BUFFER,
        FILL_IMAGE = CL_COMMAND_FILL_IMAGE,
        SVM_FREE = CL_COMMAND_SVM_FREE,
        SVM_MEMCPY = CL_COMMAND_SVM_MEMCPY,
        SVM_MEMFILL = CL_COMMAND_SVM_MEMFILL,
        SVM_MAP = CL_COMMAND_SVM_MAP,
        SVM_UNMAP = CL_COMMAND_SVM_UNMAP,
        SVM_MIGRATE_MEM = CL_COMMAND_SVM_MIGRATE_MEM,
    }
}
