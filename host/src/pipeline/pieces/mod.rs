//! Cuts the parts of an input into pieces that each fit one request.
//!
//! A cut falls between pages if it can, else between blocks, else between lines or a table's rows.
//! A piece that starts inside a table gets that table's header.

mod rows;
#[cfg(test)]
mod tests;

use std::ops::{Add, Range};

use medialens_plugin_api::MediaKind;

use self::rows::{LineGroup, RowKind, Tables};
use crate::{
    error::{self, Error, ErrorKind, Result},
    normalize::{Pages, Part, Target, first_piece},
    text,
};

/// How far down a page a table that goes on from the last one may start, below its running header.
const RUNNING_LINES: usize = 4;

/// A server that finds this little text too much has another complaint.
const LEAST_BYTES_TOO_LARGE: usize = 1000;

/// What a request holds, or what parts take of that.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Capacity {
    images: u64,
    chars: u64,
    bytes: u64,
}

/// The least that a piece can hold: a part, or a row of one that is too long.
struct Unit<'a> {
    part: usize,
    /// `None` for all of the part.
    range: Option<Range<usize>>,
    size: Capacity,
    boundary: Boundary,
    /// What a piece that starts here needs above it.
    header: Option<&'a str>,
}

/// What lies before a unit, from the worst place to cut to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    BelowHeader,
    Line,
    Block,
    Page,
}

/// The parts of each piece. One that cannot be made to fit is left too large.
pub(super) fn cut(parts: &[Part], room: Capacity) -> Vec<Vec<Part>> {
    let units = units(parts, room);
    let (mut pieces, mut rest) = (Vec::new(), &units[..]);
    while let [first, ..] = rest {
        let header = first.header.filter(|it| room.holds(Capacity::of_header(it) + first.size));
        let taken = header.map(Capacity::of_header).unwrap_or_default();
        let sums = rest.iter().scan(taken, |sum, unit| {
            *sum = *sum + unit.size;
            Some(*sum)
        });
        let fitting = sums.take_while(|sum| room.holds(*sum)).count().max(1);
        // A page's end is worth a piece that is less than half full.
        let suits = |at: &usize| rest[*at].boundary == Boundary::Page || *at * 2 >= fitting;
        let best = || (1..=fitting).filter(suits).max_by_key(|at| rest[*at].boundary);
        let end = if fitting == rest.len() { fitting } else { best().unwrap_or(fitting) };
        pieces.push(assemble(parts, &rest[..end], header));
        rest = &rest[end..];
    }
    pieces
}

/// Whether a server has refused these parts for their size, and less of them might do.
pub(super) fn may_be_halved(error: &Error, parts: &[Part]) -> bool {
    let bytes = parts.iter().map(|part| part.as_text().map(str::len)).sum::<Option<usize>>();
    error.kind == ErrorKind::TooLarge
        && !error.permanent
        && bytes.is_none_or(|it| it >= LEAST_BYTES_TOO_LARGE)
}

/// What a piece covers, such as `Pages 1-4`.
pub(super) fn heading(parts: &[Part]) -> String {
    let mut pages: Vec<u32> = parts.iter().filter_map(|part| part.page).collect();
    pages.dedup();
    if !pages.is_empty() && parts.iter().all(|part| part.input == 0) {
        return Pages::title(&pages);
    }
    let mut labels = parts.iter().filter_map(|part| part.label.as_deref());
    match (labels.next(), labels.next_back()) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (first, _) => first.unwrap_or_default().into(),
    }
}

/// Texts under their headings, where they have one.
pub(super) fn sections<'a>(all: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let section = |(heading, text): (&str, &str)| match heading {
        "" => text.into(),
        _ => format!("[{heading}]\n{text}"),
    };
    Vec::from_iter(all.map(section)).join("\n\n")
}

#[cfg(fuzzing)]
pub(crate) fn cut_text(text: &str, max_chars: u64) -> Vec<String> {
    let pieces =
        cut(&[Part::text(text)], Capacity { images: 0, chars: max_chars, bytes: u64::MAX });
    pieces.iter().map(|piece| piece.iter().filter_map(Part::as_text).collect()).collect()
}

fn units(parts: &[Part], room: Capacity) -> Vec<Unit<'_>> {
    let (mut units, mut tables) = (Vec::new(), Tables::default());
    for (index, part) in parts.iter().enumerate() {
        let shares_page = index > 0
            && part.page.is_some()
            && (parts[index - 1].input, parts[index - 1].page) == (part.input, part.page);
        let boundary = if shares_page { Boundary::Block } else { Boundary::Page };
        let (text, size) = (part.as_text().unwrap_or(""), Capacity::of_part(part, room));
        let rows = tables.rows(text);
        let mut at_top = rows.iter().take(RUNNING_LINES).filter(|row| row.kind != RowKind::Prose);
        let header = at_top.next().and_then(header_of);
        let with_header = size + header.map(Capacity::of_header).unwrap_or_default();
        if rows.is_empty() || room.holds(with_header) {
            units.push(Unit { part: index, range: None, size, boundary, header });
            continue;
        }
        let mut above = None;
        for row in &rows {
            let (boundary, header) = match above.replace(row.kind) {
                None => (boundary, header),
                Some(RowKind::Header) => (Boundary::BelowHeader, header_of(row)),
                Some(_) if row.starts_block => (Boundary::Block, header_of(row)),
                Some(_) => (Boundary::Line, header_of(row)),
            };
            let mut rest = row.range.clone();
            while !rest.is_empty() {
                // Only a paragraph that is too long by itself is cut inside.
                let length = match row.kind {
                    RowKind::Prose => first_piece(&text[rest.clone()], room.chars, room.bytes),
                    _ => rest.len(),
                };
                let range = rest.start..rest.start + length;
                let boundary =
                    if rest.start == row.range.start { boundary } else { Boundary::Line };
                let size = Capacity::of_text(&text[range.clone()]);
                units.push(Unit { part: index, range: Some(range), size, boundary, header });
                rest.start += length;
            }
        }
    }
    units
}

fn header_of<'a>(row: &LineGroup<'a>) -> Option<&'a str> {
    if let RowKind::Row(header) = row.kind { header } else { None }
}

fn assemble(parts: &[Part], units: &[Unit<'_>], mut header: Option<&str>) -> Vec<Part> {
    let part_of = |units: &[Unit<'_>]| {
        let (part, header) = (&parts[units[0].part], header.take());
        let (first, last) = (&units[0].range, &units[units.len() - 1].range);
        let range = first.as_ref().zip(last.as_ref()).map(|(first, last)| first.start..last.end);
        let (start, end) = range.map_or((0, part.bytes.len()), |range| (range.start, range.end));
        let (own, repeated) =
            (part.bytes.slice(start..end), part.repeated.clamp(start, end) - start);
        let above = header.map_or(String::new(), |header| format!("{header}\n"));
        let bytes = if above.is_empty() { own } else { [above.as_bytes(), &own].concat().into() };
        Part { bytes, repeated: above.len() + repeated, ..part.clone() }
    };
    units.chunk_by(|a, b| a.part == b.part).map(part_of).collect()
}

impl Capacity {
    pub fn of(target: &Target) -> Self {
        Self {
            images: target.limits.max_images.into(),
            chars: target.limits.max_text_chars.unwrap_or(u64::MAX),
            bytes: target.request_bytes().unwrap_or(u64::MAX),
        }
    }

    /// The capacity at which these parts make about `count` pieces.
    #[must_use]
    pub fn for_share_of(self, parts: &[Part], count: usize) -> Self {
        let (size, count) = (self.taken_by(parts), count as u64);
        // With some to spare for the headers, or the last piece would be a few rows.
        let chars = (size.chars + size.chars / 8).div_ceil(count).max(1);
        Self {
            images: size.images.div_ceil(count).min(self.images),
            chars: chars.min(self.chars),
            ..self
        }
    }

    /// Fails with `too_large` unless these parts fit.
    pub fn check(self, parts: &[Part]) -> Result<()> {
        let size = self.taken_by(parts);
        let within = |actual: u64, limit: u64, setting: &str, show: fn(u64) -> String| {
            if actual <= limit {
                return Ok(());
            }
            let (actual, limit) = (show(actual), show(limit));
            Err(error::too_large(format!(
                "{actual} are more than the {limit} that one request holds (`limits.{setting}`)"
            )))
        };
        within(size.images, self.images, "max_images", |n| text::count(n as usize, "image"))?;
        within(size.chars, self.chars, "max_text_chars", |n| text::count(n as usize, "character"))?;
        within(size.bytes, self.bytes, "max_request_bytes", text::size)
    }

    fn taken_by(self, parts: &[Part]) -> Self {
        parts.iter().map(|part| Self::of_part(part, self)).fold(Self::default(), Self::add)
    }

    fn holds(self, size: Self) -> bool {
        size.images <= self.images && size.chars <= self.chars && size.bytes <= self.bytes
    }

    fn of_text(text: &str) -> Self {
        Self { images: 0, chars: text.chars().count() as u64, bytes: text.len() as u64 }
    }

    fn of_header(header: &str) -> Self {
        Self::of_text(header) + Self::of_text("\n")
    }

    /// A model that takes no text parts has stated no limit for OCR's text.
    fn of_part(part: &Part, room: Self) -> Self {
        let images = u64::from(part.kind == MediaKind::Image);
        let own = part
            .as_text()
            .map_or(Self { images, chars: 0, bytes: part.bytes.len() as u64 }, Self::of_text);
        own + Self::of_text(part.ocr_text.as_deref().filter(|_| room.chars > 0).unwrap_or(""))
    }
}

impl Add for Capacity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            images: self.images + other.images,
            chars: self.chars + other.chars,
            bytes: self.bytes + other.bytes,
        }
    }
}
