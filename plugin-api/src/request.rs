//! What the host asks of a provider.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{MediaKind, Task};

/// One call: send the parts in order, then the prompt.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request<'a> {
    /// One of the manifest's tasks.
    pub task: Task,
    /// The user's model, else the manifest's default for the task.
    #[serde(default)]
    pub model: Option<String>,
    /// The whole prompt, with the schema and the form of the answer spelled out.
    pub prompt: String,
    /// The user's own words in [`prompt`](Self::prompt), for a model that needs its own wording. For
    /// a transcript they are names and terms that may occur.
    #[serde(default)]
    pub instructions: String,
    /// Text and media, in order, already within the model's limits.
    pub parts: Vec<Part<'a>>,
    /// Whether the answer must be JSON.
    #[serde(default)]
    pub output: Output,
    /// The schema to hold the answer to, already in the model's dialect.
    #[serde(default)]
    pub schema: Option<Schema>,
    /// The most tokens to generate. A provider that cannot honour it says so in a note.
    #[serde(default)]
    pub max_tokens: Option<u32>,
    /// The spoken language, as an ISO 639-1 code. For OCR it is tesseract's names of the printed
    /// languages, such as `deu+eng`.
    #[serde(default)]
    pub language: Option<String>,
    /// What OCR read in the images, when [`Limits::wants_ocr`](crate::Limits::wants_ocr) is set
    /// and OCR ran.
    #[serde(default)]
    pub ocr_text: Option<String>,
    /// How to read a date such as 03/06/18: `dmy`, `mdy` or `ymd`. The prompt says so too.
    #[serde(default)]
    pub date_order: Option<String>,
    /// The input's pages, blocks, lines and words with their boxes, when
    /// [`Limits::wants_document`](crate::Limits::wants_document) is set. It is the JSON of a
    /// `medialens_document::Document`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<Box<RawValue>>,
    /// Rules that the answer should keep, such as `net + tax == total`. The host checks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// The text of each language file that the user has added, when there is a
    /// [`document`](Self::document). They are in no key of the cache, so a reply that rests on them
    /// is to be [`provisional`](crate::Reply::provisional).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub language_files: Vec<String>,
    /// With `document`: what earlier ones of its layout have shown, as a list of
    /// `medialens_fields::Precedent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lessons: Option<Box<RawValue>>,
}

impl<'a> Request<'a> {
    /// A request for text, with no schema and no settings.
    pub fn new(task: Task, prompt: impl Into<String>, parts: Vec<Part<'a>>) -> Self {
        let prompt = prompt.into();
        Self {
            task,
            model: None,
            instructions: prompt.clone(),
            prompt,
            parts,
            output: Output::Text,
            schema: None,
            max_tokens: None,
            language: None,
            ocr_text: None,
            date_order: None,
            document: None,
            checks: Vec::new(),
            language_files: Vec::new(),
            lessons: None,
        }
    }

    /// The [`instructions`](Self::instructions) as a list, for a speech model that takes one.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.instructions.split([',', ';', '\n']).map(str::trim).filter(|term| !term.is_empty())
    }

    /// The parts that are not text.
    pub fn media(&self) -> impl Iterator<Item = &Media<'a>> {
        self.parts.iter().filter_map(|part| match part {
            Part::Media(media) => Some(media),
            Part::Text(_) => None,
        })
    }
}

/// The form of the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Output {
    /// One JSON value.
    Json,
    /// Prose.
    #[default]
    #[serde(other)]
    Text,
}

/// A schema and its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// At most 64 of `A-Z a-z 0-9 _ -`.
    pub name: String,
    /// The JSON Schema.
    pub value: Value,
}

impl Schema {
    /// Names a schema.
    pub fn new(name: impl Into<String>, value: Value) -> Self {
        Self { name: name.into(), value }
    }
}

/// One piece of the input. There will never be a third variant: a new form of input is a new
/// [`MediaKind`], which only a plugin that declares it is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part<'a> {
    /// A label, a page's text or a transcript.
    Text(String),
    /// An image, a PDF, a recording or a video.
    Media(Media<'a>),
}

/// Media bytes, borrowed from the host for the length of the call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Media<'a> {
    /// The broad type.
    pub kind: MediaKind,
    /// The true type, one of [`Limits::accepts`](crate::Limits::accepts).
    pub mime: String,
    /// A neutral ASCII name whose extension fits the type, such as `part-1.ogg`.
    pub file_name: String,
    /// At most 100 MiB. They cross the boundary beside the JSON, not in it.
    #[serde(skip)]
    pub bytes: &'a [u8],
}

impl<'a> Media<'a> {
    /// Describes some bytes.
    pub fn new(kind: MediaKind, mime: &str, file_name: &str, bytes: &'a [u8]) -> Self {
        Self { kind, mime: mime.into(), file_name: file_name.into(), bytes }
    }

    /// The bytes in standard, padded base64.
    pub fn base64(&self) -> String {
        STANDARD.encode(self.bytes)
    }

    /// The bytes as a `data:` URL.
    pub fn data_url(&self) -> String {
        let mut url = format!("data:{};base64,", self.mime);
        STANDARD.encode_string(self.bytes, &mut url);
        url
    }
}
