//! From loose words with boxes to lines and blocks, alike for a text layer and for OCR.
//!
//! The words are levelled. Ruled tables and the page's margins are taken out, and the rest is cut
//! at the gutters between columns. Each column is then read from the top, as borderless tables,
//! headings, lists and paragraphs.

mod character_boxes;
mod columns;
mod fixed_pitch;
mod grids;
mod gutters;
mod level;
mod margins;
mod order;
mod prose;
mod records;
mod rows;
mod rules;
mod runs;
mod side_by_side;
mod spans;
mod stretches;
mod strips;
mod table_columns;
mod tables;
mod turned_heads;

use std::cmp::Reverse;

pub(crate) use self::{fixed_pitch::tables as fixed_pitch_tables, margins::is_page_number};
use self::{level::PlacedWord, rows::TextRow, rules::Rules};
use crate::{Block, Bounds, Page, Sheet, Word, headings::Levels, remarks};

/// A box on the levelled page, in points or pixels. A page that is read from the right is mirrored.
type Area = Bounds;

/// The measures shared by all the words that run one way on a page.
struct Setting {
    page: Area,
    rules: Rules,
    /// The height of most words, and the width of their characters.
    size: f32,
    pitch: f32,
    /// Whether the heights are OCR's, which vary with the letters of a line.
    is_rough: bool,
    is_mirrored: bool,
}

impl Page {
    /// Finds the lines and blocks of a sheet.
    pub fn lay_out(mut sheet: Sheet) -> Self {
        let is_placed = |at: Bounds| (at.width() + at.height()).is_finite() && at.height() >= 0.0;
        sheet.words.retain(|word| word.bounds.is_some_and(is_placed) && !word.text.is_empty());
        character_boxes::join(&mut sheet);
        level::find_directions(&mut sheet);
        let mut directions = [0, 1, 2, 3].map(|turns| {
            (turns, Vec::from_iter(sheet.words.iter().filter(|word| word.turns % 4 == turns)))
        });
        // The body comes before what is written along the margin or across the page.
        let letters = |words: &[&Word]| words.iter().map(|word| word.text.len()).sum::<usize>();
        directions.sort_by_key(|(_, words)| Reverse(letters(words)));

        let [(body_turns, body), others @ ..] = &mut directions;
        let (mut pieces, setting) = level::level(body, *body_turns, &sheet);
        let mut sidelines = Vec::new();
        for (turns, words) in others.iter_mut().filter(|(_, words)| !words.is_empty()) {
            if *body_turns == 0 && *turns != 2 {
                let (mut turned, _) = level::level(words, 0, &sheet);
                let heads = turned_heads::take(&mut turned, &pieces, setting.size);
                pieces.extend(heads);
                *words = turned.iter().map(|piece| piece.word).collect();
            }
            let (pieces, setting) = level::level(words, *turns, &sheet);
            sidelines.extend(margins::sidelines(rows::of(pieces, &setting), &setting));
        }
        let mut blocks = lay_out_body(pieces, &setting);
        blocks.append(&mut sidelines);
        remarks::add(&mut blocks, &sheet.struck, &sheet.links);
        let Sheet {
            number, read_by, size, turns, skew, asides, fields, codes, has_ocr_layer, ..
        } = sheet;
        blocks.extend(asides.into_iter().map(|line| Block::Paragraph(vec![line])));
        let mut page = Self {
            number,
            read_by,
            size: Some(size),
            turns,
            skew,
            blocks,
            fields,
            codes,
            has_ocr_layer,
            ..Self::default()
        };
        let mut levels = Levels::default();
        levels.learn(&page);
        levels.apply(&mut page);
        page
    }
}

fn lay_out_body(mut pieces: Vec<PlacedWord>, setting: &Setting) -> Vec<Block> {
    let tables = grids::take(&mut pieces, setting);
    let mut rows = rows::with_tables(rows::of(pieces, setting), tables);
    let [header, footer] = margins::take(&mut rows, setting);
    let numbers = margins::take_line_numbers(&mut rows, setting);
    let body = columns::split(rows, setting).into_iter().flat_map(|it| lay_out_column(it, setting));
    header.into_iter().chain(body).chain(numbers).chain(footer).collect()
}

fn lay_out_column(rows: Vec<TextRow>, setting: &Setting) -> Vec<Block> {
    let rows = tables::gather(rows, setting);
    let Some(column) = Area::around(rows.iter().map(|row| row.at)) else { return Vec::new() };
    let stretches = rows.chunk_by(|a, b| a.table.is_none() && b.table.is_none());
    let blocks = |rows: &[TextRow]| match &rows[0].table {
        Some(table) => side_by_side::split(table.clone()).into_iter().map(Block::Table).collect(),
        None => prose::blocks(rows, column, setting),
    };
    stretches.flat_map(blocks).collect()
}
