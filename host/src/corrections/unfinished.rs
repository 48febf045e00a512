//! New rows that still lack a value. Each holds back only itself.

use std::cmp::Reverse;

use medialens_plugin_api::Doubt;

use super::edit::Editor;
use crate::{pointer, record::Record, schema::Schema};

/// The record without them, and a message about each.
pub fn finished(mut record: Record, schema: &Schema) -> (Record, Vec<String>) {
    let mut held_back = Vec::new();
    while let Some((row, gap)) = last_unfinished_row(&record, schema) {
        let [row_title, gap_title] = [&row, &gap].map(|at| schema.title(at).to_lowercase());
        let list = pointer::ancestors(&row).last().unwrap_or_default();
        let lack = if row == gap { "it is empty".into() } else { format!("it has no {gap_title}") };
        let mut removed = Ok(());
        record.revise(schema, |record| removed = Editor { record, schema }.remove(&row));
        if removed.is_err() {
            break;
        }
        record.evidence_at(list).doubt(Doubt::UnfinishedRow);
        let place = Some(schema.full_title(list)).filter(|it| !it.is_empty());
        let place = place.unwrap_or("the list".into());
        held_back.insert(0, format!("{row_title} of {place} is not in the output, since {lack}"));
    }
    (record, held_back)
}

/// With the pointer to what it lacks first. The last, so that the others keep their numbers.
fn last_unfinished_row(record: &Record, schema: &Schema) -> Option<(String, String)> {
    let is_new =
        |at: &str| record.evidence_of(at).is_some_and(|it| it.doubts.contains(&Doubt::NewRow));
    let is_row =
        |at: &&str| pointer::row(at).is_some_and(|(list, _)| record.value(list).is_array());
    let gaps = schema.mismatches(record.data.as_ref()?).into_iter().map(|(at, _)| at);
    let rows = gaps.filter(|gap| is_new(gap)).filter_map(|gap| {
        let row = pointer::ancestors(&gap).chain([gap.as_str()]).filter(is_row).last()?.to_owned();
        Some((row, gap))
    });
    rows.min_by_key(|(row, _)| Reverse(pointer::row(row).map(|(_, index)| index)))
}
