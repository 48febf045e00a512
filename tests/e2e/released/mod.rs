//! What the first release promised. Its program recorded the files in `tests/fixtures/released`.

mod library;

use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::support::{Home, Run, project};

fn fixture(name: &str) -> PathBuf {
    project().join("tests/fixtures/released").join(name)
}

fn recorded(name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(fixture(name)).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn home() -> Home {
    let home = Home::new();
    for name in ["plugins.toml", "bill.txt", "a.png", "a.wav"] {
        fs::copy(fixture(name), home.path(name)).unwrap();
    }
    home
}

fn run(home: &Home, arguments: &[&str]) -> Run {
    Run::of(home.command(arguments).env("PATH", "").env("MEDIALENS_CONFIG", "plugins.toml"))
}

/// Whether `now` says all that `then` did. Objects may gain fields, and wording may change.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().all(|(key, then)| {
            let is_wording = matches!(key.as_str(), "message" | "hint" | "purpose");
            now.get(key).is_some_and(|now| is_wording || keeps(now, then))
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn replay(home: &Home, then: &Value) {
    let arguments = strings(&then["arguments"]);
    let now = run(home, &arguments).exits(then["status"].as_i64().unwrap() as i32);
    let expected = then["output"].as_str().unwrap();
    if arguments.contains(&"--json") {
        let expected = expected.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let expected = Value::from_iter(expected);
        assert!(keeps(&now.records().into(), &expected), "{arguments:?}: {expected}\n{now:#?}");
    } else if arguments.contains(&"out.csv") {
        assert_eq!(fs::read_to_string(home.path("out.csv")).unwrap(), expected, "{arguments:?}");
    } else {
        assert_eq!(now.stdout, expected, "{arguments:?}");
    }
}

#[test]
fn every_command_still_has_its_flags() {
    let home = home();
    for then in recorded("flags.jsonl") {
        let command = then["command"].as_str().unwrap();
        let help = run(&home, &Vec::from_iter(command.split(' ').chain(["-h"]))).ok().stdout;
        for flag in strings(&then["flags"]) {
            let is_listed = |line: &str| {
                let rest = format!("{line} ").split_once(flag).map(|(_, rest)| rest.to_owned());
                rest.is_some_and(|rest| flag.ends_with('<') || rest.starts_with([' ', '.']))
            };
            assert!(help.lines().any(is_listed), "`{command}` lost {flag}");
        }
    }
}

#[test]
fn records_columns_and_exit_statuses_hold_under_a_configuration_with_every_setting() {
    let home = home();
    recorded("runs.jsonl").iter().for_each(|then| replay(&home, then));
}

#[test]
fn answers_that_it_cached_are_served_without_a_call() {
    let home = home();
    let cache = home.root().join(".cache/medialens/answers.sqlite");
    home.write(cache, fs::read(fixture("answers.sqlite")).unwrap());
    let paid = recorded("cached.jsonl");
    paid.iter().for_each(|then| replay(&home, then));
    let stats = run(&home, &["cache", "stats", "--json"]).ok().json();
    assert!(stats["answers"].as_u64().unwrap() >= paid.len() as u64);
}

#[test]
fn an_empty_transcript_or_a_models_marks_that_it_cached_are_asked_again() {
    let transcribe = ["transcribe", "a.wav", "-p", "hosted", "--language", "de"];
    let describe = ["describe", "a.png", "-p", "hosted"];
    for (said, arguments) in [("", &transcribe[..]), ("<|begin_of_box|>a", &describe)] {
        let home = home();
        let cache = home.root().join(".cache/medialens/answers.sqlite");
        let cache = home.write(cache, fs::read(fixture("answers.sqlite")).unwrap());
        let rewrite = "UPDATE answers SET record = json_replace(record, '$.text', ?1)";
        rusqlite::Connection::open(cache).unwrap().execute(rewrite, [said]).unwrap();
        run(&home, arguments).exits(1).says(&["RELEASED_KEY is not set"]);
    }
}
