//! A reply is valid or a clear failure, whichever API it came through.

use serde_json::json;

use super::mock::{self, APIS, Ending, User, answering, outcomes};
use crate::support::server::Server;

#[test]
fn one_schema_gives_the_same_record_through_each_api() {
    let schema_at = [
        "/response_format/json_schema/schema",
        "/output_config/format/schema",
        "/generationConfig/responseJsonSchema",
    ];
    for (api, pointer) in APIS.into_iter().zip(schema_at) {
        let server = answering(&[r#"{"vendor": "Heron", "total": 18.09}"#]);
        let record = User::of(api, &server).extract("vendor, total float");
        assert_eq!(record["data"], json!({"vendor": "Heron", "total": 18.09}), "{record}");
        assert_eq!(record["usage"], json!({"input_tokens": 10, "output_tokens": 2}));
        let sent = server.requests()[0].json();
        assert_eq!(sent.pointer(pointer).unwrap()["properties"]["total"]["type"], "number");
    }
}

#[test]
fn json_is_found_in_a_fence_and_left_alone_when_it_holds_one() {
    for (reply, note) in [
        ("Here it is:\n```json\n{\"note\": \"a\"}\n```\nAnything else?", "a"),
        ("<think>{\"note\": \"no\"}</think>{\"note\": \"a\"}", "a"),
        (r#"{"note": "```json\n{\"note\": \"b\"}\n```"}"#, "```json\n{\"note\": \"b\"}\n```"),
    ] {
        let record = User::of("openai", &answering(&[reply])).extract("note");
        assert_eq!((&record["data"], outcomes(&record)), (&json!({"note": note}), vec!["ok"]));
    }
}

#[test]
fn an_open_schema_is_closed_for_a_strict_provider_and_absent_stays_absent() {
    let schema = json!({
        "type": "object",
        "properties": {"total": {"type": "number"}, "tip": {"type": "number"}},
        "required": ["total"],
    });
    let server = answering(&[r#"{"total": 3, "tip": null}"#]);
    let record = User::of("openai", &server).extract(&schema.to_string());
    assert_eq!(record["data"], json!({"total": 3}), "{record}");
    let sent = &server.requests()[0].json()["response_format"]["json_schema"];
    assert_eq!(sent["strict"], true);
    assert_eq!(sent["schema"]["required"], json!(["total", "tip"]));
    assert_eq!(sent["schema"]["additionalProperties"], false);
}

#[test]
fn a_cut_off_or_refused_reply_fails_once_and_is_still_counted() {
    for api in APIS {
        for (ending, kind) in [(Ending::CutOff, "truncated"), (Ending::Refused, "refused")] {
            // Valid as far as it goes, so only the stated ending can tell.
            let server =
                Server::start(move |request| mock::reply(request, r#"{"a": "b"}"#, ending));
            let user = User::of(api, &server);
            for record in [user.describe(), user.extract("a")] {
                assert_eq!(record["error"]["kind"], kind, "{api}: {record}");
                assert_eq!((record.get("text"), record.get("data")), (None, None));
                assert_eq!(record["usage"]["output_tokens"], 2);
            }
            assert_eq!(server.requests().len(), 2);
        }
    }
}

#[test]
fn a_bad_reply_is_asked_for_again_with_its_faults_and_usage_adds_up() {
    for api in APIS {
        let server = answering(&["I see a bill.", r#"{"total": "plenty"}"#, r#"{"total": 3}"#]);
        let record = User::of(api, &server).extract("total int");
        assert_eq!(outcomes(&record), ["invalid_reply", "schema_mismatch", "ok"]);
        assert_eq!(record["data"], json!({"total": 3}));
        assert_eq!(record["usage"], json!({"input_tokens": 30, "output_tokens": 6}));
        let last = mock::body(&server.requests()[2]);
        assert!(last.contains("plenty") && last.contains("/total"), "{last}");
    }
}

#[test]
fn a_constraint_that_the_dialect_lacks_still_holds_and_repair_stops_after_two() {
    let total = json!({"type": "integer", "minimum": 10});
    let schema = json!({"type": "object", "properties": {"total": total}, "required": ["total"]});
    let server = answering(&[r#"{"total": 1}"#, r#"{"total": 2}"#, r#"{"total": 3}"#]);
    let record = User::of("anthropic", &server).extract(&schema.to_string());
    assert_eq!(outcomes(&record), ["schema_mismatch"; 3]);
    assert_eq!(record["raw_reply"], r#"{"total": 3}"#);
    let sent = &server.requests()[0].json()["output_config"]["format"]["schema"];
    assert_eq!(sent["properties"]["total"].get("minimum"), None);
}

#[test]
fn a_server_that_refuses_schema_mode_still_gives_valid_data() {
    let server = Server::start(|request| match request.json().get("response_format") {
        Some(_) => mock::failure(400, "response_format is not supported"),
        None => mock::answer(request, r#"{"total": 3}"#),
    });
    let record = User::of("openai", &server).extract("total int");
    assert_eq!(record["data"], json!({"total": 3}));
    assert!(record["notes"].to_string().contains("response_format"), "{record}");
}
