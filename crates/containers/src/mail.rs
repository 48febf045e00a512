//! A mail's headers and body.

use std::borrow::Cow;

/// Turns text into Unicode whose encoding is not declared.
pub type Decode = fn(&[u8]) -> Cow<'_, str>;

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
    /// Its stretches in order, each in the richest form that the mail has.
    pub bodies: Vec<MailBody>,
}

/// A stretch of a mail's own text.
#[derive(Debug, PartialEq)]
#[allow(missing_docs)]
pub enum MailBody {
    Text(String),
    Html(String),
    Rtf(Vec<u8>),
}

pub(crate) fn mailbox(name: &str, address: &str) -> String {
    match (name.trim(), address.trim()) {
        ("", only) | (only, "") => only.into(),
        (name, address) if name == address => address.into(),
        (name, address) => format!("{name} <{address}>"),
    }
}

/// Whether an attachment of this type only proves who sent the mail.
pub(crate) fn is_signature(mime: &str) -> bool {
    mime.ends_with("pkcs7-signature") || mime.ends_with("pgp-signature")
}
