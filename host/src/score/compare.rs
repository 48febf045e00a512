//! Whether the values of a record are the labelled ones.

use std::collections::HashMap;

use medialens_language::script::bare;
use serde::Serialize;
use serde_json::Value;

use crate::{pointer, record::Record};

/// How closely a text must be its label. Case, accents, spaces and punctuation never count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leniency {
    /// It must be the same.
    Strict,
    /// One may hold the other if that is half as long, and a name may go on a little after its
    /// label, as a legal name does after a brand. Public data sets are labelled so.
    Loose,
}

/// What became of one labelled value, cell or list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The field, such as `total`, `items` or `items.amount`.
    pub field: String,
    /// The JSON pointer into the record's data.
    pub pointer: String,
    /// What the record has.
    pub value: Value,
    /// What is right. A cell of a row that is none has null.
    pub label: Value,
    /// Whether they are the same. A list is right if all its rows are, and it has no others.
    pub is_right: bool,
    /// Whether it is to be reviewed. All of a record that failed is.
    pub is_flagged: bool,
    /// That of its evidence. A list has none.
    pub confidence: Option<f64>,
    #[serde(skip)]
    pub(super) sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Single,
    Cell,
    /// With so many right rows.
    List(usize),
}

/// How many rows on a row of the answer is looked for, if none is quite the label's.
const REACH: usize = 50;

pub(super) fn verdicts(record: &Record, label: &Value, leniency: Leniency) -> Vec<Verdict> {
    let mut all = Vec::new();
    for (at, label) in leaves(label, String::new()) {
        let verdict = |field: &str, at: &str, label: &Value, is_right, sort| {
            let evidence = record.evidence.as_ref();
            let around = || pointer::ancestors(at).filter_map(|outer| evidence?.get(outer));
            let inside =
                evidence.into_iter().flat_map(|all| pointer::within(all, at)).map(|(_, it)| it);
            Verdict {
                field: pointer::name(field),
                pointer: at.into(),
                value: record.value(at).clone(),
                label: label.clone(),
                is_right: is_right && record.error.is_none(),
                is_flagged: record.error.is_some()
                    || inside.chain(around()).any(|it| it.is_doubtful()),
                confidence: evidence
                    .and_then(|all| all.get(at))
                    .or_else(|| around().last())
                    .map(|it| it.confidence),
                sort,
            }
        };
        let Value::Array(wanted) = label else {
            all.push(verdict(
                &at,
                &at,
                label,
                is_same(record.value(&at), label, leniency),
                Sort::Single,
            ));
            continue;
        };
        let rows = record.value(&at).as_array().map_or(&[][..], Vec::as_slice);
        let paired = pair(rows, wanted, leniency);
        let mut right_rows = 0;
        for (index, row) in rows.iter().enumerate() {
            let own = paired.get(&index).copied();
            right_rows += usize::from(own.is_some_and(|it| agreement(row, it, leniency) == 1.0));
            // A row that is none is wrong in each cell that others have labels for.
            for (inner, label) in
                own.or(wanted.first()).map(|it| leaves(it, String::new())).unwrap_or_default()
            {
                let label = if own.is_some() { label } else { &Value::Null };
                let is_right = own.is_some()
                    && is_same(row.pointer(&inner).unwrap_or_default(), label, leniency);
                all.push(verdict(
                    &format!("{at}{inner}"),
                    &format!("{at}/{index}{inner}"),
                    label,
                    is_right,
                    Sort::Cell,
                ));
            }
        }
        let is_whole = right_rows == wanted.len() && right_rows == rows.len();
        all.push(Verdict {
            confidence: None,
            ..verdict(&at, &at, label, is_whole, Sort::List(right_rows))
        });
    }
    all
}

/// The values in a label that are no objects, each with its pointer.
fn leaves(label: &Value, at: String) -> Vec<(String, &Value)> {
    match label {
        Value::Object(members) => {
            members.iter().flat_map(|(key, it)| leaves(it, pointer::child(&at, key))).collect()
        }
        _ => vec![(at, label)],
    }
}

/// The label of each row that has one: first of those that are right, in any order, and then of
/// those that are partly so.
fn pair<'a>(rows: &[Value], wanted: &'a [Value], leniency: Leniency) -> HashMap<usize, &'a Value> {
    let (mut paired, mut left) = (HashMap::new(), Vec::from_iter(wanted.iter().enumerate()));
    for least in [1.0, f32::MIN_POSITIVE] {
        // How far the rows have run ahead of their labels, or behind.
        let mut shift = 0;
        left.retain(|&(index, label)| {
            let middle = index.saturating_add_signed(shift);
            let near = (0..=2 * REACH).filter_map(|step| {
                if step % 2 == 0 {
                    Some(middle + step / 2)
                } else {
                    middle.checked_sub(step.div_ceil(2))
                }
            });
            let free = near.filter(|at| *at < rows.len() && !paired.contains_key(at));
            let mut best = (0.0, None);
            for (share, at) in free.map(|at| (agreement(&rows[at], label, leniency), at)) {
                best = if share >= least && share > best.0 { (share, Some(at)) } else { best };
                if share == 1.0 {
                    break;
                }
            }
            let Some(at) = best.1 else { return true };
            (_, shift) = (paired.insert(at, label), at.cast_signed() - index.cast_signed());
            false
        });
    }
    paired
}

/// The share of a label's cells that a row has.
fn agreement(row: &Value, label: &Value, leniency: Leniency) -> f32 {
    let cells = leaves(label, String::new());
    let is_right = |(at, label): &&(String, &Value)| {
        is_same(row.pointer(at).unwrap_or_default(), label, leniency)
    };
    if cells.is_empty() {
        1.0
    } else {
        cells.iter().filter(is_right).count() as f32 / cells.len() as f32
    }
}

pub(super) fn is_same(value: &Value, label: &Value, leniency: Leniency) -> bool {
    /// In bytes.
    const LEGAL_NAME: usize = 30;
    const BRAND: usize = 4;

    let number = |it: &Value| it.as_f64().or_else(|| it.as_str()?.trim().parse().ok());
    match (value, label) {
        (Value::Number(_), _) | (_, Value::Number(_)) => {
            number(value).zip(number(label)).is_some_and(|(a, b)| (a - b).abs() < 1e-6)
        }
        (Value::String(value), Value::String(label)) => {
            let (value, label) = (bare(value), bare(label));
            let (short, long) =
                if value.len() < label.len() { (&value, &label) } else { (&label, &value) };
            let is_most = long.contains(short) && 2 * short.len() >= long.len();
            let is_start = label.len() >= BRAND
                && value.starts_with(&label)
                && value.len() <= label.len() + LEGAL_NAME;
            value == label
                || (leniency == Leniency::Loose
                    && short.contains(char::is_alphabetic)
                    && (is_most || is_start))
        }
        (Value::Array(values), Value::Array(labels)) => {
            values.len() == labels.len()
                && values.iter().zip(labels).all(|(a, b)| agreement(a, b, leniency) == 1.0)
        }
        _ => value == label,
    }
}
