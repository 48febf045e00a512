//! `understand --lines`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    sync::{Arc, Barrier},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::{
    fetching::assert_fails,
    messages::{ALLOW_LOOPBACK, replying, understand},
    support::{
        Home,
        pictures::png,
        server::{Server, response},
    },
};

const SIDECAR: [&str; 4] = ["understand", "--provider", "echo", "--lines"];

#[test]
fn the_sidecar_answers_every_line_even_a_bad_one() {
    let home = replying("WORDS");
    let long = json!({"id": 5, "message": "a".repeat(5 << 20)}).to_string();
    let lines = [
        "\u{feff}{\"id\": {\"chat\": 1}, \"message\": \"MEDIA:a.png\"}\r",
        "",
        "not json",
        r#"{"id": "b", "text": "hi"}"#,
        &long,
        &"x".repeat(33 << 20),
        r#"{"id": 7, "message": "\\ud83d \ud83d\ude00 \ud83d"}"#,
    ];
    let answers = home.run_with_stdin(&SIDECAR, lines.join("\n")).exits(1).records();
    let answer = |id: Value| answers.iter().find(|answer| answer["id"] == id).unwrap();
    assert_eq!(answers.len(), 6);
    assert_eq!(answer(json!({"chat": 1}))["records"][0]["text"], "WORDS");
    assert_eq!(answer(json!(7))["text"], "\\ud83d 😀 \u{fffd}");
    assert_fails(answer(json!("b")), "config", &["line 4", "message"]);
    assert_fails(answer(json!(5)), "too_large", &["4 MiB"]);
    assert_fails(answer(Value::Null), "config", &["line 3"]);
}

#[test]
fn the_sidecar_names_the_keys_that_it_does_not_know() {
    let lines = r#"{"id": 1, "message": "hi", "provder": 1e999}
        {"id": 2, "message": "hi"}"#;
    let run = Home::new().run_with_stdin(&SIDECAR, lines).ok();
    let mut answers = run.records();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert_eq!(answers[0]["notes"], json!(["ignored the unknown key `provder`"]));
    assert_eq!((&answers[0]["text"], answers[1].get("notes")), (&json!("hi"), None));
}

#[test]
fn only_the_sidecar_takes_a_data_url() {
    let home = replying("WORDS");
    let message = format!("Look: MEDIA:data:image/png;base64,{} ok?", STANDARD.encode(png(4, 4)));
    assert_eq!(understand(&home, &[&message]).ok().stdout.trim_end(), message);
    assert_eq!(home.run(&["parse", &message]).ok().json()["text"], message);

    let line = json!({"message": message}).to_string();
    let ask = || home.run_with_stdin(&SIDECAR, &line);
    let answer = ask().ok().json();
    assert!(answer["text"].as_str().unwrap().starts_with("Look: ok?\n\n[Image]"), "{answer}");
    assert_eq!(answer["records"][0]["source"], "data:image/png;base64,…");
    assert_eq!(answer["records"][0]["text"], "WORDS");
    home.config("limits.max_image_bytes = 20");
    assert_fails(&ask().exits(1).json()["records"][0], "too_large", &["max_image_bytes"]);
}

#[test]
fn the_sidecar_does_not_make_a_quick_message_wait_for_a_slow_one() {
    let release = Arc::new(Barrier::new(2));
    let held = release.clone();
    let server = Server::start(move |_| {
        held.wait();
        response(200, &[], png(2, 2))
    });
    let home = Home::new();
    let mut command = home.config(ALLOW_LOOPBACK).command(&SIDECAR);
    let mut sidecar = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = sidecar.stdin.take().unwrap();
    let mut answers = BufReader::new(sidecar.stdout.take().unwrap()).lines();
    let mut next_id = || answers.next().unwrap().unwrap().parse::<Value>().unwrap()["id"].take();

    writeln!(stdin, "{}", json!({"id": "slow", "message": format!("MEDIA:{}", server.url("/"))}))
        .unwrap();
    writeln!(stdin, "{}", json!({"id": "quick", "message": "hi"})).unwrap();
    assert_eq!(next_id(), "quick");
    drop(stdin);
    release.wait();
    assert_eq!(next_id(), "slow");
    assert!(sidecar.wait().unwrap().success());
}
