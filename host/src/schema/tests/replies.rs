use medialens_plugin_api::SchemaDialect;

use super::*;

#[test]
fn finds_json_in_a_fence_after_reasoning_or_beside_prose() {
    let value = json!({"a": "a } and ```json\n[1]\n``` and </think>", "b": [{"c": 1}]});
    let replies = [
        "@",
        "\u{feff} @\r\n",
        "Here it is:\n```json\n@\n```\nAnything else?",
        "````JSON\r\n@\r\n````",
        "```@```",
        "```json\n@",
        "Like {\"a\": …}, so:\n```\n@\n```",
        "Sure [see below], with {braces} and [5\" nails] [1]: @. - [ ] check [2, 3] :-[ bye",
        "<think>Perhaps {\"a\": 0}, or {\"a\":</think>@",
        "Perhaps {\"a\": 0}\n</think>\n\n@",
        "@\nAgain: @",
    ];
    for reply in replies {
        let reply = reply.replace('@', &value.to_string());
        assert_eq!(read_json(&reply).as_ref(), Ok(&value), "{reply}");
    }
    assert_eq!(read_json("It is:\n```json\n42\n```"), Ok(json!(42)));
    assert_eq!(read_json("They are [1, 2]."), Ok(json!([1, 2])));
}

#[test]
fn never_takes_part_of_cut_off_json() {
    let whole = r#"[{"a": {"b": [1, 2], "c": "\"} {} ```"}, "d": [{"e": null}]}, {"f": 1}]"#;
    for json in [whole, &format!(r#"{{"all": {whole}}}"#)] {
        for end in 0..json.len() {
            for before in ["", "Here: ", "```json\n", "As in {\"x\": 1}: "] {
                let reply = format!("{before}{}", &json[..end]);
                let is_only_the_example = end == 0 && before.contains('{');
                assert_eq!(read_json(&reply).is_ok(), is_only_the_example, "{reply}");
            }
        }
    }
}

#[test]
fn refuses_what_is_broken_or_ambiguous() {
    let cases = [
        (" \n", "empty"),
        ("I cannot read this [1].", "not JSON"),
        (r#"{"a": {"b": 1},}"#, "trailing comma"),
        (r#"{a: {"b": 1}}"#, "not JSON"),
        (r#"[None, {"b": 1}"#, "not JSON"),
        (r#""a": {"b": 1}}"#, "unmatched"),
        (r#"{"a": 1} or {"a": 2}"#, "2 JSON values"),
        (r#"<think>maybe {"a": 1}"#, "reasoning"),
    ];
    for (reply, says) in cases {
        let error = read_json(reply).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidReply);
        assert_has(&error.message, &[says]);
    }
}

/// Each would take minutes if any of it were scanned once for every bracket.
#[test]
fn a_flood_of_brackets_is_refused() {
    for piece in ["{", "[", "{x", "[x```", "{\"a\":", "```\n", "} ", "[x] ", "`", " \t[1]"] {
        assert!(read_json(&piece.repeat(100_000)).is_err(), "{piece}");
    }
}

#[test]
fn the_schema_picks_the_answer_from_beside_a_quotation_of_itself() {
    let wire = short("total float").wire(SchemaDialect::PromptOnly);
    let reply = format!(r#"Given {}, I get {{"total": 3}}"#, wire.prompt_schema());
    assert_eq!(wire.read(&reply), Ok(json!({"total": 3})));
}
