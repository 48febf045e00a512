//! CSV and its like, whichever delimiter they were saved with.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

/// How many rows show which delimiter it is.
const SAMPLE_ROWS: usize = 20;

/// Text whose cells are parted by one character.
#[derive(Clone, Copy, Debug)]
pub struct Delimited<'a> {
    text: &'a str,
    delimiter: u8,
    /// The lines that come before `text`.
    skipped: usize,
}

impl<'a> Delimited<'a> {
    /// With the delimiter that cuts the most rows into the same number of cells. A comma, which
    /// numbers and names hold too, wins no tie.
    pub fn new(text: &'a str) -> Self {
        // Excel heeds a first line such as `sep=;`.
        if let Some((first, text)) = text.split_once('\n')
            && let Some(&[delimiter]) =
                first.trim_end_matches('\r').strip_prefix("sep=").map(str::as_bytes)
        {
            return Self { text, delimiter, skipped: 1 };
        }
        let with = |delimiter| Self { text, delimiter, skipped: 0 };
        let alike_rows = |it: &Self| {
            let widths =
                Vec::from_iter(it.records().take(SAMPLE_ROWS).map(|(_, cells)| cells.len()));
            let as_wide = |width: &usize| widths.iter().filter(|other| *other == width).count();
            widths.iter().filter(|width| **width > 1).map(as_wide).max()
        };
        (*b",|;\t").map(with).into_iter().max_by_key(alike_rows).unwrap_or(with(b','))
    }

    /// What parts the cells.
    pub fn delimiter(self) -> char {
        self.delimiter.into()
    }

    /// The cells of each record, with its lines, from 0. An empty line is no record.
    pub fn records(self) -> impl Iterator<Item = (Range<usize>, StringRecord)> + 'a {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(self.delimiter).has_headers(false).flexible(true);
        // In Markdown a quote is text.
        reader.quoting(self.delimiter != b'|' || !self.text.trim_start().starts_with('|'));
        let bytes = self.text.as_bytes();
        // A flexible reader of valid UTF-8 in memory has no errors.
        reader.from_reader(bytes).into_records().flatten().map(move |cells| {
            let (line, byte) = cells.position().map_or((1, 0), |it| (it.line(), it.byte()));
            // A record's position is before the empty lines that the reader passed.
            let passed = bytes[byte as usize..].iter().take_while(|it| b"\r\n".contains(it));
            let first =
                self.skipped + line as usize - 1 + passed.filter(|it| **it == b'\n').count();
            (first..first + 1 + cells.as_slice().matches('\n').count(), cells)
        })
    }
}
