//! From the host's request to Anthropic's.

use medialens_plugin_api::{
    Error, ErrorKind, MediaKind, Part, Request, Result, Tuning, Value, json,
};

use crate::MODEL;

/// The API insists on a limit. This one leaves room for thinking, which counts against it.
const MAX_TOKENS: u32 = 16_000;

/// The body for `/v1/messages`.
pub(crate) fn message(request: &Request, tuning: &Tuning) -> Result<Value> {
    let prompt = Part::Text(request.prompt.clone());
    // The API rejects a blank block, which an empty page would make.
    let says_something = |part: &&Part| !matches!(part, Part::Text(text) if text.trim().is_empty());
    let parts = request.parts.iter().chain([&prompt]).filter(says_something);
    let mut body = json!({
        "model": request.model.as_deref().unwrap_or(MODEL),
        "max_tokens": request.max_tokens.unwrap_or(MAX_TOKENS),
        "messages": [{"role": "user"}],
    });
    body["messages"][0]["content"] = parts.map(block).collect::<Result<_>>()?;
    if let Some(schema) = &request.schema {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema.value}});
    }
    if let Some(effort) = tuning.effort() {
        body["output_config"]["effort"] = effort.into();
    }
    tuning.merge_into(&mut body);
    Ok(body)
}

fn block(part: &Part) -> Result<Value> {
    match part {
        Part::Text(text) => Ok(json!({"type": "text", "text": text})),
        Part::Media(media) if matches!(media.kind, MediaKind::Image | MediaKind::Document) => {
            Ok(json!({
                "type": if media.kind == MediaKind::Image { "image" } else { "document" },
                "source": {"type": "base64", "media_type": media.mime, "data": media.base64()},
            }))
        }
        Part::Media(media) => {
            Err(Error::new(ErrorKind::Unsupported, format!("Claude takes no {}", media.mime)))
        }
    }
}
