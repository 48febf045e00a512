//! The properties that both of Outlook's forms describe a message and its attachments by.

use std::{borrow::Cow, collections::HashMap};

use encoding_rs::UTF_16LE;
use mail_parser::DateTime;
use medialens_plugin_api::{Error, ErrorKind, Result};

use medialens_text::decode;

use super::{Attachment, Mail, MailBody, Reader, charset, mailbox, rtf};

// The numbers of properties, from [MS-OXPROPS].
pub(super) const SUBJECT: u16 = 0x0037;
const SUBMIT_TIME: u16 = 0x0039;
const AUTHOR_NAME: u16 = 0x0042;
const AUTHOR_ADDRESS: u16 = 0x0065;
pub(super) const RECIPIENT_TYPE: u16 = 0x0c15;
pub(super) const SENDER_NAME: u16 = 0x0c1a;
pub(super) const SENDER_ADDRESS: u16 = 0x0c1f;
const DISPLAY_CC: u16 = 0x0e03;
const DISPLAY_TO: u16 = 0x0e04;
const DELIVERY_TIME: u16 = 0x0e06;
pub(super) const TEXT: u16 = 0x1000;
const RTF: u16 = 0x1009;
const HTML: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESS: u16 = 0x3003;
pub(super) const DATA: u16 = 0x3701;
pub(super) const SHORT_FILE_NAME: u16 = 0x3704;
const FILE_NAME: u16 = 0x3707;
const MIME_TYPE: u16 = 0x370e;
const CONTENT_ID: u16 = 0x3712;
const SMTP_ADDRESS: u16 = 0x39fe;
const INTERNET_CODE_PAGE: u16 = 0x3fde;
pub(super) const CODE_PAGE: u16 = 0x3ffd;
const SENDER_SMTP_ADDRESS: u16 = 0x5d01;
/// Properties from here on are named by the sender's programs.
pub(super) const FIRST_NAMED: u16 = 0x8000;

// The types of properties.
pub(super) const INTEGER: u16 = 0x0003;
pub(super) const OBJECT: u16 = 0x000d;
pub(super) const LEGACY_STRING: u16 = 0x001e;
pub(super) const STRING: u16 = 0x001f;
pub(super) const TIME: u16 = 0x0040;
pub(super) const BINARY: u16 = 0x0102;

/// The values of a message, a recipient or an attachment, by their number and type.
pub(super) type Properties<'a> = HashMap<(u16, u16), Cow<'a, [u8]>>;

/// Reads the properties of one message, and of all within it, in its code page.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    properties: &'a Properties<'a>,
    pub code_page: Option<u32>,
}

impl<'a> Message<'a> {
    pub fn new(properties: &'a Properties<'a>) -> Self {
        // Strings are in a code page of Windows' own, which the one for sending need not be.
        let is_of_windows = |page: &u32| matches!(page, 874 | 932 | 936 | 949 | 950 | 1250..=1258);
        let code_page = integer(properties, CODE_PAGE).filter(|page| *page != 0);
        let code_page = code_page.or(integer(properties, INTERNET_CODE_PAGE).filter(is_of_windows));
        Self { properties, code_page }
    }

    /// Its headers and body.
    pub fn read(self, reader: &mut Reader<'_, '_>) -> Result<Mail> {
        let text = |numbers: &[u16]| self.text(self.properties, numbers);
        let forms = [text(&[HTML]).map(MailBody::Html), text(&[TEXT]).map(MailBody::Text)];
        let mut body = forms.into_iter().flatten().find(MailBody::has_words);
        let compressed =
            self.properties.get(&(RTF, BINARY)).filter(|it| body.is_none() && !it.is_empty());
        match compressed.map(|bytes| rtf::decompress(bytes)) {
            Some(Ok(rtf)) => body = Some(MailBody::Rtf(rtf)),
            Some(Err(cause)) => reader.give("(the body)", false, Err(cause))?,
            None => body = body.or_else(|| text(&[TEXT]).map(MailBody::Text)),
        }
        let addresses = [SENDER_SMTP_ADDRESS, SENDER_ADDRESS, AUTHOR_ADDRESS];
        let times = [SUBMIT_TIME, DELIVERY_TIME].map(|number| self.properties.get(&(number, TIME)));
        Ok(Mail {
            from: self.person(self.properties, &[SENDER_NAME, AUTHOR_NAME], &addresses),
            to: text(&[DISPLAY_TO]).unwrap_or_default(),
            cc: text(&[DISPLAY_CC]).unwrap_or_default(),
            date: times.into_iter().find_map(|time| date(time?)).unwrap_or_default(),
            subject: text(&[SUBJECT]).unwrap_or_default(),
            bodies: Vec::from_iter(body),
            ..Mail::default()
        })
    }

    pub fn recipient(self, properties: &Properties<'_>) -> String {
        self.person(properties, &[DISPLAY_NAME], &[SMTP_ADDRESS, ADDRESS])
    }

    /// Visits the attachment that has these properties, and the bytes of a file among them.
    pub fn attach(
        self,
        file: &Properties<'_>,
        reader: &mut Reader<'_, '_>,
        mail: &mut Mail,
    ) -> Result<()> {
        let name = self.name(file);
        let Some(bytes) = file.get(&(DATA, BINARY)) else {
            let why =
                Error::new(ErrorKind::Unsupported, "it is a link or an object, and not a file");
            return reader.give(&name, false, Err(why));
        };
        let mime = self.text(file, &[MIME_TYPE]).unwrap_or_default().to_ascii_lowercase();
        let is_inline = self.text(file, &[CONTENT_ID]).is_some();
        reader.attach(
            Attachment { name, mime, is_inline, bytes: bytes[..].into(), is_cut: false },
            mail,
        )
    }

    pub fn name(self, file: &Properties<'_>) -> String {
        self.text(file, &[FILE_NAME, SHORT_FILE_NAME, DISPLAY_NAME]).unwrap_or_default()
    }

    /// The name of the file that saving a forwarded message would give.
    pub fn name_of_message(self, file: &Properties<'_>) -> String {
        let name = self.text(file, &[FILE_NAME, DISPLAY_NAME, SHORT_FILE_NAME]);
        format!(
            "{}.msg",
            name.as_deref().unwrap_or("forwarded").trim_end_matches(".msg").replace('/', "-")
        )
    }

    fn person(self, properties: &Properties<'_>, names: &[u16], addresses: &[u16]) -> String {
        // Exchange's own addresses mean nothing to a reader.
        let address = self.text(properties, addresses).filter(|it| it.contains('@'));
        mailbox(&self.text(properties, names).unwrap_or_default(), &address.unwrap_or_default())
    }

    /// The first of these properties that has any text.
    fn text(self, properties: &Properties<'_>, numbers: &[u16]) -> Option<String> {
        let mut keys =
            numbers.iter().flat_map(|it| [STRING, LEGACY_STRING, BINARY].map(|form| (*it, form)));
        keys.find_map(|key| {
            let bytes = properties.get(&key)?;
            let in_page = |page: Option<u32>| {
                let len = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
                let declared = page.and_then(|page| charset::by_code_page(&bytes[..len], page));
                declared.unwrap_or_else(|| decode(&bytes[..len]))
            };
            let text = match key.1 {
                STRING => UTF_16LE.decode_with_bom_removal(bytes).0,
                LEGACY_STRING => in_page(self.code_page),
                // HTML is kept as it was sent.
                _ if medialens_text::utf16_of(bytes).is_some() => decode(bytes),
                _ => in_page(integer(self.properties, INTERNET_CODE_PAGE)),
            };
            Some(text.trim_end_matches('\0').to_owned()).filter(|text| !text.trim().is_empty())
        })
    }
}

pub(super) fn integer(properties: &Properties<'_>, number: u16) -> Option<u32> {
    Some(u32::from_le_bytes(*properties.get(&(number, INTEGER))?.first_chunk()?))
}

/// A time is counted in tenths of microseconds from 1601.
fn date(time: &[u8]) -> Option<String> {
    const SECONDS_BEFORE_1970: u64 = 11_644_473_600;

    let seconds =
        (u64::from_le_bytes(*time.first_chunk()?) / 10_000_000).checked_sub(SECONDS_BEFORE_1970)?;
    // Outlook writes the year 4501 for "never".
    Some(DateTime::from_timestamp(seconds as i64))
        .filter(|it| it.year < 4500)
        .map(|it| it.to_rfc3339())
}
