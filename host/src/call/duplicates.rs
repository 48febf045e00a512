//! Records that repeat an earlier one: by their input's content, or by the fields that identify a
//! document.

use std::collections::{HashMap, hash_map::Entry};

use medialens_language::script::bare;
use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{
    record::Record,
    schema::{FieldPath, Schema, TYPE_FIELD},
};

/// A record is compared with so many earlier ones that differ from it only in their names.
const MAX_COMPARED: usize = 256;
/// A scan may get one letter in so many wrong.
const LETTERS_TO_A_SLIP: usize = 8;
/// A name that another starts with is the same if it has so many letters.
const MIN_NAME: usize = 4;

/// What the earlier records of a batch were of.
#[derive(Default)]
pub(super) struct Duplicates {
    schema: Option<Schema>,
    /// The source of each content, by its hash, its page and its part.
    contents: HashMap<(blake3::Hash, Option<u32>, Option<u32>), Box<str>>,
    /// By the hash of all but their names.
    documents: HashMap<blake3::Hash, Vec<Earlier>>,
}

struct Earlier {
    names: Vec<String>,
    record: Box<str>,
}

/// The values of one list of identifying fields.
struct Identity {
    figures: blake3::Hash,
    /// Those without a digit, which two readings seldom spell just alike.
    names: Vec<String>,
    /// That of its last field.
    pointer: String,
}

impl Duplicates {
    pub fn new(schema: Option<Schema>) -> Self {
        Self { schema, ..Self::default() }
    }

    /// To be given each record, in order.
    pub fn mark(&mut self, mut record: Record) -> Record {
        let name: Box<str> = match &record.part {
            Some(part) => format!("{}, {part}", record.source).into(),
            None => record.source.as_str().into(),
        };
        let part = record.part.as_ref().map(|it| it.number);
        match record.digest.0.map(|digest| self.contents.entry((digest, record.page, part))) {
            Some(Entry::Occupied(first)) => record.duplicate_of = Some(first.get().to_string()),
            Some(Entry::Vacant(free)) => _ = free.insert(name.clone()),
            None => {}
        }
        // The pages of one document all have its number.
        let schema = self.schema.as_ref().filter(|_| record.page.is_none());
        let lists = schema.iter().flat_map(|it| it.document().identity.iter().enumerate());
        let identities = Vec::from_iter(lists.filter_map(|(at, it)| Identity::of(&record, at, it)));
        if let Some(own) = identities.first()
            && let Some(earlier) = record.duplicate_of.clone().or_else(|| self.find(own))
        {
            if !record.corrected.contains(&own.pointer) {
                record
                    .evidence_at(&own.pointer)
                    .doubt(Doubt::Duplicate { earlier: earlier.clone() });
            }
            record.duplicate_of = Some(earlier);
            return record;
        }
        for Identity { figures, names, .. } in identities {
            self.documents
                .entry(figures)
                .or_default()
                .push(Earlier { names, record: name.clone() });
        }
        record
    }

    fn find(&self, own: &Identity) -> Option<String> {
        let mut earlier = self.documents.get(&own.figures)?.iter().rev().take(MAX_COMPARED);
        let is_same = |it: &&Earlier| it.names.iter().zip(&own.names).all(|(a, b)| are_alike(a, b));
        earlier.find(is_same).map(|it| it.record.to_string())
    }
}

impl Identity {
    /// `None` if the record lacks one of the fields. `index` is that of their list.
    fn of(record: &Record, index: usize, fields: &[FieldPath]) -> Option<Self> {
        // A credit note may have the number of its invoice.
        let is_credit = record.value(TYPE_FIELD) == "credit_note";
        let (mut figures, mut names) = (format!("{index} {is_credit}"), Vec::new());
        for field in fields {
            let text = match record.value(&field.pointer()) {
                Value::Null => return None,
                Value::String(text) => Some(bare(text)).filter(|it| !it.is_empty())?,
                other => other.as_f64().map_or_else(|| other.to_string(), |it| it.to_string()),
            };
            figures.push('\n');
            match text.contains(char::is_numeric) || fields.len() == 1 {
                true => figures += &text.replace('o', "0").replace(['i', 'l'], "1"),
                false => names.push(text),
            }
        }
        Some(Self {
            figures: blake3::hash(figures.as_bytes()),
            names,
            pointer: fields.last()?.pointer(),
        })
    }
}

/// With and without its legal form, and with a slip of OCR's.
fn are_alike(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).count();
    let [a, b] = [a, b].map(|it| {
        if shared < MIN_NAME { it.into() } else { String::from_iter(it.chars().take(shared)) }
    });
    strsim::levenshtein(&a, &b) <= shared / LETTERS_TO_A_SLIP
}
