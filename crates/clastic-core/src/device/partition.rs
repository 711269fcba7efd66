//! Splitting a device into sub-devices.

use super::{Device, discovery};
use crate::driver::Owned;
use crate::error::invalid;
use crate::{AffinityDomain, PartitionProperty, Result, call, sys};

/// How [`Device::partition`] shares out the compute units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partition<'a> {
    /// As many parts as fit, each with this many units.
    Equally(u32),
    /// One part for each of these numbers of units.
    ByCounts(&'a [u32]),
    /// One part for each node or cache at this level.
    ByAffinityDomain(AffinityDomain),
}

impl Device {
    /// Splits the device into sub-devices, which go into contexts as whole devices do.
    pub fn partition(&self, how: Partition<'_>) -> Result<Vec<Self>> {
        let properties = self.partition_list(how)?;
        let parts = discovery::list(sys::CL_DEVICE_NOT_FOUND, |room, handles, count| {
            // SAFETY: the device offers this partition, the list ends in zero, and `list` gives room for the handles.
            unsafe {
                call!(clCreateSubDevices(
                    self.as_raw(),
                    properties.as_ptr(),
                    room,
                    handles,
                    count
                ))
            }
        })?;
        // SAFETY: each part was created with one reference.
        Ok(parts
            .into_iter()
            .map(|part| Self::part_of(self.clone(), unsafe { Owned::adopt(part) }))
            .collect())
    }

    /// The property list for `how`, checked first because drivers without sub-devices crash when asked for some.
    fn partition_list(&self, how: Partition<'_>) -> Result<Vec<isize>> {
        let offered = |way: PartitionProperty| {
            let met = self.partition_properties()?.contains(&way);
            self.require_that(
                met,
                "this partition",
                format_args!("{way:?} among its partition properties"),
            )?;
            Ok::<_, crate::Error>(way.raw())
        };
        match how {
            Partition::Equally(units) => {
                let way = offered(PartitionProperty::EQUALLY)?;
                self.check_counts(&[units])?;
                Ok(vec![way, units as isize, 0])
            }
            Partition::ByCounts(counts) => {
                let way = offered(PartitionProperty::BY_COUNTS)?;
                self.check_counts(counts)?;
                Ok([way]
                    .into_iter()
                    .chain(counts.iter().map(|&units| units as isize))
                    .chain([0, 0])
                    .collect())
            }
            Partition::ByAffinityDomain(domain) => {
                let way = offered(PartitionProperty::BY_AFFINITY_DOMAIN)?;
                if !domain.raw().is_power_of_two() {
                    return Err(invalid(
                        "partition",
                        format!("{domain:?} is not one domain; name exactly one"),
                    ));
                }
                let met = self.partition_affinity_domain()?.contains(domain);
                self.require_that(met, "this partition", format_args!("{domain:?}"))?;
                Ok(vec![way, domain.raw() as isize, 0])
            }
        }
    }

    fn check_counts(&self, counts: &[u32]) -> Result<()> {
        let (units, most) = (self.max_compute_units()?, self.partition_max_sub_devices()?);
        let total: u64 = counts.iter().copied().map(u64::from).sum();
        if counts.is_empty()
            || counts.contains(&0)
            || total > units.into()
            || counts.len() > most as usize
        {
            return Err(invalid(
                "partition",
                format!(
                    "`{self}` cannot give parts of {counts:?} compute units; \
                     ask for 1 to {most} parts, none empty, with at most {units} units in all"
                ),
            ));
        }
        Ok(())
    }
}
