//! Packs whole blocks under their headings into chunks, and cuts only a block that fits in none.

use std::{num::NonZeroUsize, ops::Range};

use medialens_document::Marked;

use crate::{
    blocks::{self, Block, Kind},
    places::{Place, Places},
};

/// Where running text is cut, from the best place.
const BREAKS: [&[&str]; 4] =
    [&["\n"], &[". ", "? ", "! ", "。", "！", "？"], &["; ", ", ", "，"], &[" "]];

/// The bytes that all chunks may take: this many, and so many for each of the text.
const MAX_BYTES: usize = 32 << 20;
const MAX_GROWTH: usize = 8;

/// How a text is cut.
#[derive(Clone, Copy, Debug)]
pub struct Chunking {
    /// The most characters in a chunk's text.
    pub max_chars: NonZeroUsize,
    /// Whether each page starts a chunk.
    pub per_page: bool,
}

/// A stretch of the text that makes sense by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// Its range of the text, after its table's header if it starts below that.
    pub text: String,
    /// The headings that it stands under, from the outermost.
    pub headings: Vec<String>,
    /// In bytes. Only white space lies between those of two chunks.
    pub range: Range<usize>,
    /// In reading order.
    pub places: Vec<Place>,
}

struct Packer<'a> {
    text: &'a str,
    places: Places<'a>,
    max_chars: usize,
    /// The bytes that further chunks may take, unless they are used up.
    room: Option<usize>,
    /// With their levels.
    headings: Vec<(u8, String)>,
    open: Option<Open<'a>>,
    chunks: Vec<Chunk>,
}

/// The chunk that is being filled.
struct Open<'a> {
    header: &'a str,
    range: Range<usize>,
    chars: usize,
    /// Whether it has more than headings.
    has_body: bool,
}

impl Chunking {
    /// The chunks of Markdown, in order. There are none if they would be many times its size, as
    /// tiny ones are that each repeat long headings.
    pub fn cut(self, markdown: &Marked) -> Option<Vec<Chunk>> {
        let Marked { text, marks } = markdown;
        let mut packer = Packer {
            text,
            places: Places::new(marks),
            max_chars: self.max_chars.get(),
            room: Some(MAX_BYTES + MAX_GROWTH * text.len()),
            headings: Vec::new(),
            open: None,
            chunks: Vec::new(),
        };
        let pages = marks.array_windows().filter(|[a, b]| self.per_page && a.page != b.page);
        let edges = Vec::from_iter(
            [0].into_iter().chain(pages.map(|[_, next]| next.start)).chain([text.len()]),
        );
        for &[from, to] in edges.array_windows() {
            let mut blocks = blocks::of(text, from..to).into_iter().peekable();
            while let Some(block) = blocks.next() {
                packer.add(block, blocks.peek().map_or(to, |next| next.start));
            }
            packer.close();
        }
        packer.room.map(|_| packer.chunks)
    }
}

impl<'a> Packer<'a> {
    fn add(&mut self, Block { start, kind, cuts }: Block, end: usize) {
        let whole = self.trimmed(start..end);
        if whole.is_empty() {
            return;
        }
        let is_body = !matches!(kind, Kind::Heading { .. });
        let is_whole = self.chars_within(whole.clone(), self.max_chars).is_some();
        let has_body = self.open.as_ref().is_some_and(|open| open.has_body);
        if (has_body && !(is_body && is_whole)) || (is_whole && self.room_for(&whole).is_none()) {
            self.close();
        }
        if let Kind::Heading { level, title } = &kind {
            self.headings.retain(|(outer, _)| outer < level);
            self.headings.extend((!title.is_empty()).then(|| (*level, title.clone())));
        }
        let (mut cuts, mut header) = (if is_whole { &[][..] } else { &cuts[..] }, "");
        if kind == Kind::Table && !cuts.is_empty() {
            let is_header = |row: &&usize| self.places.at(**row).is_some_and(|it| it.is_header);
            let first = cuts.iter().take_while(is_header).count() % cuts.len();
            // The header stays with the first row.
            (header, cuts) = (&self.text[start..cuts[first]], &cuts[first + 1..]);
        }
        let edges = Vec::from_iter([start].into_iter().chain(cuts.iter().copied()).chain([end]));
        for (at, &[from, to]) in edges.array_windows().enumerate() {
            self.add_part(self.trimmed(from..to), if at == 0 { "" } else { header }, is_body);
        }
    }

    /// Adds a block, a row or an item. If it starts a chunk, `header` stands above it.
    fn add_part(&mut self, mut part: Range<usize>, header: &'a str, is_body: bool) {
        while !part.is_empty() && self.room.is_some() {
            if let Some(chars) = self.room_for(&part) {
                return self.extend(part, chars, is_body);
            }
            let alone = self.chars_within(part.clone(), self.max_chars);
            if let Some(chars) = alone {
                self.close();
                let header_chars = header.chars().take(self.max_chars).count();
                let (header, chars) = match header_chars + chars <= self.max_chars {
                    true => (header, header_chars + chars),
                    false => ("", chars),
                };
                self.open = Some(Open { header, range: part, chars, has_body: is_body });
                return;
            }
            // It is too long for any chunk, so its start may as well go with its headings.
            let is_roomy = |open: &Open| {
                let used = self.chars_within(open.range.start..part.start, self.max_chars / 2);
                !open.has_body && used.is_some()
            };
            if !self.open.as_ref().is_some_and(is_roomy) {
                self.close();
            }
            let first = self.open.as_ref().map_or(part.start, |open| open.range.start);
            let limit = self.text[first..].char_indices().nth(self.max_chars);
            let fitting = &self.text[part.start..limit.map_or(part.end, |(at, _)| first + at)];
            let cut = part.start + best_cut(fitting);
            let piece = self.trimmed(part.start..cut);
            if !piece.is_empty() {
                self.extend(piece, 0, is_body);
                self.close();
            }
            part.start = part.end - self.text[cut..part.end].trim_start().len();
        }
    }

    /// The characters that this would add to the open chunk, if it holds them.
    fn room_for(&self, part: &Range<usize>) -> Option<usize> {
        let open = self.open.as_ref()?;
        self.chars_within(open.range.end..part.end, self.max_chars - open.chars)
    }

    fn chars_within(&self, range: Range<usize>, most: usize) -> Option<usize> {
        let may_fit = range.len() <= most.saturating_mul(char::MAX_LEN_UTF8);
        may_fit.then(|| self.text[range].chars().count()).filter(|chars| *chars <= most)
    }

    fn extend(&mut self, part: Range<usize>, chars: usize, is_body: bool) {
        let open = self.open.get_or_insert(Open {
            header: "",
            range: part.clone(),
            chars: 0,
            has_body: false,
        });
        (open.range.end, open.chars) = (part.end, open.chars + chars);
        open.has_body |= is_body;
    }

    fn close(&mut self) {
        let Some(Open { header, range, .. }) = self.open.take() else { return };
        let titles: usize =
            self.headings.iter().map(|(_, title)| size_of::<String>() + title.len()).sum();
        let bytes = size_of::<Chunk>() + titles + header.len() + range.len();
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        self.chunks.push(Chunk {
            text: [header, &self.text[range.clone()]].concat(),
            headings: self.headings.iter().map(|(_, title)| title.clone()).collect(),
            places: self.places.of(range.clone(), !header.is_empty()),
            range,
        });
    }

    /// Without blank lines before it, and white space after it. An indent stays.
    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let text = self.text[range.clone()].trim_end();
        let blank = &text[..text.len() - text.trim_start().len()];
        range.start + blank.rfind('\n').map_or(0, |at| at + 1)..range.start + text.len()
    }
}

/// How much of a text to take: up to the best break in its second half, or else its last space.
fn best_cut(text: &str) -> usize {
    let last =
        |breaks: &[&str]| breaks.iter().filter_map(|it| Some(text.rfind(it)? + it.len())).max();
    let late = BREAKS.into_iter().filter_map(last).find(|end| *end > text.len() / 2);
    late.or_else(|| last(&[" ", "\n"])).unwrap_or(text.len())
}
