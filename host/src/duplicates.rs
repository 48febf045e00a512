//! Records that repeat an earlier one: by their input's content, or by the fields that identify a
//! document.

use std::collections::{HashMap, hash_map::Entry};

use medialens_fields::TYPE_FIELD;
use medialens_language::script::{are_alike, bare};
use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{
    record::{IfDuplicate, Record},
    schema::{FieldPath, Schema},
    signs::CREDIT_NOTE,
};

/// A record is compared with so many earlier ones that have its figures.
const MAX_COMPARED: usize = 256;

/// What the earlier records of a batch were of.
#[derive(Default)]
pub(crate) struct Duplicates {
    schema: Option<Schema>,
    /// The name of each content, by its hash, its page and its part.
    contents: HashMap<(blake3::Hash, Option<u32>, Option<u32>), Box<str>>,
    /// Each with its record's name, by the hash of its figures.
    documents: HashMap<blake3::Hash, Vec<(Identity, Box<str>)>>,
}

/// The values of one list of identifying fields.
struct Identity {
    /// Of those that have a digit.
    figures: blake3::Hash,
    /// The rest, which two readings seldom spell just alike.
    names: Vec<String>,
    /// The values that only the schema's other lists have.
    others: Vec<Option<String>>,
    is_receipt: bool,
}

impl Duplicates {
    pub fn new(schema: Option<Schema>) -> Self {
        Self { schema, ..Self::default() }
    }

    /// To be given each record, in order.
    pub fn mark(&mut self, mut record: Record) -> Record {
        if let Some(earlier) = self.earlier(&record) {
            mark(&mut record, earlier, self.schema.as_ref());
        }
        record
    }

    /// The same, but it only names the record that this one repeats. One that a person has left out
    /// is repeated by none.
    pub fn earlier(&mut self, record: &Record) -> Option<String> {
        if record.excluded && if_duplicate(record) != IfDuplicate::Exclude {
            return None;
        }
        let name: Box<str> = record.with_part(&record.source).into();
        let part = record.part.as_ref().map(|it| it.number);
        match record.digest.0.map(|digest| self.contents.entry((digest, record.page, part))) {
            Some(Entry::Occupied(first)) => return Some(first.get().to_string()),
            Some(Entry::Vacant(free)) => _ = free.insert(name.clone()),
            None => {}
        }
        // The pages of one document all have its number.
        let schema =
            self.schema.as_ref().filter(|_| record.page.is_none() && record.data.is_some())?;
        let lists = &schema.document().identity;
        let identities =
            Vec::from_iter((0..lists.len()).filter_map(|at| Identity::of(record, lists, at)));
        let earlier = self.find(identities.first()?);
        for identity in identities.into_iter().filter(|_| earlier.is_none()) {
            self.documents.entry(identity.figures).or_default().push((identity, name.clone()));
        }
        earlier
    }

    fn find(&self, own: &Identity) -> Option<String> {
        let mut earlier = self.documents.get(&own.figures)?.iter().rev().take(MAX_COMPARED);
        earlier.find(|(identity, _)| identity.is_same(own)).map(|(_, name)| name.to_string())
    }
}

/// Says in a record that it repeats another, unless a person has kept it.
pub(crate) fn mark(record: &mut Record, earlier: String, schema: Option<&Schema>) {
    let identity = schema.filter(|_| record.page.is_none() && record.data.is_some());
    let field = identity.and_then(|it| it.document().identity.first()?.last());
    match (if_duplicate(record), field) {
        (IfDuplicate::Keep, _) => return,
        (IfDuplicate::Exclude, _) => record.excluded = true,
        (IfDuplicate::Doubt, Some(field)) => {
            let doubt = Doubt::Duplicate { earlier: earlier.clone() };
            record.evidence_at(&field.pointer()).doubt(doubt);
        }
        (IfDuplicate::Doubt, None) => {}
    }
    record.duplicate_of = Some(earlier);
}

fn if_duplicate(record: &Record) -> IfDuplicate {
    record.verdict.0.as_ref().map(|it| it.if_duplicate).unwrap_or_default()
}

impl Identity {
    /// By the list with this index. `None` if the record lacks one of its fields.
    fn of(record: &Record, lists: &[Vec<FieldPath>], index: usize) -> Option<Self> {
        let text = |field: &FieldPath| match record.value(&field.pointer()) {
            Value::Null => None,
            Value::String(text) => Some(bare(text)).filter(|it| !it.is_empty()),
            other => Some(other.as_f64().map_or_else(|| other.to_string(), |it| it.to_string())),
        };
        // A credit note may have the number of its invoice.
        let (fields, kind) = (&lists[index], record.value(TYPE_FIELD));
        let (mut figures, mut names) = (format!("{index} {}", kind == CREDIT_NOTE), Vec::new());
        for field in fields {
            let text = text(field)?;
            figures.push('\n');
            match text.contains(char::is_numeric) || fields.len() == 1 {
                true => figures += &text.replace('o', "0").replace(['i', 'l'], "1"),
                false => names.push(text),
            }
        }
        let others = lists.iter().flatten().filter(|it| !fields.contains(it)).map(text).collect();
        let figures = blake3::hash(figures.as_bytes());
        (!fields.is_empty()).then_some(Self {
            figures,
            names,
            others,
            is_receipt: kind == "receipt",
        })
    }

    /// A number may be used again in another year, and on a receipt it may be that of the till. One
    /// value that differs on an invoice is more likely misread.
    fn is_same(&self, other: &Self) -> bool {
        let pairs = self.others.iter().zip(&other.others);
        let differing = pairs.filter(|(a, b)| a.is_some() && b.is_some() && a != b).count();
        differing < 2 - usize::from(self.is_receipt && other.is_receipt)
            && self.names.iter().zip(&other.names).all(|(a, b)| are_alike(a, b))
    }
}
