//! Where text may be cut: between lines, but never inside the row of a table.

use std::ops::Range;

use medialens_document::TextTable;

/// A row of an HTML table takes at most this many lines.
const HTML_ROW_LINES: usize = 200;

/// A page with so few lines may be the last rows of a table, though it shows none by itself.
const FEW_LINES: usize = 4;

/// Lines that stay together, with the blank ones after them.
pub(super) struct LineGroup<'a> {
    pub range: Range<usize>,
    pub starts_block: bool,
    pub kind: RowKind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowKind<'a> {
    Prose,
    Header,
    /// In a table, under these lines if it has a header.
    Row(Option<&'a str>),
}

/// Reads text after text, since a table may go on over a page without its header.
#[derive(Default)]
pub(super) struct Tables<'a> {
    /// The last header, and how many columns it has.
    header: Option<(&'a str, usize)>,
}

impl<'a> Tables<'a> {
    /// The rows cover all of `text`, in order.
    pub fn rows(&mut self, text: &'a str) -> Vec<LineGroup<'a>> {
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let ends = lines.iter().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        let bytes = |lines: Range<usize>| starts[lines.start]..starts[lines.end];

        let mut in_tables = Vec::new();
        for table in TextTable::all(text) {
            let (header, body) = table.rows.split_at(table.header_rows.min(table.rows.len()));
            if let Some((first, last)) = header.first().zip(header.last()) {
                let own = first.lines.start..last.lines.end;
                self.header = Some((text[bytes(own.clone())].trim_end(), table.width()));
                in_tables.push((own, RowKind::Header));
            }
            // A column may be empty all down a page.
            let header =
                self.header.filter(|(_, width)| (width * 2 / 3..=*width).contains(&table.width()));
            let kind = RowKind::Row(header.map(|(text, _)| text));
            in_tables.extend(body.iter().map(|row| (row.lines.clone(), kind)));
        }
        if in_tables.is_empty() && lines.len() <= FEW_LINES && text.contains(char::is_numeric) {
            in_tables
                .extend(self.header.map(|(text, _)| (0..lines.len(), RowKind::Row(Some(text)))));
        }
        in_tables.sort_by_key(|(lines, _)| lines.start);

        let (mut in_tables, mut rows) = (in_tables.into_iter().peekable(), Vec::new());
        let (mut at, mut starts_block) = (0, true);
        while at < lines.len() {
            let (mut end, mut kind) = (at + lines_of_html_row(&lines[at..]), RowKind::Prose);
            // Tables that stand side by side share their lines.
            while let Some((own, own_kind)) = in_tables.next_if(|(own, _)| own.start < end) {
                (end, kind) = (end.max(own.end), own_kind);
            }
            let blanks = lines[end..].iter().take_while(|line| line.trim().is_empty()).count();
            rows.push(LineGroup { range: bytes(at..end + blanks), starts_block, kind });
            (at, starts_block) = (end + blanks, blanks > 0);
        }
        rows
    }
}

/// One, unless a row of an HTML table starts here and ends further down.
fn lines_of_html_row(lines: &[&str]) -> usize {
    let end = || lines.iter().take(HTML_ROW_LINES).position(|line| line.contains("</tr>"));
    lines[0].contains("<tr").then(end).flatten().map_or(1, |at| at + 1)
}
