//! Schemas for common documents, which are ordinary schema files.

use super::Schema;
use crate::{
    error::{self, Result},
    text,
};

/// In the order of [`Schema::PRESETS`].
const TEXTS: [&str; Schema::PRESETS.len()] =
    [include_str!("invoice.json"), include_str!("receipt.json")];

impl Schema {
    /// The names of the built-in schemas.
    pub const PRESETS: &[&str] = &["invoice", "receipt"];

    /// A built-in schema, with its checks.
    pub fn preset(name: &str) -> Result<Self> {
        Self::preset_text(name)?.parse()
    }

    /// The JSON Schema file of a built-in schema, to start one's own from.
    pub fn preset_text(name: &str) -> Result<&'static str> {
        let at = Self::PRESETS.iter().position(|it| it.eq_ignore_ascii_case(name.trim()));
        at.map(|at| TEXTS[at]).ok_or_else(|| {
            error::config(format_args!("there is no preset `{}`", text::printable(name)))
                .with_hint(text::suggest(name, Self::PRESETS.iter().copied()))
        })
    }

    /// Whether it asks for just what this preset does, whatever its checks.
    pub(crate) fn is_preset(&self, name: &str) -> bool {
        let is_alike = |preset: Self| {
            ["properties", "required"].iter().all(|key| preset.value()[key] == self.value()[key])
        };
        self.value()["title"] == name && Self::preset(name).is_ok_and(is_alike)
    }

    /// A hint, if this is one field of text that has a preset's name.
    pub(super) fn meant_as_preset(&self) -> Option<String> {
        let properties = self.value()["properties"].as_object().filter(|all| all.len() == 1)?;
        let (name, field) = properties.iter().next()?;
        let preset = Self::PRESETS.iter().find(|it| it.eq_ignore_ascii_case(name))?;
        (*field == serde_json::json!({"type": "string"})).then(|| {
            format!(
                "`{name}` is one field of that name; for a whole {preset}, use --preset {preset}"
            )
        })
    }
}
