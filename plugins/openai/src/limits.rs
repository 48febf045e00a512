//! What each model takes.
//!
//! Source: OpenAI's guides "Images and vision" and "Speech to text", December 2026. Sizes are those
//! of `detail: "high"`, which every request names.

use medialens_plugin_api::{Error, ErrorKind, ImageTokens, Limits, Result, SchemaDialect};

use crate::{SPEECH_MODEL, ServerKind};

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

pub(crate) fn chat(model: &str, server: ServerKind) -> Limits {
    let mut limits = Limits::default();
    limits.base64 = true;
    // Compatible servers take more, but a router may pass the schema on to OpenAI.
    limits.schema_dialect = SchemaDialect::OpenaiStrict;
    match server {
        ServerKind::Openai => {
            limits.accepts.extend(["image/webp", "application/pdf"].map(String::from));
            limits.max_file_bytes = Some(50_000_000);
            limits.max_request_bytes = Some(500_000_000);
            // Not in the guide, but the API refuses more than this in images.
            limits.max_media_bytes = Some(50_000_000);
            limits.max_images = 1500;
        }
        ServerKind::Azure => limits.max_images = 10,
        // The least that its guide has given for any model.
        ServerKind::Groq => (limits.max_images, limits.max_request_bytes) = (3, Some(4_000_000)),
        ServerKind::Mistral => (limits.max_images, limits.max_image_bytes) = (8, Some(10_000_000)),
        // Not Ollama's figures: the context for so much still fits in a laptop's memory.
        ServerKind::Ollama => (limits.max_images, limits.max_text_chars) = (8, Some(40_000)),
        ServerKind::Compatible | ServerKind::Lmstudio | ServerKind::Openrouter => {}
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

pub(crate) fn transcription(model: &str, server: ServerKind) -> Result<Limits> {
    if !server.transcribes() {
        return Err(Error::new(ErrorKind::Unsupported, "this server is not asked to transcribe")
            .with_hint("`local`, `openai`, `gemini`, `groq` and `mistral` are"));
    }
    let is_for_chat =
        grid(model, ServerKind::Compatible).is_some() && !model.contains("transcribe");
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

/// `None` for the makers' reasoning models, which refuse one, or go round in circles with a low one.
pub(crate) fn lowest_temperature(model: &str, server: ServerKind) -> Option<f64> {
    let name = model.rsplit('/').next().unwrap_or(model).trim_start_matches("ft:").to_lowercase();
    if loops_at_zero(&name, server) {
        // What their model cards advise.
        return Some(0.6);
    }
    let generation = |family: &str| name.strip_prefix(family)?.chars().next()?.to_digit(10);
    let allows_zero = match (generation("gpt-"), generation("gemini-")) {
        (Some(generation), _) => generation < 5,
        (_, Some(generation)) => generation < 3,
        _ => {
            !server.has_openais_models() && generation("o").is_none() && !name.starts_with("claude")
        }
    };
    allows_zero.then_some(0.0)
}

/// Whether it is one of the open models that think first.
fn loops_at_zero(name: &str, server: ServerKind) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    // Qwen3-VL comes in both kinds. Only Ollama gives the plain name to the one that thinks.
    let is_plain = has_any(&["instruct", "coder"])
        || name.contains("qwen3-vl") && server != ServerKind::Ollama;
    has_any(&["thinking", "qwq", "deepseek-r1"]) || name.contains("qwen3") && !is_plain
}

fn grid(model: &str, server: ServerKind) -> Option<Grid> {
    // Routers write `openai/gpt-4o`, and a fine-tuned model is `ft:gpt-4o:team:name:id`.
    let name = model.trim_start_matches("openai/").trim_start_matches("ft:");
    let covers = |family: &str| {
        name.strip_prefix(family)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', ':']))
    };
    let listed = MODELS.iter().find(|(family, _)| covers(family)).map(|(_, grid)| *grid);
    listed.or((server.has_openais_models() || name.starts_with("gpt-")).then_some(CURRENT))
}
