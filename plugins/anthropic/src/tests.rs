use medialens_plugin_api::{
    ErrorKind::*,
    Finish, HttpResponse, Media, Part, Schema, SchemaDialect, Usage, Value, json,
    testing::{Harness, image},
};

use super::*;

fn open() -> Harness {
    Harness::open::<Anthropic>(json!({})).unwrap().secret("ANTHROPIC_API_KEY", "key")
}

fn answered(status: u16, body: &Value) -> Result<Reply> {
    let response = HttpResponse::new(status, body.to_string());
    let harness = open().http(move |_| Ok(response.clone()));
    harness.run(&Request::new(Task::Describe, "Look.", vec![image()]))
}

#[test]
fn sends_media_before_the_prompt_and_no_blank_block() {
    let parts = vec![
        Part::Text(" \n".into()),
        Part::Media(Media::new(MediaKind::Image, "image/png", "part-1.png", b"PNG")),
        Part::Media(Media::new(MediaKind::Document, "application/pdf", "part-2.pdf", b"PDF")),
    ];
    let mut request = Request::new(Task::Extract, "Read it.", parts);
    request.schema = Some(Schema::new("bill", json!({"type": "object"})));
    request.max_tokens = Some(50);
    let harness = open().http(|post| {
        assert_eq!(post.url, "https://api.anthropic.com/v1/messages");
        let headers = [("anthropic-version", API_VERSION), ("x-api-key", "key")];
        assert_eq!(post.headers[1..], headers.map(|(name, value)| (name.into(), value.into())));
        let text = String::from_utf8_lossy(&post.body);
        Ok(HttpResponse::new(200, json!({"content": [{"type": "text", "text": text}]}).to_string()))
    });
    let source = |mime, data| json!({"type": "base64", "media_type": mime, "data": data});
    let expected = json!({
        "model": MODEL,
        "max_tokens": 50,
        "messages": [{"role": "user", "content": [
            {"type": "image", "source": source("image/png", "UE5H")},
            {"type": "document", "source": source("application/pdf", "UERG")},
            {"type": "text", "text": "Read it."},
        ]}],
        "output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}},
    });
    assert_eq!(harness.run(&request).unwrap().text, expected.to_string());
}

#[test]
fn reads_every_ending_and_counts_cached_tokens() {
    for (reason, finish, text) in [
        ("end_turn", Finish::Complete, "ab"),
        ("max_tokens", Finish::Truncated, "ab"),
        ("model_context_window_exceeded", Finish::ContextFull, "ab"),
        ("pause_turn", Finish::Truncated, "ab"),
        ("refusal", Finish::Refused, "Not this."),
        ("schema_enforcement_failed", Finish::Failed, "schema_enforcement_failed"),
    ] {
        let body = json!({
            "content": [
                {"type": "thinking", "thinking": "hm"},
                {"type": "text", "text": "a"},
                {"type": "text", "text": "b"},
            ],
            "stop_reason": reason,
            "stop_details": {"type": "refusal", "category": null, "explanation": "Not this."},
            "usage": {
                "input_tokens": 1,
                "cache_creation_input_tokens": null,
                "cache_read_input_tokens": 20,
                "output_tokens": 4,
            },
        });
        let reply = answered(200, &body).unwrap();
        assert_eq!((reply.finish, reply.text.as_str()), (finish, text), "{reason}");
        assert_eq!(reply.usage, Some(Usage::new(21, 4)));
    }
}

#[test]
fn sorts_every_error() {
    for (status, message, code, kind) in [
        (400, "Could not process image", None, Unsupported),
        (400, "Your credit balance is too low", None, Quota),
        (400, "You have reached your specified API usage limits", None, Quota),
        (400, "prompt is too long: 300000 tokens", None, TooLarge),
        (400, "on hold", Some("organization_on_hold"), Auth),
        (401, "invalid x-api-key", None, Auth),
        (402, "billing", None, Quota),
        (403, "permission", None, Auth),
        (404, "model: x", None, Config),
        (409, "conflict", None, Unavailable),
        (413, "too large", None, TooLarge),
        (429, "over your usage limits for this minute", None, RateLimited),
        (429, "growing too fast", Some("ramp_limit_exceeded"), RateLimited),
        (429, "spent", Some("enforced_spend_limit_reached"), Quota),
        (429, "spent", Some("contract_spend_limit_reached"), Quota),
        (500, "internal", None, Unavailable),
        (504, "timeout", None, Unavailable),
        (529, "Overloaded", None, Unavailable),
    ] {
        let stated = json!({"message": message, "details": {"error_code": code}});
        let error = answered(status, &json!({"type": "error", "error": stated})).unwrap_err();
        assert_eq!((error.kind, error.message), (kind, format!("HTTP {status}: {message}")));
    }
    let error = answered(400, &json!({"error": {"message": "Schema is too complex"}})).unwrap_err();
    assert!(error.hint.unwrap().contains("prompt_only"));
}

#[test]
fn finds_a_models_tier_from_its_version() {
    for (model, max_side, dialect) in [
        (MODEL, 2576, SchemaDialect::Anthropic),
        ("claude-opus-5", 2576, SchemaDialect::Anthropic),
        ("us.anthropic.claude-opus-4-7", 2576, SchemaDialect::Anthropic),
        ("claude-haiku-4-5-20251001", 1568, SchemaDialect::Anthropic),
        ("claude-sonnet-4-20250514", 1568, SchemaDialect::PromptOnly),
        ("claude-3-7-sonnet-latest", 1568, SchemaDialect::PromptOnly),
        ("our-gateway-7", 1568, SchemaDialect::Anthropic),
    ] {
        let limits = open().limits(Task::Extract, Some(model)).unwrap();
        assert_eq!((limits.max_side, limits.schema_dialect), (max_side, dialect), "{model}");
    }
}
