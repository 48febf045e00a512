//! tar.

use std::io::{self, Read};

use medialens_plugin_api::Result;

use super::link;
use crate::{Member, Visit, damaged};

/// Fails at the end of the file. A whole archive ends before that, with a block of zeros.
struct Unending<R>(R);

pub(crate) fn unpack(file: impl Read, visit: &mut Visit<'_>) -> Result<()> {
    let mut tar = tar::Archive::new(Unending(file));
    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = entry.path_bytes().into_owned();
        let (kind, size) = (entry.header().entry_type(), Some(entry.size()));
        if kind.is_symlink() || kind.is_hard_link() {
            visit(Member::failing(name, link()))?;
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            visit(Member { size, ..Member::streamed(name, &mut entry) })?;
        }
    }
    Ok(())
}

impl<R: Read> Read for Unending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::other("the archive is cut off")),
            read => Ok(read),
        }
    }
}
