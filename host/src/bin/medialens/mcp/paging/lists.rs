//! The JSON of a record in parts. Each has the shape of the whole, with some rows of its lists.

use std::{collections::HashMap, iter, ops::Range};

use medialens::Record;
use rmcp::model::{JsonObject, object};
use serde_json::{Value, json};

use super::{PART_BYTES, Part};

/// The fields that may be of any length.
const LONG: [&str; 4] = ["data", "hits", "outline", "figures"];

/// One step into a value.
#[derive(Clone)]
enum Step<'a> {
    Field(&'a str),
    /// With the length of its list.
    Row(usize, usize),
}

/// Fills parts with values that are small enough.
#[derive(Default)]
struct Packer {
    /// The bytes of the evidence at and under each pointer into the record.
    evidence_bytes: HashMap<String, usize>,
    /// The part that has the value at each pointer, or its start.
    places: HashMap<String, usize>,
    parts: Vec<Packed>,
}

#[derive(Default)]
struct Packed {
    fields: Value,
    bytes: usize,
    /// Which rows it has of each list that it has not all of, and of how many.
    rows: Vec<(String, Range<usize>, usize)>,
}

/// The evidence for a long list is many times as long as the list.
pub(super) fn shorten_evidence(record: &mut Record) {
    let Some(evidence) = &mut record.evidence else { return };
    if json!(evidence).to_string().len() > PART_BYTES {
        evidence.retain(|_, it| it.is_doubtful());
        record.notes.push("the evidence is long, so only that of doubtful values is given".into());
    }
}

/// Takes the long fields, and gives at least one part. Evidence goes with its value.
pub(super) fn parts(record: &mut JsonObject) -> Vec<Part> {
    let long = Value::from_iter(
        LONG.into_iter().filter_map(|name| Some((name, record.shift_remove(name)?))),
    );
    let evidence = record.shift_remove("evidence");
    let entries = || evidence.iter().flat_map(Value::as_object).flatten();
    let mut packer = Packer::default();
    for (pointer, found) in entries() {
        let bytes = pointer.len() + found.to_string().len();
        outwards(pointer)
            .for_each(|outer| *packer.evidence_bytes.entry(outer).or_default() += bytes);
    }
    packer.add(&long, &mut Vec::new(), String::new());

    for part in
        packer.parts.iter_mut().filter(|it| evidence.is_some() && it.fields.get("data").is_some())
    {
        part.fields["evidence"] = json!({});
    }
    for (pointer, found) in entries() {
        let at = outwards(pointer).find_map(|outer| packer.places.get(&outer).copied());
        packer.parts[at.unwrap_or(0)].fields["evidence"][pointer] = found.clone();
    }
    packer.parts.into_iter().map(Packed::into_part).collect()
}

/// A pointer into the data as one into the record, and then those of all that lies around it.
fn outwards(pointer: &str) -> impl Iterator<Item = String> {
    iter::successors(Some(format!("/data{pointer}")), |it| Some(it.rsplit_once('/')?.0.into()))
}

impl Packer {
    fn add<'a>(&mut self, value: &'a Value, path: &mut Vec<Step<'a>>, pointer: String) {
        let bytes = value.to_string().len() + self.evidence_bytes.get(&pointer).unwrap_or(&0);
        let mut inner = Vec::new();
        match value {
            _ if bytes <= PART_BYTES => {}
            Value::Array(rows) => {
                inner.extend(
                    rows.iter().enumerate().map(|(at, row)| (Step::Row(at, rows.len()), row)),
                );
            }
            Value::Object(fields) => {
                inner.extend(fields.iter().map(|(name, it)| (Step::Field(name), it)));
                // What stands after a long list, as a total does, goes into the first part.
                inner.sort_by_key(|(_, it)| it.is_array() || it.is_object());
            }
            _ => {}
        }
        if inner.is_empty() {
            return self.put(value, bytes, path, pointer);
        }
        self.places.insert(pointer.clone(), self.parts.len().saturating_sub(1));
        for (step, value) in inner {
            let pointer = step.after(&pointer);
            path.push(step);
            self.add(value, path, pointer);
            path.pop();
        }
    }

    fn put(&mut self, value: &Value, bytes: usize, path: &[Step], pointer: String) {
        if self.parts.last().is_none_or(|last| last.bytes + bytes > PART_BYTES) {
            self.parts.push(Packed::default());
        }
        let last = self.parts.len() - 1;
        self.places.insert(pointer, last);
        let Packed { fields, bytes: taken, rows } = &mut self.parts[last];
        let (mut slot, mut pointer) = (fields, String::new());
        for step in path {
            slot = match *step {
                Step::Field(name) => &mut slot[name],
                Step::Row(row, count) => {
                    let at =
                        rows.iter().position(|(list, ..)| *list == pointer).unwrap_or_else(|| {
                            rows.push((pointer.clone(), row..row, count));
                            *slot = json!([]);
                            rows.len() - 1
                        });
                    let own = &mut rows[at].1;
                    own.end = row + 1;
                    slot.as_array_mut()
                        .into_iter()
                        .for_each(|it| it.resize(own.len(), Value::Null));
                    &mut slot[own.len() - 1]
                }
            };
            pointer = step.after(&pointer);
        }
        (*slot, *taken) = (value.clone(), *taken + bytes);
    }
}

impl Packed {
    fn into_part(self) -> Part {
        let told = |(list, rows, count): (String, Range<usize>, usize)| {
            (list, json!({"first": rows.start, "last": rows.end - 1, "of": count}))
        };
        let (mut fields, rows) =
            (object(self.fields), JsonObject::from_iter(self.rows.into_iter().map(told)));
        if rows.is_empty() {
            return Part { fields, about: Vec::new() };
        }
        fields.insert("rows".into(), rows.into());
        Part {
            fields,
            about: vec!["`rows` says which rows of a list it has, counted from 0".into()],
        }
    }
}

impl Step<'_> {
    fn after(&self, pointer: &str) -> String {
        match self {
            Self::Field(name) => format!("{pointer}/{}", jsonptr::Token::new(*name).encoded()),
            Self::Row(at, _) => format!("{pointer}/{at}"),
        }
    }
}
