//! Reading the fields in the boxes of a HEIF file.

use medialens_plugin_api::Result;

use crate::{BoxHeader, error};

pub type Name = [u8; 4];

/// Big-endian fields, one after another.
#[derive(Clone, Copy)]
pub struct BoxReader<'a>(pub &'a [u8]);

impl<'a> BoxReader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(error::cut_short)
    }

    /// A number of up to eight bytes.
    pub fn number(&mut self, bytes: usize) -> Result<u64> {
        Ok(self.take(bytes)?.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    /// A number of four bytes if `is_wide`, and else of two.
    pub fn either(&mut self, is_wide: bool) -> Result<u32> {
        self.number(if is_wide { 4 } else { 2 }).map(|number| number as u32)
    }

    pub fn name(&mut self) -> Result<Name> {
        self.either(true).map(u32::to_be_bytes)
    }

    /// The version and flags that many boxes start with.
    pub fn version(&mut self) -> Result<(u8, u32)> {
        self.either(true).map(|both| ((both >> 24) as u8, both & 0xff_ffff))
    }

    /// The boxes from here on, up to the first that is not whole.
    pub fn boxes(mut self) -> impl Iterator<Item = (Name, BoxReader<'a>)> {
        std::iter::from_fn(move || {
            let BoxHeader { name, body } = BoxHeader::read(self.0, self.0.len() as u64)?;
            let whole = self.take(usize::try_from(body.end).ok()?).ok()?;
            Some((name, BoxReader(&whole[body.start as usize..])))
        })
    }

    /// The first box at this path.
    pub fn find(self, path: &[&Name]) -> Option<BoxReader<'a>> {
        path.iter().try_fold(self, |parent, wanted| {
            parent.boxes().find(|(name, _)| name == *wanted).map(|(_, body)| body)
        })
    }
}
