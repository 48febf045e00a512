//! The format of the lessons file, which must open for ever.

use std::collections::BTreeMap;

use medialens_fields::{Layout, Lesson, Teacher};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::record::DocumentPart;

/// Later versions may add fields that this one can pass over. Any other change raises this.
pub(super) const VERSION: u64 = 1;

/// What one document has taught since its last line.
#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub version: u64,
    /// What the document was called at the time.
    #[serde(default)]
    pub source: String,
    pub document: DocumentId,
    pub teacher: Teacher,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// By the JSON pointers of their fields. A null takes one back. Few of them are ever needed, so
    /// they are parsed only then.
    pub lessons: BTreeMap<String, Option<Box<RawValue>>>,
    /// In the document's first line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
}

/// The hash of an input, followed by where the document starts if that has several.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DocumentId(String);

/// All that one teacher says of one document.
pub(crate) struct Teaching {
    pub source: String,
    pub document: DocumentId,
    pub teacher: Teacher,
    /// The hash of what was said, so that it is not worked out again.
    pub stamp: Option<String>,
    /// `None` if the document is not at hand.
    pub taught: Option<(Layout, Vec<(String, Lesson)>)>,
    /// Whether anything is said of a field, by its pointer. Other fields lose their lessons.
    pub is_about: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

impl DocumentId {
    pub fn new(digest: &str, page: Option<u32>, part: Option<&DocumentPart>) -> Self {
        let paper = part.filter(|it| it.bounds.is_some()).map(|it| it.number.to_string());
        let page = page.or(part.and_then(|it| it.pages.first().copied())).map(|it| it.to_string());
        let place = [part.and_then(|it| it.attachment.clone()), page, paper];
        Self(place.into_iter().flatten().fold(digest.into(), |id, step| format!("{id}/{step}")))
    }

    /// It tells a stranger nothing.
    pub fn short(&self) -> String {
        self.0.chars().take(12).collect()
    }
}

impl Line {
    /// A later version's line may have any shape, so its version is looked at first.
    pub fn read(json: &RawValue) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let line = serde_json::from_str::<Self>(json.get());
        let version = line
            .as_ref()
            .map(|it| it.version)
            .or_else(|_| serde_json::from_str::<Versioned>(json.get()).map(|it| it.version));
        match version {
            Ok(version) if version != VERSION => {
                Err(format!("it has format {version}, which needs a later medialens"))
            }
            _ => line.map_err(|_| "it is no lesson".into()),
        }
    }
}
