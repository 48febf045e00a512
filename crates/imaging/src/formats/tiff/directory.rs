//! The tags of a directory. The `tiff` crate shows only those of a picture that it could decode.

use tiff::tags::Tag;

use crate::Page;

const ENTRY_BYTES: usize = 12;

/// One directory of a TIFF that is not a BigTIFF.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    pub file: &'a [u8],
    offset: u32,
    entries: &'a [[u8; ENTRY_BYTES]],
}

impl<'a> Directory<'a> {
    pub fn first(file: &'a [u8]) -> Option<Self> {
        Self::at(file, read(file, file.get(4..8)?))
    }

    pub fn at(file: &'a [u8], offset: u32) -> Option<Self> {
        if offset == 0 || super::is_big_tiff(file) {
            return None;
        }
        let (count, rest) = file.get(offset as usize..)?.split_at_checked(2)?;
        let entries = rest.as_chunks().0.get(..read(file, count) as usize)?;
        Some(Self { file, offset, entries })
    }

    pub fn page(&self) -> Page {
        Page { directory: Some(self.offset.into()) }
    }

    /// Where the next one lies, which is zero after the last.
    pub fn link(&self) -> Option<u32> {
        let at = self.offset as usize + 2 + size_of_val(self.entries);
        Some(read(self.file, self.file.get(at..at + 4)?))
    }

    pub fn next(&self) -> Option<Self> {
        Self::at(self.file, self.link()?)
    }

    /// The values of a tag. A fraction is two. There are none if they lie outside the file.
    pub fn numbers(&self, tag: Tag) -> impl Iterator<Item = u32> + use<'a> {
        let (file, (width, values)) = (self.file, self.values(tag).unwrap_or((1, &[])));
        values.chunks_exact(width).map(move |value| read(file, value))
    }

    pub fn number(&self, tag: Tag) -> Option<u32> {
        self.numbers(tag).next()
    }

    /// The bytes that two tags point to and measure. One that the file ends within is `None`.
    pub fn pieces(
        &self,
        offsets: Tag,
        lengths: Tag,
    ) -> impl Iterator<Item = Option<&'a [u8]>> + use<'a> {
        let (file, places) = (self.file, self.numbers(offsets).zip(self.numbers(lengths)));
        places.map(move |(offset, length)| file.get(offset as usize..)?.get(..length as usize))
    }

    /// The width of each value, and the bytes of all.
    fn values(&self, tag: Tag) -> Option<(usize, &'a [u8])> {
        const BYTE: u32 = 1;
        const SHORT: u32 = 3;
        const LONG: u32 = 4;
        const FRACTION: u32 = 5;
        const DIRECTORY: u32 = 13;

        let (file, wanted) = (self.file, u32::from(tag.to_u16()));
        let entry = self.entries.iter().find(|entry| read(file, &entry[..2]) == wanted)?;
        let (width, size): (usize, usize) = match read(file, &entry[2..4]) {
            BYTE => (1, 1),
            SHORT => (2, 2),
            LONG | DIRECTORY => (4, 4),
            FRACTION => (4, 8),
            _ => return None,
        };
        let (len, field) = (size.checked_mul(read(file, &entry[4..8]) as usize)?, &entry[8..]);
        let values =
            field.get(..len).or_else(|| file.get(read(file, field) as usize..)?.get(..len));
        Some((width, values?))
    }
}

/// A number of up to four bytes, in the file's order.
fn read(file: &[u8], bytes: &[u8]) -> u32 {
    let push = |number: u32, byte: &u8| number << 8 | u32::from(*byte);
    if file.starts_with(b"I") { bytes.iter().rfold(0, push) } else { bytes.iter().fold(0, push) }
}
