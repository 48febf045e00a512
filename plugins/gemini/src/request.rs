//! From the host's request to Gemini's.

use medialens_plugin_api::{
    Error, ErrorKind, Output, Part, Request, Result, Task, Tuning, Value, json,
};

use crate::{MODEL, files::Uploads, limits, speech};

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
pub(crate) fn generation(
    request: &Request,
    model: &str,
    tuning: &Tuning,
    uploads: &Uploads,
) -> Value {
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
    if let Some(temperature) = tuning.temperature(request.task, limits::allows_zero(model)) {
        config["temperature"] = temperature.into();
    }
    let mut parts = Vec::from_iter(request.parts.iter().filter_map(|it| part(it, uploads)));
    if speech::is_transcriber(model) {
        // It refuses the two together.
        config["audioTranscriptionConfig"] = match &Vec::from_iter(request.terms())[..] {
            [] => json!({"wordTimestamp": true}),
            terms => json!({"customVocabulary": terms}),
        };
        if let Some(language) = &request.language {
            config["audioTranscriptionConfig"]["languageCodes"] = json!([language]);
        }
    } else {
        parts.push(json!({"text": prompt(request)}));
        if let Some(effort) = tuning.effort() {
            config["thinkingConfig"] = json!({"thinkingLevel": effort.to_uppercase()});
        }
    }
    let mut body = json!({"contents": [{"role": "user"}], "generationConfig": config});
    body["contents"][0]["parts"] = parts.into();
    tuning.merge_into(&mut body);
    body
}

fn prompt(request: &Request) -> String {
    let (prompt, silence) = (&request.prompt, speech::SILENCE);
    match request.task {
        Task::Transcribe => format!("{prompt}\n\nIf nobody speaks, return only {silence}"),
        _ => prompt.clone(),
    }
}

fn part(part: &Part, uploads: &Uploads) -> Option<Value> {
    match part {
        // The API rejects an empty part, which an empty page would make.
        Part::Text(text) => (!text.is_empty()).then(|| json!({"text": text})),
        Part::Media(media) => {
            let mime = limits::type_name(&media.mime);
            Some(match uploads.uri(media) {
                Some(uri) => json!({"fileData": {"mimeType": mime, "fileUri": uri}}),
                None => json!({"inlineData": {"mimeType": mime, "data": media.base64()}}),
            })
        }
    }
}
