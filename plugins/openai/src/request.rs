//! From the host's request to OpenAI's.

use medialens_plugin_api::{
    Error, ErrorKind, HttpRequest, Media, MediaKind, Output, Part, Request, Result, Value, json,
};

use crate::{CHAT_MODEL, SPEECH_MODEL, Server};

/// The body for `/chat/completions`.
pub(crate) fn chat(request: &Request, server: Server) -> Result<Value> {
    let mut content = request.parts.iter().map(part).collect::<Result<Vec<_>>>()?;
    content.push(text(&request.prompt));
    let mut body = json!({
        "model": request.model.as_deref().unwrap_or(CHAT_MODEL),
        "messages": [{"role": "user"}],
    });
    body["messages"][0]["content"] = content.into();
    if let Some(max_tokens) = request.max_tokens {
        let field = if server == Server::Openai { "max_completion_tokens" } else { "max_tokens" };
        body[field] = max_tokens.into();
    }
    if server == Server::Openai {
        // Left out, it follows a project setting that may keep the user's media.
        body["store"] = false.into();
    }
    // With no schema, `json_object` is not asked for: it rules out an answer that is a list.
    if let (Output::Json, Some(schema)) = (request.output, &request.schema) {
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": schema.name, "strict": true, "schema": schema.value},
        });
    }
    Ok(body)
}

fn part(part: &Part) -> Result<Value> {
    let media = match part {
        Part::Text(words) => return Ok(text(words)),
        Part::Media(media) => media,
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

/// The upload for `/audio/transcriptions`.
pub(crate) fn transcription(url: String, request: &Request) -> Result<HttpRequest> {
    let [recording] = request.media().collect::<Vec<_>>()[..] else {
        return Err(Error::new(ErrorKind::Unsupported, "a transcription takes one recording"));
    };
    let model = request.model.as_deref().unwrap_or(SPEECH_MODEL);
    let mut fields = vec![("model", model), ("response_format", "json")];
    if let Some(language) = &request.language {
        let takes_a_list = model.contains(SPEECH_MODEL);
        fields.push((if takes_a_list { "languages[]" } else { "language" }, language));
    }
    Ok(multipart(url, &fields, recording))
}

fn multipart(url: String, fields: &[(&str, &str)], file: &Media) -> HttpRequest {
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
