//! What a person has decided. This is the format of the corrections file, which must open for ever.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::record::DocumentPart;

/// Later versions may add fields that this one can pass over. Any other change raises this.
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
    /// With `--per-page`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// If the input holds several documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<DocumentPart>,
    /// A JSON pointer into the record's data.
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

    /// Whether it gives a failed record a value. Passing over its empty fields does not.
    pub fn fills_in(&self) -> bool {
        let is_empty =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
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
