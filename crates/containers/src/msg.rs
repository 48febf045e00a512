//! Outlook's messages: a compound file with a stream for each property.
//!
//! `msg_parser` drops text in a legacy code page, and mixes the attachments of a forwarded message
//! with those of the outer one. So it gives only what needs decoding: the date and a body in RTF.

use std::{
    io::{self, Cursor, Read, Write},
    path::{Path, PathBuf},
};

use cfb::CompoundFile;
use medialens_plugin_api::{Error, ErrorKind, Result};
use msg_parser::Outlook;

use crate::{
    Decode, Mail, MailBody, Member, Visit, damaged,
    mail::{is_signature, mailbox},
};

// The numbers of properties, from [MS-OXPROPS].
const SUBJECT: u16 = 0x0037;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESS: u16 = 0x0c1f;
const SENDER_SMTP_ADDRESS: u16 = 0x5d01;
const DISPLAY_CC: u16 = 0x0e03;
const DISPLAY_TO: u16 = 0x0e04;
const TEXT: u16 = 0x1000;
const RTF: u16 = 0x1009;
const HTML: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const DATA: u16 = 0x3701;
const SHORT_FILE_NAME: u16 = 0x3704;
const FILE_NAME: u16 = 0x3707;
const MIME_TYPE: u16 = 0x370e;
const CONTENT_ID: u16 = 0x3712;

// The types of properties.
const OBJECT: u16 = 0x000d;
const LEGACY_STRING: u16 = 0x001e;
const STRING: u16 = 0x001f;
const BINARY: u16 = 0x0102;

/// The stream with the properties of fixed size.
const FIXED: &str = "__properties_version1.0";

struct OutlookFile<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    decode: Decode,
}

pub(crate) fn read(bytes: &[u8], decode: Decode) -> Result<Mail> {
    let (mut message, root) = (OutlookFile::open(bytes, decode)?, Path::new("/"));
    let outlook = Outlook::from_slice(bytes).ok();
    let has_rtf = message.file.exists(property_path(root, RTF, BINARY));
    let mut text = |properties: &[u16]| message.text(root, properties);
    let html = text(&[HTML]).map(MailBody::Html);
    let plain = text(&[TEXT]).map(MailBody::Text);
    let body = html.or(plain).or_else(|| outlook.as_ref()?.rtf_decompressed().map(MailBody::Rtf));
    if body.is_none() && has_rtf {
        return Err(damaged("the body of the message cannot be read"));
    }
    // Exchange's own addresses mean nothing to a reader.
    let address = text(&[SENDER_SMTP_ADDRESS, SENDER_ADDRESS]).filter(|it| it.contains('@'));
    let dates =
        outlook.into_iter().flat_map(|it| [it.client_submit_time, it.message_delivery_time]);
    Ok(Mail {
        from: mailbox(&text(&[SENDER_NAME]).unwrap_or_default(), &address.unwrap_or_default()),
        to: text(&[DISPLAY_TO]).unwrap_or_default(),
        cc: text(&[DISPLAY_CC]).unwrap_or_default(),
        date: dates.into_iter().find(|date| !date.is_empty()).unwrap_or_default(),
        subject: text(&[SUBJECT]).unwrap_or_default(),
        bodies: Vec::from_iter(body),
    })
}

pub(crate) fn attachments(bytes: &[u8], decode: Decode, visit: &mut Visit<'_>) -> Result<()> {
    let mut message = OutlookFile::open(bytes, decode)?;
    let storages = message.file.read_root_storage();
    let storages = storages.filter(|entry| entry.name().starts_with("__attach_version1.0_"));
    for storage in Vec::from_iter(storages.map(|entry| entry.path().to_owned())) {
        if message.text(&storage, &[MIME_TYPE]).is_some_and(|mime| is_signature(&mime)) {
            continue;
        }
        let name = message.text(&storage, &[FILE_NAME, SHORT_FILE_NAME, DISPLAY_NAME]);
        let mut name = name.unwrap_or_default();
        let is_inline = message.text(&storage, &[CONTENT_ID]).is_some();
        let (data, inner) =
            (property_path(&storage, DATA, BINARY), property_path(&storage, DATA, OBJECT));
        let content = if message.file.exists(&data) {
            message.stream(&data).map_err(damaged)
        } else if message.file.exists(inner.join(FIXED)) {
            name = format!("{}.msg", name.trim_end_matches(".msg").replace('/', "-"));
            message.extract_message(&inner).map_err(damaged)
        } else {
            Err(Error::new(ErrorKind::Unsupported, "it is a link or an object, and not a file"))
        };
        match content {
            Ok(bytes) => visit(Member { is_inline, ..Member::of(name, &mut bytes.as_slice()) })?,
            Err(cause) => visit(Member::failing(name, cause))?,
        }
    }
    Ok(())
}

impl<'a> OutlookFile<'a> {
    fn open(bytes: &'a [u8], decode: Decode) -> Result<Self> {
        Ok(Self { file: CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?, decode })
    }

    /// The first of these properties that has any text.
    fn text(&mut self, storage: &Path, properties: &[u16]) -> Option<String> {
        let forms = properties
            .iter()
            .flat_map(|it| [STRING, LEGACY_STRING, BINARY].map(|form| (*it, form)));
        forms.into_iter().find_map(|(property, form)| {
            let bytes = self.stream(&property_path(storage, property, form)).ok()?;
            let mark: &[u8] = if form == STRING { b"\xff\xfe" } else { b"" };
            let text = (self.decode)(&[mark, &bytes].concat()).trim_end_matches('\0').to_owned();
            (!text.trim().is_empty()).then_some(text)
        })
    }

    fn stream(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.open_stream(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A forwarded message, as the file that saving it would give.
    fn extract_message(&mut self, storage: &Path) -> io::Result<Vec<u8>> {
        let version = cfb::Version::V3;
        let mut saved = CompoundFile::create_with_version(version, Cursor::new(Vec::new()))?;
        for entry in Vec::from_iter(self.file.walk_storage(storage)?.skip(1)) {
            let path = entry.path().strip_prefix(storage).map_err(io::Error::other)?;
            if entry.is_storage() {
                saved.create_storage(path)?;
                continue;
            }
            let mut bytes = self.stream(entry.path())?;
            // The header of a file's own properties has eight more bytes.
            if path == FIXED && bytes.len() >= 24 {
                bytes.splice(24..24, [0; 8]);
            }
            let mut stream = saved.create_stream(path)?;
            stream.write_all(&bytes).and_then(|()| stream.flush())?;
        }
        saved.flush()?;
        Ok(saved.into_inner().into_inner())
    }
}

fn property_path(storage: &Path, property: u16, form: u16) -> PathBuf {
    storage.join(format!("__substg1.0_{property:04X}{form:04X}"))
}
