//! The JSON of ABI 1. A message may gain optional fields; nothing written here may ever change.
#![allow(clippy::unwrap_used)]

use medialens_plugin_api::{
    Download, Error, ErrorKind, Finish, HttpRequest, HttpResponse, ImageTokens, Limits, LogLevel,
    Manifest, MediaKind, Options, Output, Reply, Request, SchemaDialect, Task, Value,
    abi::{
        self,
        wire::{Log, Progress, Subject, method, service},
    },
    json,
};
use serde::{Serialize, de::DeserializeOwned};

/// What this version makes of a message, written out again.
fn relay<T: Serialize + DeserializeOwned>(message: &Value) -> Value {
    json!(serde_json::from_str::<T>(&message.to_string()).unwrap())
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, value)| holds(&whole[name], value))
        }
        (Value::Array(all), Value::Array(items)) => {
            all.len() == items.len() && all.iter().zip(items).all(|(a, b)| holds(a, b))
        }
        _ => whole == part,
    }
}

/// Every field survives, an unknown one is ignored, and only the `required` ones are needed.
#[track_caller]
fn pin<T: Serialize + DeserializeOwned>(required: &[&str], message: Value) {
    let mut later = message.clone();
    later["from_the_future"] = json!([1]);
    let relayed = relay::<T>(&later);
    assert!(holds(&relayed, &message), "{relayed:#}");
    relay::<T>(&required.iter().map(|name| (*name, message[name].clone())).collect());
}

/// Each name keeps its spelling, and an unknown one reads as `fallback`.
#[track_caller]
fn pin_names<T: Serialize + DeserializeOwned>(names: &str, fallback: &str) {
    for name in names.split_whitespace() {
        assert_eq!(relay::<T>(&json!(name)), name);
    }
    assert_eq!(relay::<T>(&json!("from_the_future")), fallback);
}

#[test]
fn the_names_of_the_entry_the_methods_and_the_services() {
    assert_eq!((abi::VERSION, abi::SYMBOL_PREFIX), (1, "medialens_plugin_"));
    use {method::*, service::*};
    assert_eq!([LIMITS, FINGERPRINT, READY, RUN], ["limits", "fingerprint", "ready", "run"]);
    assert_eq!(
        [LOG, PROGRESS, CHECK, SECRET, HTTP, DOWNLOAD, DOWNLOADED],
        ["log", "progress", "check", "secret", "http", "download", "downloaded"],
    );
}

#[test]
fn the_names_in_messages() {
    pin_names::<Task>("describe extract transcribe", "unknown");
    pin_names::<MediaKind>("image document audio video text", "unknown");
    pin_names::<Output>("json text", "text");
    pin_names::<Finish>("complete refused failed context_full truncated", "truncated");
    pin_names::<LogLevel>("warn info debug", "debug");
    pin_names::<SchemaDialect>("full openai_strict anthropic gemini prompt_only", "prompt_only");
    pin_names::<ErrorKind>(
        "not_found denied too_large unsupported corrupt password_required fetch_failed auth quota \
         rate_limited unavailable timeout refused truncated invalid_reply schema_mismatch config \
         cancelled plugin_failed",
        "plugin_failed",
    );
}

#[test]
fn what_a_plugin_declares() {
    let manifest = json!({
        "id": "a", "version": "1", "description": "b", "max_concurrency": 2, "timeout_s": 3,
        "cacheable": false, "hermetic": true, "options_schema": {"type": "object"},
        "tasks": [{"task": "extract", "kinds": ["image"], "default_model": "m"}],
        "aliases": [{
            "name": "c", "options": {"d": 1}, "model": "m", "transcribe_model": "t",
            "timeout_s": 4, "max_concurrency": 1,
        }],
    });
    pin::<Manifest>(&[], manifest);
    let limits = json!({
        "accepts": ["image/webp"], "base64": true, "max_image_bytes": 1, "max_file_bytes": 2,
        "max_request_bytes": 3, "max_side": 4, "max_short_side": 5, "max_pixels": 6,
        "patch_side": 7, "max_patches": 8, "whole_patches": true, "max_images": 9, "max_pages": 10,
        "max_text_chars": 11, "max_duration_s": 12, "pcm_audio_only": true,
        "schema_dialect": "gemini", "wants_ocr": true, "audio_tokens_per_s": 13,
        "typical_call_s": 14, "image_tokens": {"rule": "fixed", "tokens": 15},
        "max_upload_bytes": 16, "max_small_images": 17, "max_small_side": 18,
        "max_media_bytes": 19,
    });
    pin::<Limits>(&[], limits);
    pin::<ImageTokens>(&["rule", "each"], json!({"rule": "patches", "each": 1.5}));
    let tiles = json!({"rule": "tiles", "side": 1, "base": 2, "each": 3});
    pin::<ImageTokens>(&["rule", "side", "base", "each"], tiles);
    assert_eq!(relay::<ImageTokens>(&json!({"rule": "new", "a": 1})), json!({"rule": "unknown"}));
}

#[test]
fn the_messages_of_methods() {
    pin::<Options>(&["values"], json!({"values": {"a": 1}, "base_dir": "/b"}));
    pin::<Subject>(&["task"], json!({"task": "extract", "model": "m"}));
    let request = json!({
        "task": "extract", "model": "m", "prompt": "p", "instructions": "i", "output": "json",
        "schema": {"name": "n", "value": {"type": "object"}}, "max_tokens": 1, "language": "de",
        "ocr_text": "o", "date_order": "dmy",
        "parts": [
            {"text": "t"},
            {"media": {"kind": "image", "mime": "image/png", "file_name": "part-1.png"}},
        ],
    });
    pin::<Request<'static>>(&["task", "prompt", "parts"], request);
    let reply = json!({
        "text": "t", "finish": "refused", "model": "m", "notes": ["n"],
        "usage": {"input_tokens": 1, "output_tokens": 2},
        "segments": [{"start_s": 0.5, "end_s": 2.5, "text": "t"}],
    });
    pin::<Reply>(&[], reply);
    let error = json!({
        "kind": "rate_limited", "message": "m", "hint": "h", "retry_after_ms": 1, "permanent": true,
    });
    pin::<Error>(&["kind", "message"], error);
}

#[test]
fn the_messages_of_services() {
    pin::<Log>(&["level", "message"], json!({"level": "warn", "message": "m"}));
    pin::<Progress>(&["step", "done", "total"], json!({"step": "s", "done": 1, "total": 2}));
    let request = json!({"method": "PUT", "url": "u", "headers": [["a", "b"]]});
    pin::<HttpRequest>(&["method", "url"], request);
    pin::<HttpResponse>(&[], json!({"status": 429, "headers": [["a", "b"]], "retry_after_ms": 1}));
    let download = json!({"url": "u", "label": "l", "sha256": "s", "bytes": 1});
    pin::<Download>(&["url", "label", "sha256", "bytes"], download);
}
