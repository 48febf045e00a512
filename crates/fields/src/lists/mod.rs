//! Extracts lists from a document's tables and repeated lines. Every row is one that is printed.
//!
//! ```text
//! View ─▶ lines ─┬─ heads, align, body, wrapping ─┐
//!                ├─ priced, labelled ─────────────┼─▶ ListTable ─ columns ─▶ items
//! Document ─▶ delimited ──────────────────────────┘
//! ```

mod align;
mod body;
mod columns;
mod content;
mod delimited;
mod gutters;
mod heads;
mod items;
mod labelled;
mod lines;
mod pattern;
mod priced;
mod receipt;
mod table;
mod wrapping;

use std::{cell::OnceCell, collections::HashSet};

use columns::{AMOUNT, Match, NAMED, Wanted};
use items::Items;
use medialens_document::Document;
use serde_json::Value;
use table::{ListEntry, ListTable};

use crate::{
    Answer, Doubt, Field, Form,
    kinds::Kind,
    mentions::Mention,
    rules::Alternative,
    shape::resolve,
    view::View,
    vocabulary::{bare, group},
    wording::{Wording, is_slight},
};

/// The score under which a table is not the list, and the difference at which another may be.
const FITTING: f32 = 0.2;
const CLOSE: f32 = 0.04;
/// The share of the best table's score from which another may be the rest of it.
const REST: f32 = 0.7;
/// For a table that the list's name calls, for one whose amounts add up, and for its length.
const CALLED: f32 = 0.25;
const ADDS_UP: f32 = 0.2;
const LONGER: f32 = 0.03;
/// What a table loses if its items have no description.
const NAMELESS: f32 = 0.2;
/// What is left of the score of a receipt's lines, whose heads are made to fit.
const INFERRED: f32 = 0.7;

/// The cells that are the top of a document.
const TOP: usize = 60;

/// Finds the lists of one document.
pub(crate) struct Lists<'a> {
    document: &'a Document,
    view: &'a View<'a>,
    lines: OnceCell<Vec<lines::PageLine<'a>>>,
}

/// A table that may be the list.
struct Rated {
    table: ListTable,
    matches: Vec<Option<Match>>,
    score: f32,
    /// Whether its caption or a head has the list's name.
    is_called: bool,
}

impl<'a> Lists<'a> {
    pub fn new(document: &'a Document, view: &'a View) -> Self {
        Self { document, view, lines: OnceCell::new() }
    }

    /// A list, and the other ways to read it. `None` if it is no list, or is left to a model.
    pub fn answer(&self, list: &Field) -> Option<(Answer, Vec<Alternative>)> {
        let schema = list.items().filter(|_| !self.view.cells.is_empty())?;
        let form =
            Form::within(resolve(schema, &list.schema).0, &list.schema, &[], &list.vocabulary);
        let name = list.pointer.rsplit('/').next().unwrap_or_default();
        let plain = Field::new(&[name], schema, &list.schema, false, &list.vocabulary);
        let fields = form.as_ref().map_or(vec![&plain], Form::fields);
        let (wanted, wording) = (Wanted::all(&fields), &list.wording);
        let conventions = self.view.conventions;
        let (form, year) = (form.as_ref(), self.year());
        let items = |matches| Items { form, wanted: &wanted, matches, conventions, year };

        let rate = |mut table: ListTable| {
            table.take_out_sums(conventions);
            let matches = columns::matches(&table, &wanted, conventions);
            let items = Items { matches: &matches, ..items(&[]) };
            let is_summed = items.adds_up(&table) == Some(true);
            let gain = ADDS_UP * f32::from(is_summed) - NAMELESS * items.nameless(&table);
            Rated::new(self.view, table, matches, wording, gain)
        };
        let mut rated = Vec::from_iter(self.tables(&wanted, form.is_none()).into_iter().map(rate));
        rated.retain(|it| {
            it.score >= FITTING
                && (form.is_some() || it.matches[0].is_some_and(|it| it.fit >= NAMED))
        });
        let Some((best, has_rival)) = best(self.view, rated) else {
            let is_tabular = wanted.iter().any(|it| it.part == Some(AMOUNT)) && form.is_some();
            let none = Answer {
                value: Some(Value::Array(Vec::new())),
                doubt: Some(Doubt::NoRows),
                ..Answer::default()
            };
            return is_tabular.then_some((none, Vec::new()));
        };
        let items = Items { matches: &best.matches, ..items(&[]) };
        let answer = |is_adjusted| {
            let answer = items.answer(&best.table, is_adjusted);
            Answer { doubt: answer.doubt.or(has_rival.then_some(Doubt::OtherTable)), ..answer }
        };
        let adjusted = || Alternative { answer: answer(true), loss: 0.0 };
        Some((answer(false), Vec::from_iter((!best.table.adjustments.is_empty()).then(adjusted))))
    }

    /// The year of the dates at the top of the document, which those of its rows may lack.
    fn year(&self) -> Option<i16> {
        let dates =
            self.view.cells.iter().take(TOP).flat_map(|cell| cell.conventions.dates(&cell.text));
        dates.filter(|date| date.has_century).map(|date| date.readings.best().year()).next()
    }

    /// All that may be a list of these fields, in the document's order for each way to find it.
    fn tables(&self, wanted: &[Wanted], is_plain: bool) -> Vec<ListTable> {
        let names = |head: &str| {
            let said = self.view.meaning(head);
            wanted.iter().any(|wanted| wanted.fit(head, &said) >= NAMED)
        };
        let (lines, conventions) =
            (self.lines.get_or_init(|| lines::of(self.view)), self.view.conventions);
        let mut tables = delimited::tables(self.document, &names, conventions);
        if tables.is_empty() {
            tables = body::tables(lines, &names, conventions);
        }
        if is_plain {
            tables.extend(labelled::values(lines, &names));
            tables.extend(self.all_of_kind(wanted[0].field).filter(|_| {
                tables.is_empty() || !tables.iter().flat_map(|it| &it.heads).any(|it| names(it))
            }));
        } else {
            tables.extend(labelled::blocks(lines, &names));
        }
        if wanted.iter().any(|it| it.part == Some(AMOUNT)) || is_plain {
            tables.extend(priced::tables(lines, conventions));
        }
        tables
    }

    /// Each value of the document once, for a list such as `emails` that only names their kind.
    fn all_of_kind(&self, field: &Field) -> Option<ListTable> {
        let is_plain = matches!(
            field.kind,
            Kind::Email | Kind::Phone | Kind::Website | Kind::Iban | Kind::Date
        );
        if !is_plain || !field.wording.name.without(group("generic")).is_empty() {
            return None;
        }
        let mut seen = HashSet::new();
        let mut mentions = field.kind.mentions(self.view);
        mentions.retain(|mention| mention.prior >= 0.0 && seen.insert(bare(&mention.text)));
        let row = |it: Mention| {
            vec![Some(ListEntry::new(
                it.text,
                self.view.place(&it.pieces),
                1.0,
                self.view.conventions,
            ))]
        };
        let rows = Vec::from_iter(mentions.into_iter().map(row));
        (!rows.is_empty()).then(|| ListTable {
            heads: vec![field.phrase.clone()],
            rows,
            ..ListTable::default()
        })
    }
}

impl Rated {
    fn new(
        view: &View,
        table: ListTable,
        matches: Vec<Option<Match>>,
        list: &Wording,
        gain: f32,
    ) -> Self {
        let calls = |text: &String| {
            view.meaning(text).0.iter().any(|it| !is_slight(it) && list.name.has_like(it))
        };
        let is_called = calls(&table.caption) || table.heads.iter().any(calls);
        let is_filled = |found: &&Match| table.column(found.column).next().is_some();
        let empty = if table.is_inferred { 0.0 } else { 0.5 };
        let fit = |found: &Match| found.fit.min(1.0) * if is_filled(&found) { 1.0 } else { empty };
        let fit = matches.iter().flatten().map(fit).sum::<f32>() / matches.len() as f32;
        let extras = CALLED * f32::from(is_called) + gain + LONGER * (table.rows.len() as f32).ln();
        let score =
            fit * if table.is_inferred { INFERRED } else { 1.0 } + extras * (2.0 * fit).min(1.0);
        Self { table, matches, score, is_called }
    }
}

/// The best table with those that have its heads, and whether one was left out that may be meant.
fn best(view: &View, rated: Vec<Rated>) -> Option<(Rated, bool)> {
    let best = rated.iter().rev().max_by(|a, b| a.score.total_cmp(&b.score))?;
    let heads = |it: &Rated| {
        (it.table.is_inferred, Vec::from_iter(it.table.heads.iter().map(|it| bare(it))))
    };
    let (own, matches, score, is_called) =
        (heads(best), best.matches.clone(), best.score, best.is_called);
    let is_headed = !own.0 && own.1.iter().any(|head| !head.is_empty());
    let (mut whole, mut has_rival, mut is_wanted) = (None::<ListTable>, false, false);
    for other in rated {
        let is_alike = heads(&other) == own;
        // A table without a caption goes with the one before it.
        if is_alike && (other.is_called || !other.table.caption.is_empty() || !is_called) {
            is_wanted = other.is_called || !is_called;
        }
        if !is_alike || !(is_wanted && is_headed || other.score == score) {
            let is_other = view.meaning(&other.table.caption).is_known();
            let is_close = score - other.score < CLOSE && other.table.is_inferred == own.0;
            // The rest of a table may have been read with other heads.
            let is_rest = !own.0
                && !other.table.is_inferred
                && !is_alike
                && other.score > REST * score
                && other.table.rows.len() > 2
                && other.matches.iter().flatten().count() >= matches.iter().flatten().count();
            has_rival |= is_close || is_rest || (is_alike && is_headed && !is_other);
            continue;
        }
        match &mut whole {
            Some(whole) => whole.append(other.table),
            None => whole = Some(other.table),
        }
    }
    Some((Rated { table: whole?, matches, score, is_called }, has_rival))
}
