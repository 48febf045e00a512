//! What servers and models really send, which must not pass for more than it is.

use serde_json::{Value, json};

use super::mock::{self, User, answering, outcomes, provider};
use crate::support::{
    pictures,
    server::{Server, response},
};

fn completion(message: &Value, prompt_tokens: u64) -> Value {
    json!({
        "choices": [{"message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 2},
    })
}

#[test]
fn an_answer_about_input_that_was_dropped_fails_and_is_not_kept() {
    let server = Server::start(|_| mock::ok(&completion(&json!({"content": r#"{"a": "b"}"#}), 10)));
    let user = User::of("openai", &server);
    user.0.write("long.txt", "The tenant pays the rent.\n".repeat(2000));
    let (describe, extract) = (["describe", "long.txt"], ["extract", "long.txt", "--schema", "a"]);
    for args in [&describe[..], &describe, &extract] {
        let record = user.record(args);
        assert_eq!(outcomes(&record), ["too_large"], "{record}");
        assert!(record["error"]["hint"].as_str().unwrap().contains("context length"), "{record}");
    }
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn ollamas_v1_is_warned_of_when_an_image_may_not_fit() {
    let mut body = completion(&json!({"content": "two"}), 3000);
    body["system_fingerprint"] = "fp_ollama".into();
    let server = Server::start(move |_| mock::ok(&body));
    let user = User::of("openai", &server);
    assert_eq!(user.describe()["notes"], json!([]));
    let both = ["describe", "a.png", "a.png", "--together", "-p", "p"];
    user.run(&both).ok().says(&[r#"options.server = "ollama""#]);
}

#[test]
fn a_models_marks_and_thoughts_are_taken_out() {
    for said in [
        "The total is <|begin_of_box|>239.10<|end_of_box|>.",
        "◁think▷Perhaps 240?◁/think▷The total is 239.10.",
        "<|channel>thought\nPerhaps 240?<channel|>The total is 239.10.",
    ] {
        let record = User::of("openai", &answering(&[said])).describe();
        assert_eq!(record["text"], "The total is 239.10.");
    }
    let server = answering(&[r#"{"vendor": "<|begin_of_box|>Heron<|end_of_box|>"}"#]);
    assert_eq!(User::of("openai", &server).extract("vendor")["data"], json!({"vendor": "Heron"}));
}

#[test]
fn json_in_a_reasoning_field_is_taken_with_a_note() {
    let data = r#"{"total": 239.1}"#;
    for message in [
        json!({"content": "", "reasoning_content": data}),
        json!({"content": null, "reasoning": data}),
    ] {
        let server = Server::start(move |_| mock::ok(&completion(&message, 10)));
        let user = User::of("openai", &server);
        let record = user.extract("total float");
        assert_eq!((&record["data"], outcomes(&record)), (&json!({"total": 239.1}), vec!["ok"]));
        assert!(record["notes"][0].as_str().unwrap().contains("reasoning"), "{record}");
        // Thoughts are no description.
        assert_eq!(user.describe()["error"]["kind"], "invalid_reply");
    }
}

#[test]
fn a_model_that_only_thinks_under_a_schema_is_asked_without_it() {
    let server = Server::start(|request| match request.json().get("response_format") {
        Some(_) => mock::ok(&completion(&json!({"reasoning": r#"Perhaps {"total": 1}"#}), 10)),
        None => mock::answer(request, r#"{"total": 3}"#),
    });
    let record = User::of("openai", &server).extract("total int");
    assert_eq!(record["data"], json!({"total": 3}), "{record}");
    assert_eq!(record["usage"]["input_tokens"], 20);
}

#[test]
fn lm_studio_without_its_v1_is_a_mistake_in_the_url() {
    let server = Server::start(|request| {
        let (method, path) = (&request.method, &request.path);
        mock::ok(&json!({"error": format!("Unexpected endpoint or method. ({method} {path})")}))
    });
    let user = User::with(&provider("p", "openai", &server).replace("/v1", ""));
    let report = user.run(&["doctor", "-p", "p"]).exits(1).stdout;
    assert!(report.contains("Unexpected endpoint") && report.contains("/v1"), "{report}");
    let record = user.describe();
    assert_eq!(outcomes(&record), ["config"]);
    assert!(!record["error"]["message"].to_string().contains("502"), "{record}");
    assert!(record["error"]["hint"].to_string().contains("/v1"), "{record}");
}

#[test]
fn azure_behind_a_plain_url_gets_the_field_that_it_asks_for() {
    let complaint = "Unsupported parameter: 'max_tokens' is not supported with this model. Use \
        'max_completion_tokens' instead.";
    let server = Server::start(move |request| match request.json().get("max_tokens") {
        Some(_) => mock::failure(400, complaint),
        None => mock::answer(request, "fine"),
    });
    let record = User::of("openai", &server).record(&["describe", "a.png", "--max-tokens", "9"]);
    assert_eq!(record["text"], "fine", "{record}");
    assert_eq!(server.requests()[1].json()["max_completion_tokens"], 9);
}

#[test]
fn vllms_words_for_a_full_context_mean_too_large() {
    let message =
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.";
    let body =
        json!({"object": "error", "message": message, "type": "BadRequestError", "code": 400});
    let server = Server::start(move |_| response(400, &[], body.to_string()));
    let record = User::of("openai", &server).describe();
    assert_eq!(outcomes(&record), ["too_large"]);
    assert!(record["error"]["hint"].to_string().contains("max_text_chars"), "{record}");
}

#[test]
fn claudes_full_context_is_not_blamed_on_max_tokens() {
    let content = json!([{"type": "text", "text": "It is"}]);
    let body = json!({"content": content, "stop_reason": "model_context_window_exceeded"});
    let record = User::of("anthropic", &Server::start(move |_| mock::ok(&body))).describe();
    assert_eq!(outcomes(&record), ["too_large"]);
    assert!(!record["error"].to_string().contains("max-tokens"), "{record}");
}

#[test]
fn claude_gets_more_than_twenty_images_at_2000_pixels() {
    use base64::{Engine, engine::general_purpose::STANDARD};

    let server = answering(&["fine"]);
    let user = User::of("anthropic", &server);
    user.0.write("wide.png", pictures::png(2400, 1200));
    for (others, width) in [(19, 2400), (20, 2000)] {
        let inputs = vec!["a.png"; others];
        user.record(&[&["describe", "--together", "wide.png"], &inputs[..]].concat());
        let sent = server.requests().pop().unwrap().json();
        let blocks = sent["messages"][0]["content"].as_array().unwrap();
        let images = Vec::from_iter(blocks.iter().filter_map(|it| it["source"]["data"].as_str()));
        let first = image::load_from_memory(&STANDARD.decode(images[0]).unwrap()).unwrap();
        assert_eq!((images.len(), first.width()), (others + 1, width));
    }
}

#[test]
fn strict_mode_is_sent_no_choice_with_a_quote_and_the_choices_still_hold() {
    let size = json!({"type": "string", "enum": ["5\" nail", "two\nlines"]});
    let schema = json!({"type": "object", "properties": {"size": size}, "required": ["size"]});
    let server = answering(&[r#"{"size": "5 inch"}"#, r#"{"size": "5\" nail"}"#]);
    let record = User::of("openai", &server).extract(&schema.to_string());
    assert_eq!(outcomes(&record), ["schema_mismatch", "ok"]);
    let sent = &server.requests()[0].json()["response_format"]["json_schema"]["schema"];
    assert_eq!(sent["properties"]["size"].get("enum"), None);
    assert!(sent["properties"]["size"]["description"].to_string().contains("nail"), "{sent}");
}
