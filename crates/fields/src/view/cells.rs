//! Cutting a page into cells.

use std::{cell::OnceCell, ops::Range};

use medialens_document::{Block, Line, Page, Word};
use medialens_language::script::{columns, is_unspaced, plain};

use super::{CellBox, Conventions, TextCell};

/// What parts the items of a line, as in `Acme · 1 Mill Road · Leeds`.
const SEPARATORS: [&str; 7] = ["|", "•", "·", "●", "▪", "∙", "■"];
/// Running text is cut at the first end of a sentence after so many bytes, and at twice as many.
/// A word that is longer than that is data, and neither a label nor a value.
const LONG: usize = 200;
/// The gaps, in heights, that part cells: any, one that the layout marks as a gap or as the edge of a
/// column, and one after a comma.
const GAP: f32 = 1.2;
const MARKED_GAP: f32 = 0.95;
const COLUMN_GAP: f32 = 0.7;
const COMMA_GAP: f32 = 2.0;
const SPREAD_GAP: f32 = 4.0;

// The measures of text that has no boxes, whose height is 1.
const CHARACTER: f32 = 0.5;
const LINE: f32 = 1.2;
pub(super) const COLUMN: f32 = 1000.0;

struct Framed<'a> {
    word: &'a Word,
    frame: CellBox,
    starts_column: bool,
}

/// The cells of a page, from the top.
pub(super) fn of<'a>(
    page: &'a Page,
    index: usize,
    conventions: &'a Conventions,
) -> Vec<TextCell<'a>> {
    let mut cells = Vec::new();
    let mut parts = parts(page);
    parts.sort_by_key(|(line, ..)| *line);
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        let line = parts[0].0;
        let framed: Vec<_> =
            parts.iter().flat_map(|(_, column, part)| framed(page, part, line, *column)).collect();
        let mut length = 0;
        let runs = framed.chunk_by(|a, b| {
            length += a.word.text.len() + 1;
            let is_long = length >= if a.word.text.ends_with('.') { LONG } else { 2 * LONG };
            let goes_on = !is_long && !is_parted(a, b);
            length *= usize::from(goes_on);
            goes_on
        });
        let runs = runs.flat_map(|run| {
            run.split(|it| {
                it.word.text.len() > 2 * LONG || SEPARATORS.contains(&it.word.text.as_str())
            })
        });
        cells.extend(runs.filter_map(|run| cell(run, index, line, conventions)));
    }
    let furniture = furniture(page);
    for cell in &mut cells {
        cell.is_furniture = furniture.iter().any(|lines| lines.contains(&cell.line));
    }
    cells.sort_by(|a, b| a.frame.middle.total_cmp(&b.frame.middle));
    let mut top = f32::MIN;
    let rows = cells.chunk_by_mut(|a, b| {
        top = if top == f32::MIN { a.frame.middle } else { top };
        let is_level = b.frame.middle - top < a.frame.height.min(b.frame.height) / 2.0;
        top = if is_level { top } else { f32::MIN };
        is_level
    });
    rows.for_each(|row| row.sort_by(|a, b| a.frame.left.total_cmp(&b.frame.left)));
    cells
}

/// The numbers of the lines of a page's running headers and footers.
fn furniture(page: &Page) -> Vec<Range<u32>> {
    let furniture =
        page.numbered_blocks().filter(|(_, block)| matches!(block, Block::Furniture(_)));
    furniture.map(|(first, block)| first..first + block.lines().len() as u32).collect()
}

/// Each line of a block or of a table's cell, with the number of its printed line and its column.
fn parts(page: &Page) -> Vec<(u32, usize, &Line)> {
    let (mut parts, mut line) = (Vec::new(), 1);
    for block in &page.blocks {
        let Block::Table(table) = block else {
            for printed in block.lines() {
                parts.extend(printed.parts.into_iter().map(|part| (line, 0, part)));
                line += 1;
            }
            continue;
        };
        for row in &table.rows {
            for (column, cell) in row.iter().enumerate() {
                parts.extend((line..).zip(cell).map(|(line, part)| (line, column, part)));
            }
            line += row.iter().map(Vec::len).max().unwrap_or(0) as u32;
        }
    }
    parts
}

fn framed<'a>(page: &Page, part: &'a Line, line: u32, column: usize) -> Vec<Framed<'a>> {
    let mut right = column as f32 * COLUMN;
    let frame = |(at, word): (usize, &'a Word)| {
        let frame = match (word.bounds, page.size) {
            (Some(at), Some([width, height])) => {
                let x = (at.left + at.right) / 2.0 * width;
                let y = (at.top + at.bottom) / 2.0 * height;
                let (sin, cos) = page.skew.sin_cos();
                let (centre, half) = (x * cos + y * sin, at.width() * width / 2.0);
                let (middle, height) =
                    (y * cos - x * sin, (at.height() * height).max(f32::EPSILON));
                CellBox { left: centre - half, right: centre + half, middle, height }
            }
            _ => {
                let left = right + f32::from(word.spaces) * CHARACTER;
                right = left + columns(&word.text) as f32 * CHARACTER;
                CellBox { left, right, middle: line as f32 * LINE, height: 1.0 }
            }
        };
        Framed { word, frame, starts_column: at == 0 }
    };
    part.printed_words().enumerate().map(frame).collect()
}

fn is_parted(before: &Framed, next: &Framed) -> bool {
    let (a, b) = (before.frame, next.frame);
    let height = a.height.max(b.height);
    let is_character = |it: &Framed| it.word.text.parse().is_ok_and(is_unspaced);
    let least = match () {
        _ if next.starts_column && (a.middle - b.middle).abs() > height / 2.0 => return true,
        // Forms line their colons up, far from the labels.
        _ if next.word.text.starts_with(':') => return false,
        // Chinese and Japanese spread a short label over the width of a long one.
        _ if is_character(before) && is_character(next) => SPREAD_GAP,
        _ if before.word.text.ends_with(',') => COMMA_GAP,
        _ if next.starts_column => COLUMN_GAP,
        _ if next.word.spaces > 1 => MARKED_GAP,
        _ => GAP,
    };
    (b.left - a.right).max(a.left - b.right) > least * height
}

fn cell<'a>(
    run: &[Framed<'a>],
    page: usize,
    line: u32,
    conventions: &'a Conventions,
) -> Option<TextCell<'a>> {
    let (mut text, mut words) = (String::new(), Vec::new());
    for Framed { word, starts_column, .. } in run {
        text.extend((!text.is_empty() && (word.spaces > 0 || *starts_column)).then_some(' '));
        let start = text.len();
        text.push_str(&plain(&word.text));
        words.push((start..text.len(), *word));
    }
    let frames = || run.iter().map(|it| &it.frame);
    let mean = |of: fn(&CellBox) -> f32| frames().map(of).sum::<f32>() / run.len() as f32;
    let frame = CellBox {
        left: frames().map(|frame| frame.left).reduce(f32::min)?,
        right: frames().map(|frame| frame.right).reduce(f32::max)?,
        middle: mean(|frame| frame.middle),
        height: mean(|frame| frame.height),
    };
    // Rules that are drawn with characters stand between a label and its value.
    text.contains(|c: char| !"-=_*~.:+ ".contains(c)).then(|| TextCell {
        page,
        line,
        is_furniture: false,
        text,
        words,
        frame,
        left: None,
        right: None,
        above: None,
        below: None,
        caption: None,
        conventions,
        meaning: OnceCell::new(),
        marks: OnceCell::new(),
        tokens: OnceCell::new(),
    })
}
