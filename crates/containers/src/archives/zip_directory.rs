//! Reaches a member of a zip file that a later one of the same name hides.
//!
//! The file is shown to the `zip` crate with a new central directory after it, which lists only that
//! member. The records are those of PKWARE's APPNOTE, 4.3.12 to 4.3.16.

use std::{
    cell::RefCell,
    io::{self, Read, Seek, SeekFrom},
};

use zip::{
    ZipArchive,
    read::{ArchiveOffset, Config},
    result::ZipResult,
};

/// A file that several archives read in turn. Each seeks before it reads a member.
pub(super) struct Shared<R>(RefCell<R>);

/// A file with some more bytes after it.
struct Extended<R> {
    file: R,
    file_len: u64,
    tail: Vec<u8>,
    at: u64,
    /// Whether the file's own position is `at`. A needless seek would empty its buffer.
    is_in_step: bool,
}

/// The record of the central directory that starts there.
pub(super) fn record_at(mut file: impl Read + Seek, at: u64) -> io::Result<Vec<u8>> {
    const FIXED_BYTES: usize = 46;

    let mut record = vec![0; FIXED_BYTES];
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(&mut record)?;
    // Those of its name, its extra fields and its comment.
    let lengths = record[28..34].as_chunks().0.iter().map(|len| u16::from_le_bytes(*len));
    record.resize(FIXED_BYTES + lengths.map(usize::from).sum::<usize>(), 0);
    file.read_exact(&mut record[FIXED_BYTES..])?;
    Ok(record)
}

/// The archive that starts at `offset`, as if its directory had only this record.
pub(super) fn with_only<R: Read + Seek>(
    mut file: R,
    record: &[u8],
    offset: u64,
) -> ZipResult<ZipArchive<impl Read + Seek + use<R>>> {
    let file_len = file.seek(SeekFrom::End(0))?;
    let (start, len) = (file_len.saturating_sub(offset), record.len() as u64);
    let tail = [
        record,
        // The end of the directory in its 64-bit form, which fits any file.
        b"PK\x06\x06",
        &44_u64.to_le_bytes(),
        &[45, 0, 45, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        [1, 1, len, start].map(u64::to_le_bytes).as_flattened(),
        b"PK\x06\x07\0\0\0\0",
        &(start + len).to_le_bytes(),
        &1_u32.to_le_bytes(),
        b"PK\x05\x06\0\0\0\0",
        &[0xff; 12],
        &[0; 2],
    ]
    .concat();
    let config = Config { archive_offset: ArchiveOffset::Known(offset) };
    ZipArchive::with_config(config, Extended { file, file_len, tail, at: 0, is_in_step: false })
}

impl<R> Shared<R> {
    pub fn new(file: R) -> Self {
        Self(file.into())
    }
}

impl<R: Read> Read for &Shared<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

impl<R: Seek> Seek for &Shared<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.borrow_mut().stream_position()
    }
}

impl<R: Read + Seek> Read for Extended<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match self.at.checked_sub(self.file_len) {
            Some(at) => self.tail.get(at as usize..).unwrap_or_default().read(buffer)?,
            None => {
                if !std::mem::replace(&mut self.is_in_step, true) {
                    self.file.seek(SeekFrom::Start(self.at))?;
                }
                self.file.read(buffer)?
            }
        };
        self.at += read as u64;
        Ok(read)
    }
}

impl<R> Seek for Extended<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, step) = match to {
            SeekFrom::Start(at) => (at, 0),
            SeekFrom::End(step) => (self.file_len + self.tail.len() as u64, step),
            SeekFrom::Current(step) => (self.at, step),
        };
        let at = from.checked_add_signed(step).ok_or(io::ErrorKind::InvalidInput)?;
        (self.is_in_step, self.at) = (self.is_in_step && at == self.at, at);
        Ok(at)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use regex::bytes::regex;
    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;
    use crate::{members, types::ZIP};

    #[test]
    fn all_members_come_out_in_order_whatever_their_names() -> ZipResult<()> {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (mut zip, mut expected) = (ZipWriter::new(Cursor::new(Vec::new())), Vec::new());
            for number in 0..random.usize(1..10) {
                let (name, options) = (random.char('a'..='c'), SimpleFileOptions::default());
                let bytes = Vec::from_iter((0..random.usize(..3000)).map(|_| random.u8(..)));
                zip.start_file(format!("{name}.name{number}"), options.large_file(random.bool()))?;
                zip.write_all(&bytes)?;
                expected.push((format!("{name}.names"), Some(bytes)));
            }
            // The writer refuses duplicates.
            let unique = zip.finish()?.into_inner();
            let repeating = regex!(r"\.name\d").replace_all(&unique, b".names");
            assert_eq!(members(Cursor::new(repeating), ZIP), expected);
        }
        Ok(())
    }
}
