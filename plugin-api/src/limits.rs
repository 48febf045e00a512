//! What a model accepts. The host fits every input to these before it calls.

use serde::{Deserialize, Serialize};

/// The limits of one model for one task. Users can override each field in the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// The MIME types of the media parts that it takes. Text parts are not listed.
    pub accepts: Vec<String>,
    /// Whether the byte limits count base64 text instead of raw bytes.
    pub base64: bool,
    /// Bytes in one image.
    pub max_image_bytes: Option<u64>,
    /// Bytes in one PDF, recording or video.
    pub max_file_bytes: Option<u64>,
    /// Bytes in all the parts of one request.
    pub max_request_bytes: Option<u64>,
    /// Stands for the last two when the input is a video, which the plugin can upload by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_upload_bytes: Option<u64>,
    /// Lowers [`max_request_bytes`](Self::max_request_bytes), where a service is found to refuse
    /// less than it states. Unlike a change to that, it leaves cached answers in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_media_bytes: Option<u64>,
    /// An image's longer side, in pixels.
    pub max_side: u32,
    /// An image's shorter side, in pixels.
    pub max_short_side: Option<u32>,
    /// An image's width times its height.
    pub max_pixels: Option<u64>,
    /// The side of the square patches that the model cuts an image into.
    pub patch_side: Option<u32>,
    /// Patches in one image, partly covered ones included.
    pub max_patches: Option<u32>,
    /// Whether an image over the patch budget shrinks on until one side is whole patches.
    pub whole_patches: bool,
    /// Images in one request.
    pub max_images: u32,
    /// Images in one request if none is over [`max_small_side`](Self::max_small_side).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_small_images: Option<u32>,
    /// The longer side when more than [`max_images`](Self::max_images) inputs go together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_small_side: Option<u32>,
    /// Pages in a PDF that is sent whole.
    pub max_pages: Option<u32>,
    /// Characters in all the text parts of one request. Zero says that the model takes no text, so
    /// that a PDF's pages all arrive as images.
    pub max_text_chars: Option<u64>,
    /// The length of one recording or video.
    pub max_duration_s: Option<u32>,
    /// Whether audio must arrive as the host's own WAV: 16 kHz, mono, 16 bits, a 44-byte header.
    pub pcm_audio_only: bool,
    /// The part of JSON Schema that the model can be held to.
    pub schema_dialect: SchemaDialect,
    /// Marks a model that reads poorly by itself. Its extractions get
    /// [`Request::ocr_text`](crate::Request::ocr_text) and are always checked for evidence.
    pub wants_ocr: bool,
    /// Marks a provider that works from the layout. Its extractions get
    /// [`Request::document`](crate::Request::document), whole however long it is, beside as many of
    /// the first parts as fit in one request. They are always checked for evidence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wants_document: bool,
    /// Lets the host empty those pages of a long [document](Self::wants_document) on which none of
    /// the schema's values is likely to stand.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_excerpt: bool,
    /// Marks a model that makes things up about a text. It is not asked a question about a document:
    /// the host quotes the passages that have the question's words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_quotes: bool,
    /// How an image is billed, for estimates.
    pub image_tokens: Option<ImageTokens>,
    /// How audio is billed, for estimates.
    pub audio_tokens_per_s: Option<u32>,
    /// Roughly how long a call takes, for a slow model. The host announces a long run by it.
    pub typical_call_s: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            accepts: vec!["image/jpeg".into(), "image/png".into()],
            base64: false,
            max_image_bytes: None,
            max_file_bytes: None,
            max_request_bytes: None,
            max_upload_bytes: None,
            max_media_bytes: None,
            max_side: 2048,
            max_short_side: None,
            max_pixels: None,
            patch_side: None,
            max_patches: None,
            whole_patches: false,
            max_images: 20,
            max_small_images: None,
            max_small_side: None,
            max_pages: None,
            max_text_chars: None,
            max_duration_s: None,
            pcm_audio_only: false,
            schema_dialect: SchemaDialect::Full,
            wants_ocr: false,
            wants_document: false,
            takes_excerpt: false,
            only_quotes: false,
            image_tokens: None,
            audio_tokens_per_s: None,
            typical_call_s: None,
        }
    }
}

impl Limits {
    /// Whether a part of this MIME type may be sent.
    pub fn takes(&self, mime: &str) -> bool {
        self.accepts.iter().any(|accepted| accepted.eq_ignore_ascii_case(mime))
    }
}

/// The subset of JSON Schema that the host rewrites the user's schema into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SchemaDialect {
    /// The user's schema as it is, with references to files folded in.
    Full,
    /// OpenAI's strict mode: closed objects whose properties are all required.
    OpenaiStrict,
    /// Anthropic's structured outputs.
    Anthropic,
    /// Gemini's `responseJsonSchema`.
    Gemini,
    /// None: the schema appears in the prompt alone.
    #[serde(other)]
    PromptOnly,
}

/// A rule that gives the input tokens of one image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ImageTokens {
    /// The same for every image.
    Fixed {
        /// Tokens for an image.
        tokens: u32,
    },
    /// By the patches of [`Limits::patch_side`].
    Patches {
        /// Tokens for a patch.
        each: f64,
    },
    /// A base price, and more for each square tile.
    Tiles {
        /// A tile's side in pixels.
        side: u32,
        /// Tokens for an image.
        base: u32,
        /// Tokens for a tile.
        each: u32,
    },
    /// A rule from a later version.
    #[serde(other)]
    Unknown,
}
