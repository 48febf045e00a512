//! Ollama's own API, on a stand-in that answers as version 0.24 does.

use serde_json::{Value, json};

use super::mock::{self, User, outcomes};
use crate::support::server::{Server, response};

const DEFAULT: &str = "qwen3-vl:8b-instruct";

/// It has the default model, `qwen3-vl`, which thinks, and `blind`.
fn ollama(chat: impl Fn(&Value) -> Vec<u8> + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        if request.path == "/api/tags" {
            return mock::ok(&json!({"models": [{"name": "blind:latest"}]}));
        }
        match (&*request.path, request.json()["model"].as_str().unwrap()) {
            ("/api/show", DEFAULT | "qwen3-vl") => {
                mock::ok(&json!({"capabilities": ["completion", "vision"]}))
            }
            ("/api/show", "blind") => mock::ok(&json!({"capabilities": ["completion"]})),
            ("/api/chat", DEFAULT | "qwen3-vl" | "blind") => chat(&request.json()),
            (_, model) => error(404, &format!("model '{model}' not found")),
        }
    })
}

fn error(status: u16, message: &str) -> Vec<u8> {
    response(status, &[], json!({"error": message}).to_string())
}

fn said(content: &str, done_reason: &str) -> Vec<u8> {
    mock::ok(&json!({
        "message": {"role": "assistant", "content": content},
        "done": true,
        "done_reason": done_reason,
        "prompt_eval_count": 20_000,
        "eval_count": 2,
    }))
}

fn chats(server: &Server) -> Vec<Value> {
    server.requests().iter().filter(|it| it.path == "/api/chat").map(|it| it.json()).collect()
}

#[test]
fn its_name_and_its_own_variable_are_all_that_it_needs() {
    let server = ollama(|_| said(r#"{"total": 3}"#, "stop"));
    let listening_on = server.url("").replace("http://127.0.0.1", "0.0.0.0");
    let args = ["extract", "a.png", "--schema", "total int", "-p", "ollama"];
    let run = User::with("").run_in(&[("OLLAMA_HOST", &listening_on)], &args).ok();
    assert_eq!(run.json(), json!({"total": 3}));
    let chat = &chats(&server)[0];
    assert_eq!(
        json!([chat["truncate"], chat["shift"], chat["stream"]]),
        json!([false, false, false])
    );
    assert_eq!(chat["model"], DEFAULT);
    assert_eq!(chat["options"], json!({"num_ctx": 8192, "temperature": 0.0}));
    assert_eq!(chat["format"]["required"], json!(["total"]));
    assert_eq!(chat["messages"][0]["images"].as_array().unwrap().len(), 1);
}

#[test]
fn the_context_is_sized_to_the_text_and_grows_if_that_was_too_little() {
    let server = ollama(|chat| match chat["options"]["num_ctx"].as_u64().unwrap() {
        ..30_000 => error(400, "the input length exceeds the context length"),
        _ => said("numbers", "stop"),
    });
    let user = User::of("ollama", &server);
    user.0.write("long.txt", "12345 ".repeat(5000));
    assert_eq!(user.record(&["describe", "long.txt"])["text"], "numbers");
    let sizes = Value::from_iter(chats(&server).iter().map(|it| it["options"]["num_ctx"].clone()));
    assert_eq!(sizes, json!([16_384, 65_536]));
}

#[test]
fn a_reply_that_fills_the_context_is_asked_again_with_more() {
    let server = ollama(|chat| match chat["options"]["num_ctx"].as_u64().unwrap() {
        8192 => said("It is", "length"),
        _ => said("It is whole.", "stop"),
    });
    let record = User::of("ollama", &server).describe();
    assert_eq!(record["text"], "It is whole.");
    assert_eq!(record["usage"]["output_tokens"], 4);
}

#[test]
fn the_users_settings_go_into_its_own_fields() {
    let server = ollama(|_| said("fine", "stop"));
    let options = "temperature = 0.5\neffort = 'none'\nbody.options.num_ctx = 999";
    let user = User::with(&(mock::provider("p", "ollama", &server) + options));
    user.record(&["describe", "a.png", "--max-tokens", "9"]);
    let chat = &chats(&server)[0];
    assert_eq!(chat["options"], json!({"num_ctx": 999, "num_predict": 9, "temperature": 0.5}));
    assert_eq!(chat["think"], false);
}

#[test]
fn a_model_that_thinks_is_not_decoded_greedily() {
    let server = ollama(|_| said(r#"{"a": "b"}"#, "stop"));
    User::of("ollama", &server).record(&["extract", "a.png", "--schema", "a", "-m", "qwen3-vl"]);
    assert_eq!(chats(&server)[0]["options"]["temperature"], 0.6);
}

#[test]
fn every_effort_is_one_that_it_has_and_a_model_that_cannot_think_does_without() {
    let server = ollama(|chat| match chat["think"].as_str() {
        Some(_) if chat["model"] == DEFAULT => error(400, "the model does not support thinking"),
        None | Some("low" | "medium" | "high" | "max") => said("fine", "stop"),
        Some(_) => error(400, "invalid think value"),
    });
    for (effort, level) in [("minimal", "low"), ("xhigh", "high"), ("max", "max")] {
        let user =
            User::with(&(mock::provider("p", "ollama", &server) + &format!("effort = '{effort}'")));
        assert_eq!(user.record(&["describe", "a.png", "-m", "qwen3-vl"])["notes"], json!([]));
        assert_eq!(chats(&server).pop().unwrap()["think"], level);
        let record = user.describe();
        assert!(record["notes"].to_string().contains("`effort` was ignored"), "{record}");
    }
}

#[test]
fn a_reply_that_stops_short_says_why() {
    let server = ollama(|_| said("It is", "length"));
    let user = User::of("ollama", &server);
    assert_eq!(outcomes(&user.describe()), ["too_large"]);
    assert_eq!(outcomes(&user.record(&["describe", "a.png", "--max-tokens", "2"])), ["truncated"]);

    let server = ollama(|_| mock::ok(&json!({"message": {"content": "a a a"}, "done": false})));
    assert_eq!(User::of("ollama", &server).describe()["error"]["kind"], "invalid_reply");
}

#[test]
fn a_model_that_is_missing_or_cannot_see_is_not_asked() {
    let server = ollama(|_| said("a guess", "stop"));
    let user = User::of("ollama", &server);
    assert_eq!(outcomes(&user.record(&["describe", "a.png", "-m", "blind"])), ["unsupported"]);
    let missing = ["describe", "a.png", "-p", "p", "-m", "llava"];
    user.run(&missing).exits(1).says(&["ollama pull llava", "blind:latest"]);
    assert!(user.run(&["doctor", "-p", "p"]).ok().stdout.contains("it has qwen3-vl"));
    assert!(chats(&server).is_empty());
}
