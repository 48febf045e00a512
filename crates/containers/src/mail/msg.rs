//! Outlook's saved messages: a compound file with a stream for each property, from [MS-OXMSG].

use std::{
    io::{self, Cursor, Read, Write},
    path::Path,
};

use cfb::CompoundFile;
use medialens_plugin_api::Result;

use super::{
    Mail, Reader,
    mapi::{
        BINARY, CODE_PAGE, DATA, FIRST_NAMED, INTEGER, LEGACY_STRING, Message, OBJECT, Properties,
        STRING, TIME,
    },
};
use crate::damaged;

/// The stream with the properties of fixed size.
const FIXED: &str = "__properties_version1.0";
const PROPERTY: &str = "__substg1.0_";

/// The bytes before the entries of [`FIXED`], in a file and in a forwarded message.
const HEADER_BYTES: usize = 32;
const INNER_HEADER_BYTES: usize = 24;

struct OutlookFile<'a> {
    streams: CompoundFile<Cursor<&'a [u8]>>,
    len: usize,
}

pub(super) fn read(bytes: &[u8], reader: &mut Reader<'_, '_>) -> Result<Mail> {
    let mut file = OutlookFile {
        streams: CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?,
        len: bytes.len(),
    };
    let (mut properties, damage) = file.properties(Path::new("/"));
    reader.damage = damage.map(damaged);
    let fixed = file.stream(Path::new(FIXED)).unwrap_or_default();
    for entry in fixed.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<16>().0 {
        let [form, number] = [0, 2].map(|at| u16::from_le_bytes([entry[at], entry[at + 1]]));
        if matches!(form, INTEGER | TIME) {
            properties.entry((number, form)).or_insert(entry[8..].to_vec().into());
        }
    }
    let message = Message::new(&properties);
    let mut mail = message.read(reader)?;

    let storages = file.streams.read_root_storage();
    let storages = storages.filter(|entry| entry.name().starts_with("__attach_version1.0_"));
    for storage in Vec::from_iter(storages.map(|entry| entry.path().to_owned())) {
        let (attachment, damage) = file.properties(&storage);
        let inner = storage.join(format!("{PROPERTY}{DATA:04X}{OBJECT:04X}"));
        if file.streams.exists(inner.join(FIXED)) {
            let saved = file.extract_message(&inner, message.code_page);
            reader.give(
                &message.name_of_message(&attachment),
                false,
                saved.as_deref().map_err(damaged),
            )?;
        } else if let Some(cause) = damage.filter(|_| !attachment.contains_key(&(DATA, BINARY))) {
            reader.give(&message.name(&attachment), false, Err(damaged(cause)))?;
        } else {
            message.attach(&attachment, reader, &mut mail)?;
        }
    }
    Ok(mail)
}

impl OutlookFile<'_> {
    /// The strings and bytes of a message or an attachment, and why any could not be read.
    fn properties(&mut self, storage: &Path) -> (Properties<'static>, Option<io::Error>) {
        let entries = self.streams.read_storage(storage).into_iter().flatten();
        let streams = Vec::from_iter(entries.filter_map(|entry| {
            let tag = u32::from_str_radix(entry.name().strip_prefix(PROPERTY)?, 16).ok()?;
            let (number, form) = ((tag >> 16) as u16, tag as u16);
            let is_wanted = number < FIRST_NAMED && matches!(form, STRING | LEGACY_STRING | BINARY);
            is_wanted.then(|| ((number, form), entry.path().to_owned()))
        }));
        let (mut properties, mut damage) = (Properties::new(), None);
        // Streams that share their sectors could add up to any size.
        let mut left = self.len;
        for (key, path) in streams {
            match self.stream(&path) {
                Ok(bytes) if bytes.len() > left => {
                    return (properties, Some(io::Error::other("its parts overlap")));
                }
                Ok(bytes) => {
                    left -= bytes.len();
                    properties.insert(key, bytes.into());
                }
                Err(cause) => damage = Some(cause),
            }
        }
        (properties, damage)
    }

    fn stream(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.streams.open_stream(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A forwarded message, as the file that saving it would give. Unless it names a code page, it
    /// has that of the outer one.
    fn extract_message(&mut self, storage: &Path, code_page: Option<u32>) -> io::Result<Vec<u8>> {
        let version = cfb::Version::V3;
        let mut saved = CompoundFile::create_with_version(version, Cursor::new(Vec::new()))?;
        for entry in Vec::from_iter(self.streams.walk_storage(storage)?.skip(1)) {
            let path = entry.path().strip_prefix(storage).map_err(io::Error::other)?;
            if entry.is_storage() {
                saved.create_storage(path)?;
                continue;
            }
            let mut bytes = self.stream(entry.path())?;
            if path == FIXED && bytes.len() >= INNER_HEADER_BYTES {
                bytes.splice(
                    INNER_HEADER_BYTES..INNER_HEADER_BYTES,
                    [0; HEADER_BYTES - INNER_HEADER_BYTES],
                );
                let tag = u32::from(CODE_PAGE) << 16 | u32::from(INTEGER);
                let entry = code_page.into_iter().flat_map(|page| [tag, 0, page, 0]);
                bytes.extend(entry.flat_map(u32::to_le_bytes));
            }
            let mut stream = saved.create_stream(path)?;
            stream.write_all(&bytes).and_then(|()| stream.flush())?;
        }
        saved.flush()?;
        Ok(saved.into_inner().into_inner())
    }
}
