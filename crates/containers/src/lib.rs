//! Files that hold other files: archives and mail.
//!
//! [`types`] tells them apart, [`unpack`] visits their members, and [`Mail`] is a mail's own
//! text. Nothing here writes a file or counts bytes: the caller takes what it wants of a member.

mod archives;
mod mail;
pub mod types;

use std::{
    fmt::Display,
    io::{BufRead, Read, Seek},
};

pub use mail::{Mail, MailBody};
use medialens_plugin_api::{Error, ErrorKind, Result};

/// The name of the member that stands for all that follows the damage in a container.
pub const REST: &str = "(the rest)";

/// One file in a container.
pub struct Member<'a> {
    /// As the container has it, so it may be empty, repeat another or be any path. Unless it is UTF-8,
    /// its encoding is not declared, and shows best in all names together.
    pub name: Vec<u8>,
    /// How long it claims to be.
    pub size: Option<u64>,
    /// It is shown within a mail's body.
    pub is_inline: bool,
    /// It took the password to open.
    pub is_protected: bool,
    /// Its bytes, or why there are none.
    pub content: Result<&'a mut dyn Read>,
}

/// What is done with each member. An error ends the unpacking.
pub type Visit<'a> = dyn FnMut(Member<'_>) -> Result<()> + 'a;

impl<'a> Member<'a> {
    /// A member whose bytes are at hand.
    pub fn of(name: impl Into<Vec<u8>>, bytes: &'a mut &[u8]) -> Self {
        let size = Some(bytes.len() as u64);
        Self { size, ..Self::streamed(name, bytes) }
    }

    /// A member that cannot be had.
    pub fn failing(name: impl Into<Vec<u8>>, cause: Error) -> Self {
        let name = name.into();
        Self { name, size: None, is_inline: false, is_protected: false, content: Err(cause) }
    }

    fn streamed(name: impl Into<Vec<u8>>, content: &'a mut dyn Read) -> Self {
        let name = name.into();
        Self { name, size: None, is_inline: false, is_protected: false, content: Ok(content) }
    }
}

impl Mail {
    /// Reads a mail of one of [`types::MAILS`].
    pub fn read(bytes: &[u8], mime: &str) -> Result<Self> {
        mail::read(bytes, mime, &mut |_| Ok(()))
    }
}

/// Visits the members of an archive, the mails of an mbox, or a mail's attachments, in order.
pub fn unpack(
    file: impl BufRead + Seek,
    mime: &str,
    password: Option<&str>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    match mime {
        types::ZIP => archives::zip::unpack(file, password, visit),
        types::SEVEN_ZIP => archives::seven_zip::unpack(file, password, visit),
        types::TAR => archives::tar::unpack(file, visit),
        types::GZIP => archives::gzip::unpack(file, visit),
        types::MBOX => archives::mbox::unpack(file, visit),
        types::EML | types::MSG => mail::read(&whole(file)?, mime, visit).map(drop),
        _ => Err(Error::new(ErrorKind::Unsupported, format!("{mime} holds no files"))),
    }
}

fn whole(mut file: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

/// The error for a container or an Office file that cannot be read.
pub fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, format!("it is damaged: {cause}"))
}

/// Each member's name, and its bytes if it has any. An error of the whole comes last.
#[cfg(test)]
fn members(file: impl BufRead + Seek, mime: &str) -> Vec<(String, Option<Vec<u8>>)> {
    let mut all = Vec::new();
    let unpacked = unpack(file, mime, None, &mut |member| {
        let name = String::from_utf8_lossy(&member.name).into();
        all.push((name, member.content.and_then(whole).ok()));
        Ok(())
    });
    all.extend(unpacked.err().map(|_| (REST.into(), None)));
    all
}
