//! What a person has decided. This is the format of the corrections file, which must open for ever.

use medialens_fields::TYPE_FIELD;
use medialens_plugin_api::Violation;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::skeleton::is_empty;
use crate::{record::DocumentPart, signs::CREDIT_NOTE};

/// Later versions may add fields, which this one passes over, and actions, which it refuses. A line
/// that came to mean something else would raise this.
const VERSION: u64 = 1;

/// One line of the file.
#[derive(Serialize, Deserialize)]
pub struct SavedDecision {
    version: u64,
    /// What the input was called at the time, for a person who reads the file.
    #[serde(default)]
    source: String,
    /// The [hash](crate::Record::digest) of the input's content.
    pub blake3: String,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    /// How many lines come before it.
    #[serde(skip)]
    pub number: usize,
    /// With `--per-page`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// If the input holds several documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<DocumentPart>,
    /// A JSON pointer into the record's data. It is empty in a decision about the whole record.
    pub field: String,
    #[serde(flatten)]
    pub action: Action,
    /// In the first decision inside a list, the outermost list as the person saw it. Another
    /// provider may find other rows, and a row's number means nothing without these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Value>>,
    /// The extraction had failed, so the person was filling the record in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unanswered: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Accepting a value sets it to what it was.
    Set {
        value: Value,
        /// For a person who reads the file.
        #[serde(default)]
        was: Value,
    },
    /// A new row, before the one that has this number so far.
    Insert {
        value: Value,
    },
    Remove,
    /// Takes back the latest decision on the same field.
    Undo,
    /// The document itself breaks this rule, for as long as that fails in this way.
    AcceptCheck {
        rule: String,
        violations: Vec<Violation>,
        /// How many further rows break it.
        #[serde(default)]
        more: usize,
    },
    /// Leaves the record out of tables.
    Exclude {
        /// Only while it repeats another. A copy has the hash of its original, which stays.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        duplicate: bool,
    },
    /// Takes back an exclusion, or the keeping of a duplicate.
    Include,
    /// The record counts, though it repeats another.
    KeepDuplicate,
    /// Another document starts at this page.
    Split {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attachment: Option<String>,
        at: u32,
    },
    /// The part is the rest of the document before it.
    Join,
}

impl Decision {
    /// Whether it is about the record for this page and this part of its input.
    pub fn is_about(&self, page: Option<u32>, part: Option<&DocumentPart>) -> bool {
        let is_same_part = match (&self.part, part) {
            (Some(own), Some(part)) => own.starts_as(part),
            (own, part) => own.is_none() && part.is_none(),
        };
        self.page == page && is_same_part
    }

    /// Whether an undo of this one may mean the other.
    pub fn shares_field_with(&self, other: &Self) -> bool {
        self.field == other.field && self.is_about(other.page, other.part.as_ref())
    }

    /// Whether it is about values, and not about the record as a whole.
    pub fn is_edit(&self) -> bool {
        matches!(self.action, Action::Set { .. } | Action::Insert { .. } | Action::Remove)
    }

    /// Whether it says where the documents of its input start.
    pub fn is_boundary(&self) -> bool {
        matches!(self.action, Action::Split { .. } | Action::Join)
    }

    /// The type of document that it gives, if it is about that.
    pub fn document_type(&self) -> Option<&Value> {
        match &self.action {
            Action::Set { value, .. } if self.field == TYPE_FIELD => Some(value),
            _ => None,
        }
    }

    /// If it makes a credit note of another document or the reverse, whether amounts are then negative.
    pub fn new_sign(&self) -> Option<bool> {
        let Action::Set { was, .. } = &self.action else { return None };
        Some(self.document_type()? == CREDIT_NOTE).filter(|now| *now != (was == CREDIT_NOTE))
    }

    /// Whether it gives a failed record a value. Passing over its empty fields does not.
    pub fn fills_in(&self) -> bool {
        self.unanswered && matches!(&self.action, Action::Set { value, .. } if !is_empty(value))
    }
}

impl SavedDecision {
    pub fn new(source: String, blake3: String, decision: Decision) -> Self {
        Self { version: VERSION, source, blake3, decision }
    }

    /// The error says what is wrong with it.
    pub fn read(json: Value) -> Result<Self, String> {
        match json["version"].as_u64() {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!(
                    "it has format version {other}, and this medialens reads {VERSION}"
                ));
            }
            None => {
                return Err(
                    "it is no correction, since it has no whole number as its `version`".into()
                );
            }
        }
        let line = Self::deserialize(json).map_err(|cause| cause.to_string())?;
        let hash = blake3::Hash::from_hex(line.blake3.trim());
        let blake3 = hash.map_err(|_| "`blake3` must be 64 hexadecimal digits")?.to_string();
        match line.decision.field.chars().next() {
            None | Some('/') => Ok(Self { blake3, ..line }),
            Some(_) => Err("`field` must be a JSON pointer, such as /total".into()),
        }
    }
}
