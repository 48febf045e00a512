//! A document's headings.

use medialens_document::Marked;

use crate::{
    blocks::{self, Block, Kind},
    places::Places,
};

/// One line of an outline.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    /// From 1, the outermost.
    pub level: u8,
    /// Its words, without markup.
    pub title: String,
    /// The page that prints it, if one does.
    pub page: Option<u32>,
}

/// The headings of Markdown, in order.
pub fn outline(markdown: &Marked) -> Vec<Heading> {
    let places = Places::new(&markdown.marks);
    let heading = |Block { start, kind, .. }| match kind {
        Kind::Heading { level, title } => {
            Some(Heading { level, title, page: places.at(start).map(|mark| mark.page) })
        }
        _ => None,
    };
    blocks::of(&markdown.text, 0..markdown.text.len()).into_iter().filter_map(heading).collect()
}
