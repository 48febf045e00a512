//! What can be asked, and the settings of each task. A request can set nothing that is not here.

use super::{Field, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Read,
    Describe,
    Extract,
    Transcribe,
    Inspect,
    Understand,
}

impl Task {
    /// Those that take media, and not a message.
    pub const OF_MEDIA: [Self; 5] =
        [Self::Read, Self::Describe, Self::Extract, Self::Transcribe, Self::Inspect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Describe => "describe",
            Self::Extract => "extract",
            Self::Transcribe => "transcribe",
            Self::Inspect => "inspect",
            Self::Understand => "understand",
        }
    }

    /// What it gives, and when to choose it.
    pub fn about(self) -> &'static str {
        match self {
            Self::Read => {
                "Gives the exact text of a PDF, Office file, mail, archive, scan, photo or \
                 recording, as Markdown with its headings and tables. It uses the text layer or \
                 OCR, and no chat model. Choose it to quote, search or summarize."
            }
            Self::Describe => {
                "Has a model put a picture, document, recording or video into words, or answer a \
                 question about it. For exact text choose `read`, and for named values `extract`."
            }
            Self::Extract => {
                "Reads values out of media, as JSON that is valid under a schema. Give `schema`, \
                 `preset` or `prompt`. Doubt a value whose `evidence` is `not_found` or has \
                 `review`, and those of a failed check."
            }
            Self::Transcribe => "Writes down the speech in a recording or a video.",
            Self::Inspect => {
                "Gives the true type and size of media, and its pages, pixels or length. It is \
                 quick and calls no model, so use it to choose the `pages` of a long document."
            }
            Self::Understand => {
                "Gives back a chat message with the media of its MEDIA: tokens put into words."
            }
        }
    }

    /// The settings of its job, under the names of their flags.
    pub fn settings(self) -> impl Iterator<Item = Field> {
        let own: &[&[Field]] = match self {
            Self::Read => &[&[FORMAT, PAGES, PASSWORD, OCR, OCR_LANGUAGE, LANGUAGE, TIMEOUT]],
            Self::Describe => &[&[PROMPT], READING],
            Self::Extract => &[EXTRACTING, &[PROMPT, OCR, OCR_LANGUAGE], READING],
            Self::Transcribe => &[&[LANGUAGE, SUBTITLES]],
            Self::Inspect => &[&[PASSWORD]],
            Self::Understand => &[&[LANGUAGE], READING],
        };
        own.iter().copied().chain(self.asks_a_model().then_some(ASKING)).flatten().copied()
    }

    pub(super) fn asks_a_model(self) -> bool {
        !matches!(self, Self::Read | Self::Inspect)
    }

    /// The `task` of its job.
    pub(super) fn job_name(self) -> &'static str {
        match self {
            Self::Inspect | Self::Understand => Self::Describe.name(),
            _ => self.name(),
        }
    }
}

const ASKING: &[Field] = &[
    Field::new("provider", Kind::Text, "A configured provider, in place of the usual one."),
    Field::new("model", Kind::Text, "A model's name, in place of the provider's."),
    Field::new("max_tokens", Kind::Count, "The most tokens that the model may write."),
    TIMEOUT,
];

const READING: &[Field] = &[
    Field {
        about: "The pages to read, such as `1-3,7`, `10-` or `all`. By default the first 50.",
        ..PAGES
    },
    PASSWORD,
    Field::new("no_tiles", Kind::Flag, "Shrink a very long image whole, instead of cutting it up."),
];

const EXTRACTING: &[Field] = &[
    Field::new(
        "schema",
        Kind::Schema,
        "A JSON Schema, or a short form such as `vendor, date date, total float, \
         items [name, price float]`. Never the name of a file.",
    ),
    Field::new(
        "preset",
        Kind::Choice(medialens::Schema::PRESETS),
        "A ready-made schema with its checks, in place of `schema`.",
    ),
    Field::new(
        "check",
        Kind::List,
        "Rules that the values should keep, such as `net + tax == total`.",
    ),
    Field::new("schema_name", Kind::Text, "What the model is told that the schema is called."),
    AS_TEXT,
    EVIDENCE,
    Field::new(
        "date_order",
        Kind::Choice(&["dmy", "mdy", "ymd"]),
        "How to read a date such as 03/06/18. Without it, such a date is marked for review.",
    ),
];

pub(super) const AS_TEXT: Field =
    Field::new("as_text", Kind::Flag, "Answer `prompt` in concise text instead of JSON.");
pub(super) const EVIDENCE: Field =
    Field::new("evidence", Kind::Flag, "Look for each value in the input's own text.");
const FORMAT: Field = Field::new(
    "format",
    Kind::Choice(&["markdown", "text"]),
    "Markdown by default; `text` is every line as it is printed.",
);
const SUBTITLES: Field = Field::new(
    "format",
    Kind::Choice(&["text", "srt", "vtt"]),
    "The words alone by default, or subtitles with their times.",
);
const LANGUAGE: Field = Field::new(
    "language",
    Kind::Text,
    "The spoken language, such as `en` or `de`. By default it is detected.",
);
const OCR: Field = Field::new(
    "ocr",
    Kind::Choice(&["auto", "always", "never"]),
    "When to read pictures with OCR. By default, where there is no sound text layer.",
);
const OCR_LANGUAGE: Field = Field::new(
    "ocr_language",
    Kind::Text,
    "Tesseract's names of the printed languages, such as `rus+eng`, for a script that ppocr lacks.",
);
const PAGES: Field =
    Field::new("pages", Kind::Text, "The pages to read, such as `1-3,7` or `10-`. By default all.");
const PASSWORD: Field =
    Field::new("password", Kind::Text, "The password of an encrypted PDF or zip file.");
const PROMPT: Field = Field::new("prompt", Kind::Text, "A question or instructions for the model.");
const TIMEOUT: Field = Field::new(
    "timeout",
    Kind::Seconds,
    "The seconds for one call to a provider, with its retries, and for one decoding.",
);
