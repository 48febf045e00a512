//! A sheet as the tables and notes that are laid out on it, under and beside each other.

use std::{collections::HashSet, mem, ops::Range};

use medialens_document::{Block, Line};
use medialens_plugin_api::Result;

use super::{Row, Slot, filled, header, is_blank, table, width};

/// A title and a header lie within so many rows of their table's top.
const TOP_ROWS: usize = 30;

/// Tables that stand beside each other come from the left.
pub(crate) fn sheet(rows: Vec<Row>) -> Result<Vec<Block>> {
    let cut = |rows| side_by_side(rows).into_iter().flat_map(stacked);
    let mut blocks = Vec::new();
    for rows in cut(rows).flat_map(cut) {
        blocks.extend(titled(rows, 0)?);
    }
    Ok(blocks)
}

/// A table, after the lines of any title that stands right above its header.
pub(crate) fn titled(mut rows: Vec<Row>, header_rows: usize) -> Result<Vec<Block>> {
    let body = rows.split_off(titles(&rows));
    let titles = Vec::<Line>::from_iter(rows.into_iter().flatten().flat_map(|slot| slot.lines));
    let table =
        table(body, if titles.iter().all(|it| it.words.is_empty()) { header_rows } else { 0 })?;
    Ok((!titles.is_empty()).then_some(Block::Paragraph(titles)).into_iter().chain(table).collect())
}

/// The rows of the last header on a sheet.
pub(crate) fn last_header(rows: &[Row]) -> Option<Range<usize>> {
    stretches(rows).into_iter().rev().find_map(|own| {
        let start = own.start + titles(&rows[own.clone()]);
        Some(start..start + header::count(&rows[start..own.end], 0)).filter(|it| !it.is_empty())
    })
}

/// How many rows stand above a table's header.
fn titles(rows: &[impl AsRef<[Slot]>]) -> usize {
    let row = |at: usize| rows[at].as_ref();
    let names_groups =
        |at: usize| at + 2 < rows.len() && header::names_groups(row(at), row(at + 1));
    let is_title = |at: &usize| filled(row(*at)).count() <= 1 && !names_groups(*at);
    let titles = (0..rows.len()).take_while(is_title).count();
    let is_wide = || filled(row(titles)).count() > 2;
    let body = &rows[titles..];
    match header::is_sure(body) || names_groups(titles) || (header::is_likely(body) && is_wide()) {
        true => titles,
        false => rows.iter().take_while(|row| is_blank(row.as_ref())).count(),
    }
}

/// People lay an address, a list of items and its totals out with blank rows between.
fn stacked(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let stretches = stretches(&rows).into_iter();
    stretches.map(|own| rows[own].iter_mut().map(mem::take).collect()).collect()
}

fn stretches(rows: &[Row]) -> Vec<Range<usize>> {
    let (mut stretches, mut is_after_gap) = (Vec::<Range<usize>>::new(), false);
    for (at, row) in rows.iter().enumerate() {
        if is_blank(row) {
            // Under a cell that is two rows high there is no gap.
            let above = stretches.last().map_or(&[][..], |it| &rows[it.end - 1]);
            let reaches_down = |(a, b): (&Slot, &Slot)| a.merge.is_some() && a.merge == b.merge;
            is_after_gap |= filled(above).count() < 2 || !above.iter().zip(row).any(reaches_down);
            continue;
        }
        let is_apart = mem::take(&mut is_after_gap);
        match stretches.last_mut() {
            Some(above) if !is_apart || goes_on(&rows[above.clone()], row) => above.end = at + 1,
            _ => stretches.push(at..at + 1),
        }
    }
    stretches
}

/// Whether a row after a gap belongs to the table above: it has that table's columns, and figures.
fn goes_on(above: &[Row], row: &Row) -> bool {
    let is_alike = |other: &Row| filled(other).eq(filled(row));
    let has_same_columns = [above.first(), above.last()].into_iter().flatten().any(is_alike);
    let is_value =
        |slot: &Slot| slot.is_figure() && !(header::is_period(slot) && slot.text().len() == 4);
    has_same_columns && filled(row).count() > 1 && row.iter().any(is_value)
}

/// An empty column may part two tables, or only make room within one.
fn side_by_side(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut is_used = vec![false; width(&rows)];
    for row in &rows {
        // A title may be merged over both.
        let is_title = filled(row).nth(1).is_none();
        for (is_used, slot) in is_used.iter_mut().zip(row) {
            *is_used |= slot.is_filled() || (slot.merge.is_some() && !is_title);
        }
    }
    let columns = Vec::from_iter(0..is_used.len());
    let groups =
        columns.split(|at| !is_used[*at]).filter_map(|it| Some(*it.first()?..it.last()? + 1));
    let groups = Vec::from_iter(groups);
    if groups.len() < 2 {
        return vec![rows];
    }
    let (mut cuts, mut left) = (Vec::new(), Side::of(&rows, groups[0].clone()));
    for own in &groups[1..] {
        let right = Side::of(&rows, own.clone());
        if left.as_ref().zip(right.as_ref()).is_some_and(|(left, right)| left.is_apart_from(right))
        {
            cuts.push(own.start);
            left = right;
        }
    }
    let mut cut_off =
        |at: usize| Vec::from_iter(rows.iter_mut().map(|row| row.split_off(at.min(row.len()))));
    let mut parts = Vec::from_iter(cuts.into_iter().rev().map(&mut cut_off));
    parts.push(rows);
    parts.reverse();
    parts
}

/// Some columns that could be a table by themselves.
struct Side {
    /// From its header to its last row.
    rows: Range<usize>,
    has_title: bool,
    /// The name of its first column.
    corner: String,
    has_figures: bool,
    /// Its first column has a name or a date for each of its rows.
    has_names: bool,
    /// None of those is there twice, as a unit would be.
    has_distinct_names: bool,
}

impl Side {
    fn of(rows: &[Row], columns: Range<usize>) -> Option<Self> {
        let own = rows.iter().map(|row| row.get(columns.clone()).unwrap_or_default());
        let (numbers, own): (Vec<_>, Vec<_>) = own.enumerate().filter(|it| !is_blank(it.1)).unzip();
        let titles = own.iter().take(TOP_ROWS).take_while(|row| filled(row).count() == 1).count();
        let [top, body @ ..] = &own[titles..] else { return None };
        let names = || body.iter().filter(|row| filled(row).count() > 1).map(|row| &row[0]);
        let is_name = |it: &Slot| it.is_filled() && (!it.is_figure() || header::is_period(it));
        let mut seen = HashSet::new();
        (filled(top).count() > 1 && !body.is_empty()).then(|| Self {
            rows: numbers[titles]..numbers[numbers.len() - 1],
            has_title: titles > 0,
            corner: top[0].text(),
            has_figures: body.iter().any(|row| row[1..].iter().any(Slot::is_figure)),
            has_names: names().all(is_name) && names().count() * 2 > body.len(),
            has_distinct_names: names().all(|it| header::is_period(it) || seen.insert(it.text())),
        })
    }

    fn is_apart_from(&self, right: &Self) -> bool {
        let is_repeated = !self.corner.is_empty() && self.corner == right.corner;
        let are_whole = self.has_figures && right.has_figures;
        let differs = self.rows.start != right.rows.start
            || (are_whole && self.has_title && right.has_title)
            || (right.has_figures && right.has_distinct_names && self.rows.end != right.rows.end);
        is_repeated || (right.has_names && differs)
    }
}
