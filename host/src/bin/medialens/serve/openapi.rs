//! The OpenAPI document, made from the commands and forms that the routes go by.

use medialens::{
    Command,
    service::{self, Form, Service},
};
use serde_json::{Map, Value, json};

use super::{
    paths::{self, HEALTH, METRICS, OPENAPI, PROVIDERS},
    reply::JSON_LINES,
    upload,
};

const JSON: &str = "application/json";

pub fn document(service: &Service, has_token: bool) -> Value {
    let form = |command| upload::form(service, command);
    let of_media = Command::OF_MEDIA
        .map(|command| (paths::of(command), json!({"post": media(command, &form(command))})));
    let others = [
        (paths::of(Command::Understand), json!({"post": understand(&form(Command::Understand))})),
        (PROVIDERS.into(), json!({"get": providers()})),
        (HEALTH.into(), json!({"get": health()})),
        (METRICS.into(), json!({"get": metrics()})),
        (
            OPENAPI.into(),
            json!({"get": operation("openapi", "This document.", as_json(json!({"type": "object"})))}),
        ),
    ];
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "medialens",
            "version": env!("CARGO_PKG_VERSION"),
            "description": env!("CARGO_PKG_DESCRIPTION"),
        },
        "security": if has_token { json!([{"token": []}]) } else { json!([]) },
        "paths": Map::from_iter(of_media.into_iter().chain(others)),
        "components": {
            "schemas": {"Record": service::record_schema()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn media(command: Command, form: &Form) -> Value {
    let mut answer = as_json(record());
    answer[JSON_LINES] = json!({"schema": {
        "type": "string",
        "description": "For several inputs or pages: a record on each line, in order, failed ones too.",
    }});
    let mut operation = operation(&command.to_string(), command.about(), answer);
    let mut example = json!({"url": ["data:text/plain,Total%209.50"]});
    if command == Command::Extract {
        example["schema"] = "total float".into();
    }
    if command == Command::Search {
        example["query"] = "total".into();
    }
    let form = json!({"multipart/form-data": {"schema": form.schema(), "example": example}});
    operation["requestBody"] = json!({"required": true, "content": form});
    operation
}

fn understand(form: &Form) -> Value {
    let answer = object(json!({
        "status": {"const": "ok"},
        "text": {"type": "string", "description": "The sender's words, then a section for each record."},
        "audio_as_voice": {"type": "boolean"},
        "records": {"type": "array", "items": record()},
    }));
    let mut operation = operation("understand", Command::Understand.about(), as_json(answer));
    let form = as_json(form.schema());
    operation["requestBody"] = json!({"required": true, "content": form});
    operation
}

fn providers() -> Value {
    let provider = object(json!({
        "provider": {"type": "string"},
        "routes": {"type": "array", "items": {"type": "string"}},
    }));
    let answer = object(json!({"providers": {"type": "array", "items": provider}}));
    operation("providers", "Lists the providers that a request may name.", as_json(answer))
}

fn health() -> Value {
    let answer = as_json(object(json!({"status": {"const": "ok"}})));
    let mut operation = operation("health", "Answers while the server is up.", answer);
    operation["security"] = json!([]);
    operation
}

fn metrics() -> Value {
    let answer = json!({"text/plain": {"schema": {"type": "string"}}});
    operation("metrics", "Gives counts and times as Prometheus text.", answer)
}

fn operation(id: &str, about: &str, answer: Value) -> Value {
    let failure = |why| json!({"description": why, "content": as_json(record())});
    json!({
        "operationId": id,
        "description": about,
        "responses": {
            "200": {"description": "The answer.", "content": answer},
            "4XX": failure("The request or its input is at fault. Go by `error.kind`."),
            "5XX": failure("The server is busy, or its provider failed. Go by `error.kind`."),
        },
    })
}

/// An object that has all of these properties, and may have more.
fn object(properties: Value) -> Value {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(Map::keys));
    json!({"type": "object", "required": required, "properties": properties})
}

fn as_json(schema: Value) -> Value {
    json!({JSON: {"schema": schema}})
}

fn record() -> Value {
    json!({"$ref": "#/components/schemas/Record"})
}
