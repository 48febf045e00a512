//! Mail in the form of RFC 5322 and MIME.

use std::borrow::Cow;

use mail_parser::{
    Address, Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
};
use medialens_plugin_api::Result;

use crate::{
    Decode, Mail, MailBody, Member, Visit, damaged,
    mail::{is_signature, mailbox},
};

pub(crate) fn read(bytes: &[u8], decode: Decode) -> Result<Mail> {
    let bytes = as_sent(bytes, decode);
    let mail = parse(&bytes)?;
    let body = |part: &MessagePart<'_>| {
        let text = || decode(&content(&mail, part)).into_owned();
        match part.body {
            PartType::Html(_) => Some(MailBody::Html(text())),
            PartType::Text(_) => Some(MailBody::Text(text())),
            _ => None,
        }
    };
    Ok(Mail {
        from: people(mail.from()),
        to: people(mail.to()),
        cc: people(mail.cc()),
        date: mail.date().map(|date| date.to_rfc3339()).unwrap_or_default(),
        subject: mail.subject().unwrap_or_default().into(),
        bodies: mail.html_bodies().filter_map(body).collect(),
    })
}

pub(crate) fn attachments(bytes: &[u8], decode: Decode, visit: &mut Visit<'_>) -> Result<()> {
    let bytes = as_sent(bytes, decode);
    let mail = parse(&bytes)?;
    for &id in &mail.attachments {
        let Some(part) = mail.part(id).filter(|_| !is_body(&mail, id)) else { continue };
        let subtype = part.content_type().and_then(|it| it.subtype()).unwrap_or_default();
        if is_signature(subtype) {
            continue;
        }
        let name = match (part.attachment_name(), part.message()) {
            (Some(name), _) => name.into(),
            (None, Some(inner)) => {
                format!("{}.eml", inner.subject().unwrap_or("forwarded").replace('/', "-"))
            }
            (None, None) => String::new(),
        };
        if part.is_encoding_problem && !ends_only_early(&mail, part) {
            visit(Member::failing(name, damaged("it is cut short, or wrongly encoded")))?;
            continue;
        }
        let is_attached = part.content_disposition().is_some_and(|it| it.is_attachment());
        let is_shown =
            |id| mail.html_bodies().any(|it| it.text_contents().is_some_and(|it| it.contains(id)));
        let is_inline = part.content_id().is_some_and(is_shown)
            || (!is_attached && part.content_id().is_some());
        visit(Member { is_inline, ..Member::of(name, &mut &*content(&mail, part)) })?;
    }
    Ok(())
}

/// Without the byte order mark, blank lines, UTF-16 and line ends that an editor may have given it.
fn as_sent(bytes: &[u8], decode: Decode) -> Cow<'_, [u8]> {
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

fn parse(bytes: &[u8]) -> Result<Message<'_>> {
    MessageParser::new().parse(bytes).ok_or_else(|| damaged("the mail has no headers"))
}

/// The parser lists among the attachments the text of a mail that has it in only one form.
fn is_body(mail: &Message<'_>, id: u32) -> bool {
    let is_listed = mail.html_body.contains(&id) || mail.text_body.contains(&id);
    is_listed && mail.part(id).is_some_and(MessagePart::is_text)
}

/// Plain text that only lacks the mail's last boundary is still what its sender wrote.
fn ends_only_early(mail: &Message<'_>, part: &MessagePart<'_>) -> bool {
    let is_encoded = part.content_transfer_encoding().is_some_and(|it| !it.ends_with("bit"));
    !is_encoded && part.offset_end as usize >= mail.raw_message.trim_ascii_end().len()
}

/// Text that declares no character set keeps its bytes, where the parser would take them for UTF-8.
fn content<'a>(mail: &'a Message<'_>, part: &'a MessagePart<'_>) -> Cow<'a, [u8]> {
    let is_spoilt =
        part.is_text() && part.text_contents().is_some_and(|it| it.contains('\u{fffd}'));
    let raw = mail.raw_message.get(part.offset_body as usize..part.offset_end as usize);
    let original = raw.filter(|_| is_spoilt).and_then(|raw| match part.encoding {
        Encoding::Base64 => base64_decode(raw).map(Cow::from),
        Encoding::QuotedPrintable => quoted_printable_decode(raw).map(Cow::from),
        Encoding::None => Some(raw.into()),
    });
    original.unwrap_or(part.contents().into())
}

fn people(address: Option<&Address<'_>>) -> String {
    let all = address.into_iter().flat_map(Address::iter);
    let all = all.map(|it| mailbox(it.name().unwrap_or(""), it.address().unwrap_or("")));
    Vec::from_iter(all).join(", ")
}
