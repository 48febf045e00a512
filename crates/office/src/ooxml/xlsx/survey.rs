//! A first pass over a sheet, since what is merged stands after its cells.

use std::{collections::BTreeSet, ops::Range};

use medialens_document::{Block, Span};
use medialens_plugin_api::{ErrorKind, Result};
use regex::regex;

use super::{
    Workbook,
    cells::{Cursor, column},
    events::{self, Event, Tag},
};
use crate::{
    package::Entry,
    pages::is_page_number,
    sheet::{HIDDEN_COLUMNS, HIDDEN_ROWS, UNWORKED_FORMULAS, weight},
    tables::{MAX_COLUMNS, Origin},
    text::paragraph,
};

#[derive(Default)]
pub(super) struct Survey {
    pub merges: Vec<Span>,
    pub hidden_columns: Vec<Range<usize>>,
    pub weight: usize,
    /// It breaks off after some of its rows.
    pub is_cut: bool,
    pub left_out: Vec<&'static str>,
    /// The id of the link in each cell that has one.
    pub links: Vec<(Origin, String)>,
    /// What is printed above and below its pages.
    pub margins: Vec<Block>,
}

impl Survey {
    pub fn of(entry: &Entry, workbook: &Workbook) -> Result<Self> {
        let (mut own, mut cursor, mut left_out) =
            (Self::default(), Cursor::default(), BTreeSet::new());
        let (mut is_hidden, mut margin, mut is_parsing) =
            (vec![false; MAX_COLUMNS], None::<String>, true);
        let read = events::read(entry, |event| {
            if cursor.advance(event)? {
                let cell = &cursor.cell;
                let raw = cell.raw(workbook).inspect_err(|_| is_parsing = false)?;
                own.weight += if raw.is_empty() { 0 } else { weight(raw.len()) };
                left_out.extend(match raw {
                    "" => cell.is_unworked().then_some(UNWORKED_FORMULAS),
                    _ if cursor.is_row_hidden => Some(HIDDEN_ROWS),
                    _ if is_hidden[cell.column] => Some(HIDDEN_COLUMNS),
                    _ => cell.is_hidden_by_format(workbook).then_some("the hidden cells"),
                });
            }
            match event {
                Event::Open(b"mergeCell", tag) => {
                    own.merges.extend(tag.value("ref").and_then(span))
                }
                Event::Open(b"col", tag) if tag.is_set("hidden") => {
                    own.hidden_columns
                        .extend(columns(tag).inspect(|it| is_hidden[it.clone()].fill(true)));
                }
                Event::Open(b"hyperlink", tag) => own.links.extend(link(tag)),
                Event::Open(b"oleObject", _) => left_out.extend(["the embedded objects"]),
                Event::Open(b"oddHeader" | b"oddFooter", _) => margin = Some(String::new()),
                Event::Text(text) => margin.iter_mut().for_each(|it| *it += text),
                Event::Close(b"oddHeader" | b"oddFooter") => {
                    own.margins.extend(printed(&margin.take().unwrap_or_default()))
                }
                _ => {}
            }
            Ok(())
        });
        if let Err(cause) = read {
            if cause.kind != ErrorKind::Corrupt || own.weight == 0 || !is_parsing {
                return Err(cause);
            }
            left_out.insert("the damaged rest");
            own.is_cut = true;
        }
        Ok(Self { left_out: left_out.into_iter().collect(), ..own })
    }
}

fn columns(tag: Tag<'_>) -> Option<Range<usize>> {
    let (first, last) = (tag.number::<usize>("min")?.checked_sub(1)?, tag.number::<usize>("max")?);
    Some(first..last.min(MAX_COLUMNS)).filter(|it| !it.is_empty())
}

fn link(tag: Tag<'_>) -> Option<(Origin, String)> {
    let (_, id) = tag.attributes().find(|(name, _)| name.ends_with(b":id"))?;
    Some((place(tag.value("ref")?.split(':').next()?)?, id.into()))
}

/// Such as `A1:C2`.
fn span(cells: &str) -> Option<Span> {
    let (first, last) = cells.split_once(':')?;
    let ((top, left), (bottom, right)) = (place(first)?, place(last)?);
    Some(Span { rows: top..bottom + 1, columns: left..right + 1 })
}

fn place(name: &str) -> Option<Origin> {
    let row = name.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().ok()?;
    Some((row.checked_sub(1)? as usize, column(name)?))
}

/// The left, middle and right part of a header or a footer, without its codes.
fn printed(margin: &str) -> Vec<Block> {
    let code = regex!(r#"&(?:"[^"]*"|[0-9]+|K[0-9A-Fa-f+-]{6}|.)"#);
    let text = code.replace_all(margin, |code: &regex::Captures| match &code[0] {
        "&&" => "&",
        "&L" | "&C" | "&R" => "\0",
        _ => "",
    });
    text.split('\0').filter_map(paragraph).filter(|it| !is_page_number(it)).collect()
}
