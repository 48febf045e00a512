//! The blocks of Markdown. A user's own Markdown file has them as well as what a reader wrote.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Anything longer is a paragraph that happens to stand above a line of dashes.
const MAX_TITLE_BYTES: usize = 400;

/// It lasts until the next starts, so that no text is in none.
pub(crate) struct Block {
    pub start: usize,
    pub kind: Kind,
    /// Where each further row or item starts.
    pub cuts: Vec<usize>,
}

#[derive(PartialEq)]
pub(crate) enum Kind {
    Heading { level: u8, title: String },
    Table,
    Other,
}

/// Those of a range of it.
pub(crate) fn of(markdown: &str, range: Range<usize>) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut blocks = vec![Block { start: range.start, kind: Kind::Other, cuts: Vec::new() }];
    let line_start = |at: usize| markdown[..range.start + at].trim_end_matches([' ', '\t']).len();
    let mut depth = 0;
    for (event, Range { start, end }) in
        Parser::new_ext(&markdown[range.clone()], options).into_offset_iter()
    {
        let Some(last) = blocks.last_mut() else { break };
        match (&event, depth, &mut last.kind) {
            (Event::Start(tag), 0, _) => {
                let kind = match tag {
                    Tag::Heading { level, .. } if end - start <= MAX_TITLE_BYTES => {
                        Kind::Heading { level: *level as u8, title: String::new() }
                    }
                    Tag::Table(_) => Kind::Table,
                    _ => Kind::Other,
                };
                let start = line_start(start).max(last.start);
                blocks.push(Block { start, kind, cuts: Vec::new() });
            }
            (Event::Start(Tag::TableRow | Tag::Item), 1, _) => {
                last.cuts.push(line_start(start).max(last.start))
            }
            (Event::Text(text) | Event::Code(text), _, Kind::Heading { title, .. }) => {
                *title += text
            }
            (Event::SoftBreak, _, Kind::Heading { title, .. }) => title.push(' '),
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    blocks
}
