//! The tree of a mail's parts (RFC 2045 and 2046).
//!
//! `mail-parser` reads the headers. Its own tree would not do: it finds a boundary within a longer
//! one, lets a part that lacks its end swallow those after it, and does not tell that one is cut off.

use std::borrow::Cow;

use mail_parser::{
    Message, MessageParser, MessagePart, MimeHeaders, decoders::base64::base64_decode,
};
use medialens_plugin_api::{Error, ErrorKind, Result};
use regex::bytes::{Captures, regex};

const MAX_DEPTH: usize = 64;
const MAX_PARTS: usize = 100_000;

/// A mail, or one of its parts.
pub(super) struct Entity<'a> {
    /// The bytes of its headers.
    pub head: &'a [u8],
    pub headers: Message<'a>,
    /// In lower case, such as `text/plain`.
    pub mime: String,
    /// Still in its transfer encoding.
    pub body: &'a [u8],
    pub parts: Vec<Entity<'a>>,
    /// What should follow it is missing, so its own end may be.
    is_open_ended: bool,
    /// It lacks its last boundary.
    is_unclosed: bool,
}

impl<'a> Entity<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut root = Self::parse_part(bytes, "text/plain", 0, &mut 0)?;
        // Without boundaries, only a break within a header or a group of base64 shows.
        let digits = || root.body.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
        root.is_open_ended = !bytes.ends_with(b"\n")
            && (root.body.is_empty() || (root.is_in("base64") && !digits().is_multiple_of(4)));
        Ok(root)
    }

    fn parse_part(bytes: &'a [u8], default: &str, depth: usize, count: &mut usize) -> Result<Self> {
        *count += 1;
        if depth > MAX_DEPTH || *count > MAX_PARTS {
            let why = format!("it has over {MAX_PARTS} parts, or they lie over {MAX_DEPTH} deep");
            return Err(Error::new(ErrorKind::TooLarge, why));
        }
        let (head, body) = split_head(bytes, depth == 0);
        let headers = parse_headers(head);
        let declared = headers.content_type().map(|it| (it.ctype(), it.subtype()));
        let mime = match declared {
            Some((kind, Some(subtype))) => format!("{kind}/{subtype}").to_ascii_lowercase(),
            _ => default.into(),
        };
        let (parts, is_open_ended, is_unclosed) = (Vec::new(), false, false);
        let mut entity = Self { head, headers, mime, body, parts, is_open_ended, is_unclosed };
        if !entity.mime.starts_with("multipart/") {
            return Ok(entity);
        }

        let boundary = entity.parameter("boundary").unwrap_or_default().trim_end().to_owned();
        let default =
            if entity.mime == "multipart/digest" { "message/rfc822" } else { "text/plain" };
        let (mut start, mut at, mut parts) = (None, 0, Vec::new());
        entity.is_unclosed = true;
        for line in body.split_inclusive(|byte| *byte == b'\n') {
            let rest = line.strip_prefix(b"--").and_then(|it| it.strip_prefix(boundary.as_bytes()));
            if let Some(rest @ (b"" | b"--")) = rest.map(<[u8]>::trim_ascii) {
                if let Some(start) = start {
                    let part = without_line_end(&body[start..at]);
                    parts.push(Self::parse_part(part, default, depth + 1, count)?);
                }
                entity.is_unclosed = rest.is_empty();
                start = entity.is_unclosed.then_some(at + line.len());
            }
            at += line.len();
        }
        if let Some(rest) =
            start.map(|start| &body[start..]).filter(|it| !it.trim_ascii().is_empty())
        {
            // A header that is cut before its colon is not text.
            let rest = if rest.contains(&b'\n') { rest } else { b"" };
            let last = Self::parse_part(rest, default, depth + 1, count)?;
            parts.push(Self { is_open_ended: true, ..last });
        }
        if parts.is_empty() && entity.is_unclosed && start.is_none() {
            entity.mime = "text/plain".into();
        }
        Ok(Self { parts, ..entity })
    }

    /// Itself and all parts within it, in order.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts.iter().flat_map(Self::all)).collect()
    }

    /// Whether anything in it breaks off.
    pub fn is_cut(&self) -> bool {
        self.is_open_ended || self.is_unclosed || self.parts.iter().any(Self::is_cut)
    }

    /// Whether its own bytes may break off. Base64 shows its end by a last line that is not full.
    pub fn lacks_end(&self) -> bool {
        let mut lines = self.body.trim_ascii().split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
        let (first, last) = (lines.next().unwrap_or_default(), lines.next_back());
        let is_short = last.is_some_and(|it| it.len() < first.len() && it.len().is_multiple_of(4));
        let is_padded = last.unwrap_or(first).ends_with(b"=");
        let has_end = is_padded || (is_short && self.body.ends_with(b"\n"));
        self.is_open_ended && !(self.is_in("base64") && has_end)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.headers.content_type()?.attribute(name)
    }

    pub fn is_mail(&self) -> bool {
        matches!(&*self.mime, "message/rfc822" | "message/global")
    }

    pub fn is_attached(&self) -> bool {
        self.headers.content_disposition().is_some_and(|it| it.is_attachment())
    }

    pub fn is_in(&self, transfer_encoding: &str) -> bool {
        let declared = self.headers.content_transfer_encoding();
        declared.is_some_and(|it| it.trim().eq_ignore_ascii_case(transfer_encoding))
    }

    /// Its bytes without their transfer encoding, unless that is broken.
    pub fn content(&self) -> Option<Cow<'a, [u8]>> {
        if self.is_in("base64") {
            return base64_decode(self.body).map(Cow::from);
        }
        Some(if self.is_in("quoted-printable") { unquote(self.body) } else { self.body.into() })
    }

    /// Like [`content`](Self::content). What follows base64 is kept, as mailing lists add their footer there.
    pub fn text(&self) -> Cow<'a, [u8]> {
        self.content().unwrap_or_else(|| {
            let lines = regex!(r"^(\s*[A-Za-z0-9+/=]+[ \t\r]*\n)*").find(self.body);
            let (encoded, rest) = self.body.split_at(lines.map_or(0, |lines| lines.end()));
            [&base64_decode(encoded).unwrap_or_default(), &b"\n"[..], rest].concat().into()
        })
    }
}

pub(super) fn parse_headers(head: &[u8]) -> Message<'_> {
    // The crate's accessors expect a part, also where there are no headers.
    let empty = || Message { parts: vec![MessagePart::default()], ..Message::default() };
    MessageParser::new().parse_headers(head).unwrap_or_else(empty)
}

/// Whether these bytes start with the name of a header and its colon.
pub(crate) fn starts_with_field(bytes: &[u8]) -> bool {
    regex!(r"(?-u)^[!-9;-~]+[ \t]*:").is_match(bytes)
}

/// Whether these bytes are a MIME part that names its type.
pub(super) fn has_content_type(bytes: &[u8]) -> bool {
    parse_headers(split_head(bytes, false).0).content_type().is_some()
}

/// The headers with the blank line that ends them, and the body.
pub(super) fn split_head(bytes: &[u8], is_root: bool) -> (&[u8], &[u8]) {
    // A saved mail may still have its postmark.
    if !(starts_with_field(bytes) || is_root && bytes.starts_with(b"From ")) {
        return (b"", bytes.strip_prefix(b"\r\n").or(bytes.strip_prefix(b"\n")).unwrap_or(bytes));
    }
    let blank = regex!(r"\n\r*\n").find(bytes);
    bytes.split_at(blank.map_or(bytes.len(), |blank| blank.end()))
}

/// The line end before a boundary belongs to the boundary.
fn without_line_end(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes)
}

/// Decodes quoted-printable. A stray `=` stays, where `mail-parser` would give up the whole text.
fn unquote(bytes: &[u8]) -> Cow<'_, [u8]> {
    regex!(r"=(?:[0-9A-Fa-f]{2}|[ \t\r]*(?:\n|$))").replace_all(bytes, |escape: &Captures<'_>| {
        let digits = str::from_utf8(&escape[0][1..]).unwrap_or_default();
        Vec::from_iter(u8::from_str_radix(digits, 16))
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Writes a random tree, whose boundaries start alike, and notes the bytes of its leaves.
    fn write(depth: usize, random: &mut Rng, leaves: &mut Vec<Vec<u8>>) -> String {
        if depth > 0 && (depth == 4 || random.bool()) {
            let leaf = Vec::from_iter((0..random.usize(..20)).map(|_| random.u8(..)));
            let escape = |byte| format!("={byte:02X}{}", ["", "=\r\n"][usize::from(byte % 5 == 0)]);
            let body = String::from_iter(leaf.iter().copied().map(|byte: u8| escape(byte)));
            leaves.push([&leaf[..], b" --b = c"].concat());
            return format!("Content-Transfer-Encoding: quoted-printable\r\n\r\n{body} --b = c");
        }
        let boundary = "b".repeat(depth + 1);
        let parts = (0..random.usize(1..4))
            .map(|_| format!("--{boundary} \r\n{}\r\n", write(depth + 1, random, leaves)));
        let parts = String::from_iter(parts);
        format!("Content-Type: multipart/mixed; boundary={boundary}\r\n\r\n{parts}--{boundary}--")
    }

    #[test]
    fn any_tree_is_read_whole_and_any_cut_shows() -> Result<()> {
        let mut random = Rng::with_seed(1);
        for _ in 0..200 {
            let mut leaves = Vec::new();
            let mail = write(0, &mut random, &mut leaves);
            let root = Entity::parse(mail.as_bytes())?;
            let read = root.all().into_iter().filter(|it| it.parts.is_empty()).map(Entity::text);
            assert_eq!(Vec::from_iter(read), leaves, "{mail}");
            assert!(!root.is_cut());
            let cut = &mail[..random.usize("Content-Type:".len()..mail.len())];
            assert!(Entity::parse(cut.as_bytes())?.is_cut(), "{cut}");
        }
        Ok(())
    }

    #[test]
    fn a_footer_after_base64_is_text() -> Result<()> {
        let mail = b"Content-Transfer-Encoding: base64\n\nSGVs\nbG8=\n-- \nThe list\n";
        assert_eq!(&*Entity::parse(mail)?.text(), b"Hello\n-- \nThe list\n");
        Ok(())
    }
}
