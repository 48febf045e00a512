//! What a plugin says about itself before it is opened.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// A job that a provider can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Task {
    /// Put media into words.
    Describe,
    /// Read data out of media.
    Extract,
    /// Write down speech.
    Transcribe,
    /// Find the printed words in one picture, and give them in [`Reply::ocr`](crate::Reply::ocr).
    Ocr,
    /// A task from a later version.
    #[serde(other)]
    Unknown,
}

/// The broad type of an input or a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MediaKind {
    /// A picture.
    Image,
    /// A PDF.
    Document,
    /// A recording.
    Audio,
    /// A film, with or without sound.
    Video,
    /// Text alone: a text file, a PDF's text layer or a transcript.
    Text,
    /// A kind from a later version.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for MediaKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One task that a plugin offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Capability {
    /// The task.
    pub task: Task,
    /// The kinds of part that it takes. The host converts other inputs into these.
    pub kinds: Vec<MediaKind>,
    /// The model used when the user names none.
    #[serde(default)]
    pub default_model: Option<String>,
}

/// A provider that a plugin offers under another name than its id, with settings filled in.
///
/// The user's own settings win over these, and a plugin whose id is the name wins over the alias.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Alias {
    /// What `--provider` takes.
    pub name: String,
    /// The plugin's options.
    pub options: Map<String, Value>,
    /// The model, in place of the manifest's.
    pub model: Option<String>,
    /// The model for speech.
    pub transcribe_model: Option<String>,
    /// The deadline, in place of the manifest's.
    pub timeout_s: Option<u32>,
    /// How many calls may overlap, if fewer than the manifest says.
    pub max_concurrency: Option<u32>,
}

/// A plugin's identity and abilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Manifest {
    /// Lower-case letters, digits and `_`; the same as in [`export!`](crate::export).
    pub id: String,
    /// The plugin's own version. Cached answers are kept apart by it.
    pub version: String,
    /// An earlier version that gave the same answers. The cache then goes by that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers_as: Option<String>,
    /// One line for `plugin list`.
    pub description: String,
    /// What it can do.
    pub tasks: Vec<Capability>,
    /// How many calls may overlap on one instance.
    pub max_concurrency: u32,
    /// How many more may, of those that have a [document](crate::Request::document) and no media.
    /// With none, those count among the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_layout_concurrency: Option<u32>,
    /// The deadline when the user sets none.
    pub timeout_s: u32,
    /// Whether the host may keep answers and reuse them.
    pub cacheable: bool,
    /// Whether it acts only through its [`Host`](crate::Host): it starts no program and opens no
    /// connection by itself. Only then does `plugin check` run its tasks without being asked to.
    pub hermetic: bool,
    /// A JSON Schema for `[providers.NAME.options]`.
    pub options_schema: Value,
    /// The other names that it answers to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Alias>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            id: String::new(),
            version: String::new(),
            answers_as: None,
            description: String::new(),
            tasks: Vec::new(),
            max_concurrency: 1,
            max_layout_concurrency: None,
            timeout_s: 60,
            cacheable: true,
            hermetic: false,
            options_schema: json!({"type": "object", "additionalProperties": false}),
            aliases: Vec::new(),
        }
    }
}

impl Manifest {
    /// A manifest with no tasks and no options, for one call at a time.
    pub fn new(id: &str, version: &str) -> Self {
        Self { id: id.into(), version: version.into(), ..Self::default() }
    }

    /// Offers `task` on parts of these kinds.
    #[must_use]
    pub fn task(mut self, task: Task, kinds: &[MediaKind], default_model: Option<&str>) -> Self {
        let default_model = default_model.map(String::from);
        self.tasks.push(Capability { task, kinds: kinds.to_vec(), default_model });
        self
    }

    /// Sets the line shown by `plugin list`.
    #[must_use]
    pub fn description(mut self, description: &str) -> Self {
        self.description = description.into();
        self
    }

    /// Lets this many calls that have a document and no media overlap, beside the others.
    #[must_use]
    pub fn max_layout_concurrency(mut self, calls: u32) -> Self {
        self.max_layout_concurrency = Some(calls);
        self
    }

    /// Lets this many calls overlap on one instance.
    #[must_use]
    pub fn max_concurrency(mut self, calls: u32) -> Self {
        self.max_concurrency = calls;
        self
    }

    /// Sets the deadline that applies when the user sets none.
    #[must_use]
    pub fn timeout_s(mut self, seconds: u32) -> Self {
        self.timeout_s = seconds;
        self
    }

    /// Keeps the answers that were cached for an earlier `version` valid.
    #[must_use]
    pub fn answers_as(mut self, version: &str) -> Self {
        self.answers_as = Some(version.into());
        self
    }

    /// Keeps this plugin's answers out of the cache.
    #[must_use]
    pub fn never_cached(mut self) -> Self {
        self.cacheable = false;
        self
    }

    /// Promises that the plugin starts no program and opens no connection by itself.
    #[must_use]
    pub fn hermetic(mut self) -> Self {
        self.hermetic = true;
        self
    }

    /// Sets the JSON Schema that the host checks options against.
    #[must_use]
    pub fn options_schema(mut self, schema: Value) -> Self {
        self.options_schema = schema;
        self
    }

    /// Offers providers under other names.
    #[must_use]
    pub fn aliases(mut self, aliases: impl IntoIterator<Item = Alias>) -> Self {
        self.aliases.extend(aliases);
        self
    }

    /// What the plugin offers for `task`, if anything.
    pub fn capability(&self, task: Task) -> Option<&Capability> {
        self.tasks.iter().find(|capability| capability.task == task)
    }
}
