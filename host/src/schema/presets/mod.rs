//! Schemas for common documents, which are ordinary schema files.

use serde_json::Value;

use super::{
    Schema,
    keywords::{list, members},
};
use crate::{
    error::{self, Result},
    text,
};

/// In the order of [`Schema::PRESETS`].
const TEXTS: [&str; Schema::PRESETS.len()] =
    [include_str!("invoice.json"), include_str!("receipt.json"), include_str!("statement.json")];

impl Schema {
    /// The names of the built-in schemas.
    pub const PRESETS: &[&str] = &["invoice", "receipt", "statement"];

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

    /// A preset with the fields and the checks of a schema after its own, or whichever is given. A
    /// field of the same name takes the preset's place.
    pub fn preset_with(name: Option<&str>, own: Option<Self>) -> Result<Option<Self>> {
        let (preset, own) = match (name.map(Self::preset).transpose()?, own) {
            (Some(preset), Some(own)) => (preset, own),
            (preset, own) => return Ok(preset.or(own)),
        };
        let (mut whole, added) = (preset.value().clone(), own.value());
        if !added["properties"].is_object() {
            let error = error::config("a schema that adds to a preset must have named fields");
            return Err(error.with_hint("write one such as `cost_centre?, approved_by?`"));
        }
        let is_kept =
            |name: &&Value| name.as_str().is_some_and(|it| added["properties"].get(it).is_none());
        let required =
            list(&whole["required"]).iter().filter(is_kept).chain(list(&added["required"]));
        whole["required"] = required.cloned().collect();
        for (keyword, value) in members(added) {
            match keyword.as_str() {
                "properties" => {
                    members(value).for_each(|(name, it)| whole[keyword][name] = it.clone())
                }
                "title" | "required" | "additionalProperties" | "unevaluatedProperties" => {}
                _ => whole[keyword] = value.clone(),
            }
        }
        let mut rules = preset.rules().into_iter().chain(own.rules());
        rules.try_fold(Self::new(whole)?, |schema, rule| schema.check(&rule)).map(Some)
    }

    /// The names of the fields that it adds, if it asks for all that this preset does.
    pub(crate) fn additions_to(&self, preset: &str) -> Option<Vec<&String>> {
        let (preset, own) =
            (Some(preset).filter(|it| self.value()["title"] == *it)?, &self.value()["properties"]);
        let preset =
            serde_json::from_str::<Value>(Self::preset_text(preset).ok()?).ok()?["properties"]
                .take();
        let added = members(own).map(|(name, _)| name).filter(|name| preset.get(name).is_none());
        members(&preset).all(|(name, field)| own.get(name) == Some(field)).then(|| added.collect())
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
