//! Sub-devices.

use clastic::*;
use clastic_testkit::isolated;

use crate::{assert_mentions, assert_usable};

#[test]
fn a_sub_device_runs_kernels_and_is_released() -> Result<()> {
    isolated(|kit| {
        let whole = Device::best()?;
        let units = whole.max_compute_units()?;
        if !whole
            .partition_properties()?
            .contains(&PartitionProperty::EQUALLY)
            || units < 2
        {
            println!("skipped: the device cannot be split");
            return Ok(());
        }
        assert_eq!(
            whole.partition(Partition::Equally(1))?.len(),
            units as usize
        );
        let parts = whole.partition(Partition::ByCounts(&[1, units - 1]))?;
        assert_eq!(parts[1].max_compute_units()?, units - 1);
        assert_eq!(
            parts[0].partition_type()?[0],
            sys::CL_DEVICE_PARTITION_BY_COUNTS
        );

        // SAFETY: the part is live.
        let part = unsafe { Device::from_raw(parts[0].as_raw()) }?;
        drop(parts);
        assert_eq!(part.parent_device()?.as_ref(), Some(&whole));
        assert_usable(&part)?;
        drop(part);
        assert_eq!(
            (kit.live_handles(), kit.stray_releases()),
            (Default::default(), 0)
        );
        Ok(())
    })
}

#[test]
fn an_impossible_partition_never_reaches_the_driver() -> Result<()> {
    isolated(|kit| {
        let device = Device::best()?;
        kit.reply(sys::CL_DEVICE_PARTITION_PROPERTIES, 0isize.to_ne_bytes());
        assert!(matches!(
            device.partition(Partition::Equally(1)),
            Err(Error::Unsupported { .. })
        ));

        kit.reply(
            sys::CL_DEVICE_PARTITION_PROPERTIES,
            [0x1086, 0x1087, 0x1088].map(isize::to_ne_bytes).concat(),
        );
        kit.reply(sys::CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 1u64.to_ne_bytes());
        let units = device.max_compute_units()?;
        for how in [
            Partition::Equally(0),
            Partition::Equally(units + 1),
            Partition::ByCounts(&[]),
            Partition::ByCounts(&[1, 0]),
            Partition::ByCounts(&[u32::MAX, 2]),
        ] {
            assert_mentions(
                &device.partition(how).unwrap_err(),
                &[&format!("at most {units} units")],
            );
        }
        for domain in [AffinityDomain::empty(), AffinityDomain::L2_CACHE] {
            assert!(
                device
                    .partition(Partition::ByAffinityDomain(domain))
                    .is_err()
            );
        }
        assert_eq!(kit.calls().of("clCreateSubDevices"), 0);
        Ok(())
    })
}
