//! Tables whose cells are given: those of office files, of Markdown, and of CSV.

use medialens_document::{Block, Document, Page};
use medialens_language::script::plain;

use super::{
    content::{Sort, Summary},
    heads::HeadTest,
    table::{self, ListEntry, ListRow, ListTable},
};
use crate::{Place, view::Conventions};

const DELIMITERS: [u8; 3] = *b"|;,";

pub(super) fn tables(
    document: &Document,
    names: HeadTest,
    conventions: &Conventions,
) -> Vec<ListTable> {
    let pages = document.pages.iter().enumerate().filter(|(_, page)| page.size.is_none());
    let grids = pages.flat_map(|(index, page)| grids(page, index, conventions));
    grids.filter_map(|(caption, rows)| table(caption, rows, names, conventions)).collect()
}

/// The rows of each table on a page, with the line before it.
fn grids(page: &Page, page_index: usize, conventions: &Conventions) -> Vec<(String, Vec<ListRow>)> {
    let (mut grids, mut number, mut caption) = (Vec::new(), 1, String::new());
    let entry = |text: &str, line| {
        let text = plain(text.trim().trim_matches('*')).to_string();
        (!text.is_empty()).then(|| {
            ListEntry::new(text, Place { page_index, line, bounds: None }, 1.0, conventions)
        })
    };
    let lines_of = |block: &Block| Vec::from_iter(block.lines().iter().map(ToString::to_string));
    let mut blocks = page.blocks.iter().peekable();
    while let Some(block) = blocks.next() {
        if let Block::Table(table) = block {
            let mut rows = Vec::new();
            for row in &table.rows {
                let text = |cell: &Vec<_>| Vec::from_iter(cell.iter().map(ToString::to_string));
                rows.push(row.iter().map(|cell| entry(&text(cell).join(" "), number)).collect());
                number += row.iter().map(Vec::len).max().unwrap_or(0) as u32;
            }
            grids.push((std::mem::take(&mut caption), rows));
            continue;
        }
        let mut lines = lines_of(block);
        while let Some(next) = blocks.next_if(|next| goes_on(&lines, &lines_of(next))) {
            lines.extend(lines_of(next));
        }
        let parsed = DELIMITERS.iter().find_map(|delimiter| records(&lines, *delimiter));
        let before = parsed.as_ref().map_or(lines.len(), |records| records[0].0);
        if let Some(line) = lines[..before].iter().rfind(|line| !line.is_empty()) {
            caption.clone_from(line);
        }
        if let Some(records) = parsed {
            let row = |(line, cells): &(usize, Vec<String>)| {
                cells.iter().map(|text| entry(text, number + *line as u32)).collect()
            };
            grids.push((std::mem::take(&mut caption), records.iter().map(row).collect()));
        }
        number += lines.len() as u32;
    }
    grids
}

/// Whether the lines after an empty one are more rows of a CSV, and no new header.
fn goes_on(before: &[String], after: &[String]) -> bool {
    let last = before.iter().rfind(|line| !line.is_empty());
    let (Some(last), Some(next)) = (last, after.first()) else { return false };
    let has_digits = |line: &str| line.contains(char::is_numeric);
    let both = [last.clone(), next.clone()];
    (has_digits(next) || !has_digits(last)) && b";,".iter().any(|it| records(&both, *it).is_some())
}

/// The cells of some lines, each record with the index of its line, if most have as many.
fn records(lines: &[String], delimiter: u8) -> Option<Vec<(usize, Vec<String>)>> {
    let is_markdown = delimiter == b'|';
    // Excel names the delimiter on a line of its own.
    let is_row = |line: &String| line.as_bytes().contains(&delimiter) && !line.starts_with("sep=");
    let first = lines.iter().position(is_row)?;
    // An escaped bar must outlast the split, so it stands in as a character that no text has.
    let text = lines[first..].join("\n").replace("\\|", "\0");
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).quoting(!is_markdown);
    let record = |record: csv::StringRecord| {
        let line = first + record.position().map_or(1, csv::Position::line) as usize - 1;
        // A record's position is before the empty lines that the reader passed.
        let line = line + lines.iter().skip(line).take_while(|it| it.is_empty()).count();
        let cell = |it: &str| it.replace('\0', "|").replace("<br>", " ").replace('\n', " ");
        (line, Vec::from_iter(record.iter().map(cell)))
    };
    let mut records =
        Vec::from_iter(reader.from_reader(text.as_bytes()).records().flatten().map(record));
    let is_rule = |cell: &String| cell.chars().all(|c| "-:=+ ".contains(c));
    records.retain(|(_, cells)| !cells.iter().all(is_rule));
    let width = records.first()?.1.len();
    let even = records.iter().filter(|(_, cells)| cells.len() == width).count();
    // Prose has a space after its commas, and aligned text has wide gaps.
    let is_prose = |(_, cells): &&(usize, Vec<String>)| {
        cells.iter().any(|cell| cell.trim().contains("  "))
            || (cells.iter().skip(1).all(|it| it.starts_with(' ')) && (width < 3 || even < 3))
    };
    let prose = if is_markdown { 0 } else { records.iter().filter(is_prose).count() };
    (width > 1 && even > 1 && even * 5 >= records.len() * 4 && prose * 2 < even).then_some(records)
}

fn table(
    caption: String,
    rows: Vec<ListRow>,
    names: HeadTest,
    conventions: &Conventions,
) -> Option<ListTable> {
    let filled = |row: &ListRow| row.iter().flatten().count();
    let width = rows.first()?.len();
    let texts = |row: &ListRow| {
        let text = |at| row.get(at).and_then(Option::as_ref).map(|it: &ListEntry| it.text.clone());
        Vec::from_iter((0..width).map(|at| text(at).unwrap_or_default()))
    };
    // A sheet may have a title above its header.
    let most = rows.iter().map(filled).max()?;
    let top = rows.iter().position(|row| filled(row) * 2 > most)?;
    let is_head = |entry: &ListEntry| !matches!(entry.sort, Sort::Number | Sort::Date);
    let has_header = rows[top].iter().flatten().all(is_head)
        || rows[top].iter().flatten().filter(|entry| names(&entry.text)).count() > 1;
    let heads = if has_header { texts(&rows[top]) } else { vec![String::new(); width] };

    let mut table = ListTable { heads, caption, ..ListTable::default() };
    for mut row in rows.into_iter().skip(top + usize::from(has_header)) {
        let Some(first) = row.iter().flatten().next() else { continue };
        let is_section = most > 2 && filled(&row) == 1 && first.sort == Sort::Words;
        if row.iter().skip(width).any(Option::is_some) {
            table.passed_over.push(first.place);
        } else if Summary::of(
            &table::words(&row),
            filled(&row) + 1 >= most.max(4) || filled(&row) == most,
            conventions.vocabulary(),
        )
        .is_some()
        {
            table.note_sums(&texts(&row).join(" ; "), conventions);
        } else if !is_section && texts(&row) != table.heads {
            row.resize(width, None);
            table.rows.push(row);
        }
    }
    (!table.rows.is_empty()).then_some(table)
}
