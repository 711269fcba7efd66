//! The surface of bitfields and enumerations.

use std::collections::HashSet;

use clastic::*;

macro_rules! bitfield_tests {
    ($($test:ident: $name:ident, $a:ident = $a_bits:literal, $b:ident = $b_bits:literal;)*) => {$(
        #[test]
        fn $test() {
            const UNKNOWN: u64 = 1 << 60;
            // SAFETY: the value reaches no driver.
            const ODD: $name = unsafe { $name::new($a_bits | UNKNOWN) };
            const { assert!(ODD.contains($name::$a) && !ODD.contains($name::$b)) };
            const { assert!(ODD.raw() == $a_bits | UNKNOWN) };

            let both = $name::$a | $name::$b;
            assert_eq!(both.raw(), $a_bits | $b_bits);
            assert_eq!(ODD & both, $name::$a);
            assert_eq!((ODD ^ both).raw(), $b_bits | UNKNOWN);
            let mut bits = ODD;
            bits |= $name::$b;
            bits ^= $name::$a;
            assert_eq!(bits.raw(), $b_bits | UNKNOWN);
            bits &= ODD;
            assert_eq!(bits.raw(), UNKNOWN);
            assert_eq!(HashSet::from([ODD, both, ODD]).len(), 2);
            let shown = concat!(stringify!($name), "(", stringify!($a), " | 0x1000000000000000)");
            assert_eq!(format!("{ODD:?}"), shown);
        }
    )*};
}

bitfield_tests! {
    execution_capabilities_keep_unknown_bits: ExecutionCapabilities, EXEC_KERNEL = 1, EXEC_NATIVE_KERNEL = 2;
    device_types_keep_unknown_bits: DeviceType, CPU = 2, GPU = 4;
    fp_configs_keep_unknown_bits: FPConfig, DENORM = 1, FMA = 32;
    svm_capabilities_keep_unknown_bits: SVMCapabilities, COARSE_GRAIN_BUFFER = 1, ATOMICS = 8;
    queue_properties_keep_unknown_bits: QueueProperties, PROFILING_ENABLE = 2, ON_DEVICE = 4;
    affinity_domains_keep_unknown_bits: AffinityDomain, NUMA = 1, L1_CACHE = 16;
    buffer_flags_keep_unknown_bits: BufferFlagsInfo, READ_ONLY = 4, HOST_NO_ACCESS = 512;
    type_qualifiers_keep_unknown_bits: ArgTypeQualifier, CONST = 1, PIPE = 8;
}

#[test]
fn work_group_queries_convert_to_and_from_their_constants() {
    use KernelWorkGroupInfo::*;
    let all = [
        WorkGroupSize,
        CompileWorkGroupSize,
        LocalMemSize,
        PreferredWorkGroupSizeMultiple,
        PrivateMemSize,
        GlobalWorkSize,
    ];
    for (query, constant) in all.into_iter().zip(0x11B0u32..) {
        assert_eq!(u32::from(query), constant);
        assert_eq!(KernelWorkGroupInfo::try_from(constant).ok(), Some(query));
    }
    assert!(KernelWorkGroupInfo::try_from(0x11B6).is_err());
}
