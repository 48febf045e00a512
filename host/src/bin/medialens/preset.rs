//! `preset`.

use clap::Args;
use medialens::Schema;
use serde_json::{Value, json};

use crate::{
    exit::{Exit, Result},
    session::Session,
};

#[derive(Args)]
pub struct Preset {
    /// invoice, receipt or statement [default: list them, with their fields]
    name: Option<String>,
}

impl Preset {
    pub fn run(self, session: &Session) -> Result<Exit> {
        match self.name {
            Some(name) => session.console.print(Schema::preset_text(&name)?)?,
            None => Schema::PRESETS.iter().try_for_each(|name| list(name, session))?,
        }
        Ok(Exit::Success)
    }
}

fn list(name: &str, session: &Session) -> Result<()> {
    let schema: Value = serde_json::from_str(Schema::preset_text(name)?).unwrap_or_default();
    let fields = schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
    let fields = Vec::from_iter(fields.map(String::as_str));
    session
        .show(&json!({"name": name, "fields": fields}), &format!("{name}: {}", fields.join(", ")))
}
