use std::sync::mpsc;

use medialens_plugin_api::{
    ErrorKind::{self, *},
    Finish, Media, Output, Part, Schema, Segment, Usage,
    testing::{Harness, image},
};

use super::*;

const ELSEWHERE: &str = "http://127.0.0.1:9/v1";

fn open(options: Value) -> Harness {
    let harness = Harness::open::<OpenAi>(options).unwrap();
    harness.secret("OPENAI_API_KEY", "default-key\r").secret("OTHER", "other-key")
}

fn extraction() -> Request<'static> {
    let mut request = Request::new(Task::Extract, "Read it.", vec![image()]);
    request.output = Output::Json;
    request.schema = Some(Schema::new("bill", json!({"type": "object"})));
    request.max_tokens = Some(50);
    request
}

fn choice(message: Value, finish_reason: &str) -> String {
    let usage = json!({"prompt_tokens": 7, "completion_tokens": 3});
    let choices = json!([{"message": message, "finish_reason": finish_reason}]);
    json!({"model": "m-1", "choices": choices, "usage": usage}).to_string()
}

fn sent(options: Value, request: &Request) -> HttpRequest {
    let (sender, receiver) = mpsc::channel();
    let harness = open(options).http(move |request| {
        sender.send(request.clone()).unwrap();
        Ok(HttpResponse::new(200, r#"{"text": "", "choices": [{}]}"#))
    });
    harness.run(request).unwrap();
    receiver.recv().unwrap()
}

fn answered(status: u16, body: String) -> Result<Reply> {
    open(json!({})).http(move |_| Ok(HttpResponse::new(status, body.clone()))).run(&extraction())
}

#[test]
fn asks_openai_in_its_current_words() {
    let pdf = Media::new(MediaKind::Document, "application/pdf", "part-2.pdf", b"%PDF");
    let mut request = extraction();
    request.parts.push(Part::Media(pdf));
    let post = sent(json!({}), &request);
    assert_eq!(post.url, "https://api.openai.com/v1/chat/completions");
    assert!(post.headers.contains(&("authorization".into(), "Bearer default-key".into())));
    let url = request.media().next().unwrap().data_url();
    let file =
        json!({"filename": "part-2.pdf", "file_data": "data:application/pdf;base64,JVBERg=="});
    let expected = json!({
        "model": CHAT_MODEL,
        "messages": [{"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": url, "detail": "high"}},
            {"type": "file", "file": file},
            {"type": "text", "text": "Read it."},
        ]}],
        "max_completion_tokens": 50,
        "store": false,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "bill", "strict": true, "schema": {"type": "object"}},
        },
    });
    assert_eq!(serde_json::from_slice::<Value>(&post.body).unwrap(), expected);
}

#[test]
fn another_server_gets_the_older_field_no_pdf_and_no_default_key() {
    let options = json!({"base_url": ELSEWHERE});
    let post = sent(options.clone(), &extraction());
    let body: Value = serde_json::from_slice(&post.body).unwrap();
    assert_eq!(body["max_tokens"], 50);
    assert_eq!((body.get("max_completion_tokens"), body.get("store")), (None, None));
    assert_eq!(post.headers, [("content-type".into(), "application/json".into())]);
    assert!(!open(options).limits(Task::Extract, None).unwrap().takes("application/pdf"));

    let proxy = open(json!({"base_url": ELSEWHERE, "server": "openai"}));
    assert!(proxy.limits(Task::Extract, None).unwrap().takes("application/pdf"));
}

#[test]
fn sends_the_key_and_headers_that_the_user_names() {
    let options = json!({
        "base_url": ELSEWHERE,
        "api_key_env": "OTHER",
        "headers": {"x-title": "mine"},
        "headers_env": {"api-key": "OTHER"},
    });
    let headers = sent(options, &extraction()).headers;
    let expected =
        [("authorization", "Bearer other-key"), ("x-title", "mine"), ("api-key", "other-key")];
    assert_eq!(headers[1..], expected.map(|(name, value)| (name.into(), value.into())));
}

#[test]
fn a_missing_key_is_named_before_anything_is_sent() {
    let harness = Harness::open::<OpenAi>(json!({})).unwrap();
    for error in [harness.run(&extraction()).unwrap_err(), harness.ready(None).unwrap_err()] {
        assert_eq!((error.kind, error.message.as_str()), (Auth, "OPENAI_API_KEY is not set"));
    }
    // This harness has no HTTP service, so being ready took no request.
    assert_eq!(open(json!({})).ready(None).unwrap(), "OPENAI_API_KEY is set");
}

#[test]
fn reads_every_ending_with_its_usage() {
    let parts = json!([{"type": "thinking"}, {"type": "text", "text": "a"}, {"text": "b"}]);
    for (message, reason, finish, text) in [
        (json!({"content": "hi", "refusal": null}), "stop", Finish::Complete, "hi"),
        (json!({"content": parts, "refusal": ""}), "stop", Finish::Complete, "ab"),
        (json!({"content": "{\"a"}), "length", Finish::Truncated, "{\"a"),
        (json!({"content": null}), "length", Finish::Truncated, ""),
        (json!({"content": null, "refusal": "No."}), "stop", Finish::Refused, "No."),
        (json!({"content": "a"}), "content_filter", Finish::Refused, "a content filter stopped it"),
    ] {
        let reply = answered(200, choice(message, reason)).unwrap();
        assert_eq!((reply.finish, reply.text.as_str()), (finish, text));
        assert_eq!((reply.usage, reply.model), (Some(Usage::new(7, 3)), Some("m-1".into())));
    }
}

#[test]
fn sorts_every_error() {
    let rows: &[(u16, &str, Value, ErrorKind)] = &[
        (400, "invalid_request_error", Value::Null, Unsupported),
        (400, "invalid_request_error", json!("context_length_exceeded"), TooLarge),
        (400, "exceed_context_size_error", json!(400), TooLarge),
        (400, "invalid_request_error", json!("content_policy_violation"), Refused),
        (401, "invalid_request_error", json!("invalid_api_key"), Auth),
        (402, "", json!(402), Quota),
        (403, "permission_error", Value::Null, Auth),
        (404, "invalid_request_error", json!("model_not_found"), Config),
        (408, "", Value::Null, Unavailable),
        (409, "", Value::Null, Unavailable),
        (413, "", Value::Null, TooLarge),
        (429, "requests", json!("rate_limit_exceeded"), RateLimited),
        (429, "requests", json!("slow_down"), RateLimited),
        (429, "insufficient_quota", Value::Null, Quota),
        (429, "", json!("credit_balance_exhausted"), Quota),
        (429, "", json!("organization_spend_limit_exceeded"), Quota),
        (429, "", json!("organization_usage_limit_exceeded"), Quota),
        (429, "", json!("project_spend_limit_exceeded"), Quota),
        (500, "server_error", Value::Null, Unavailable),
        (501, "not_supported_error", json!(501), Unsupported),
        (503, "server_error", json!("server_is_overloaded"), Unavailable),
        (200, "", json!(429), RateLimited),
        (200, "", Value::Null, Unavailable),
    ];
    for (status, name, code, kind) in rows {
        let body = json!({"error": {"message": "the cause", "type": name, "code": code}});
        let error = answered(*status, body.to_string()).unwrap_err();
        assert_eq!(error.kind, *kind, "{status} {body}");
        assert!(error.message.ends_with("the cause"), "{error}");
    }
    for body in ["<html>".into(), r#"{"choices": []}"#.into(), choice(json!({}), "error")] {
        assert_eq!(answered(200, body).unwrap_err().kind, Unavailable);
    }
}

#[test]
fn obeys_the_servers_word_on_retrying() {
    for (status, advice, permanent) in [(500, "false", true), (400, "true", false)] {
        let mut response = HttpResponse::new(status, "");
        response.headers.push(("X-Should-Retry".into(), advice.into()));
        let harness = open(json!({})).http(move |_| Ok(response.clone()));
        let error = harness.run(&extraction()).unwrap_err();
        assert_eq!((error.kind, error.permanent), (Unavailable, permanent));
    }
}

#[test]
fn does_without_a_schema_mode_that_is_refused() {
    let harness = open(json!({"base_url": ELSEWHERE})).http(|request| {
        Ok(if String::from_utf8_lossy(&request.body).contains("response_format") {
            HttpResponse::new(400, r#"{"error": "response_format is unavailable"}"#)
        } else {
            HttpResponse::new(200, choice(json!({"content": "{}"}), "stop"))
        })
    });
    let reply = harness.run(&extraction()).unwrap();
    assert_eq!(reply.text, "{}");
    assert!(reply.notes[0].contains("response_format is unavailable"), "{reply:?}");
}

#[test]
fn uploads_a_recording_with_the_language_field_of_its_model() {
    let recording = Media::new(MediaKind::Audio, "audio/ogg", "part-1.ogg", b"OggS");
    let mut request = Request::new(Task::Transcribe, "", vec![Part::Media(recording)]);
    request.language = Some("de".into());
    for (model, field) in [(SPEECH_MODEL, "languages[]"), ("gpt-4o-transcribe", "language")] {
        request.model = Some(model.into());
        let post = sent(json!({}), &request);
        assert_eq!(post.url, "https://api.openai.com/v1/audio/transcriptions");
        let (_, boundary) = post.headers[0].1.split_once("; boundary=").unwrap();
        let expected = format!(
            "--B\nContent-Disposition: form-data; name=\"model\"\n\n{model}\n\
             --B\nContent-Disposition: form-data; name=\"response_format\"\n\njson\n\
             --B\nContent-Disposition: form-data; name=\"{field}\"\n\nde\n\
             --B\nContent-Disposition: form-data; name=\"file\"; filename=\"part-1.ogg\"\n\
             Content-Type: audio/ogg\n\nOggS\n--B--\n"
        );
        let body = String::from_utf8(post.body).unwrap();
        assert_eq!(body.replace(boundary, "B"), expected.replace('\n', "\r\n"));
    }
}

#[test]
fn a_chat_model_does_not_offer_to_transcribe() {
    let offers = |model| open(json!({})).limits(Task::Transcribe, Some(model)).is_ok();
    assert!([SPEECH_MODEL, "gpt-4o-mini-transcribe", "whisper-large-v3"].into_iter().all(offers));
    assert!(![CHAT_MODEL, "gpt-4o", "o3"].into_iter().any(offers));
}

#[test]
fn a_transcript_has_usage_only_when_billed_in_tokens() {
    for (usage, expected) in [
        (json!({"type": "tokens", "input_tokens": 9, "output_tokens": 2}), Some(Usage::new(9, 2))),
        (json!({"type": "duration", "seconds": 3}), None),
    ] {
        let response = HttpResponse::new(200, json!({"text": "hi", "usage": usage}).to_string());
        let reply = reply::transcription(&response).unwrap();
        assert_eq!((reply.text.as_str(), reply.usage), ("hi", expected));
    }
}

#[test]
fn finds_a_models_grid_under_any_of_its_names() {
    let harness = open(json!({"base_url": ELSEWHERE}));
    for (model, patches, short_side) in [
        ("gpt-5.4-mini-2026-03-17", Some(2500), None),
        ("openai/gpt-4.1-mini", Some(6144), None),
        ("ft:gpt-4o:team::1", None, Some(768)),
        ("gpt-5-2025-08-07", None, Some(768)),
        ("gpt-5.9", Some(2500), None),
        ("qwen3-vl:8b", None, None),
    ] {
        let limits = harness.limits(Task::Describe, Some(model)).unwrap();
        assert_eq!((limits.max_patches, limits.max_short_side), (patches, short_side), "{model}");
    }
}

#[test]
fn whisper_and_voxtral_are_asked_for_times_and_do_without_if_refused() {
    let recording = Media::new(MediaKind::Audio, "audio/ogg", "part-1.ogg", b"OggS");
    let mut request = Request::new(Task::Transcribe, "", vec![Part::Media(recording)]);
    for (server, model, field) in
        [("groq", "whisper-large-v3", "verbose_json"), ("mistral", "voxtral", "granularities")]
    {
        request.model = Some(model.into());
        for (status, expected) in [(200, vec![Segment::new(0.5, 2.0, "Hi.")]), (400, vec![])] {
            let harness = open(json!({"server": server, "api_key_env": "OTHER"})).http(move |post| {
                let timed = json!({"text": "Hi.", "segments": [{"start": 0.5, "end": 2, "text": " Hi."}]});
                Ok(match String::from_utf8_lossy(&post.body).contains(field) {
                    true => HttpResponse::new(status, timed.to_string()),
                    false => HttpResponse::new(200, r#"{"text": "Hi."}"#),
                })
            });
            assert_eq!(harness.run(&request).unwrap().segments, expected, "{server} {status}");
        }
    }
}

#[test]
fn ollamas_own_service_gets_its_key_only_over_https() {
    for address in ["ollama.com", "Ollama.com/api", "ollama.com:443", "http://ollama.com:11434"] {
        let (sender, receiver) = mpsc::channel();
        let harness = open(json!({"server": "ollama", "base_url": address}));
        let harness = harness.secret("OLLAMA_API_KEY", "own").http(move |post| {
            sender.send(post.clone()).unwrap();
            Ok(HttpResponse::new(200, "{}"))
        });
        harness.ready(None).unwrap();
        let post = receiver.recv().unwrap();
        assert_eq!(post.url, "https://ollama.com/api/show", "{address}");
        assert!(post.headers.contains(&("authorization".into(), "Bearer own".into())));
    }
}

#[test]
fn each_maker_is_sent_its_own_key_at_its_own_address() {
    for (server, variable, url) in [
        ("groq", "GROQ_API_KEY", "https://api.groq.com/openai/v1"),
        ("mistral", "MISTRAL_API_KEY", "https://api.mistral.ai/v1"),
        ("openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1"),
    ] {
        let harness = open(json!({"server": server})).secret(variable, "own").http(move |post| {
            assert_eq!(post.url, format!("{url}/chat/completions"));
            assert_eq!(post.headers[1..], [("authorization".into(), "Bearer own".into())]);
            Ok(HttpResponse::new(200, choice(json!({"content": "hi"}), "stop")))
        });
        assert_eq!(harness.run(&extraction()).unwrap().text, "hi");
    }
}
