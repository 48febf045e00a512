//! What each model takes.
//!
//! Source: OpenAI's guides "Images and vision" and "Speech to text", December 2026. Sizes are those
//! of `detail: "high"`, which every request names.

use medialens_plugin_api::{Error, ErrorKind, ImageTokens, Limits, Result, SchemaDialect};

use crate::{SPEECH_MODEL, Server};

/// How a model cuts up an image, and the tokens that it charges.
#[derive(Clone, Copy)]
enum Grid {
    Patches { max_side: u32, budget: u32, each: f64 },
    Tiles { base: u32, each: u32 },
}

/// The grid of the newest models, assumed for those of OpenAI's that the guide does not list.
const CURRENT: Grid = Grid::Patches { max_side: 2048, budget: 2500, each: 1.2 };

/// A row also covers the names that go on from it after a `-`. The first match wins.
const MODELS: &[(&str, Grid)] = &[
    ("gpt-6-astra", Grid::Patches { max_side: 65_535, budget: 2500, each: 1.2 }),
    ("gpt-5.6", CURRENT),
    ("gpt-5.5", CURRENT),
    ("gpt-5.4", CURRENT),
    ("gpt-5.2", Grid::Patches { max_side: 2048, budget: 6144, each: 1.2 }),
    ("gpt-5.1", Grid::Tiles { base: 70, each: 140 }),
    // These two are from an earlier edition of the guide.
    ("gpt-5-mini", Grid::Patches { max_side: 2048, budget: 1536, each: 1.62 }),
    ("gpt-5-nano", Grid::Patches { max_side: 2048, budget: 1536, each: 2.46 }),
    ("gpt-5", Grid::Tiles { base: 70, each: 140 }),
    ("gpt-4.1-mini", Grid::Patches { max_side: 2048, budget: 6144, each: 1.62 }),
    ("gpt-4.1", Grid::Tiles { base: 85, each: 170 }),
    ("gpt-4o-mini", Grid::Tiles { base: 2833, each: 5667 }),
    ("gpt-4o", Grid::Tiles { base: 85, each: 170 }),
    ("o1", Grid::Tiles { base: 75, each: 150 }),
    ("o3", Grid::Tiles { base: 75, each: 150 }),
];

const AUDIO_TYPES: [&str; 6] =
    ["audio/wav", "audio/mpeg", "audio/flac", "audio/ogg", "audio/mp4", "audio/webm"];

pub(crate) fn chat(model: &str, server: Server) -> Limits {
    let mut limits = Limits::default();
    limits.base64 = true;
    // Compatible servers take more, but a router may pass the schema on to OpenAI.
    limits.schema_dialect = SchemaDialect::OpenaiStrict;
    if server == Server::Openai {
        limits.accepts.extend(["image/webp", "application/pdf"].map(String::from));
        limits.max_file_bytes = Some(50_000_000);
        limits.max_request_bytes = Some(500_000_000);
        limits.max_images = 1500;
    }
    match grid(model, server) {
        Some(Grid::Patches { max_side, budget, each }) => {
            limits.max_side = max_side;
            limits.patch_side = Some(32);
            limits.max_patches = Some(budget);
            limits.whole_patches = true;
            limits.image_tokens = Some(ImageTokens::Patches { each });
        }
        Some(Grid::Tiles { base, each }) => {
            limits.max_short_side = Some(768);
            limits.image_tokens = Some(ImageTokens::Tiles { side: 512, base, each });
        }
        None => {}
    }
    limits
}

pub(crate) fn transcription(model: &str) -> Result<Limits> {
    let is_for_chat = grid(model, Server::Compatible).is_some() && !model.contains("transcribe");
    if is_for_chat {
        return Err(Error::new(ErrorKind::Unsupported, format!("`{model}` does not transcribe"))
            .with_hint(format!("`{SPEECH_MODEL}` does")));
    }
    let mut limits = Limits::default();
    limits.accepts = AUDIO_TYPES.map(String::from).into();
    limits.max_file_bytes = Some(25_000_000);
    // Not OpenAI's figure: a piece of this length is answered well inside the deadline.
    limits.max_duration_s = Some(600);
    Ok(limits)
}

fn grid(model: &str, server: Server) -> Option<Grid> {
    // Routers write `openai/gpt-4o`, and a fine-tuned model is `ft:gpt-4o:team:name:id`.
    let name = model.trim_start_matches("openai/").trim_start_matches("ft:");
    let covers = |family: &str| {
        name.strip_prefix(family)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', ':']))
    };
    let listed = MODELS.iter().find(|(family, _)| covers(family)).map(|(_, grid)| *grid);
    listed.or((server == Server::Openai || name.starts_with("gpt-")).then_some(CURRENT))
}
