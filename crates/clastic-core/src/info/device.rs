//! The queries that a device answers.

use super::bitfields::*;
use super::{
    LocalMemType, MemCacheType, NameVersion, Need, OclInfo, PartitionProperty, PciBusInfo, Reply,
    Source, Uuid, info,
};
use crate::{Device, Result, Version, call, sys};

impl OclInfo for Device {
    type Param = sys::cl_device_info;
}

impl Source for Device {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        // SAFETY: `self` keeps the device alive, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetDeviceInfo(
                self.as_raw(),
                query,
                reply.size,
                reply.value,
                reply.size_ret
            ))
        }
    }

    fn meet(&self, need: Need, what: &str) -> Result<()> {
        let met = match need {
            Need::Version(version) => self.version()? >= version,
            Need::Extension(name) => self.has_extension(name)?,
        };
        self.require_that(met, what, need)
    }
}

info! {
    Device:
    /// The device's name.
    name: String = CL_DEVICE_NAME;
    /// Who makes the device.
    vendor: String = CL_DEVICE_VENDOR;
    /// The vendor's PCI identifier, or one that Khronos gave it.
    vendor_id: u32 = CL_DEVICE_VENDOR_ID;
    /// What kind of processor it is.
    device_type: DeviceType = CL_DEVICE_TYPE;
    /// The version as the driver words it; [`version`](Self::version) has the numbers.
    version_string: String = CL_DEVICE_VERSION;
    /// The version of OpenCL, with its patch number.
    numeric_version: Version = CL_DEVICE_NUMERIC_VERSION, since 3.0;
    /// The driver's own version.
    driver_version: String = CL_DRIVER_VERSION;
    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    profile: String = CL_DEVICE_PROFILE;
    /// The newest conformance test suite that it has passed.
    latest_conformance_version_passed: String = CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, since 3.0;
    /// Whether it can run commands now.
    available: bool = CL_DEVICE_AVAILABLE;
    /// What identifies the device across processes and APIs.
    uuid: Uuid = CL_DEVICE_UUID_KHR, with "cl_khr_device_uuid";
    /// What identifies the driver across processes and APIs.
    driver_uuid: Uuid = CL_DRIVER_UUID_KHR, with "cl_khr_device_uuid";
    /// Whether [`luid`](Self::luid) and [`node_mask`](Self::node_mask) mean anything.
    luid_valid: bool = CL_DEVICE_LUID_VALID_KHR, with "cl_khr_device_uuid";
    /// What identifies the adapter to Windows.
    luid: [u8; 8] = CL_DEVICE_LUID_KHR, with "cl_khr_device_uuid";
    /// Which node of that adapter the device is.
    node_mask: u32 = CL_DEVICE_NODE_MASK_KHR, with "cl_khr_device_uuid";
    /// Where it sits on the PCI bus.
    pci_bus_info: PciBusInfo = CL_DEVICE_PCI_BUS_INFO_KHR, with "cl_khr_pci_bus_info";

    /// The extensions, separated by spaces; [`extensions`](Self::extensions) splits them.
    extensions_string: String = CL_DEVICE_EXTENSIONS;
    /// The extensions, each with its version.
    extensions_with_version: Vec<NameVersion> = CL_DEVICE_EXTENSIONS_WITH_VERSION, since 3.0;
    /// Whether it can build programs from source.
    compiler_available: bool = CL_DEVICE_COMPILER_AVAILABLE;
    /// Whether it can link programs.
    linker_available: bool = CL_DEVICE_LINKER_AVAILABLE;
    /// The newest OpenCL C that it supports in full, as the driver words it.
    opencl_c_version: String = CL_DEVICE_OPENCL_C_VERSION;
    /// Every version of OpenCL C that its compiler accepts.
    opencl_c_all_versions: Vec<NameVersion> = CL_DEVICE_OPENCL_C_ALL_VERSIONS, since 3.0;
    /// The optional parts of OpenCL C 3.0 that it has.
    opencl_c_features: Vec<NameVersion> = CL_DEVICE_OPENCL_C_FEATURES, since 3.0;
    /// The intermediate languages that it loads, such as `SPIR-V_1.2`, separated by spaces.
    il_version: String = CL_DEVICE_IL_VERSION, since 2.1;
    /// The intermediate languages, each with its version.
    ils_with_version: Vec<NameVersion> = CL_DEVICE_ILS_WITH_VERSION, since 3.0;
    /// The names of its built-in kernels, separated by semicolons.
    built_in_kernels: String = CL_DEVICE_BUILT_IN_KERNELS;
    /// The built-in kernels, each with its version.
    built_in_kernels_with_version: Vec<NameVersion> = CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, since 3.0;
    /// What it can run.
    execution_capabilities: ExecutionCapabilities = CL_DEVICE_EXECUTION_CAPABILITIES;

    /// Compute units that can run work-groups in parallel.
    max_compute_units: u32 = CL_DEVICE_MAX_COMPUTE_UNITS;
    /// The highest clock rate, in MHz.
    max_clock_frequency: u32 = CL_DEVICE_MAX_CLOCK_FREQUENCY;
    /// The most dimensions that a launch can have.
    max_work_item_dimensions: u32 = CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS;
    /// The largest extent of a work-group in each dimension.
    max_work_item_sizes: Vec<usize> = CL_DEVICE_MAX_WORK_ITEM_SIZES;
    /// The most work-items in a group. A kernel's own limit may be lower.
    max_work_group_size: usize = CL_DEVICE_MAX_WORK_GROUP_SIZE;
    /// What a group's size should be a multiple of.
    preferred_work_group_size_multiple: usize = CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, since 3.0;
    /// Whether a launch can end in a partial group.
    non_uniform_work_group_support: bool = CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, since 3.0;
    /// Whether kernels have `work_group_reduce_add` and its relatives.
    work_group_collective_functions_support: bool = CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, since 3.0;
    /// The most sub-groups in a work-group, or zero if it has none.
    max_num_sub_groups: u32 = CL_DEVICE_MAX_NUM_SUB_GROUPS, since 2.1;
    /// Whether one sub-group can wait for another without deadlock.
    sub_group_independent_forward_progress: bool = CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, since 2.1;
    /// The most bytes that a kernel's arguments can take together.
    max_parameter_size: usize = CL_DEVICE_MAX_PARAMETER_SIZE;
    /// Bytes that one launch can print.
    printf_buffer_size: usize = CL_DEVICE_PRINTF_BUFFER_SIZE;

    /// The width of `char` vector that kernels do best to use.
    preferred_vector_width_char: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR;
    /// The width of `short` vector that kernels do best to use.
    preferred_vector_width_short: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT;
    /// The width of `int` vector that kernels do best to use.
    preferred_vector_width_int: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT;
    /// The width of `long` vector that kernels do best to use.
    preferred_vector_width_long: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG;
    /// The width of `half` vector that kernels do best to use, or zero without the type.
    preferred_vector_width_half: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF;
    /// The width of `float` vector that kernels do best to use.
    preferred_vector_width_float: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT;
    /// The width of `double` vector that kernels do best to use, or zero without the type.
    preferred_vector_width_double: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
    /// Lanes of `char` in one machine vector.
    native_vector_width_char: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR;
    /// Lanes of `short` in one machine vector.
    native_vector_width_short: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT;
    /// Lanes of `int` in one machine vector.
    native_vector_width_int: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_INT;
    /// Lanes of `long` in one machine vector.
    native_vector_width_long: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG;
    /// Lanes of `half` in one machine vector, or zero without the type.
    native_vector_width_half: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF;
    /// Lanes of `float` in one machine vector.
    native_vector_width_float: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
    /// Lanes of `double` in one machine vector, or zero without the type.
    native_vector_width_double: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE;
    /// How it handles `half`.
    half_fp_config: FPConfig = CL_DEVICE_HALF_FP_CONFIG, with "cl_khr_fp16";
    /// How it handles `float`.
    single_fp_config: FPConfig = CL_DEVICE_SINGLE_FP_CONFIG;
    /// How it handles `double`: empty if it has no such type.
    double_fp_config: FPConfig = CL_DEVICE_DOUBLE_FP_CONFIG;

    /// The width of a global pointer: 32 or 64.
    address_bits: u32 = CL_DEVICE_ADDRESS_BITS;
    /// Whether it stores the lowest byte first.
    endian_little: bool = CL_DEVICE_ENDIAN_LITTLE;
    /// Bytes of global memory.
    global_mem_size: u64 = CL_DEVICE_GLOBAL_MEM_SIZE;
    /// The largest memory object that it promises, in bytes.
    max_mem_alloc_size: u64 = CL_DEVICE_MAX_MEM_ALLOC_SIZE;
    /// What a sub-buffer's offset must be a multiple of, in bits.
    mem_base_addr_align: u32 = CL_DEVICE_MEM_BASE_ADDR_ALIGN;
    /// The smallest alignment that suits every type, in bytes.
    min_data_type_align_size: u32 = CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE;
    /// Whether its memory corrects errors.
    error_correction_support: bool = CL_DEVICE_ERROR_CORRECTION_SUPPORT;
    /// Whether it shares its memory with the host.
    host_unified_memory: bool = CL_DEVICE_HOST_UNIFIED_MEMORY;
    /// What its cache of global memory holds.
    global_mem_cache_type: MemCacheType = CL_DEVICE_GLOBAL_MEM_CACHE_TYPE;
    /// Bytes in that cache.
    global_mem_cache_size: u64 = CL_DEVICE_GLOBAL_MEM_CACHE_SIZE;
    /// Bytes in a line of that cache.
    global_mem_cacheline_size: u32 = CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE;
    /// Whether local memory is dedicated storage.
    local_mem_type: LocalMemType = CL_DEVICE_LOCAL_MEM_TYPE;
    /// Bytes of local memory that a work-group can use.
    local_mem_size: u64 = CL_DEVICE_LOCAL_MEM_SIZE;
    /// The largest buffer that a `constant` parameter takes, in bytes.
    max_constant_buffer_size: u64 = CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE;
    /// The most `constant` parameters in a kernel.
    max_constant_args: u32 = CL_DEVICE_MAX_CONSTANT_ARGS;
    /// The largest variable at program scope, in bytes.
    max_global_variable_size: usize = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, since 2.0;
    /// Bytes of such variables that it handles without slowing down.
    global_variable_preferred_total_size: usize = CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, since 2.0;
    /// Whether a pointer can leave its address space unstated.
    generic_address_space_support: bool = CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, since 3.0;
    /// Kinds of shared virtual memory that the device supports.
    svm_capabilities: SVMCapabilities = CL_DEVICE_SVM_CAPABILITIES, since 2.0;
    /// The orderings and scopes of its atomic operations.
    atomic_memory_capabilities: AtomicCapabilities = CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, since 3.0;
    /// The orderings and scopes of its fences.
    atomic_fence_capabilities: AtomicCapabilities = CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, since 3.0;
    /// The best alignment in bytes for an atomic shared with the host; zero means its own size.
    preferred_platform_atomic_alignment: u32 = CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, since 2.0;
    /// The best alignment in bytes for an atomic in global memory; zero means its own size.
    preferred_global_atomic_alignment: u32 = CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, since 2.0;
    /// The best alignment in bytes for an atomic in local memory; zero means its own size.
    preferred_local_atomic_alignment: u32 = CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, since 2.0;

    /// Whether it has images and samplers.
    image_support: bool = CL_DEVICE_IMAGE_SUPPORT;
    /// The widest 1D or 2D image, in pixels.
    image2d_max_width: usize = CL_DEVICE_IMAGE2D_MAX_WIDTH;
    /// The tallest 2D image, in pixels.
    image2d_max_height: usize = CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    /// The widest 3D image, in pixels.
    image3d_max_width: usize = CL_DEVICE_IMAGE3D_MAX_WIDTH;
    /// The tallest 3D image, in pixels.
    image3d_max_height: usize = CL_DEVICE_IMAGE3D_MAX_HEIGHT;
    /// The deepest 3D image, in pixels.
    image3d_max_depth: usize = CL_DEVICE_IMAGE3D_MAX_DEPTH;
    /// The most pixels in a 1D image over a buffer.
    image_max_buffer_size: usize = CL_DEVICE_IMAGE_MAX_BUFFER_SIZE;
    /// The most layers in an array of images.
    image_max_array_size: usize = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
    /// What a row of a 2D image over a buffer must be a multiple of, in pixels; zero if it has no such images.
    image_pitch_alignment: u32 = CL_DEVICE_IMAGE_PITCH_ALIGNMENT, since 2.0;
    /// What the address of such an image must be a multiple of, in pixels.
    image_base_address_alignment: u32 = CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, since 2.0;
    /// The most `read_only` images in a kernel.
    max_read_image_args: u32 = CL_DEVICE_MAX_READ_IMAGE_ARGS;
    /// The most `write_only` images in a kernel.
    max_write_image_args: u32 = CL_DEVICE_MAX_WRITE_IMAGE_ARGS;
    /// The most `read_write` images in a kernel.
    max_read_write_image_args: u32 = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, since 2.0;
    /// The most samplers in a kernel.
    max_samplers: u32 = CL_DEVICE_MAX_SAMPLERS;

    /// Whether it has pipes, which every 2.x device does.
    pipe_support: bool = CL_DEVICE_PIPE_SUPPORT, since 3.0;
    /// The most pipes in a kernel.
    max_pipe_args: u32 = CL_DEVICE_MAX_PIPE_ARGS, since 2.0;
    /// The most reservations that a work-item can hold on one pipe.
    pipe_max_active_reservations: u32 = CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, since 2.0;
    /// The largest packet, in bytes.
    pipe_max_packet_size: u32 = CL_DEVICE_PIPE_MAX_PACKET_SIZE, since 2.0;

    /// What its queues can do.
    queue_properties: QueueProperties = CL_DEVICE_QUEUE_PROPERTIES;
    /// The same, under the name that OpenCL 2.0 gave it.
    queue_on_host_properties: QueueProperties = CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, since 2.0;
    /// Nanoseconds between ticks of the timer that times commands.
    profiling_timer_resolution: usize = CL_DEVICE_PROFILING_TIMER_RESOLUTION;
    /// Whether it would rather the user ordered the use of memory shared with a graphics API.
    preferred_interop_user_sync: bool = CL_DEVICE_PREFERRED_INTEROP_USER_SYNC;
    /// How far it lets kernels launch kernels.
    device_enqueue_capabilities: DeviceEnqueueCapabilities = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, since 3.0;
    /// What queues on the device can do.
    queue_on_device_properties: QueueProperties = CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, since 2.0;
    /// The best size for a queue on the device, in bytes.
    queue_on_device_preferred_size: u32 = CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, since 2.0;
    /// The largest queue on the device, in bytes.
    queue_on_device_max_size: u32 = CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, since 2.0;
    /// The most queues on the device in one context.
    max_on_device_queues: u32 = CL_DEVICE_MAX_ON_DEVICE_QUEUES, since 2.0;
    /// The most events that a queue on the device can have in use.
    max_on_device_events: u32 = CL_DEVICE_MAX_ON_DEVICE_EVENTS, since 2.0;

    /// The most parts that it can be split into.
    partition_max_sub_devices: u32 = CL_DEVICE_PARTITION_MAX_SUB_DEVICES;
    /// The ways to split it: empty, or `NONE` alone, if there is none.
    partition_properties: Vec<PartitionProperty> = CL_DEVICE_PARTITION_PROPERTIES;
    /// The levels of the memory hierarchy at which it can be split.
    partition_affinity_domain: AffinityDomain = CL_DEVICE_PARTITION_AFFINITY_DOMAIN;
    /// The property list that made this sub-device: empty, or zero alone, for a whole device.
    partition_type: Vec<isize> = CL_DEVICE_PARTITION_TYPE;
    /// The driver's count of references, which is stale at once and serves only to find leaks.
    reference_count: u32 = CL_DEVICE_REFERENCE_COUNT;
}
