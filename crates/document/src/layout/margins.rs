//! The headers, footers and page numbers that can be told from one page alone.
//!
//! An invoice has its facts in the margins, and a paper has none. So a page of prose gives up more.

use super::{Area, Piece, Row, Setting, share};
use crate::{Block, spelling};

/// The share of the page's height, at each end, that a margin may take.
const MARGIN: f32 = 0.13;

const MAX_ROWS: usize = 3;

const PAGE_WORDS: [&str; 11] =
    ["page", "p.", "pg.", "seite", "blatt", "página", "pagina", "pág.", "side", "sida", "strona"];

/// Takes the header and the footer out of a page's rows.
pub(super) fn take(rows: &mut Vec<Row>, setting: &Setting) -> [Option<Block>; 2] {
    let page = setting.page;
    // A till roll or a cutting has no margins.
    if !(0.58..1.8).contains(&(page.width() / page.height())) || setting.size > page.height() / 30.0
    {
        return [None, None];
    }
    let is_sentence = |run: &&[Piece]| {
        run.len() >= 5 && share(*run, |piece| spelling::may_continue(piece.text())) >= 0.5
    };
    let prose: usize = rows.iter().flat_map(Row::runs).filter(is_sentence).map(<[_]>::len).sum();
    let all: usize = rows.iter().map(|row| row.pieces.len()).sum();
    let is_prose = prose >= 80 && prose * 2 > all;

    let from_top = Vec::from_iter(rows.iter().take(MAX_ROWS + 1));
    let header = count(&from_top, |at| at.bottom / page.height(), is_prose, setting);
    let from_bottom = Vec::from_iter(rows[header..].iter().rev().take(MAX_ROWS + 1));
    let footer = count(&from_bottom, |at| 1.0 - at.top / page.height(), is_prose, setting);
    let footer = rows.split_off(rows.len() - footer);
    [rows.drain(..header).collect(), footer].map(|rows: Vec<Row>| {
        (!rows.is_empty())
            .then(|| Block::Furniture(rows.iter().map(|it| it.line(setting)).collect()))
    })
}

/// How many of the rows, given from an edge of the page, are furniture.
fn count(rows: &[&Row], depth: impl Fn(Area) -> f32, is_prose: bool, setting: &Setting) -> usize {
    let gap = |at: usize| -rows[at].at.shared_height(rows[at - 1].at) / setting.size;
    let mut taken = 0;
    for end in 1..rows.len() {
        let (group, last) = (&rows[taken..end], rows[end - 1]);
        let is_number = group.len() == 1 && is_page_number(&last.pieces);
        let limit = if is_number && taken == 0 { 1.5 * MARGIN } else { MARGIN };
        if last.table.is_some() || depth(last.at) > limit {
            break;
        }
        if gap(end) < if is_number { 0.4 } else { 0.8 } {
            continue;
        }
        let largest = if setting.is_rough { 1.2 } else { 1.05 } * setting.size;
        let has_number = group.iter().any(|row| is_numbered(row));
        let is_small = group.iter().all(|row| row.size() < largest);
        let words = || group.iter().flat_map(|row| &row.pieces).map(|piece| piece.text());
        let has_facts = words()
            .any(|word| word.bytes().filter(u8::is_ascii_digit).count() > 4 || word.contains('@'));
        let is_smaller = group.iter().all(|row| row.size() < 0.93 * setting.size);
        // The first or last lines of the text, or a footnote, may stand apart too.
        let first = group
            .iter()
            .min_by(|a, b| a.at.top.total_cmp(&b.at.top))
            .map_or("", |it| it.first_word());
        let is_footnote = depth(last.at) > 0.07
            && last.at.top > setting.page.mid_y()
            && first.starts_with(|c: char| c.is_ascii_digit() || "*†‡".contains(c))
            && words().count() > 3
            && !has_number;
        let is_text = is_footnote
            || (!is_smaller
                && (spelling::may_continue(first) && !first.contains('.')
                    || group
                        .iter()
                        .any(|row| row.last_word().ends_with(['.', ':']) && row.pieces.len() > 3)
                    || group.len() > 1 && words().count() > 16));
        let is_outer = depth(last.at) < 0.085;
        let is_title = group.iter().any(|row| row.is_bold() && !row.has_gaps());
        let is_furniture = is_number
            || is_small
                && match is_prose {
                    true => {
                        has_number
                            || (!is_text
                                && (is_outer || (taken == 0 && gap(end) > 1.5))
                                && (is_smaller || !is_title))
                    }
                    false => {
                        !has_facts
                            && group.len() == 1
                            && (has_number && is_outer || (is_smaller && is_outer && !is_text))
                    }
                };
        if !is_furniture {
            break;
        }
        taken = end;
    }
    taken
}

/// Whether a page's number stands at one end of a row.
fn is_numbered(row: &Row) -> bool {
    let ends = [row.runs().next(), row.runs().last()];
    let names_page = row.pieces.array_windows().any(|pair: &[Piece; 2]| is_page_number(pair));
    names_page || (row.runs().len() <= 3 && ends.into_iter().flatten().any(is_page_number))
}

/// `7`, `- 7 -`, `vii`, `7/12` or `Page 7 of 12`.
fn is_page_number(run: &[Piece]) -> bool {
    let text =
        Vec::from_iter(run.iter().take(8).map(|piece| piece.text())).join(" ").to_lowercase();
    let words =
        text.split([' ', '/', '-', '–', '—', '|', '[', ']', ':']).filter(|word| !word.is_empty());
    let is_number = |word: &str| {
        (word.len() <= 4 && spelling::is_digits(word) && !spelling::is_year(word))
            || spelling::is_roman(word)
    };
    match Vec::from_iter(words)[..] {
        [number] => is_number(number),
        [word, number] => {
            is_number(number)
                && (PAGE_WORDS.contains(&word) || (is_number(word) && text.contains('/')))
        }
        [number, "of" | "von" | "de" | "sur" | "van" | "di", total] => {
            is_number(number) && is_number(total)
        }
        [word, number, total] | [word, number, _, total] => {
            PAGE_WORDS.contains(&word) && is_number(number) && is_number(total)
        }
        _ => false,
    }
}

/// Text that runs another way than the body. Along the page's edge it is a library's or a printer's mark.
pub(super) fn sidelines(rows: Vec<Row>, setting: &Setting) -> Vec<Block> {
    let block = |row: &Row| {
        let depth = row.at.mid_y() / setting.page.height();
        let lines = vec![row.line(setting)];
        if depth.min(1.0 - depth) < 0.075 {
            Block::Furniture(lines)
        } else {
            Block::Paragraph(lines)
        }
    };
    rows.iter().map(block).collect()
}
