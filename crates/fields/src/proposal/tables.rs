//! Proposes a list for each table that the samples share.

use std::collections::HashSet;

use medialens_document::tables::{Entry, LogicalTable, Row, RowKind, Sort};

use super::{ProposedField, UNNAMED, ValueType, key, name_of};
use crate::{view::View, vocabulary::group};

/// Beyond so many columns, heads may be weeks or years.
const WIDE: usize = 8;
/// A table of labels and their values has fewer rows.
const FORM_ROWS: usize = 40;
const CAPTION_WORDS: usize = 4;

/// Whether a table lists things under named columns, and is no grid of labels and their values.
pub(super) fn is_list(table: &LogicalTable, view: &View) -> bool {
    let (rows, columns) = (table.items().count(), 0..table.heads.len());
    let has_items = table.heads.iter().any(|it| view.meaning(&it.name).has_any(group("columns")));
    let is_all =
        |at: usize, sort| 5 * table.column(at).filter(|it| it.sort == sort).count() >= 4 * rows;
    // In a grid of labels, every other row is words.
    let has_values = columns.clone().any(|at| is_all(at, Sort::Number) || is_all(at, Sort::Date));
    let is_authored = table.items().flat_map(|it| it.entries()).all(|it| it.place.bounds.is_none());
    let are_heads_known = table.heads.iter().all(|it| view.meaning(&it.name).is_known());
    let may_be_pairs = rows < FORM_ROWS
        && !are_heads_known
        && (columns.len() == 2 || columns.len() == 4 && !is_all(1, Sort::Words));
    // The head of a document may be repeated on each page.
    let mut texts = table.items().map(|row| Vec::from_iter(row.entries().map(|it| &it.text)));
    let has_several = texts.next().is_some_and(|first| texts.any(|it| it != first));
    let is_money = |it: &Entry| view.conventions.numbers(&it.text).iter().any(|it| it.is_money());
    let is_priced = || has_items && table.items().flat_map(Row::entries).any(is_money);
    let named = table.heads.iter().filter(|it| name_of(&it.name).is_some()).count();
    !table.is_inferred
        && 2 * named > columns.len().clamp(2, WIDE)
        && (has_several || is_authored || is_priced())
        && (has_values || is_authored && !may_be_pairs)
}

/// Those of one sample.
pub(super) fn lists(tables: &[LogicalTable], view: &View) -> Vec<ProposedField> {
    let list = |table: &LogicalTable| {
        let column = |at: usize| {
            let head = &table.heads[at];
            let name = name_of(&head.name)?;
            let name = name_of(&head.text()).filter(|_| is_caption(&head.group)).unwrap_or(name);
            let value_type = ValueType::of_column(&name, table.column(at), view)?;
            let is_optional = table.items().any(|row| row.get(at).is_none());
            Some(ProposedField { name, value_type, is_optional })
        };
        let columns =
            ProposedField::merge(vec![(0..table.heads.len()).filter_map(column).collect()]);
        let caption = table.rows.first().filter(|it| it.kind == RowKind::Section && !it.is_inside);
        let name = caption.and_then(|it| name_of(&it.words())).filter(|it| is_caption(it));
        (columns.len() > 1).then(|| ProposedField {
            name: name.unwrap_or(UNNAMED.into()),
            value_type: ValueType::List(columns),
            is_optional: false,
        })
    };
    tables.iter().filter_map(list).collect()
}

/// Lists with mostly the same columns are one. Only the first `most` are given.
pub(super) fn common(samples: &[Vec<ProposedField>], most: usize) -> Vec<ProposedField> {
    let mut kinds = Vec::<Vec<Option<&ProposedField>>>::new();
    for (sample, list) in
        samples.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
    {
        let is_alike = |kind: &Vec<Option<&_>>| kind.iter().flatten().any(|it| are_alike(it, list));
        let at = kinds.iter().position(is_alike).unwrap_or(kinds.len());
        if at == most {
            continue;
        }
        kinds.resize(kinds.len().max(at + 1), vec![None; samples.len()]);
        kinds[at][sample].get_or_insert(list);
    }
    // Beside the tables that recur, one that does not is likely a chance.
    let recurs = |kind: &Vec<Option<_>>| kind.iter().flatten().count() > 1;
    if kinds.iter().any(recurs) {
        kinds.retain(recurs);
    }
    let field = |kind: Vec<Option<&ProposedField>>| {
        let mut names = kind.iter().flatten().map(|it| it.name.as_str());
        let name = names.next().filter(|first| names.all(|it| it == *first)).unwrap_or(UNNAMED);
        ProposedField::of(name, kind.iter().map(|it| it.map(|it| it.value_type.clone())))
    };
    kinds.into_iter().filter_map(field).collect()
}

/// Whether words over a table or a column name it, and are no value that stands near.
fn is_caption(words: &str) -> bool {
    words.split(' ').count() <= CAPTION_WORDS && words.matches(char::is_numeric).count() < 3
}

/// The letters of each column's name.
pub(super) fn heads(list: &ProposedField) -> HashSet<String> {
    match &list.value_type {
        ValueType::List(columns) => columns.iter().map(|it| key(&it.name)).collect(),
        _ => HashSet::new(),
    }
}

fn are_alike(a: &ProposedField, b: &ProposedField) -> bool {
    let (a, b) = (heads(a), heads(b));
    2 * a.intersection(&b).count() > a.len().min(b.len())
}
