//! Files that hold other files: archives and mail.
//!
//! [`types`] tells them apart, [`unpack`] visits their members, and [`Mail`] is a mail's own
//! text. Nothing here writes a file or counts bytes: the caller takes what it wants of a member.

mod archives;
mod eml;
mod mail;
mod msg;
pub mod types;

use std::{
    fmt::Display,
    io::{BufRead, Read, Seek},
};

pub use mail::{Decode, Mail, MailBody};
use medialens_plugin_api::{Error, ErrorKind, Result};

/// One file in a container.
pub struct Member<'a> {
    /// As the container has it, so it may be empty, repeat another or be any path.
    pub name: String,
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
    pub fn of(name: String, bytes: &'a mut &[u8]) -> Self {
        let size = Some(bytes.len() as u64);
        Self { size, ..Self::streamed(name, bytes) }
    }

    /// A member that cannot be had.
    pub fn failing(name: String, cause: Error) -> Self {
        Self { name, size: None, is_inline: false, is_protected: false, content: Err(cause) }
    }

    fn streamed(name: String, content: &'a mut dyn Read) -> Self {
        Self { name, size: None, is_inline: false, is_protected: false, content: Ok(content) }
    }
}

impl Mail {
    /// Reads a mail of one of [`types::MAILS`].
    pub fn read(bytes: &[u8], mime: &str, decode: Decode) -> Result<Self> {
        if mime == types::MSG { msg::read(bytes, decode) } else { eml::read(bytes, decode) }
    }
}

/// Visits the members of an archive, the mails of an mbox, or a mail's attachments, in order.
pub fn unpack(
    file: impl BufRead + Seek,
    mime: &str,
    password: Option<&str>,
    decode: Decode,
    visit: &mut Visit<'_>,
) -> Result<()> {
    match mime {
        types::ZIP => archives::zip(file, password, visit),
        types::TAR => archives::tar(file, visit),
        types::GZIP => archives::gzip(file, visit),
        types::MBOX => archives::mbox(file, visit),
        types::EML => eml::attachments(&whole(file)?, decode, visit),
        types::MSG => msg::attachments(&whole(file)?, decode, visit),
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
