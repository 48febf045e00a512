//! The lines that give a tax's rate with its base and its amount, as `VAT 20% on 100.00  20.00` does.

use medialens_document::{
    printed::{Decimal, Number},
    tables::{Entry, Head, LogicalTable, Row, TextLine, multiplies},
};
use serde_json::Value;

use super::columns::{DESCRIPTION, QUANTITY, Wanted};
use crate::{
    Answer, Field,
    kinds::Kind,
    scoring::{Signal, Signals},
    view::Conventions,
    vocabulary::{Meaning, Term},
};

/// Such a line has at most so many numbers, and so many words that are not known.
const MAX_NUMBERS: usize = 6;
const MAX_UNKNOWN: usize = 2;
/// A table of rates has at most so many lines under its heads.
const MAX_LINES: usize = 8;

/// Whether a list is that of a document's rates of tax.
pub(super) fn are_wanted(list: &Field, wanted: &[Wanted]) -> bool {
    let mut names = wanted.iter().map(|it| &it.field.wording.name).chain([&list.wording.name]);
    names.any(|name| name.has("tax"))
        && wanted.iter().any(|it| it.field.kind == Kind::Rate)
        && !wanted.iter().any(|it| {
            it.part == Some(QUANTITY)
                || (it.part == Some(DESCRIPTION) && !list.wording.name.has("tax"))
        })
}

/// The answer for a document that prints no rate.
pub(super) fn none() -> Answer {
    let signals = Signals::of(Signal::Unnamed, true);
    Answer {
        value: Some(Value::Array(Vec::new())),
        likelihood: Some(1.0),
        signals,
        ..Answer::default()
    }
}

/// Its columns are the rate, the base, the tax and their sum, under the names of their fields.
pub(super) fn table(
    lines: &[TextLine],
    wanted: &[Wanted],
    conventions: &Conventions,
) -> Option<LogicalTable> {
    let (mut rows, mut headed) = (Vec::new(), 0..0);
    for (at, line) in lines.iter().enumerate() {
        let said = Meaning::of(&line.text(&line.whole()), conventions.vocabulary());
        rows.extend(row(line, &said, headed.contains(&at), conventions));
        if said.has_any(&["tax", "quantity"]) {
            headed = at..at + if said.has("quantity") { 0 } else { MAX_LINES };
        }
    }
    // A rate may be given among the sums, and again in a table with its base.
    if rows.iter().any(|row| row.get(1).is_some()) {
        rows.retain(|row| row.get(1).is_some());
    }
    let mut heads = vec![Head::default(); 4];
    for Wanted { field, .. } in
        wanted.iter().rev().filter(|it| it.field.shape.is_numeric() || it.field.kind == Kind::Rate)
    {
        let name = &field.wording.name;
        let column = match () {
            _ if field.kind == Kind::Rate => 0,
            _ if name.has_any(&["net", "base", "subtotal"]) => 1,
            _ if name.has_any(&["gross", "total"]) && !name.has("tax") => 3,
            _ => 2,
        };
        heads[column] = Head::new(field.pointer.rsplit('/').next().unwrap_or_default());
    }
    (!rows.is_empty()).then_some(LogicalTable { heads, rows, is_inferred: true })
}

/// `is_headed` if a line above it names a tax. Ten items at 4.50 would else be a tax of 10% on 45.00.
fn row(line: &TextLine, said: &Meaning, is_headed: bool, conventions: &Conventions) -> Option<Row> {
    let is_word = |term: &&Term| matches!(term, Term::Word(it) if !it.contains(char::is_numeric));
    let mut numbers: Vec<(Number, Entry)> = Vec::new();
    for run in line.runs.iter().filter_map(|run| line.entry(run)) {
        let entry = |it: &Number| Entry::new(&run.text[it.extent.clone()], run.place, conventions);
        numbers
            .extend(conventions.numbers(&run.text).into_iter().map(|it| (it.clone(), entry(&it))));
    }
    if numbers.len() > MAX_NUMBERS
        || said.0.iter().filter(is_word).count() > if said.has("tax") { MAX_UNKNOWN } else { 0 }
    {
        return None;
    }
    let value = |at: usize| numbers[at].0.magnitude();
    let all = || 0..numbers.len();
    let has_percent = all().any(|at| numbers[at].0.is_percentage);
    if !(has_percent || is_headed || said.has("tax")) {
        return None;
    }
    let rates = || {
        all().filter(|at| {
            numbers[*at].0.is_percentage == has_percent && value(*at) <= Decimal::from(30)
        })
    };
    let others = |rate| all().filter(move |at| *at != rate);
    let triples = rates().flat_map(|rate| {
        others(rate).flat_map(move |base| others(rate).map(move |tax| [rate, base, tax]))
    });
    let is_tax = |&[rate, base, tax]: &[usize; 3]| {
        value(base) > value(tax)
            && (has_percent || (numbers[tax].0.is_money() && !value(tax).is_zero()))
            && (!value(tax).is_zero()
                || (has_percent && said.has("tax"))
                || numbers[tax].0.is_money())
            && multiplies(value(rate) / Decimal::ONE_HUNDRED, value(base), value(tax))
    };
    // Without its sign, a rate is told from a small base by being rounder.
    let columns = match triples.filter(is_tax).min_by_key(|[rate, ..]| value(*rate).scale()) {
        Some([rate, base, tax]) => {
            let gross =
                others(base).find(|at| Some(value(*at)) == value(base).checked_add(value(tax)));
            [Some(rate), Some(base), Some(tax), gross]
        }
        None if has_percent
            && numbers.len() == 2
            && said.has("tax")
            && !said.has_any(&["gross", "net"]) =>
        {
            [rates().next(), None, others(rates().next()?).next(), None]
        }
        None => return None,
    };
    Some(Row::new(columns.map(|at| Some(numbers[at?].1.clone())).into()))
}
