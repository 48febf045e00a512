//! Requests, as captured, checked against the types in the makers' own Python packages.

use std::{env, fs::File, process::Command};

use serde_json::{Value, json};

use super::{
    mock::{APIS, User, answering, provider},
    samples,
};
use crate::support::{Run, project, server::Request};

fn check(request: &Request) -> Run {
    let body = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&body, &request.body).unwrap();
    let python = env::var_os("MEDIALENS_TEST_PYTHON").expect("MEDIALENS_TEST_PYTHON");
    let mut command = Command::new(python);
    command.arg(project().join("tests/peers/check_request.py"));
    command.args([&request.path, request.header("content-type").unwrap()]);
    Run::of(command.stdin(File::open(&body).unwrap()))
}

/// What one command sends through a provider that has these further options.
fn captured(api: &str, options: &str, args: &[&str]) -> Request {
    let server = answering(&[r#"{"total": 3}"#]);
    let user = User::with(&(provider("p", api, &server) + options));
    user.0.write("a.pdf", samples::pdf());
    user.0.write("a.opus", samples::voice_note());
    let record = user.record(args);
    assert_eq!(record["status"], "ok", "{record}");
    server.requests().remove(0)
}

const EXTRACT: [&str; 6] = ["extract", "a.png", "--schema", "total int", "--max-tokens", "99"];

#[test]
#[ignore = "needs Python with the makers' packages"]
fn requests_fit_the_makers_types() {
    for api in APIS {
        let temperature = if api == "anthropic" { "" } else { "temperature = 0.5" };
        check(&captured(api, &format!("effort = 'low'\n{temperature}"), &EXTRACT)).ok();
    }
    for (api, options) in [("openai", "server = 'openai'"), ("anthropic", ""), ("gemini", "")] {
        let args = ["describe", "a.pdf", "a.png", "--together", "--max-tokens", "99"];
        check(&captured(api, options, &args)).ok();
    }
    for (api, model) in [
        ("openai", "gpt-transcribe"),
        ("openai", "whisper-1"),
        ("gemini", "gemini-4-hydrogen"),
        ("gemini", "gemini-3.5-transcribe"),
    ] {
        check(&captured(api, "", &["transcribe", "a.opus", "--language", "de", "-m", model])).ok();
        check(&captured(api, "", &["transcribe", "a.opus", "--prompt", "Ann", "-m", model])).ok();
    }
}

#[test]
#[ignore = "needs Python with the makers' packages"]
fn the_check_sees_a_misspelt_key_and_a_bad_part() {
    let parts = ["/messages/0/content/0", "/messages/0/content/0", "/contents/0/parts/0"];
    for (api, part) in APIS.into_iter().zip(parts) {
        let request = captured(api, "", &EXTRACT);
        let faults: [(&str, &str, Value); 3] = [
            ("", "max_token", json!(1)),
            (part, "detial", json!("low")),
            (part, "type", json!("picture")),
        ];
        for (parent, key, value) in faults {
            let mut body = request.json();
            body.pointer_mut(parent).unwrap()[key] = value;
            let broken = Request { body: body.to_string().into(), ..request.clone() };
            check(&broken).exits(1).says(&["refused:", key]);
        }
    }
}
