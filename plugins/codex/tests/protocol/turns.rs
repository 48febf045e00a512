//! What a turn sends, and the edges of the protocol.

use std::thread;

use medialens_plugin_api::{
    ErrorKind, Part, Request, Schema, Task, Usage, Value, json, testing::image,
};

use crate::stage::{Stage, ask, open};

tests![
    an_extraction_sends_its_parts_in_order_and_its_schema,
    text_alone_is_enough,
    replies_out_of_order_reach_their_own_calls,
    junk_lines_and_strangers_messages_are_skipped,
    every_request_from_codex_is_declined,
    a_failed_turn_leaves_the_server_usable,
    a_retry_by_codex_is_not_the_end_and_is_not_repeated,
];

fn an_extraction_sends_its_parts_in_order_and_its_schema() {
    let stage = Stage::new("");
    let parts = vec![Part::Text("page 1".into()), image(), Part::Text("page 2".into())];
    let mut request = Request::new(Task::Extract, "the total?", parts);
    request.schema = Some(Schema::new("total", json!({"type": "object"})));
    request.max_tokens = Some(5);
    let reply = open(stage.path(), json!({"effort": "high"})).run(&request).unwrap();

    assert_eq!((reply.text.as_str(), reply.usage), ("the total?", Some(Usage::new(100, 10))));
    assert!(reply.notes[0].contains("--max-tokens"));
    let text = |text| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "url": request.media().next().unwrap().data_url()});
    let input = [text("page 1"), image, text("page 2"), text("the total?")];
    assert_eq!(
        stage.heard("turn/start"),
        [
            json!({"threadId": "1", "effort": "high", "outputSchema": {"type": "object"}, "input": input})
        ]
    );
    let instructions = stage.heard("thread/start")[0]["developerInstructions"].to_string();
    assert!(
        instructions.contains("only the extraction") && instructions.contains("Do not call tools")
    );
}

fn text_alone_is_enough() {
    let request = Request::new(Task::Describe, "sum up", vec![Part::Text("a transcript".into())]);
    assert_eq!(Stage::new("").open().run(&request).unwrap().text, "sum up");
}

fn replies_out_of_order_reach_their_own_calls() {
    let stage = Stage::new("");
    let codex = &stage.open();
    thread::scope(|scope| {
        for call in 0..8 {
            let prompt = format!("pair {call}");
            scope.spawn(move || assert_eq!(ask(codex, &prompt).unwrap().text, prompt));
        }
    });
    assert_eq!((stage.heard("start").len(), stage.heard("thread/start").len()), (1, 8));
}

fn junk_lines_and_strangers_messages_are_skipped() {
    assert_eq!(ask(&Stage::new("").open(), "junk").unwrap().text, "junk");
}

fn every_request_from_codex_is_declined() {
    let stage = Stage::new("");
    assert_eq!(ask(&stage.open(), "ask").unwrap().text, "all declined");
    let answers = stage.log().into_iter().filter(|message| message["method"].is_null());
    let answers: Value =
        answers.map(|a| a.get("result").unwrap_or(&a["error"]["code"]).clone()).collect();
    let (decline, abort) = (json!({"decision": "decline"}), json!({"decision": "abort"}));
    let expected = json!([
        decline, decline, {"permissions": {}, "scope": "turn"}, {"answers": {}},
        {"action": "decline"}, {"success": false, "contentItems": []}, abort, abort, -32601,
    ]);
    assert_eq!(answers, expected);
}

fn a_failed_turn_leaves_the_server_usable() {
    let stage = Stage::new("");
    let codex = stage.open();
    let cases = [
        ("say nothing", ErrorKind::InvalidReply, 0),
        ("too long", ErrorKind::TooLarge, 0),
        ("rawResponse/completed", ErrorKind::InvalidReply, 1),
        ("thread/tokenUsage/updated", ErrorKind::InvalidReply, 2),
        ("drop the image", ErrorKind::Unsupported, 3),
    ];
    for (prompt, kind, interrupts) in cases {
        assert_eq!(ask(&codex, prompt).unwrap_err().kind, kind, "{prompt}");
        assert_eq!(stage.heard("turn/interrupt").len(), interrupts, "{prompt}");
    }
    drop(codex);
    assert_eq!((stage.heard("start").len(), stage.heard("thread/unsubscribe").len()), (1, 5));
}

fn a_retry_by_codex_is_not_the_end_and_is_not_repeated() {
    let stage = Stage::new("");
    let codex = stage.open();
    assert_eq!(ask(&codex, "retry, then answer").unwrap().model.unwrap(), "other");
    let error = ask(&codex, "retry, then fail").unwrap_err();
    assert_eq!((error.kind, error.permanent), (ErrorKind::Unavailable, true));
}
