//! An edit that was made on an older form: where its field is now, and whether that has changed.

use std::mem;

use serde_json::Value;

use crate::pointer;

/// How a record's data has changed, each change with the revision that brought it.
#[derive(Default)]
pub struct ChangeLog {
    latest: Value,
    changes: Vec<(u64, Change)>,
}

enum Change {
    Replaced(String),
    Inserted { list: String, index: usize },
    Removed { list: String, index: usize },
}

/// What has become of a field.
#[derive(Debug, PartialEq)]
pub enum Fate {
    Same(String),
    /// It has another value, or something in it has.
    Changed(String),
    /// Its row is removed, or its list has other rows.
    Gone,
}

impl ChangeLog {
    pub fn note(&mut self, data: Value, revision: u64) {
        let (before, mut changes) = (mem::replace(&mut self.latest, data), Vec::new());
        compare(&before, &self.latest, String::new(), &mut changes);
        self.changes.extend(changes.into_iter().map(|it| (revision, it)));
    }

    /// Since a revision.
    pub fn fate(&self, field: &str, revision: u64) -> Fate {
        let (mut at, mut is_changed) = (field.to_owned(), false);
        for (_, change) in self.changes.iter().filter(|(own, _)| *own > revision) {
            let (Change::Replaced(list)
            | Change::Inserted { list, .. }
            | Change::Removed { list, .. }) = change;
            at = match (change, pointer::in_row(&at, list)) {
                (Change::Replaced(_), Some(_)) => return Fate::Gone,
                (Change::Removed { index, .. }, Some((row, _))) if row == *index => {
                    return Fate::Gone;
                }
                (Change::Removed { index, .. }, Some((row, rest))) => {
                    format!("{list}/{}{rest}", row - usize::from(row > *index))
                }
                (Change::Inserted { index, .. }, Some((row, rest))) => {
                    format!("{list}/{}{rest}", row.saturating_add(usize::from(row >= *index)))
                }
                (_, None) => {
                    is_changed |= pointer::overlap(&at, list);
                    continue;
                }
            };
        }
        if is_changed { Fate::Changed(at) } else { Fate::Same(at) }
    }
}

fn compare(old: &Value, new: &Value, at: String, changes: &mut Vec<Change>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(own), Value::Object(other)) => {
            for key in own.keys().chain(other.keys().filter(|key| !own.contains_key(*key))) {
                compare(&old[key], &new[key], pointer::child(&at, key), changes);
            }
        }
        (Value::Array(own), Value::Array(other)) if own.len() == other.len() => {
            for (index, (old, new)) in own.iter().zip(other).enumerate() {
                compare(old, new, pointer::child(&at, index), changes);
            }
        }
        (Value::Array(own), Value::Array(other)) => {
            let index = own.iter().zip(other).take_while(|(old, new)| old == new).count();
            changes.push(match () {
                _ if other.get(index + 1..) == Some(&own[index..]) => {
                    Change::Inserted { list: at, index }
                }
                _ if own.get(index + 1..) == Some(&other[index..]) => {
                    Change::Removed { list: at, index }
                }
                _ => Change::Replaced(at),
            });
        }
        _ => changes.push(Change::Replaced(at)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_follows_its_row_through_any_edits() {
        for seed in 0..200 {
            let (mut random, mut log) = (fastrand::Rng::with_seed(seed), ChangeLog::default());
            let mut rows = Vec::from_iter((0..5).map(|id| json!({"id": id, "n": 0})));
            log.note(json!({"rows": rows}), 0);
            for revision in 1..6 {
                let at = random.usize(..rows.len());
                match random.u8(..3) {
                    0 => rows.insert(at, json!({"id": 10 + revision, "n": 0})),
                    1 if rows.len() > 1 => drop(rows.remove(at)),
                    _ => rows[at]["n"] = revision.into(),
                }
                log.note(json!({"rows": rows}), revision);
            }
            for id in 0..5 {
                let expected = match rows.iter().position(|row| row["id"] == id) {
                    None => Fate::Gone,
                    Some(at) if rows[at]["n"] == 0 => Fate::Same(format!("/rows/{at}/n")),
                    Some(at) => Fate::Changed(format!("/rows/{at}/n")),
                };
                assert_eq!(log.fate(&format!("/rows/{id}/n"), 0), expected, "seed {seed}");
            }
        }
    }
}
