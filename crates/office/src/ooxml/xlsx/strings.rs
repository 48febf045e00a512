//! The text of cells, which most workbooks keep in one list.

use std::{borrow::Cow, mem};

use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;
use regex::{Captures, regex};

use super::events::{self, Event};
use crate::{
    package::Entry,
    runs::{Mark, Style},
    too_large,
};

const MAX_BYTES: usize = 512 << 20;

/// One after the other, which takes a fraction of the memory of a `String` for each.
#[derive(Default)]
pub(super) struct Strings {
    text: String,
    ends: Vec<u32>,
}

/// One string, which may be made of runs.
#[derive(Default)]
pub(super) struct RichText {
    text: String,
    run: String,
    style: Style,
    is_in_text: bool,
    /// Excel keeps how each Japanese word was typed, and shows that only if asked to.
    is_in_guide: bool,
}

impl Strings {
    pub fn read(entry: &Entry) -> Result<Self> {
        let (mut all, mut string) = (Self::default(), RichText::default());
        events::read(entry, |event| {
            let Event::Close(b"si") = event else {
                string.add(event);
                return Ok(());
            };
            all.text += &string.take();
            all.ends.push(all.text.len() as u32);
            match all.text.len() + size_of_val(&all.ends[..]) > MAX_BYTES {
                true => {
                    Err(too_large(format!("its cells have over {} MiB of text", MAX_BYTES >> 20)))
                }
                false => Ok(()),
            }
        })?;
        Ok(all)
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start as usize..end as usize)
    }
}

impl RichText {
    pub fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Open(b"t", _) => self.is_in_text = !self.is_in_guide,
            Event::Text(text) if self.is_in_text => self.run += text,
            Event::Close(b"t") => {
                self.style.write(&unescape(&self.run), &mut self.text);
                self.run.clear();
                self.is_in_text = false;
            }
            Event::Close(b"r") => self.style = Style::default(),
            Event::Open(b"rPh", _) => self.is_in_guide = true,
            Event::Close(b"rPh") => self.is_in_guide = false,
            Event::Open(b"vertAlign", tag) => {
                self.style.script = tag.value("val").and_then(Mark::of_position)
            }
            Event::Open(b"strike", tag) => {
                self.style.is_struck = tag.value("val").is_none() || tag.is_set("val")
            }
            Event::Open(b"rFont", tag) => {
                self.style.font = tag.value("val").and_then(SymbolFont::named)
            }
            _ => {}
        }
    }

    pub fn take(&mut self) -> String {
        mem::take(&mut self.text)
    }
}

/// A character that XML cannot hold is written as in `_x000D_`.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    regex!("(?:_x[0-9A-Fa-f]{4}_)+").replace_all(text, |escapes: &Captures| {
        let units =
            escapes[0].split(['_', 'x']).filter_map(|hex| u16::from_str_radix(hex, 16).ok());
        String::from_utf16_lossy(&Vec::from_iter(units))
    })
}
