//! What each model takes.
//!
//! Source: Anthropic's guides "Vision", "PDF support" and "Structured outputs", August 2026. Where
//! the cloud platforms allow less than Anthropic does for one image, theirs is the figure.

use medialens_plugin_api::{
    ImageTokens, Limits,
    SchemaDialect::{self, Anthropic, PromptOnly},
};

#[derive(Clone, Copy)]
struct Tier {
    max_side: u32,
    max_patches: u32,
    max_images: u32,
}

const STANDARD: Tier = Tier { max_side: 1568, max_patches: 1568, max_images: 100 };
/// A request with more than 20 images may have no side over 2000 pixels.
const HIGH: Tier = Tier { max_side: 2576, max_patches: 4784, max_images: 20 };

/// The first version of Claude that each row covers, newest first.
const MODELS: &[((u8, u8), Tier, SchemaDialect)] =
    &[((4, 7), HIGH, Anthropic), ((4, 5), STANDARD, Anthropic), ((0, 0), STANDARD, PromptOnly)];

pub(crate) fn of(model: &str) -> Limits {
    let listed = version(model).and_then(|version| MODELS.iter().find(|row| version >= row.0));
    let (tier, dialect) = listed.map_or((STANDARD, Anthropic), |row| (row.1, row.2));
    let mut limits = Limits::default();
    limits.accepts.extend(["image/webp", "application/pdf"].map(String::from));
    limits.base64 = true;
    limits.max_image_bytes = Some(5 << 20);
    // Of 32 MB; the rest is for the prompt and the schema.
    limits.max_request_bytes = Some(31_000_000);
    limits.max_file_bytes = limits.max_request_bytes;
    limits.max_pages = Some(100);
    limits.max_side = tier.max_side;
    limits.max_images = tier.max_images;
    if tier.max_images < STANDARD.max_images {
        (limits.max_small_images, limits.max_small_side) = (Some(STANDARD.max_images), Some(2000));
    }
    limits.patch_side = Some(28);
    limits.max_patches = Some(tier.max_patches);
    limits.image_tokens = Some(ImageTokens::Patches { each: 1.0 });
    limits.schema_dialect = dialect;
    limits
}

/// `(4, 5)` for `claude-haiku-4-5-20251001`. A date is too large to be taken for a part of it.
fn version(model: &str) -> Option<(u8, u8)> {
    let (_, name) = model.split_once("claude")?;
    let mut numbers = name.split(['-', '.', '@']).filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
