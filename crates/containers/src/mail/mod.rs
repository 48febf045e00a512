//! A mail's headers, body and attachments.
//!
//! Each form of mail has a reader. One form may be wrapped in another, as `winmail.dat` and signed
//! content are, and then what it holds counts as the outer mail's own.

mod charset;
mod eml;
mod entity;
mod flowed;
mod mapi;
mod mhtml;
mod msg;
mod rtf;
mod smime;
pub(crate) mod tnef;

use std::borrow::Cow;

use mail_parser::decoders::html::html_to_text;
use medialens_plugin_api::{Error, ErrorKind, Result};

pub(crate) use self::entity::starts_with_field;
use self::smime::Envelope;
use crate::{Member, REST, Visit, damaged, types};

/// Far more than `winmail.dat` in a mail that is signed twice.
const MAX_WRAPPERS: u8 = 8;

/// A mail without its attachments. What it lacks is empty.
#[derive(Debug, Default)]
pub struct Mail {
    /// Such as `Ann Lee <ann@example.com>`.
    pub from: String,
    /// All recipients, parted by commas.
    pub to: String,
    /// Those who got a copy.
    pub cc: String,
    /// In the form of RFC 3339.
    pub date: String,
    /// Decoded.
    pub subject: String,
    /// Its stretches in order, each in the richest form that has words.
    pub bodies: Vec<MailBody>,
    /// It is a saved web page (MHTML).
    pub is_page: bool,
    /// The files of a page's pictures. Those of a mail are attachments.
    pub pictures: Vec<Vec<u8>>,
    /// What else a reader should know.
    pub remarks: Vec<String>,
}

/// A stretch of a mail's own text.
#[derive(Debug, PartialEq)]
#[allow(missing_docs)]
pub enum MailBody {
    Text(String),
    Html(String),
    Rtf(Vec<u8>),
}

/// An attachment, as the reader of any form finds it.
struct Attachment<'a> {
    name: String,
    /// In lower case, or empty.
    mime: String,
    is_inline: bool,
    bytes: Cow<'a, [u8]>,
    /// Its end is missing.
    is_cut: bool,
}

/// What the readers of all forms in one mail share.
struct Reader<'a, 'v> {
    visit: &'a mut Visit<'v>,
    visited: usize,
    wrappers: u8,
    /// Why the mail is not all there.
    damage: Option<Error>,
    /// The names of the parts that only a private key opens.
    encrypted: Vec<String>,
}

/// Reads a mail and visits its attachments. If it is not all there, the last of them is [`REST`].
pub(crate) fn read(bytes: &[u8], mime: &str, visit: &mut Visit<'_>) -> Result<Mail> {
    let mut reader = Reader { visit, visited: 0, wrappers: 0, damage: None, encrypted: Vec::new() };
    let mail = match mime {
        types::MSG if bytes.starts_with(tnef::SIGNATURE) => tnef::read(bytes, &mut reader)?,
        types::MSG => msg::read(bytes, &mut reader)?,
        _ => eml::read(&eml::as_sent(bytes), &mut reader)?,
    };
    let Reader { visit, visited, damage, encrypted: locked, .. } = reader;
    if !locked.is_empty() && visited == 0 && !mail.bodies.iter().any(MailBody::has_words) {
        return Err(encrypted());
    }
    locked.into_iter().try_for_each(|name| visit(Member::failing(name, encrypted())))?;
    damage.into_iter().try_for_each(|cause| visit(Member::failing(REST, cause)))?;
    Ok(mail)
}

impl Reader<'_, '_> {
    /// Visits a file, or opens it if it wraps more of `mail`.
    fn attach(&mut self, file: Attachment<'_>, mail: &mut Mail) -> Result<()> {
        let Attachment { name, mime, is_inline, bytes, is_cut } = file;
        // These only prove who sent the mail.
        if mime.ends_with("pkcs7-signature") || mime.ends_with("pgp-signature") {
            return Ok(());
        }
        if bytes.starts_with(tnef::SIGNATURE) {
            return self.unwrap(name, mail, |reader| tnef::read(&bytes, reader));
        }
        if mime == "multipart/signed" {
            return self.unwrap(name, mail, |reader| eml::read(&bytes, reader));
        }
        match smime::open(&bytes) {
            Some(Envelope::Encrypted) => {
                self.encrypted.push(name);
                Ok(())
            }
            Some(Envelope::Signed { content, is_cut }) => {
                let stem = name.strip_suffix(".p7m").or(name.strip_suffix(".P7M")).unwrap_or(&name);
                // A file that was signed by itself, such as `invoice.xml.p7m`.
                if !matches!(stem, "" | "smime") && !entity::has_content_type(&content) {
                    return self.give(stem, is_inline, whole(&content, is_cut));
                }
                if is_cut {
                    self.cut_off();
                }
                self.unwrap(name, mail, |reader| eml::read(&content, reader))
            }
            None => self.give(&name, is_inline, whole(&bytes, is_cut)),
        }
    }

    /// Visits a file as it is.
    fn give(&mut self, name: &str, is_inline: bool, content: Result<&[u8]>) -> Result<()> {
        self.visited += 1;
        match content {
            Ok(mut bytes) => (self.visit)(Member { is_inline, ..Member::of(name, &mut bytes) }),
            Err(cause) => (self.visit)(Member::failing(name, cause)),
        }
    }

    fn unwrap(
        &mut self,
        name: String,
        mail: &mut Mail,
        read: impl FnOnce(&mut Self) -> Result<Mail>,
    ) -> Result<()> {
        if self.wrappers == MAX_WRAPPERS {
            let why = format!("it is wrapped over {MAX_WRAPPERS} times");
            return self.give(&name, false, Err(Error::new(ErrorKind::TooLarge, why)));
        }
        self.wrappers += 1;
        let inner = read(self);
        self.wrappers -= 1;
        inner.map(|inner| mail.absorb(inner))
    }

    fn cut_off(&mut self) {
        self.damage.get_or_insert_with(|| damaged("the mail is cut off"));
    }
}

impl Mail {
    /// Adds the body of `inner`, and those of its headers that this one lacks.
    fn absorb(&mut self, inner: Self) {
        let Self { from, to, cc, date, subject, bodies, pictures, remarks, is_page: _ } = inner;
        let own = [&mut self.from, &mut self.to, &mut self.cc, &mut self.date, &mut self.subject];
        for (own, inner) in own.into_iter().zip([from, to, cc, date, subject]) {
            if own.is_empty() {
                *own = inner;
            }
        }
        self.bodies.extend(bodies);
        self.pictures.extend(pictures);
        self.remarks.extend(remarks);
    }
}

impl MailBody {
    fn has_words(&self) -> bool {
        match self {
            Self::Text(text) => text.contains(char::is_alphanumeric),
            Self::Html(html) => html_to_text(html).contains(char::is_alphanumeric),
            Self::Rtf(_) => true,
        }
    }
}

fn mailbox(name: &str, address: &str) -> String {
    match (name.trim(), address.trim()) {
        ("", only) | (only, "") => only.into(),
        (name, address) if name == address => address.into(),
        (name, address) => format!("{name} <{address}>"),
    }
}

fn whole(bytes: &[u8], is_cut: bool) -> Result<&[u8]> {
    if is_cut { Err(damaged("it is cut short")) } else { Ok(bytes) }
}

fn encrypted() -> Error {
    Error::new(
        ErrorKind::PasswordRequired,
        "it is encrypted, and only its recipient's key opens it",
    )
    .with_hint("save a decrypted copy from the mail program")
}
