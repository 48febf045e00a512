//! Extracts lists from a document's tables and repeated lines. Every row is one that is printed.
//!
//! ```text
//! the document's tables, a receipt's lines ─┬─▶ LogicalTable ─ columns ─ sources ─ items
//! labelled, taxes ──────────────────────────┘                              signs, years
//! ```

mod columns;
mod items;
mod labelled;
mod lessons;
mod parties;
mod signs;
mod sources;
mod sums;
mod taxes;
mod years;

use std::{cell::OnceCell, collections::HashSet};

use columns::{AMOUNT, NAMED, Wanted};
use items::Items;
pub(crate) use lessons::ListLesson;
use lessons::Taught;
use medialens_document::{
    Document,
    tables::{Entry, Head, LogicalTable, Row, RowKind, TextLine},
};
use regex::regex;
use serde_json::Value;
use sources::Source;
use years::Period;

use crate::{
    Answer, Chooser, Doubt, Field, Form, Place,
    kinds::Kind,
    mentions::Mention,
    prose::Prose,
    scoring::Signal,
    shape::resolve,
    view::View,
    vocabulary::{bare, group},
};

/// With fewer cells of text a document is rather a picture, whose things only a model can list.
const FEW_CELLS: usize = 8;

/// In rows.
const LONG_TABLE: usize = 1000;

/// Finds the lists of one document.
pub(crate) struct Lists<'a> {
    document: &'a Document,
    view: &'a View<'a>,
    prose: Option<&'a Prose<'a>>,
    chooser: Chooser<'a>,
    tables: OnceCell<Vec<LogicalTable>>,
    lines: OnceCell<Vec<TextLine<'a>>>,
    /// The page and the line of each cell of an item.
    items: OnceCell<HashSet<(usize, u32)>>,
}

impl<'a> Lists<'a> {
    pub fn new(
        document: &'a Document,
        view: &'a View,
        prose: Option<&'a Prose>,
        chooser: Chooser<'a>,
    ) -> Self {
        let (tables, lines, items) = Default::default();
        Self { document, view, prose, chooser, tables, lines, items }
    }

    /// Whether a place is on the line of an item, whatever the schema asks for.
    pub fn has_item_at(&self, place: Place) -> bool {
        let find = || {
            let receipt = LogicalTable::of_receipt(self.lines());
            let entries = self
                .tables()
                .iter()
                .chain(&receipt)
                .flat_map(|it| it.items())
                .flat_map(Row::entries);
            entries.map(|it| (it.place.page_index, it.place.line)).collect()
        };
        self.items.get_or_init(find).contains(&(place.page_index, place.line))
    }

    /// The ways to read a list, the likeliest first. `None` if it is no list, or on cancellation.
    pub fn answers(&self, list: &Field) -> Option<Vec<Answer>> {
        let (form, plain) = item_of(list)?;
        let fields = form.as_ref().map_or(vec![&plain], Form::fields);
        let (view, mut wanted) = (self.view, Wanted::all(&fields));

        if let Some(parties) =
            self.prose.and_then(|it| parties::answer(list, form.as_ref(), &fields, it, view))
        {
            return Some(vec![parties]);
        }

        let taxes = taxes::are_wanted(list, &wanted)
            .then(|| taxes::table(self.lines(), &wanted, view.conventions));
        let (found, inferred) = match taxes {
            // Any table has numbers, and only words would show that one is about taxes.
            Some(None) if fields.iter().all(|it| it.shape.is_numeric()) => {
                return Some(vec![taxes::none()]);
            }
            Some(Some(table)) => {
                wanted.iter_mut().for_each(|it| it.part = None);
                (&[][..], vec![table])
            }
            _ if self.tables().iter().any(|it| self.is_long_and_named(it, &wanted)) => {
                (self.tables(), Vec::new())
            }
            _ => (self.tables(), self.other_tables(&wanted, form.is_none())),
        };
        self.chooser.go_on()?;
        let rate = |table| {
            let taught = Taught::of(self.chooser.precedents, list, table);
            Source::new(table, list, &wanted, view, taught)
                .filter(|it| form.is_some() || it.is_named())
        };
        let rated = found.iter().chain(&inferred).filter_map(rate).collect();
        let Some((sources, has_rival)) = sources::best(rated, view) else {
            let is_priced = wanted.iter().any(|it| it.part == Some(AMOUNT));
            let is_printed = form.is_some() && (is_priced || view.cells.len() >= FEW_CELLS);
            return Some(vec![if is_printed {
                no_rows()
            } else {
                no_rows().doubted(Doubt::NeedsModel)
            }]);
        };
        self.chooser.go_on()?;
        let items =
            Items { list, form: form.as_ref(), wanted: &wanted, view, period: Period::of(view) };
        let answer = |is_adjusted| {
            let answer = items.answer(&sources, is_adjusted);
            let mut answer =
                Answer { doubt: answer.doubt.or(has_rival.then_some(Doubt::OtherTable)), ..answer };
            answer.left_out.extend(states_condition(list, &sources).then_some(Doubt::Unfiltered));
            let is_in_doubt = answer.doubt.is_some() || !answer.left_out.is_empty();
            answer.inner.iter_mut().for_each(|it| it.signals.set(Signal::ListInDoubt, is_in_doubt));
            answer
        };
        let has_adjustments =
            sources.iter().any(|it| it.table.rows_of(RowKind::Adjustment).next().is_some());
        Some([false].into_iter().chain(has_adjustments.then_some(true)).map(answer).collect())
    }

    /// What a list's right value shows of its table, if it has one.
    pub fn teach(&self, list: &Field, right: &Value) -> Option<ListLesson> {
        let (form, plain) = item_of(list)?;
        let wanted = Wanted::all(&form.as_ref().map_or(vec![&plain], Form::fields));
        let inferred = self.other_tables(&wanted, form.is_none());
        let own = |table| (table, columns::matches(table, &wanted, self.view.conventions).0);
        let tables = Vec::from_iter(self.tables().iter().chain(&inferred).map(own));
        ListLesson::of(
            &tables,
            &wanted,
            right.as_array().filter(|_| !taxes::are_wanted(list, &wanted))?,
        )
    }

    fn tables(&self) -> &[LogicalTable] {
        self.tables.get_or_init(|| self.document.tables(self.view.conventions))
    }

    fn lines(&self) -> &[TextLine<'a>] {
        let pages = self.document.pages.iter().enumerate();
        self.lines.get_or_init(|| {
            pages.flat_map(|(at, page)| TextLine::all(page, at, self.view.conventions)).collect()
        })
    }

    /// Whether a table leaves no room for another reading: no receipt is so long.
    fn is_long_and_named(&self, table: &LogicalTable, wanted: &[Wanted]) -> bool {
        let is_named = |wanted: &Wanted| {
            table.heads.iter().any(|it| wanted.fit(&it.name, &self.view.meaning(&it.name)) >= NAMED)
        };
        table.rows.len() > LONG_TABLE && wanted.iter().all(is_named)
    }

    /// What may be a list of these fields, though it is no table.
    fn other_tables(&self, wanted: &[Wanted], is_plain: bool) -> Vec<LogicalTable> {
        let names = |head: &str| {
            let said = self.view.meaning(head);
            wanted.iter().any(|wanted| wanted.fit(head, &said) >= NAMED)
        };
        let is_named = |table: &LogicalTable| table.heads.iter().any(|it| names(&it.name));
        let mut tables = match is_plain {
            true => labelled::values(self.lines(), &names),
            false => Vec::from_iter(labelled::blocks(self.lines(), &names)),
        };
        if is_plain && tables.is_empty() && !self.tables().iter().any(is_named) {
            tables.extend(self.all_of_kind(wanted[0].field));
        }
        if is_plain || wanted.iter().any(|it| it.part == Some(AMOUNT)) {
            tables.extend(LogicalTable::of_receipt(self.lines()));
        }
        tables
    }

    /// Each value of the document once, for a list such as `emails` that only names their kind.
    fn all_of_kind(&self, field: &Field) -> Option<LogicalTable> {
        let is_plain = matches!(
            field.kind,
            Kind::Email | Kind::Phone | Kind::Website | Kind::Iban | Kind::Date
        );
        if !is_plain || !field.wording.name.without(group("generic")).is_empty() {
            return None;
        }
        let mut seen = HashSet::new();
        let mut mentions = field.kind.mentions(self.view);
        mentions.retain(|mention| mention.is_usual() && seen.insert(bare(&mention.text)));
        let entry =
            |it: Mention| Entry::new(&it.text, self.view.place(&it.pieces), self.view.conventions);
        single_column(&field.phrase, mentions.into_iter().map(entry))
    }
}

/// A list's item as a form if it is one, and as a single field.
pub(crate) fn item_of(list: &Field) -> Option<(Option<Form>, Field)> {
    let (schema, name) = (list.items()?, list.pointer.rsplit('/').next().unwrap_or_default());
    let form = Form::within(resolve(schema, &list.schema).0, &list.schema, &[], &list.vocabulary);
    Some((form, Field::new(&[name], schema, &list.schema, false, &list.vocabulary)))
}

/// Whether a list asks for only some rows, as `the debits over 100` does. Only a model can tell which.
fn states_condition(list: &Field, sources: &[Source]) -> bool {
    let (name, description) = list.phrase.split_once(" (").unwrap_or((&list.phrase, ""));
    let said = regex!(r"(?i)\b(?:e\.g|such as|like|iso|format)\b").split(description).next();
    // A number in a short name, as in `table_2`, only tells lists apart.
    let name = if name.split(' ').count() > 2 { name } else { "" };
    let said = format!("{name} {}", said.unwrap_or_default());
    let words = regex!(r"(?i)\b(?:only|except|largest|smallest|highest|lowest|latest|earliest)\b");
    let comparison = regex!(r"(?i)[<>≤≥]|(\p{L}+)[^\p{L}0-9]{1,3}[0-9]");
    let is_caption =
        |word: &str| ["table", "page", "section", "part"].contains(&&*word.to_lowercase());
    comparison
        .captures_iter(&said)
        .any(|it| it.get(1).is_none_or(|word| !is_caption(word.as_str())))
        || (words.is_match(&said) && !sources.iter().any(|it| it.is_picky))
}

/// The table of some entries, if there are any.
fn single_column(head: &str, entries: impl IntoIterator<Item = Entry>) -> Option<LogicalTable> {
    let rows = Vec::from_iter(entries.into_iter().map(|entry| Row::new(vec![Some(entry)])));
    (!rows.is_empty()).then(|| LogicalTable {
        heads: vec![Head::new(head)],
        rows,
        is_inferred: false,
    })
}

/// A list for which nothing fits.
fn no_rows() -> Answer {
    Answer {
        value: Some(Value::Array(Vec::new())),
        doubt: Some(Doubt::NoRows),
        ..Answer::default()
    }
}
