//! Temperature, effort and `body`, in each API's own fields.

use serde_json::{Value, json};

use super::mock::{self, User, answering, outcomes, provider};
use crate::support::server::Server;

fn sent(api: &str, options: &str, args: &[&str]) -> Value {
    let server = answering(&[r#"{"a": "b"}"#]);
    let record = User::with(&(provider("p", api, &server) + options)).record(args);
    assert_eq!(record["status"], "ok", "{record}");
    server.requests()[0].json()
}

#[test]
fn an_extraction_has_temperature_zero_where_the_model_allows_it() {
    for (api, model, has_zero) in [
        ("openai", "qwen3-vl", true),
        ("openai", "gpt-4.1", true),
        ("openai", "openai/gpt-oss-20b", true),
        ("openai", "gpt-5.5", false),
        ("openai", "o3", false),
        ("openai", "google/gemini-3.5-flash", false),
        ("anthropic", "claude-opus-4-7", false),
        ("gemini", "gemini-2.5-flash", true),
        ("gemini", "gemini-4-hydrogen", false),
    ] {
        let body = sent(api, "", &["extract", "a.png", "--schema", "a", "-m", model]);
        let temperature = body.get("generationConfig").unwrap_or(&body).get("temperature");
        assert_eq!(temperature, has_zero.then_some(&json!(0.0)), "{model}");
    }
    assert_eq!(sent("openai", "", &["describe", "a.png", "-m", "qwen"]).get("temperature"), None);
}

#[test]
fn an_open_model_that_thinks_gets_the_temperature_of_its_model_card() {
    for (model, temperature) in [
        ("Qwen/Qwen3-8B", 0.6),
        ("qwen/qwen3-vl-8b-thinking", 0.6),
        ("deepseek-r1:14b", 0.6),
        ("qwen/qwen3-vl-8b", 0.0),
        ("Qwen/Qwen3-4B-Instruct-2507", 0.0),
    ] {
        let body = sent("openai", "", &["extract", "a.png", "--schema", "a", "-m", model]);
        assert_eq!(body["temperature"], temperature, "{model}");
    }
}

#[test]
fn the_users_settings_reach_each_api_and_the_body_is_merged_last() {
    let extract = ["extract", "a.png", "--schema", "a"];
    let body = sent("openai", "temperature = 0.5\neffort = 'low'\nbody.seed = 7", &extract);
    let found = json!([body["temperature"], body["reasoning_effort"], body["seed"]]);
    assert_eq!(found, json!([0.5, "low", 7]));

    let body = sent("anthropic", "effort = 'low'\nbody.max_tokens = 7", &extract);
    let config = &body["output_config"];
    let found = json!([config["effort"], config["format"]["type"], body["max_tokens"]]);
    assert_eq!(found, json!(["low", "json_schema", 7]));

    let options = "temperature = 1\neffort = 'low'\nbody.generationConfig.seed = 7";
    let config = &sent("gemini", options, &extract)["generationConfig"];
    let found = json!([config["temperature"], config["thinkingConfig"], config["seed"]]);
    assert_eq!(found, json!([1.0, {"thinkingLevel": "LOW"}, 7]));
    assert_eq!(config["responseMimeType"], "application/json");
}

#[test]
fn a_setting_that_the_api_lacks_is_a_mistake() {
    let server = answering(&["unasked"]);
    for (api, option) in [("anthropic", "temperature = 0"), ("openai", "effort = 'lots'")] {
        let user = User::with(&(provider("p", api, &server) + option));
        let name = option.split(' ').next().unwrap();
        user.run(&["describe", "a.png", "-p", "p"]).exits(2).says(&[name]);
    }
}

#[test]
fn a_temperature_that_is_refused_is_left_out_with_a_note() {
    let server = Server::start(|request| match request.json().get("temperature") {
        Some(_) => mock::failure(400, "Unsupported value: 'temperature' does not support 0"),
        None => mock::answer(request, r#"{"a": "b"}"#),
    });
    let extract = ["extract", "a.png", "--schema", "a", "-m", "our-deployment"];
    let record = User::of("openai", &server).record(&extract);
    assert_eq!(outcomes(&record), ["ok"]);
    assert!(record["notes"].to_string().contains("temperature"), "{record}");
}
