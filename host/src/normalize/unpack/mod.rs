//! Unpacks a container, in a worker if there is one.
//!
//! An archive may be larger than memory. So the worker reads it and writes its members through the
//! host, which keeps them one after another in a spool. No member's name is ever that of a file.

mod files;

use std::{
    io::{self, BufReader, BufWriter, Read, Write},
    ops::Range,
};

use medialens_containers::{Member, REST, Visit, damaged, types};
use medialens_plugin_api::abi::{Services, guard, wire};
use serde::{Deserialize, Serialize};

pub(super) use self::files::{HostFiles, RemoteFile};
use super::document::pdf;
use crate::{
    error::{self, Error, Result},
    fetch::Media,
    text,
};

/// What a member and a container count for beside their bytes, so that millions of empty ones are
/// refused too.
const MEMBER_COST: u64 = 4 << 10;
const CONTAINER_COST: u64 = 128 << 10;

const MAX_MEMBERS: usize = 1_000_000;

/// Longer than any file system allows.
const MAX_NAME_BYTES: usize = 1024;

const BUFFER_BYTES: usize = 128 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct UnpackRequest {
    pub mime: String,
    pub len: u64,
    pub password: Option<String>,
    pub allowance: u64,
    /// What the container itself counts for.
    pub cost: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Unpacked {
    pub entries: Vec<SpooledMember>,
    /// The container is a PDF whose pages are only a cover for them.
    pub is_portfolio: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SpooledMember {
    /// As stored in the container.
    pub name: String,
    pub is_inline: bool,
    pub is_protected: bool,
    /// Its bytes in the spool, or why it has none.
    pub place: Result<Range<u64>>,
}

/// What a container counts for. The mails of a mailbox or a folder have been counted as its members,
/// so only those that multiply within another mail count again.
pub(super) fn container_cost(container: &Media) -> u64 {
    if container.is_mail() && !container.nesting.is_in_mail { 0 } else { CONTAINER_COST }
}

/// Whether it is worth unpacking.
pub(crate) fn may_hold_files(media: &Media) -> bool {
    if media.is_pdf() {
        return media.content.bytes().is_ok_and(|bytes| pdf::may_embed_files(&bytes));
    }
    media.is_archive() || media.is_mail()
}

impl UnpackRequest {
    /// Gives [`Unpacked`], and what it has cost besides the spool.
    pub fn handle(&self, host: &dyn Services) -> Result<String> {
        if self.allowance < self.cost {
            return Err(exhausted());
        }
        let spool = BufWriter::with_capacity(BUFFER_BYTES, RemoteFile::new(host, 0));
        let (names, unpacked) = Default::default();
        let mut writer = SpoolWriter { spool, len: 0, left: self.allowance, names, unpacked };
        let is_solid = self.mime == types::GZIP;
        match guard(|| self.visit_members(host, &mut |member| writer.add(member, is_solid))) {
            Ok(is_portfolio) => writer.unpacked.is_portfolio = is_portfolio,
            Err(cause) if writer.unpacked.entries.is_empty() => return Err(cause),
            // A mailbox this dense is a bomb, and each of its mails would take time to read.
            Err(cause) if self.mime == types::MBOX && writer.left < MEMBER_COST => {
                return Err(cause);
            }
            // What came before the damage is still good.
            Err(cause) => writer.unpacked.entries.push(SpooledMember {
                name: REST.into(),
                is_inline: false,
                is_protected: false,
                place: Err(cause),
            }),
        }
        for (entry, name) in
            writer.unpacked.entries.iter_mut().zip(text::decode_names(&writer.names))
        {
            entry.name = name.into();
        }
        writer.spool.flush().map_err(unwritten)?;
        wire::encode(&(&writer.unpacked, (self.allowance - writer.left).saturating_sub(writer.len)))
    }

    /// Tells whether it is a portfolio.
    fn visit_members(&self, host: &dyn Services, visit: &mut Visit<'_>) -> Result<bool> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, RemoteFile::new(host, self.len));
        let password = self.password.as_deref();
        if self.mime != pdf::PDF {
            return medialens_containers::unpack(file, &self.mime, password, visit).map(|()| false);
        }
        let mut bytes = Vec::with_capacity(self.len as usize);
        file.read_to_end(&mut bytes).map_err(error::io)?;
        pdf::unpack(&pdf::open(&bytes.into(), password)?, visit)
    }
}

/// Appends members to the spool, within the allowance.
struct SpoolWriter<W> {
    spool: W,
    len: u64,
    /// What remains of the allowance.
    left: u64,
    /// Those of the entries, which are decoded together at the end.
    names: Vec<Vec<u8>>,
    unpacked: Unpacked,
}

impl<W: Write> SpoolWriter<W> {
    /// In a solid archive, no member can be reached without unpacking all before it.
    fn add(&mut self, member: Member<'_>, is_solid: bool) -> Result<()> {
        let Member { mut name, size, is_inline, is_protected, content } = member;
        if self.unpacked.entries.len() == MAX_MEMBERS {
            return Err(error::too_large(format!("it holds over {MAX_MEMBERS} files")));
        }
        self.left = self.left.checked_sub(MEMBER_COST).ok_or_else(exhausted)?;
        let place = match (content, size) {
            (Ok(_), Some(size)) if size > self.left && is_solid => {
                return Err(oversized(size).context(text::decode(&name)));
            }
            (Ok(_), Some(size)) if size > self.left => Err(oversized(size)),
            (Ok(content), _) => self.copy(content, size)?,
            (Err(cause), _) => Err(cause),
        };
        let end = str::from_utf8(&name)
            .map_or(MAX_NAME_BYTES, |it| it.floor_char_boundary(MAX_NAME_BYTES));
        name.truncate(end);
        name.shrink_to_fit();
        self.names.push(name);
        self.unpacked.entries.push(SpooledMember {
            name: String::new(),
            is_inline,
            is_protected,
            place,
        });
        Ok(())
    }

    /// The outer error is the spool's, and ends the unpacking. The inner one is only this member's.
    fn copy(&mut self, content: &mut dyn Read, size: Option<u64>) -> Result<Result<Range<u64>>> {
        let (start, most) = (self.len, size.unwrap_or(self.left));
        let (mut content, mut buffer) = (content.take(most + 1), [0; 16 << 10]);
        loop {
            let read = match content.read(&mut buffer) {
                Ok(0) => break,
                Ok(read) => read,
                Err(cause) => return Ok(Err(cause.downcast().unwrap_or_else(damaged))),
            };
            self.spool.write_all(&buffer[..read]).map_err(unwritten)?;
            (self.len, self.left) = (self.len + read as u64, self.left.saturating_sub(read as u64));
        }
        Ok(match (self.len - start, size) {
            (len, Some(size)) if len != size => {
                Err(error::corrupt("it is not as long as its archive says"))
            }
            (len, None) if len > most => Err(exhausted()),
            _ => Ok(start..self.len),
        })
    }
}

fn exhausted() -> Error {
    error::too_large("the input unpacks to far more than its size allows")
        .with_hint("if it is what it should be, unpack it yourself")
}

fn oversized(size: u64) -> Error {
    exhausted().context(format!("it would be {}", text::size(size)))
}

fn unwritten(cause: io::Error) -> Error {
    error::io(cause).context("cannot unpack it into a temporary file")
}
