//! The bytes of a cache entry: a checksum, then numbers and fields that each start with their length.

use std::ffi::CString;
use std::sync::Arc;

use super::{Hash, hash};
use crate::kernel::{Declaration, Resolution, Signature};
use crate::{
    ArgAccessQualifier, ArgAddressQualifier, ArgTypeQualifier, Parameter, Program, Result,
};

/// A binary and a log for each device. The signatures go along because a driver need not keep them in a binary.
pub(super) struct Entry {
    pub binaries: Vec<Vec<u8>>,
    pub logs: Vec<String>,
    pub signatures: Vec<Arc<Signature>>,
}

impl Entry {
    pub fn of(program: &Program) -> Result<Self> {
        Ok(Self {
            logs: program
                .devices()
                .iter()
                .map(|device| program.on(device).build_log())
                .collect::<Result<_>>()?,
            signatures: program.signatures()?,
            binaries: program.binaries()?,
        })
    }

    pub fn encode(&self, key: &Hash) -> Vec<u8> {
        let mut writer = Writer(Vec::new());
        writer.number(self.binaries.len() as u64);
        for (binary, log) in self.binaries.iter().zip(&self.logs) {
            writer.field(binary);
            writer.field(log);
        }
        writer.number(self.signatures.len() as u64);
        for signature in &self.signatures {
            writer.signature(signature);
        }
        [&hash([&key[..], &writer.0])[..], &writer.0].concat()
    }

    /// `None` unless these are exactly the bytes that were encoded with this key.
    pub fn decode(key: &Hash, bytes: &[u8]) -> Option<Self> {
        let (checksum, body) = bytes.split_first_chunk()?;
        if hash([&key[..], body]) != *checksum {
            return None;
        }
        let mut reader = Reader(body);
        let (binaries, logs) = reader
            .list(|reader| Some((reader.field()?.to_vec(), reader.text()?)))?
            .into_iter()
            .unzip();
        let signatures = reader.list(|reader| reader.signature().map(Arc::new))?;
        Some(Self {
            binaries,
            logs,
            signatures,
        })
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn field(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len() as u64);
        self.0.extend(bytes.as_ref());
    }

    fn signature(&mut self, signature: &Signature) {
        self.field(signature.symbol.as_bytes());
        self.field(&signature.attributes);
        self.number(signature.parameters.len() as u64);
        for Parameter {
            declaration,
            resolution,
            ..
        } in &signature.parameters
        {
            self.field(&declaration.name);
            self.field(&declaration.type_name);
            self.number(declaration.address.raw().into());
            self.number(declaration.access.raw().into());
            self.number(declaration.qualifiers.raw());
            match resolution {
                Resolution::AsWritten => self.number(0),
                Resolution::Unverifiable => self.number(1),
                Resolution::Alias(name) => {
                    self.number(2);
                    self.field(name);
                }
                Resolution::Size(size) => {
                    self.number(3);
                    self.number(*size as u64);
                }
            }
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?)
            .try_into()
            .ok()
    }

    fn field(&mut self) -> Option<&'a [u8]> {
        let length: usize = self.number()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.field()?.to_vec()).ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number::<usize>()?).map(|_| item(self)).collect()
    }

    fn signature(&mut self) -> Option<Signature> {
        Some(Signature::new(
            CString::new(self.field()?).ok()?,
            self.text()?,
            self.list(Self::parameter)?,
        ))
    }

    fn parameter(&mut self) -> Option<Parameter> {
        let declaration = Declaration {
            name: self.text()?,
            type_name: self.text()?,
            address: ArgAddressQualifier::new(self.number()?),
            access: ArgAccessQualifier::new(self.number()?),
            qualifiers: ArgTypeQualifier::from_bits_retain(self.number()?),
        };
        let resolution = match self.number::<u8>()? {
            0 => Resolution::AsWritten,
            1 => Resolution::Unverifiable,
            2 => Resolution::Alias(self.text()?),
            3 => Resolution::Size(self.number()?),
            _ => return None,
        };
        Some(Parameter::new(declaration, resolution))
    }
}
