//! Lists the models and chooses one.
//!
//! Codex accepts any name, and sends a text-only model a placeholder for each image.

use medialens_plugin_api::{Error, ErrorKind, Host, Result, json};
use serde::Deserialize;

use crate::rpc::Connection;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    data: Vec<Model>,
    next_cursor: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Model {
    model: String,
    hidden: bool,
    is_default: bool,
    input_modalities: Vec<String>,
}

impl Model {
    /// The input that it would need and does not take.
    fn lacks(&self) -> Option<&'static str> {
        let takes = |input: &&str| self.input_modalities.iter().any(|taken| taken == input);
        ["image", "text"].into_iter().find(|input| !takes(input))
    }
}

pub(crate) struct Models {
    listed: Vec<Model>,
    /// The list says nothing about what a custom endpoint serves.
    any_name: bool,
}

impl Models {
    pub fn list(connection: &Connection, any_name: bool, host: &Host) -> Result<Self> {
        let (mut listed, mut cursor) = (Vec::new(), None);
        loop {
            let params = json!({"includeHidden": true, "cursor": cursor});
            let page: Page = connection.call("model/list", params, host)?;
            listed.extend(page.data);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(Self { listed, any_name });
            }
        }
    }

    pub fn choose<'a>(&'a self, named: Option<&'a str>) -> Result<&'a str> {
        let Some(name) = named else {
            let default = self.offered().min_by_key(|model| !model.is_default);
            return default
                .map(|model| model.model.as_str())
                .ok_or_else(|| self.refusal("Codex lists no model that takes text and images"));
        };
        match self.listed.iter().find(|model| model.model == name).map(Model::lacks) {
            _ if self.any_name => Ok(name),
            Some(None) => Ok(name),
            Some(Some(input)) => {
                Err(self.refusal(&format!("`{name}` does not take {input} input")))
            }
            None => Err(self.refusal(&format!("Codex does not list a model `{name}`"))),
        }
    }

    fn offered(&self) -> impl Iterator<Item = &Model> {
        self.listed.iter().filter(|model| !model.hidden && model.lacks().is_none())
    }

    fn refusal(&self, message: &str) -> Error {
        let names: Vec<&str> = self.offered().map(|model| model.model.as_str()).collect();
        let hint = match names.as_slice() {
            [] => "update Codex".into(),
            names => format!("choose from `{}`", names.join("`, `")),
        };
        Error::new(ErrorKind::Config, message).with_hint(hint)
    }
}
