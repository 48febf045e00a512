//! Overlays changed bytes on a file for the `tiff` crate. A changed copy would cost each page the
//! time of the whole file.

use std::{
    collections::BTreeMap,
    io::{self, Read, Seek, SeekFrom},
};

/// Reads a file with some of its bytes replaced.
pub struct Patched<'a> {
    bytes: &'a [u8],
    /// By where they start.
    patches: BTreeMap<u64, Vec<u8>>,
    at: u64,
}

impl<'a> Patched<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, patches: BTreeMap::new(), at: 0 }
    }

    pub fn patch(&mut self, start: u64, bytes: Vec<u8>) {
        self.patches.insert(start, bytes);
    }
}

impl Read for Patched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let before = self.patches.range(..=self.at).next_back();
        let patch = before.and_then(|(start, patch)| patch.get((self.at - start) as usize..));
        let next = self.patches.range(self.at.saturating_add(1)..).next();
        let end = next.map_or(usize::MAX, |(start, _)| *start as usize).min(self.bytes.len());
        let rest = patch.filter(|rest| !rest.is_empty()).or(self.bytes.get(self.at as usize..end));
        let count = rest.unwrap_or_default().read(buffer)?;
        self.at += count as u64;
        Ok(count)
    }
}

impl Seek for Patched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut cursor = io::Cursor::new(self.bytes);
        cursor.set_position(self.at);
        self.at = cursor.seek(to)?;
        Ok(self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_like_a_patched_copy_from_anywhere() {
        let mut file = Patched::new(b"abcdefgh");
        for (start, patch) in [(1, "BC"), (3, "D"), (5, ""), (7, "H")] {
            file.patch(start, patch.into());
        }
        for start in 0..10 {
            file.seek(SeekFrom::Start(start as u64)).unwrap();
            assert_eq!(
                io::read_to_string(&mut file).unwrap(),
                "aBCDefgH".get(start..).unwrap_or("")
            );
        }
    }
}
