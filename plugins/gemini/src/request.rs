//! From the host's request to Gemini's.

use medialens_plugin_api::{Error, ErrorKind, Output, Part, Request, Result, Value, json};

use crate::{MODEL, limits::TYPES};

/// The model's name as a piece of a URL, which it must not be able to lead elsewhere.
pub(crate) fn model_name(model: Option<&str>) -> Result<&str> {
    let name = model.unwrap_or(MODEL).trim_start_matches("models/");
    if name.is_empty() || name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_.@".contains(c))
    {
        return Err(Error::new(
            ErrorKind::Config,
            format!("{name:?} is not a Gemini model's name"),
        )
        .with_hint(format!("write it as in `{MODEL}`")));
    }
    Ok(name)
}

/// The body for `generateContent`.
pub(crate) fn generation(request: &Request) -> Value {
    let mut config = json!({});
    if let Some(max_tokens) = request.max_tokens {
        config["maxOutputTokens"] = max_tokens.into();
    }
    if request.output == Output::Json {
        config["responseMimeType"] = "application/json".into();
        if let Some(schema) = &request.schema {
            config["responseJsonSchema"] = schema.value.clone();
        }
    }
    let mut body = json!({"contents": [{"role": "user"}], "generationConfig": config});
    let prompt = json!({"text": request.prompt});
    body["contents"][0]["parts"] = request.parts.iter().filter_map(part).chain([prompt]).collect();
    body
}

fn part(part: &Part) -> Option<Value> {
    match part {
        // The API rejects an empty part, which an empty page would make.
        Part::Text(text) => (!text.is_empty()).then(|| json!({"text": text})),
        Part::Media(media) => {
            let listed = TYPES.iter().find(|(mime, _)| *mime == media.mime);
            let mime = listed.map_or(media.mime.as_str(), |(_, name)| name);
            Some(json!({"inlineData": {"mimeType": mime, "data": media.base64()}}))
        }
    }
}
