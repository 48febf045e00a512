//! The doubts about a list whose cause a person has mended at another value.

use std::collections::HashSet;

use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{pointer, record::Record};

/// Amounts that are nearer are the same.
const CENT: f64 = 0.01;

/// `answer` is what the record was before the decisions.
pub fn take_back_doubts(record: &mut Record, answer: &Record) {
    if record.data == answer.data {
        return;
    }
    let added = |list: &str| {
        let count = |it: &Record| it.value(list).as_array().map_or(0, Vec::len);
        let unfilled = record.doubts().filter(|(_, it)| it.doubts.contains(&Doubt::NewRow));
        let unfilled = HashSet::<usize>::from_iter(
            unfilled.filter_map(|(at, _)| Some(pointer::in_row(at, list)?.0)),
        );
        count(record).saturating_sub(count(answer) + unfilled.len())
    };
    let is_missing_row =
        |it: &&Doubt| matches!(it, Doubt::PassedOver { .. } | Doubt::RowLacks { .. });
    let mut over = Vec::new();
    for (at, evidence) in record.doubts() {
        let row = pointer::ancestors(at).last().unwrap_or_default();
        // A doubt about a whole list stands at its first cell.
        let list = record.list_around(at).unwrap_or(at);
        let beside_list = record.value(pointer::ancestors(list).last().unwrap_or_default());
        let is_over = |doubt: &&Doubt| match doubt {
            Doubt::Unmultiplied => {
                record.corrected.iter().any(|it| pointer::is_within(it, row))
                    && multiplies(record.value(row))
            }
            Doubt::Unsummed => adds_up(record.value(list), beside_list),
            _ => {
                is_missing_row(doubt)
                    && added(list) >= evidence.doubts.iter().filter(is_missing_row).count()
            }
        };
        over.extend(evidence.doubts.iter().filter(is_over).map(|it| (at.to_owned(), it.clone())));
    }
    for (at, doubt) in over {
        record.evidence_at(&at).take_back(|it| *it == doubt);
    }
}

/// Whether two numbers of a row make a third.
fn multiplies(row: &Value) -> bool {
    let all = Vec::from_iter(numbers(row).map(|(_, number)| number));
    let pairs = (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut triples = pairs.flat_map(|(a, b)| (0..all.len()).map(move |c| [a, b, c]));
    triples.any(|[a, b, c]| c != a && c != b && (all[a] * all[b] - all[c]).abs() < CENT)
}

/// Whether a column of a list makes one of the numbers beside the list.
fn adds_up(list: &Value, around: &Value) -> bool {
    let sum = |key: &str| -> f64 {
        list.as_array().into_iter().flatten().filter_map(|row| row[key].as_f64()).sum()
    };
    let mut sums = numbers(&list[0]).map(|(key, _)| sum(key));
    sums.any(|sum| numbers(around).any(|(_, it)| (it - sum).abs() < CENT / 2.0))
}

fn numbers(object: &Value) -> impl Iterator<Item = (&str, f64)> {
    let members = object.as_object().into_iter().flatten();
    members.filter_map(|(key, value)| Some((key.as_str(), value.as_f64()?)))
}
