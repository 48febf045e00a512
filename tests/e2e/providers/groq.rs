//! Groq's token limits, and the replies that it rejects itself.

use serde_json::{Value, json};

use super::{
    mock::{self, Ending, User, answering, outcomes, provider},
    overflows::{LIST, assert_has_all_rows, rows_in, write_rows},
};
use crate::support::server::{Request, Server, response};

const CUT_OFF: &str = "max completion tokens reached before generating a valid document";

fn rejected(written: &str) -> Vec<u8> {
    let error = json!({
        "message": "Failed to generate JSON. Please adjust your prompt.",
        "type": "invalid_request_error",
        "code": "json_validate_failed",
        "failed_generation": written,
    });
    response(400, &[], json!({"error": error}).to_string())
}

fn limit(request: &Request) -> u64 {
    request.json()["max_tokens"].as_u64().unwrap()
}

fn limits(server: &Server) -> Vec<u64> {
    server.requests().iter().map(limit).collect()
}

#[test]
fn its_default_model_gets_room_to_think_and_no_greedy_decoding() {
    let server = answering(&[r#"{"a": "b"}"#]);
    User::of("groq", &server).extract("a");
    let body = server.requests()[0].json();
    assert_eq!(json!([body["max_tokens"], body["temperature"]]), json!([4096, 0.6]));
}

#[test]
fn every_effort_is_one_that_it_has() {
    for (effort, level) in
        [("minimal", "low"), ("xhigh", "high"), ("max", "high"), ("none", "none")]
    {
        let server = answering(&["fine"]);
        User::with(&(provider("p", "groq", &server) + &format!("effort = '{effort}'"))).describe();
        assert_eq!(server.requests()[0].json()["reasoning_effort"], level);
    }
}

#[test]
fn a_reply_that_is_cut_off_gets_more_room_unless_the_user_set_the_limit() {
    let server = Server::start(|request| match limit(request) {
        ..5000 => mock::reply(request, "It is", Ending::CutOff),
        _ => mock::answer(request, "It is whole."),
    });
    let user = User::of("groq", &server);
    let record = user.describe();
    assert_eq!(
        json!([record["text"], record["usage"]["output_tokens"]]),
        json!(["It is whole.", 4])
    );
    assert_eq!(outcomes(&user.record(&["describe", "a.png", "--max-tokens", "9"])), ["truncated"]);
    assert_eq!(limits(&server), [4096, 16_384, 9]);
}

#[test]
fn the_limit_is_lowered_to_what_the_plan_or_the_model_takes() {
    let too_large = "Request too large for model `m` in organization `o` on";
    for (status, message, allowed) in [
        (413, format!("{too_large} tokens per minute (TPM): Limit 8000, Requested 9096"), 3000),
        (
            429,
            format!("{too_large} output tokens per minute (OTPM): Limit 1000, Requested 1263"),
            1000,
        ),
        (400, "`max_completion_tokens` must be less than or equal to `2048`".into(), 2048),
    ] {
        let server = Server::start(move |request| match limit(request) > allowed {
            true => mock::failure(status, &message),
            false => mock::answer(request, "fine"),
        });
        assert_eq!(outcomes(&User::of("groq", &server).describe()), ["ok"]);
        assert_eq!(limits(&server), [4096, allowed]);
    }
}

#[test]
fn a_reply_that_it_rejects_is_repaired() {
    let server = Server::start(|request| match request.index {
        0 => rejected(r#"{"total": "three"}"#),
        _ => mock::answer(request, r#"{"total": 3}"#),
    });
    let record = User::of("groq", &server).extract("total int");
    assert_eq!(outcomes(&record), ["schema_mismatch", "ok"]);
    assert!(mock::body(&server.requests()[1]).contains("three"));
}

#[test]
fn a_list_that_it_cuts_off_and_withholds_is_split() {
    for written in [CUT_OFF, ""] {
        let server = Server::start(move |request| match rows_in(request) {
            (rows, false) => mock::answer(request, &rows),
            _ if request.json()["response_format"] != Value::Null => rejected(written),
            (rows, true) => mock::reply(request, &rows[..rows.len() - 9], Ending::CutOff),
        });
        let user = User::of("groq", &server);
        write_rows(&user);
        let record = user.record(&LIST);
        assert_has_all_rows(&record);
        assert_eq!(outcomes(&record)[0], "truncated");
    }
}
