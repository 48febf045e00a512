//! The options that shape a model's answer, under the same names for every API.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Task;

/// The options `temperature`, `effort` and `body`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tuning {
    temperature: Option<f64>,
    effort: Option<String>,
    body: Map<String, Value>,
}

impl Tuning {
    /// Adds the three to a plugin's schema of options. `efforts` are the levels that its API has.
    pub fn add_to(mut schema: Value, efforts: &[&str]) -> Value {
        let properties = &mut schema["properties"];
        properties["temperature"] = json!({
            "description": "how much the answers vary; default: 0 to extract, if the model allows it",
            "type": "number",
            "minimum": 0,
            "maximum": 2,
        });
        properties["effort"] = json!({
            "description": "how hard the model reasons; default: the model's own",
            "enum": efforts,
        });
        properties["body"] =
            json!({"description": "fields to merge into the JSON of a request", "type": "object"});
        schema
    }

    /// The user's temperature, or else 0 for an extraction if the model `allows_zero`.
    pub fn temperature(&self, task: Task, allows_zero: bool) -> Option<f64> {
        self.temperature.or((task == Task::Extract && allows_zero).then_some(0.0))
    }

    /// How hard the model is to reason.
    pub fn effort(&self) -> Option<&str> {
        self.effort.as_deref()
    }

    /// Merges the user's `body` into a request's. Objects are merged, and other values replaced.
    pub fn merge_into(&self, body: &mut Value) {
        merge(body, &self.body);
    }
}

fn merge(target: &mut Value, fields: &Map<String, Value>) {
    if !target.is_object() {
        *target = json!({});
    }
    for (name, value) in fields {
        match value {
            Value::Object(inner) => merge(&mut target[name], inner),
            _ => target[name] = value.clone(),
        }
    }
}
