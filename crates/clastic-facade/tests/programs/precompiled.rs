//! Programs from binaries, SPIR-V and built-in kernels.

use clastic::prelude::*;

use crate::fixture::{Fixture, assert_mentions};

#[test]
fn a_binary_builds_the_same_program() -> Result<()> {
    let fixture = Fixture::new()?;
    let binaries = fixture
        .builder()
        .source("kernel void put(global int *x) { *x = 17; }")
        .build()?
        .binaries()?;
    let other = Fixture::new()?;
    // SAFETY: this device and driver made them.
    let program = unsafe { other.builder().binaries(&binaries) }.build()?;
    assert_eq!(other.put::<i32>(&program)?, 17);

    for wrong in [vec![], vec![vec![]], vec![binaries[0].clone(); 2]] {
        // SAFETY: each list is refused before the driver sees it.
        let error = unsafe { other.builder().binaries(&wrong) }
            .build()
            .unwrap_err();
        assert_mentions(error, &["binaries", "for each"]);
    }
    Ok(())
}

/// `kernel void put(global uint *x) { *x = c; }`, where `c` has the SpecId 7 and is 5 by default.
fn module() -> Vec<u8> {
    let [void, uint, pointer, signature, c, put, x, label, bound] =
        std::array::from_fn(|index| index as u32 + 1);
    let instructions: [(u32, &[u32]); 16] = [
        (17, &[4]),                                     // OpCapability Addresses
        (17, &[6]),                                     // OpCapability Kernel
        (14, &[2, 2]),                                  // OpMemoryModel Physical64 OpenCL
        (15, &[6, put, u32::from_le_bytes(*b"put\0")]), // OpEntryPoint Kernel
        (71, &[c, 1, 7]),                               // OpDecorate SpecId
        (19, &[void]),                                  // OpTypeVoid
        (21, &[uint, 32, 0]),                           // OpTypeInt
        (32, &[pointer, 5, uint]),                      // OpTypePointer CrossWorkgroup
        (33, &[signature, void, pointer]),              // OpTypeFunction
        (50, &[uint, c, 5]),                            // OpSpecConstant
        (54, &[void, put, 0, signature]),               // OpFunction
        (55, &[pointer, x]),                            // OpFunctionParameter
        (248, &[label]),                                // OpLabel
        (62, &[x, c]),                                  // OpStore
        (253, &[]),                                     // OpReturn
        (56, &[]),                                      // OpFunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, bound, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn spirv_runs_with_its_constants_specialised() -> Result<()> {
    let fixture = Fixture::new()?;
    // SAFETY: the module is valid.
    let builder = unsafe { fixture.builder().spirv(module()) };
    if !fixture
        .device
        .il_version()
        .is_ok_and(|versions| versions.contains("SPIR-V"))
    {
        println!("the device takes no SPIR-V");
        assert!(matches!(builder.build(), Err(Error::Unsupported { .. })));
        return Ok(());
    }
    let program = builder.build()?;
    assert_eq!(program.il()?, module());
    // SPIR-V integers have no sign.
    assert_eq!(
        (fixture.put::<u32>(&program)?, fixture.put::<i32>(&program)?),
        (5, 5)
    );
    assert_eq!(
        fixture.put::<u32>(&builder.clone().specialize(7, 99u32).build()?)?,
        99
    );
    assert_mentions(
        builder.clone().specialize(8, 1u32).build().unwrap_err(),
        &["SpecId 8"],
    );
    assert_mentions(
        builder.specialize(7, 1u64).build().unwrap_err(),
        &["SpecId 7", "8 bytes"],
    );
    Ok(())
}

#[test]
fn what_is_plainly_not_spirv_is_refused() -> Result<()> {
    let fixture = Fixture::new()?;
    for bytes in [
        &b""[..],
        b"OpCapability Addresses\n\n",
        &module()[..8],
        &module()[..41],
    ] {
        // SAFETY: each is refused before the driver sees it.
        let error = unsafe { fixture.builder().spirv(bytes) }
            .build()
            .unwrap_err();
        assert_mentions(error, &["SPIR-V", &format!("{} bytes", bytes.len())]);
    }
    Ok(())
}

#[test]
fn a_built_in_kernel_runs() -> Result<()> {
    const ADD: &str = "pocl.add.i8";
    let fixture = Fixture::new()?;
    assert_mentions(
        fixture
            .builder()
            .built_in_kernels(&["absent"])
            .build()
            .unwrap_err(),
        &["`absent`", "unsupported"],
    );
    if !fixture
        .device
        .built_in_kernels()?
        .split(';')
        .any(|name| name == ADD)
    {
        println!("the device has no built-in kernel {ADD}");
        return Ok(());
    }
    let kernel = match fixture.builder().built_in_kernels(&[ADD]).build() {
        Err(error @ Error::Build { .. }) => {
            println!("the driver lists {ADD} and cannot build it: {error}");
            return Ok(());
        }
        program => program?.kernel(ADD)?,
    };
    let terms = Buffer::from_slice(&fixture.queue, &[1i8, 2])?;
    let mut sums = Buffer::<i8>::zeros(&fixture.queue, 2)?;
    // SAFETY: two items, and two elements in each buffer.
    unsafe {
        fixture
            .queue
            .launch(&kernel, 2, (&terms, &terms, &mut sums))
    }?;
    assert_eq!(fixture.queue.read_vec(&sums)?, [2, 4]);
    Ok(())
}
