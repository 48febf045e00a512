use medialens_plugin_api::{
    ErrorKind::*,
    Finish, HttpResponse, Media, Output, Part, Schema, Segment, Usage, Value, json,
    testing::{Harness, image},
};

use super::*;

fn open() -> Harness {
    Harness::open::<Gemini>(json!({})).unwrap().secret("GEMINI_API_KEY", "key")
}

fn answered(status: u16, body: Value) -> Result<Reply> {
    let request = Request::new(Task::Describe, "Look.", vec![image()]);
    open().http(move |_| Ok(HttpResponse::new(status, body.to_string()))).run(&request)
}

#[test]
fn sends_media_inline_under_geminis_names_for_their_types() {
    let film = Media::new(MediaKind::Video, "video/quicktime", "part-1.mov", b"MOV");
    let parts = vec![Part::Text(String::new()), Part::Media(film)];
    let mut request = Request::new(Task::Extract, "Read it.", parts);
    request.model = Some("models/gemini-x".into());
    request.output = Output::Json;
    request.schema = Some(Schema::new("bill", json!({"type": "array"})));
    request.max_tokens = Some(50);
    let harness = open().http(|post| {
        assert_eq!(post.url, format!("{}/v1/models/gemini-x:generateContent", SERVICE.base_url));
        assert_eq!(post.headers[1..], [("x-goog-api-key".into(), "key".into())]);
        let content = json!({"parts": [{"text": String::from_utf8_lossy(&post.body)}]});
        Ok(HttpResponse::new(200, json!({"candidates": [{"content": content}]}).to_string()))
    });
    let expected = json!({
        "contents": [{"role": "user", "parts": [
            {"inlineData": {"mimeType": "video/mov", "data": "TU9W"}},
            {"text": "Read it."},
        ]}],
        "generationConfig": {
            "maxOutputTokens": 50,
            "responseMimeType": "application/json",
            "responseJsonSchema": {"type": "array"},
        },
    });
    assert_eq!(harness.run(&request).unwrap().text, expected.to_string());
}

#[test]
fn a_models_name_cannot_change_the_url() {
    for model in ["../files", "a?alt=sse", "a#", "a:countTokens", ""] {
        let mut request = Request::new(Task::Describe, "Look.", vec![image()]);
        request.model = Some(model.into());
        assert_eq!(open().run(&request).unwrap_err().kind, Config, "{model}");
    }
}

#[test]
fn reads_every_ending_and_counts_thoughts_without_showing_them() {
    let usage = json!({"promptTokenCount": 9, "candidatesTokenCount": 2, "thoughtsTokenCount": 30});
    let parts = json!([{"text": "hm", "thought": true}, {"text": "a"}, {"text": "b"}]);
    for (reason, finish, text) in [
        ("STOP", Finish::Complete, "ab"),
        ("MAX_TOKENS", Finish::Truncated, "ab"),
        ("CONTINUATION", Finish::Truncated, "ab"),
        ("MALFORMED_RESPONSE", Finish::Failed, "MALFORMED_RESPONSE: why"),
        ("SAFETY", Finish::Refused, "SAFETY: why"),
        ("RECITATION", Finish::Refused, "RECITATION: why"),
        ("NEW_FILTER", Finish::Refused, "NEW_FILTER: why"),
    ] {
        let candidate =
            json!({"content": {"parts": parts}, "finishReason": reason, "finishMessage": "why"});
        let reply =
            answered(200, json!({"candidates": [candidate], "usageMetadata": usage})).unwrap();
        assert_eq!((reply.finish, reply.text.as_str()), (finish, text), "{reason}");
        let tries = if reason == "RECITATION" { 3 } else { 1 };
        assert_eq!(reply.usage, Some(Usage::new(9 * tries, 32 * tries)));
    }
}

#[test]
fn reads_responses_that_lack_candidates_or_content() {
    let blocked = answered(200, json!({"promptFeedback": {"blockReason": "OTHER"}})).unwrap();
    assert_eq!((blocked.finish, blocked.text.as_str()), (Finish::Refused, "OTHER"));
    let cut = answered(200, json!({"candidates": [{"finishReason": "MAX_TOKENS"}]})).unwrap();
    assert_eq!(cut.finish, Finish::Truncated);
    assert_eq!(answered(200, json!({})).unwrap_err().kind, Unavailable);
}

#[test]
fn sorts_every_error() {
    let quota = |id: &str| json!([{"violations": [{"quotaId": id}]}, {"retryDelay": "1.5s"}]);
    let too_long = "The input token count exceeds the maximum number of tokens allowed";
    for (status, message, details, kind, wait) in [
        (400, "Unable to process input image", json!([]), Unsupported, None),
        (400, "API key not valid", json!([{"reason": "API_KEY_INVALID"}]), Auth, None),
        (400, too_long, json!([]), TooLarge, None),
        (403, "denied", Value::Null, Auth, None),
        (404, "no such model", Value::Null, Config, None),
        (408, "slow", Value::Null, Unavailable, None),
        (429, "exhausted", Value::Null, RateLimited, None),
        (429, "exhausted", json!([{"retryDelay": "-1s"}]), RateLimited, None),
        (429, "exhausted", quota("GenerateRequestsPerMinutePerProject"), RateLimited, Some(1500)),
        (429, "exhausted", quota("GenerateRequestsPerDayPerProject"), Quota, Some(1500)),
        (500, "internal", Value::Null, Unavailable, None),
        (502, "gateway", Value::Null, Unavailable, None),
        (503, "overloaded", Value::Null, Unavailable, None),
        (504, "deadline", Value::Null, Unavailable, None),
        (529, "overloaded", Value::Null, Unavailable, None),
    ] {
        let body = json!({"error": {"code": status, "message": message, "details": details}});
        let error = answered(status, body).unwrap_err();
        assert_eq!((error.kind, error.retry_after_ms), (kind, wait), "{status} {message}");
    }
}

#[test]
fn a_transcripts_words_are_grouped_at_sentences_and_pauses() {
    let word = |word, start, end| json!({"word": word, "startOffset": start, "endOffset": end});
    let words = [
        json!({"word": "Hello", "endOffset": "0.4s"}),
        word("there", "0.4s", "0.9s"),
        word("Well", "1s", "1.5s"),
        word("then", "4s", "4.5s"),
    ];
    let transcribe = |text: &str| {
        let heard = json!({"audioTranscription": {"text": text, "words": words}});
        let body = json!({"candidates": [{"content": {"parts": [heard]}}]}).to_string();
        let harness = open().http(move |_| Ok(HttpResponse::new(200, body.clone())));
        harness.run(&Request::new(Task::Transcribe, "", Vec::new())).unwrap().segments
    };
    let expected = [(0.0, 0.9, "Hello, there."), (1.0, 1.5, "“Well,"), (4.0, 4.5, "then”")];
    let expected = expected.map(|(start_s, end_s, text)| Segment::new(start_s, end_s, text));
    assert_eq!(transcribe("Hello, there. “Well, then”"), expected);
    assert_eq!(transcribe("Other words."), []);
}
