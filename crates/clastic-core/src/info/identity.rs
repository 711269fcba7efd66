//! Replies that identify a device or one of its features.

use std::fmt;

use super::decode::{Decode, Item, readable};
use super::listing::{ToValue, Value, values};
use crate::{Version, sys};

/// An extension, feature, language or built-in kernel, with its version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NameVersion {
    /// What it is called.
    pub name: String,
    /// Its own version, which is not that of OpenCL.
    pub version: Version,
}

/// Sixteen bytes that identify a device or driver across processes and APIs. `Display` gives the usual hyphenated form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

/// Where a device sits on the PCI bus. `Display` gives the form that `lspci -D` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct PciBusInfo {
    /// The domain, also called the segment.
    pub domain: u32,
    /// The bus within the domain.
    pub bus: u32,
    /// The device on the bus.
    pub device: u32,
    /// The function of the device.
    pub function: u32,
}

impl fmt::Display for NameVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, byte)| {
            let hyphen = if matches!(index, 4 | 6 | 8 | 10) {
                "-"
            } else {
                ""
            };
            write!(f, "{hyphen}{byte:02x}")
        })
    }
}

impl fmt::Display for PciBusInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:04x}:{:02x}:{:02x}.{:x}",
            self.domain, self.bus, self.device, self.function
        )
    }
}

impl Decode for Version {
    fn decode(bytes: &[u8]) -> Option<Self> {
        u32::decode(bytes).map(Self::from_raw)
    }
}

impl Decode for NameVersion {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (version, name) =
            (bytes.len() == Self::SIZE).then(|| bytes.split_at(size_of::<u32>()))?;
        Some(Self {
            name: String::decode(name)?,
            version: Version::decode(version)?,
        })
    }
}

impl Item for NameVersion {
    const SIZE: usize = size_of::<sys::cl_name_version>();
}

impl Decode for Uuid {
    fn decode(bytes: &[u8]) -> Option<Self> {
        Decode::decode(bytes).map(Self)
    }
}

impl Decode for PciBusInfo {
    fn decode(bytes: &[u8]) -> Option<Self> {
        Decode::decode(bytes).map(|[domain, bus, device, function]: [u32; 4]| Self {
            domain,
            bus,
            device,
            function,
        })
    }
}

readable!(in Version, in Vec<NameVersion>, in Uuid, in PciBusInfo);

values! {
    Version => |version| Value::Number(version.raw().into());
    Uuid, PciBusInfo => |identity| Value::Text(identity.to_string());
    NameVersion => |item| Value::Record(vec![
        ("name", Value::Text(item.name.clone())),
        ("version", Value::Text(item.version.to_string())),
    ]);
}
