//! Mail in the form of RFC 5322 and MIME: which of its parts are its body, and which are attachments.

use std::{borrow::Cow, mem};

use encoding_rs::Encoding;
use mail_parser::{Address, MimeHeaders};
use medialens_plugin_api::Result;
use medialens_text::{decode, shared_encoding, utf8_or};
use regex::bytes::regex;

use super::{
    Attachment, Mail, MailBody, Reader, charset,
    entity::{Entity, parse_headers, split_head},
    flowed, mailbox, mhtml,
};
use crate::damaged;

/// A walk through the parts of one mail.
struct Walk<'r, 'a, 'v> {
    reader: &'r mut Reader<'a, 'v>,
    mail: Mail,
    /// That of the headers that are not UTF-8.
    header_encoding: &'static Encoding,
}

/// What a part is to those beside it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It comes first, or is one form of the body.
    Leading,
    Following,
    /// The body refers to it.
    Resource,
}

pub(super) fn read(bytes: &[u8], reader: &mut Reader<'_, '_>) -> Result<Mail> {
    let root = Entity::parse(bytes)?;
    if root.is_cut() {
        reader.cut_off();
    }
    let mut walk = Walk { reader, mail: Mail::default(), header_encoding: header_encoding(&root) };
    let head = walk.decode_head(root.head);
    let headers = parse_headers(&head);
    walk.mail = Mail {
        from: people(headers.from()),
        to: people(headers.to()),
        cc: people(headers.cc()),
        date: headers.date().map(|date| date.to_rfc3339()).unwrap_or_default(),
        subject: headers.subject().unwrap_or_default().into(),
        // What is wrapped has no sender either.
        is_page: walk.reader.wrappers == 0 && mhtml::is_page(&root),
        ..Mail::default()
    };
    if walk.mail.is_page {
        let files = mhtml::read(&root, &mut walk.mail);
        files.into_iter().try_for_each(|file| walk.attach(file, Role::Following))?;
    } else {
        walk.add(&root, Role::Leading)?;
    }
    Ok(walk.mail)
}

/// Without the byte order mark, blank lines, UTF-16 and line ends that an editor may have given it.
pub(super) fn as_sent(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_utf16 = bytes.iter().take(4).any(|byte| *byte == 0);
    if is_utf16 {
        return decode(bytes).trim_start().as_bytes().to_vec().into();
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    if bytes.contains(&b'\n') {
        return bytes.into();
    }
    bytes.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}

/// The words of a part that is text.
pub(super) fn text_of(part: &Entity<'_>) -> String {
    let bytes = part.text();
    let declared = part.parameter("charset").and_then(|label| charset::by_label(&bytes, label));
    declared.unwrap_or_else(|| decode(&bytes)).into_owned()
}

impl Walk<'_, '_, '_> {
    fn add(&mut self, part: &Entity<'_>, role: Role) -> Result<()> {
        let says = |name, value: &str| {
            part.parameter(name).is_some_and(|it| it.eq_ignore_ascii_case(value))
        };
        let is_body = !part.is_attached()
            && (role == Role::Leading
                || role == Role::Following && part.parameter("name").is_none());
        match part.mime.as_str() {
            "multipart/alternative" => self.add_best_of(&part.parts)?,
            "multipart/encrypted" => self.reader.encrypted.push("encrypted.asc".into()),
            "multipart/related" => {
                let root = mhtml::root_index(part);
                for (index, part) in part.parts.iter().enumerate() {
                    self.add(part, if index == root { Role::Leading } else { Role::Resource })?;
                }
            }
            mime if mime.starts_with("multipart/") => {
                for (index, part) in part.parts.iter().enumerate() {
                    self.add(part, if index == 0 { Role::Leading } else { Role::Following })?;
                }
            }
            "text/html" if is_body => {
                self.mail.bodies.push(MailBody::Html(text_of(part)));
            }
            "text/plain" if is_body => {
                let mut text = text_of(part);
                if says("format", "flowed") {
                    text = flowed::unwrap(&text, says("delsp", "yes"));
                }
                self.mail.bodies.push(MailBody::Text(text));
            }
            "text/css" if role == Role::Resource => {}
            _ => self.attach(part, role)?,
        }
        Ok(())
    }

    /// Takes the attachments of all forms of the body, and the text of the best.
    fn add_best_of(&mut self, forms: &[Entity<'_>]) -> Result<()> {
        let (before, mut ranked) = (mem::take(&mut self.mail.bodies), Vec::new());
        for form in forms {
            self.add(form, Role::Leading)?;
            let bodies = mem::take(&mut self.mail.bodies);
            let is_html = bodies.iter().any(|body| matches!(body, MailBody::Html(_)));
            ranked
                .push(((bodies.iter().any(MailBody::has_words), !form.is_cut(), is_html), bodies));
        }
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        let chosen = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best);
        self.mail.bodies = before;
        self.mail.bodies.extend(chosen.flat_map(|(_, bodies)| bodies));
        Ok(())
    }

    fn attach(&mut self, part: &Entity<'_>, role: Role) -> Result<()> {
        let head = self.decode_head(part.head);
        let mut name = parse_headers(&head).attachment_name().unwrap_or("").to_owned();
        let Some(mut bytes) = part.content() else {
            return self.reader.give(&name, false, Err(damaged("it is wrongly encoded")));
        };
        if part.is_mail() && name.is_empty() {
            let head = self.decode_head(split_head(&bytes, true).0);
            let subject = parse_headers(&head).subject().map(|it| it.replace('/', "-"));
            name = format!("{}.eml", subject.as_deref().unwrap_or("forwarded"));
        }
        let is_text = part.mime.starts_with("text/");
        // The file will be read without this declaration. One that is not text keeps its bytes.
        let declared = part.parameter("charset").filter(|_| is_text);
        let text = declared.and_then(|label| charset::by_label(&bytes, label));
        if let Some(text) =
            text.filter(|it| !it.contains(['\0', '\u{fffd}']) && !it.starts_with("%PDF"))
        {
            bytes = text.into_owned().into_bytes().into();
        }
        let file = Attachment {
            name,
            mime: part.mime.clone(),
            is_inline: role == Role::Resource && !part.is_attached()
                || part
                    .headers
                    .content_id()
                    .is_some_and(|id| !part.is_attached() || self.shows(id)),
            // Half a mail or half a plain text is still what its sender wrote.
            is_cut: part.lacks_end() && !part.is_mail() && (!is_text || part.is_in("base64")),
            bytes,
        };
        self.reader.attach(file, &mut self.mail)
    }

    fn shows(&self, content_id: &str) -> bool {
        let mut bodies = self.mail.bodies.iter();
        bodies.any(|body| matches!(body, MailBody::Html(html) if html.contains(content_id)))
    }

    /// Headers should be ASCII, but many programs write them in their own encoding.
    fn decode_head(&self, head: &[u8]) -> Vec<u8> {
        let mut decoded = Vec::with_capacity(head.len());
        for line in head.split_inclusive(|byte| *byte == b'\n') {
            if line.is_ascii() {
                // It may be ISO-2022-JP.
                decoded.extend(decode(line).bytes());
                continue;
            }
            // An encoded word names its own encoding, also for bytes that it has not escaped.
            let word = regex!(r"(?-u)=\?[^?\s]+\?[Qq]\?[^?]*\?=");
            let mut words = word.find_iter(line);
            for between in word.split(line) {
                decoded.extend(utf8_or(self.header_encoding, between).bytes());
                decoded.extend(words.next().map_or(&[][..], |word| word.as_bytes()));
            }
        }
        decoded
    }
}

/// A subject is too short to show its encoding, so the start of the mail's text is weighed with it.
fn header_encoding(root: &Entity<'_>) -> &'static Encoding {
    let parts = root.all();
    let forwarded =
        parts.iter().filter(|part| part.is_mail()).map(|it| split_head(it.body, true).0);
    let heads = Vec::from_iter(parts.iter().map(|part| part.head).chain(forwarded));
    let is_needed = heads.iter().any(|head| str::from_utf8(head).is_err());
    let text =
        parts.iter().find(|it| is_needed && it.mime.starts_with("text/") && !it.is_attached());
    let text = text.map(|part| part.text()).unwrap_or_default();
    let lines = |bytes| <[u8]>::split(bytes, |byte| *byte == b'\n');
    shared_encoding(heads.into_iter().flat_map(lines).chain(lines(&text).take(100)))
}

fn people(address: Option<&Address<'_>>) -> String {
    let all = address.into_iter().flat_map(Address::iter);
    let all = all.map(|it| mailbox(it.name().unwrap_or(""), it.address().unwrap_or("")));
    Vec::from_iter(all).join(", ")
}
