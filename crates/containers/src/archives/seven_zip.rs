//! 7z. Its members lie in blocks, in which none can be reached without unpacking all before it.

use std::io::{self, Read, Seek};

use medialens_plugin_api::{Error, ErrorKind, Result};
use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Error as Cause, Password};

use super::{link, locked};
use crate::{Member, Visit, damaged};

/// For a dictionary, or for the list of members. 7-Zip's highest level takes 256 MiB.
const MAX_MEMORY_KIB: usize = 1100 << 10;

/// A member's bytes, and how far their reader has come.
struct Content<'a> {
    bytes: &'a mut dyn Read,
    is_protected: bool,
    is_finished: bool,
    failure: Option<Error>,
}

pub(crate) fn unpack(
    mut file: impl Read + Seek,
    password: Option<&str>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let password = password.map_or_else(Password::empty, Password::new);
    let archive = Archive::read_with_memory_limit(&mut file, &password, MAX_MEMORY_KIB);
    let archive = archive.map_err(|cause| match cause {
        Cause::Io(cause, _) if cause.kind() == io::ErrorKind::UnexpectedEof => cut_off(),
        Cause::Other(why) if why.starts_with("next header") => cut_off(),
        cause => explain(cause, false),
    })?;
    let mut next_block = 0;
    for (index, entry) in archive.files.iter().enumerate() {
        match archive.stream_map.file_block_index.get(index).copied().flatten() {
            Some(block) if block < next_block => {}
            Some(block) => {
                next_block = block + 1;
                let decoder = BlockDecoder::new_with_memory_limit(
                    1,
                    MAX_MEMORY_KIB,
                    block,
                    &archive,
                    &password,
                    &mut file,
                );
                unpack_block(decoder, archive.is_file_encrypted(index), visit)?;
            }
            None if is_file(entry) => visit(Member::of(&*entry.name, &mut &[][..]))?,
            None => {}
        }
    }
    Ok(())
}

fn unpack_block(
    decoder: BlockDecoder<'_, impl Read + Seek>,
    is_protected: bool,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let files = decoder.entries().iter().filter(|entry| is_file(entry));
    let mut unvisited = Vec::from_iter(files.map(|entry| entry.name.clone())).into_iter();
    let (mut visited, mut failure) = (Ok(()), None);
    let decoded = decoder.for_each_entries(&mut |entry, bytes| {
        if !is_file(entry) {
            return Ok(true);
        }
        let name = unvisited.next().unwrap_or_default();
        let mut content = Content { bytes, is_protected, is_finished: false, failure: None };
        // A link's bytes are a path. Any more are not unpacked just to get past them.
        let is_link = is_link(entry) && entry.size <= 4096;
        visited = visit(match is_link {
            true => Member::failing(name, link()),
            false => Member {
                size: Some(entry.size),
                is_protected,
                ..Member::streamed(name, &mut content)
            },
        });
        failure = content.failure;
        Ok(visited.is_ok() && (is_link || content.is_finished))
    });
    visited?;
    let failure = decoded.err().map(|cause| explain(cause, is_protected)).or(failure);
    let failure = failure.unwrap_or_else(|| {
        Error::new(ErrorKind::TooLarge, "it is packed behind a member that is too large")
    });
    unvisited.try_for_each(|name| visit(Member::failing(name, failure.clone())))
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer).map_err(|cause| {
            let failure = if self.is_protected { wrong_password() } else { damaged(cause) };
            io::Error::other(self.failure.insert(failure).clone())
        })?;
        self.is_finished |= read == 0 && !buffer.is_empty();
        Ok(read)
    }
}

fn is_file(entry: &ArchiveEntry) -> bool {
    // A folder has no bytes, and an "anti item" only says that a file was deleted.
    entry.has_stream || !(entry.is_directory || entry.is_anti_item)
}

fn is_link(entry: &ArchiveEntry) -> bool {
    const HAS_UNIX_MODE: u32 = 0x8000;
    const LINK: u32 = 0xa;

    entry.windows_attributes & HAS_UNIX_MODE != 0 && entry.windows_attributes >> 28 == LINK
}

fn explain(cause: Cause, is_protected: bool) -> Error {
    match cause {
        Cause::PasswordRequired => {
            locked("it is encrypted").with_hint("give --password, or set MEDIALENS_PASSWORD")
        }
        Cause::MaybeBadPassword(_) => wrong_password(),
        Cause::UnsupportedCompressionMethod(method) => {
            let message = format!("it is compressed with {method}, which is not read");
            Error::new(ErrorKind::Unsupported, message).with_hint("unpack the archive first")
        }
        Cause::MaxMemLimited { .. } => {
            Error::new(ErrorKind::TooLarge, "it takes over 1 GiB of memory to unpack")
                .with_hint("unpack the archive first")
        }
        _ if is_protected => wrong_password(),
        Cause::Io(cause, _) => damaged(cause),
        Cause::Other(cause) => damaged(cause),
        cause => damaged(cause),
    }
}

/// The format has no check of the password, so a wrong one looks like damage.
fn wrong_password() -> Error {
    locked("the password is wrong, or the archive is damaged")
}

fn cut_off() -> Error {
    damaged("the archive is cut off before the list of its members")
}
