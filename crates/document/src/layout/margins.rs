//! The headers, footers and page numbers that can be told from one page alone.
//!
//! An invoice has its facts in the margins, and a paper has none. So a page of prose gives up more.

use std::mem;

use super::{PlacedWord, Setting, TextRow};
use crate::{Block, Line, spelling, statistics::share};

/// The share of the page's height, at each end, that a margin may take.
const MARGIN: f32 = 0.13;

/// The share in which few pages have any of their body.
const OUTER_MARGIN: f32 = 0.085;

const CAPTION_WORDS: [&str; 6] = ["table", "tab.", "figure", "fig.", "tabelle", "abbildung"];

const MAX_ROWS: usize = 3;

const PAGE_WORDS: [&str; 11] =
    ["page", "p.", "pg.", "seite", "blatt", "página", "pagina", "pág.", "side", "sida", "strona"];

/// Takes the header and the footer out of a page's rows.
pub(super) fn take(rows: &mut Vec<TextRow>, setting: &Setting) -> [Option<Block>; 2] {
    let page = setting.page;
    // A long receipt or a cutting has no margins.
    if !(0.58..1.8).contains(&(page.width() / page.height())) || setting.size > page.height() / 30.0
    {
        return [None, None];
    }
    let margin = Margin { setting, is_publication: is_publication(rows), is_top: true };
    let header = margin.count(&Vec::from_iter(rows.iter().take(MAX_ROWS + 1)));
    let from_bottom = Vec::from_iter(rows[header..].iter().rev().take(MAX_ROWS + 1));
    let footer = Margin { is_top: false, ..margin }.count(&from_bottom);
    let footer = rows.split_off(rows.len() - footer);
    [rows.drain(..header).collect(), footer].map(|rows: Vec<TextRow>| {
        (!rows.is_empty())
            .then(|| Block::Furniture(rows.iter().map(|it| it.line(setting)).collect()))
    })
}

/// Whether the page is mostly prose, or is full and names no sums of money.
fn is_publication(rows: &[TextRow]) -> bool {
    let is_sentence = |run: &&[PlacedWord]| {
        run.len() >= 3 && share(*run, |piece| spelling::may_continue(piece.text())) >= 0.5
    };
    let prose: usize =
        rows.iter().flat_map(TextRow::runs).filter(is_sentence).map(<[_]>::len).sum();
    let mut words = rows.iter().flat_map(|row| &row.pieces);
    let all = words.clone().count();
    (prose >= 80 && prose * 2 > all)
        || (all >= 250 && !words.any(|it| spelling::has_currency(it.text())))
}

struct Margin<'a> {
    setting: &'a Setting,
    is_publication: bool,
    is_top: bool,
}

impl Margin<'_> {
    /// How far a row reaches into the page, as a share of its height.
    fn depth(&self, row: &TextRow) -> f32 {
        let height = self.setting.page.height();
        if self.is_top { row.at.bottom / height } else { 1.0 - row.at.top / height }
    }

    /// How many of the rows, given from the edge, are furniture.
    fn count(&self, rows: &[&TextRow]) -> usize {
        let mut taken = 0;
        for (end, [last, next]) in (1..).zip(rows.array_windows()) {
            let gap = -next.at.shared_height(last.at) / self.setting.size;
            let is_number = end == taken + 1 && numbers_page(&last.pieces);
            let limit = if is_number && taken == 0 { 1.5 * MARGIN } else { MARGIN };
            if last.table.is_some() || self.depth(last) > limit {
                break;
            }
            if gap < if is_number { 0.4 } else { 0.8 } {
                continue;
            }
            let is_apart =
                self.depth(last) < OUTER_MARGIN || (self.is_publication && taken == 0 && gap > 1.5);
            // Under a header, the columns may start with headings.
            let is_heading = self.is_top && taken > 0 && (last.is_bold() || last.has_gaps());
            if !is_number && (is_heading || !self.is_furniture(&rows[taken..end], is_apart)) {
                break;
            }
            taken = end;
        }
        taken
    }

    fn is_furniture(&self, rows: &[&TextRow], is_apart: bool) -> bool {
        let slack = if self.setting.is_rough { 0.15 } else { 0.0 };
        let scale = rows.iter().map(|row| row.size()).fold(0.0, f32::max) / self.setting.size;
        let (is_smaller, is_larger) = (scale < 0.93, scale > 1.05 + slack);
        let has_number = rows.iter().any(|row| is_numbered(row));
        let is_title =
            is_larger || (!is_smaller && rows.iter().any(|it| it.is_bold() && !it.has_gaps()));
        let is_aside = is_apart && !is_title && !self.is_body(rows, is_smaller);
        if rows.iter().any(|row| row.runs().any(is_caption) || is_table_row(row)) {
            false
        } else if self.is_publication {
            (has_number && scale < 1.4) || is_aside
        } else {
            let is_plain = rows.len() == 1 && !rows[0].pieces.iter().any(|it| is_fact(it.text()));
            is_plain
                && ((has_number && is_apart && !is_larger)
                    || (is_aside && (is_smaller || !self.is_top)))
        }
    }

    /// The first or last lines of the text may stand apart too, and so may a footnote.
    fn is_body(&self, rows: &[&TextRow], is_smaller: bool) -> bool {
        let top = if self.is_top { rows[0] } else { rows[rows.len() - 1] };
        let (first, words) =
            (top.first_word(), rows.iter().map(|it| it.pieces.len()).sum::<usize>());
        let is_marked = first.starts_with(|c: char| c.is_ascii_digit() || "*∗†‡".contains(c));
        let is_footnote = !self.is_top && is_marked && words > 3 && self.depth(top) > 0.07;
        let is_sentence =
            |row: &&TextRow| row.last_word().ends_with(['.', ':']) && row.pieces.len() > 3;
        let is_prose = (spelling::may_continue(first) && !first.contains('.'))
            || rows.iter().any(is_sentence)
            || (rows.len() > 1 && words > 16);
        is_footnote || (is_prose && !is_smaller)
    }
}

/// An amount, an account, a telephone number or an address for mail.
fn is_fact(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_amount = spelling::is_number(word) && word.contains(['.', ',']);
    (digits > 4 && !word.contains(['/', ':'])) || is_amount || word.contains('@')
}

/// The first row that a table has on a page may stand apart from the others.
fn is_table_row(row: &TextRow) -> bool {
    let is_amount = |run: &[PlacedWord]| {
        spelling::is_number(run[0].text()) && run[0].text().contains(['.', ','])
    };
    row.runs().len() + usize::from(row.runs().any(is_amount)) > 3
}

fn is_caption(run: &[PlacedWord]) -> bool {
    let names =
        |word: &PlacedWord| CAPTION_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word.text()));
    run.len() > 1 && names(&run[0])
}

/// Takes out the numbers that count a manuscript's lines.
pub(super) fn take_line_numbers(rows: &mut Vec<TextRow>, setting: &Setting) -> Option<Block> {
    const MIN_LINES: usize = 8;

    let number = |row: &TextRow| match &row.pieces[..] {
        [first, rest @ ..]
            if rest.first().is_none_or(|it| it.at.left - first.at.right > 0.7 * row.size()) =>
        {
            first.text().parse::<u16>().ok().filter(|_| first.at.right < 0.2 * setting.page.width())
        }
        _ => None,
    };
    let numbered = Vec::from_iter(rows.iter().filter_map(|row| Some((number(row)?, row))));
    let goes_on =
        |row: &TextRow| row.pieces.len() > 5 && spelling::may_continue(row.pieces[1].text());
    if numbered.len() < MIN_LINES
        || share(numbered.array_windows(), |[a, b]| b.0.wrapping_sub(a.0) == 1) < 0.8
        || share(&numbered, |(_, row)| goes_on(row) && row.runs().len() <= 3) < 0.35
    {
        return None;
    }
    let mut lines = Vec::new();
    for row in rows.iter_mut().filter(|row| number(row).is_some()) {
        let mut pieces = mem::take(&mut row.pieces);
        lines.push(Line { words: vec![pieces.remove(0).word.clone()] });
        *row = TextRow::new(pieces, setting);
    }
    rows.retain(|row| !row.pieces.is_empty() || row.table.is_some());
    Some(Block::Furniture(lines))
}

/// Whether a page's number stands at one end of a row.
fn is_numbered(row: &TextRow) -> bool {
    let ends = [row.runs().next(), row.runs().last()];
    let names_page = row.pieces.array_windows().any(|pair: &[PlacedWord; 2]| numbers_page(pair));
    names_page || (row.runs().len() <= 3 && ends.into_iter().flatten().any(numbers_page))
}

fn numbers_page(run: &[PlacedWord]) -> bool {
    is_page_number(run.iter().map(|piece| piece.text()))
}

/// `7`, `- 7 -`, `vii`, `7/12` or `Page 7 of 12`.
pub(crate) fn is_page_number<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let text = Vec::from_iter(words.take(8)).join(" ").to_lowercase();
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
pub(super) fn sidelines(rows: Vec<TextRow>, setting: &Setting) -> Vec<Block> {
    let block = |row: &TextRow| {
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
