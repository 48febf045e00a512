//! The two files of an unpacking, which the host holds and a worker reaches as services.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, PoisonError},
};

use medialens_plugin_api::abi::{Services, wire};
use tempfile::{SpooledData, SpooledTempFile};

use super::unwritten;
use crate::{
    error::{self, Result},
    fetch::Content,
    run::Deadline,
};

/// Takes an offset and a length, and gives bytes of the container.
const READ: &str = "read";
/// Takes bytes for the spool.
const APPEND: &str = "append";

/// A larger spool goes to a temporary file, which has no name.
const MEMORY_BYTES: usize = 4 << 20;

const MAX_READ_BYTES: usize = 4 << 20;

/// The host's side.
pub(crate) struct HostFiles<'a> {
    container: Content,
    spool: Mutex<SpooledTempFile>,
    deadline: &'a Deadline,
}

impl<'a> HostFiles<'a> {
    pub fn new(container: Content, deadline: &'a Deadline) -> Self {
        Self { container, spool: SpooledTempFile::new(MEMORY_BYTES).into(), deadline }
    }

    pub fn into_spool(self) -> Result<Content> {
        Ok(match self.spool.into_inner().unwrap_or_else(PoisonError::into_inner).into_inner() {
            SpooledData::InMemory(bytes) => Content::Memory(bytes.into_inner().into()),
            SpooledData::OnDisk(file) => Content::File {
                len: file.metadata().map_err(unwritten)?.len(),
                file: Arc::new(file),
            },
        })
    }
}

impl Services for HostFiles<'_> {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        self.deadline.check()?;
        match name {
            READ => {
                let (offset, wanted): (u64, usize) = wire::decode(json)?;
                Ok((String::new(), self.container.read_at(offset, wanted.min(MAX_READ_BYTES))?))
            }
            APPEND => {
                let mut spool = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
                spool.write_all(bytes).map(|()| Default::default()).map_err(error::io)
            }
            _ => Err(wire::unknown(name)),
        }
    }
}

/// The worker's side. It reads the container, and writes the spool.
pub(crate) struct RemoteFile<'a> {
    host: &'a dyn Services,
    len: u64,
    at: u64,
}

impl<'a> RemoteFile<'a> {
    pub fn new(host: &'a dyn Services, len: u64) -> Self {
        Self { host, len, at: 0 }
    }
}

impl Read for RemoteFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = format!("[{},{}]", self.at, buffer.len());
        let (_, bytes) = self.host.serve(READ, &wanted, &[]).map_err(io::Error::other)?;
        let read = bytes.as_slice().read(buffer)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for RemoteFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at = crate::fetch::seek_position(to, self.at, self.len)?;
        Ok(self.at)
    }
}

impl Write for RemoteFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.host.serve(APPEND, "", bytes).map(|_| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
