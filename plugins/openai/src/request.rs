//! From the host's request to OpenAI's.

use medialens_plugin_api::{
    Error, ErrorKind, HttpRequest, Media, MediaKind, Output, Part, Request, Result, Task, Tuning,
    Value, json,
};

use crate::{CHAT_MODEL, SPEECH_MODEL, ServerKind, limits};

/// A field of a form: its name and its value.
type FormField<'a> = (&'a str, &'a str);

pub(crate) fn model<'a>(request: &'a Request) -> &'a str {
    request.model.as_deref().unwrap_or(CHAT_MODEL)
}

/// The body for `/chat/completions`.
pub(crate) fn chat(request: &Request, server: ServerKind, tuning: &Tuning) -> Result<Value> {
    // A server that drops parts to make room then drops so much that the usage shows it.
    let go_as_one = |a: &Part, b: &Part| {
        server == ServerKind::Compatible && matches!((a, b), (Part::Text(_), Part::Text(_)))
    };
    let mut content = request.parts.chunk_by(go_as_one).map(part).collect::<Result<Vec<_>>>()?;
    content.push(text(&request.prompt));
    let mut body = json!({"model": model(request), "messages": [{"role": "user"}]});
    body["messages"][0]["content"] = content.into();
    if let Some(max_tokens) = request.max_tokens {
        let field =
            if server.has_openais_models() { "max_completion_tokens" } else { "max_tokens" };
        body[field] = max_tokens.into();
    }
    if let Some(temperature) = temperature(request, server, tuning) {
        body["temperature"] = temperature.into();
    }
    match (tuning.effort().map(|effort| server.nearest_effort(effort)), server) {
        (Some(effort), ServerKind::Openrouter) => body["reasoning"] = json!({"effort": effort}),
        (Some(effort), _) => body["reasoning_effort"] = effort.into(),
        (None, _) => {}
    }
    match server {
        // Left out, it follows a project setting that may keep the user's media.
        ServerKind::Openai => body["store"] = false.into(),
        // It would cut out the middle of an input that is too long.
        ServerKind::Openrouter => {
            body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
        }
        _ => {}
    }
    // With no schema, `json_object` is not asked for: it rules out an answer that is a list.
    if let (Output::Json, Some(schema)) = (request.output, &request.schema) {
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": schema.name, "strict": true, "schema": schema.value},
        });
    }
    tuning.merge_into(&mut body);
    Ok(body)
}

/// The user's, or else for an extraction the lowest that the model does well with.
pub(crate) fn temperature(request: &Request, server: ServerKind, tuning: &Tuning) -> Option<f64> {
    let lowest = limits::lowest_temperature(model(request), server);
    tuning.temperature(request.task, false).or(lowest.filter(|_| request.task == Task::Extract))
}

/// One piece of media, or a run of texts.
fn part(run: &[Part]) -> Result<Value> {
    let [Part::Media(media)] = run else {
        let texts = run.iter().filter_map(|part| match part {
            Part::Text(words) => Some(words.as_str()),
            Part::Media(_) => None,
        });
        return Ok(text(&Vec::from_iter(texts).join("\n\n")));
    };
    match media.kind {
        MediaKind::Image => Ok(
            json!({"type": "image_url", "image_url": {"url": media.data_url(), "detail": "high"}}),
        ),
        MediaKind::Document => {
            let file = json!({"filename": media.file_name, "file_data": media.data_url()});
            Ok(json!({"type": "file", "file": file}))
        }
        _ => Err(Error::new(ErrorKind::Unsupported, format!("a chat takes no {}", media.mime))),
    }
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

/// What asks for a transcript's times, if the model has any.
pub(crate) fn field_for_times(request: &Request, server: ServerKind) -> Option<FormField<'static>> {
    if server == ServerKind::Mistral {
        return Some(("timestamp_granularities", "segment"));
    }
    let is_whisper = request.model.as_deref()?.to_lowercase().contains("whisper");
    is_whisper.then_some(("response_format", "verbose_json"))
}

/// Voxtral gives times for a named language only from version 3, whose names have `transcribe`.
pub(crate) fn language_rules_out_times(request: &Request, server: ServerKind) -> bool {
    let is_older = request.model.as_deref().is_some_and(|model| !model.contains("transcribe"));
    server == ServerKind::Mistral && is_older && request.language.is_some()
}

/// The upload for `/audio/transcriptions`.
pub(crate) fn transcription(
    url: String,
    request: &Request,
    server: ServerKind,
    times: Option<FormField>,
) -> Result<HttpRequest> {
    let [recording] = request.media().collect::<Vec<_>>()[..] else {
        return Err(Error::new(ErrorKind::Unsupported, "a transcription takes one recording"));
    };
    let model = request.model.as_deref().unwrap_or(SPEECH_MODEL);
    let mut fields = vec![("model", model), times.unwrap_or(("response_format", "json"))];
    if let Some(language) = &request.language {
        let takes_a_list = model.contains(SPEECH_MODEL);
        fields.push((if takes_a_list { "languages[]" } else { "language" }, language));
    }
    // Before version 3, Voxtral takes no space in a term.
    let gap = if model.contains("transcribe") { " " } else { "_" };
    let terms = Vec::from_iter(request.terms().map(|term| term.replace(' ', gap)));
    if server == ServerKind::Mistral {
        fields.extend(terms.iter().map(|term| ("context_bias", &**term)));
    } else if !terms.is_empty() {
        fields.push(("prompt", &request.instructions));
    }
    Ok(multipart(url, &fields, recording))
}

fn multipart(url: String, fields: &[FormField], file: &Media) -> HttpRequest {
    // Random, so that no recording can be made to hold it.
    let boundary = format!("medialens-{:032x}", fastrand::u128(..));
    let start = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let Media { file_name, mime, bytes, .. } = file;
    let mut head: String = fields
        .iter()
        .map(|(name, value)| format!("{start}\"{name}\"\r\n\r\n{value}\r\n"))
        .collect();
    head += &format!("{start}\"file\"; filename=\"{file_name}\"\r\nContent-Type: {mime}\r\n\r\n");
    let body = [head.as_bytes(), bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
    HttpRequest::post(url, &format!("multipart/form-data; boundary={boundary}"), body)
}
