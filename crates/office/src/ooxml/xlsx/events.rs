//! A part that is too long to hold, as a stream of its tags and its text.

use std::{borrow::Cow, io::BufReader, str::FromStr};

use encoding_rs_io::DecodeReaderBytes;
use medialens_plugin_api::Result;
use quick_xml::{
    Reader,
    escape::unescape,
    events::{self, BytesStart},
};

use crate::{damaged, package::Entry};

const BUFFER_BYTES: usize = 64 << 10;

/// Each has the local name of its element. An empty element opens and closes.
#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    Open(&'a [u8], Tag<'a>),
    Text(&'a str),
    Close(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl<'a> Tag<'a> {
    /// Their names and values. None that is asked for has an escape.
    pub fn attributes(self) -> impl Iterator<Item = (&'a [u8], &'a str)> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        all.map_while(Result::ok).filter_map(|it| match it.value {
            Cow::Borrowed(value) => Some((it.key.into_inner(), str::from_utf8(value).ok()?)),
            Cow::Owned(_) => None,
        })
    }

    pub fn value(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(own, _)| *own == name.as_bytes()).map(|(_, value)| value)
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.value(name)?.parse().ok()
    }

    pub fn is_set(self, name: &str) -> bool {
        matches!(self.value(name), Some("1" | "true"))
    }
}

pub(super) fn read(entry: &Entry, mut visit: impl FnMut(Event<'_>) -> Result<()>) -> Result<()> {
    entry.read(|file, _| {
        let mut reader = Reader::from_reader(BufReader::with_capacity(
            BUFFER_BYTES,
            DecodeReaderBytes::new(file),
        ));
        let (mut buffer, mut depth, mut has_root) = (Vec::new(), 0_usize, false);
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(damaged)? {
                events::Event::Start(tag) => {
                    (depth, has_root) = (depth + 1, true);
                    visit(Event::Open(tag.local_name().into_inner(), Tag(&tag)))?;
                }
                events::Event::Empty(tag) => {
                    has_root = true;
                    visit(Event::Open(tag.local_name().into_inner(), Tag(&tag)))?;
                    visit(Event::Close(tag.local_name().into_inner()))?;
                }
                events::Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    visit(Event::Close(tag.local_name().into_inner()))?;
                }
                events::Event::Text(text) => visit(Event::Text(&text.decode().map_err(damaged)?))?,
                events::Event::CData(text) => visit(Event::Text(&text.decode().map_err(damaged)?))?,
                events::Event::GeneralRef(name) => {
                    let reference = format!("&{};", name.decode().map_err(damaged)?);
                    visit(Event::Text(&unescape(&reference).map_err(damaged)?))?;
                }
                events::Event::Eof if depth == 0 && has_root => return Ok(()),
                events::Event::Eof => return Err(damaged("it breaks off")),
                _ => {}
            }
        }
    })
}
