//! DOC, XLS, PPT, XLSB and RTF.

pub(crate) mod binary_sheets;
pub(crate) mod rtf;
pub(crate) mod sheets;
pub(crate) mod slides;
pub(crate) mod text;

use std::io::{self, Cursor, Read, Write};

use cfb::CompoundFile;
use medialens_plugin_api::Result;

use crate::damaged;

/// The compound file around the first three.
struct Streams<'a> {
    bytes: &'a [u8],
    file: CompoundFile<Cursor<&'a [u8]>>,
}

impl<'a> Streams<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { bytes, file: CompoundFile::open(Cursor::new(bytes)).map_err(damaged)? })
    }

    fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.open_stream(name).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// The same file with other bytes at the start of these streams.
    fn with(&self, streams: &[(&str, &[u8])]) -> Result<Vec<u8>> {
        let rewrite = || -> io::Result<_> {
            let mut file = CompoundFile::open(Cursor::new(self.bytes.to_vec()))?;
            for (name, bytes) in streams {
                let mut stream = file.open_stream(name)?;
                stream.write_all(bytes).and_then(|()| stream.flush())?;
            }
            file.flush()?;
            Ok(file.into_inner().into_inner())
        };
        rewrite().map_err(damaged)
    }
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
