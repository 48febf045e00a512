//! What the releases promised. Their programs recorded the files in `tests/fixtures/released`.

mod library;

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    path::PathBuf,
};

use serde_json::Value;

use crate::support::{Home, Run, project};

const RELEASES: [&str; 2] = ["177e6d1", "813faf3"];

fn fixture(name: &str) -> PathBuf {
    project().join("tests/fixtures/released").join(name)
}

fn recorded(release: &str, name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(fixture(release).join(name)).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn home() -> Home {
    let home = Home::new();
    for name in ["plugins.toml", "bill.txt", "a.png", "a.wav", "programs.toml"] {
        fs::copy(fixture(name), home.path(name)).unwrap();
    }
    symlink(fixture("answer.sh"), home.path("answer.sh")).unwrap();
    File::create(home.path("weights")).unwrap().set_len(65 << 20).unwrap();
    home
}

fn run(home: &Home, arguments: &[&str]) -> Run {
    Run::of(home.command(arguments).env("PATH", "").env("MEDIALENS_CONFIG", "plugins.toml"))
}

/// Whether `now` says all that `then` did. Objects may gain fields, and wording may change.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().all(|(key, then)| {
            let is_wording = matches!(key.as_str(), "message" | "hint" | "purpose" | "review");
            now.get(key).is_some_and(|now| is_wording || keeps(now, then))
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn replay(home: &Home, then: &Value) {
    let mut arguments = strings(&then["arguments"]);
    // The upgrade step for a program that counts on the columns.
    if arguments[0] == "extract"
        && arguments.contains(&"out.csv")
        && !arguments.contains(&"--evidence")
    {
        arguments.push("--no-evidence");
    }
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

/// A transcript that is made again from its kept replies tells of no calls.
fn without_calls(run: &Value) -> Value {
    let record = |line: &str| match serde_json::from_str(line) {
        Ok(Value::Object(mut record)) => {
            record.retain(|key, _| !matches!(key.as_str(), "usage" | "attempts"));
            format!("{}\n", Value::Object(record))
        }
        _ => line.into(),
    };
    let mut run = run.clone();
    if run["arguments"][0] == "transcribe" {
        run["output"] =
            String::from_iter(run["output"].as_str().unwrap().lines().map(record)).into();
    }
    run
}

fn with_cache(release: &str) -> Home {
    let (home, cache) = (home(), fs::read(fixture(release).join("answers.sqlite")).unwrap());
    home.write(home.root().join(".cache/medialens/answers.sqlite"), cache);
    // As if it had answered since the files were made.
    edit_cache(&home, "UPDATE answers SET used_at = unixepoch() + 1");
    home
}

fn edit_cache(home: &Home, statement: &str) {
    let cache = rusqlite::Connection::open(home.root().join(".cache/medialens/answers.sqlite"));
    cache.unwrap().execute(statement, []).unwrap();
}

#[test]
fn records_columns_and_exit_statuses_hold_under_a_configuration_with_every_setting() {
    for release in RELEASES {
        let home = home();
        recorded(release, "runs.jsonl").iter().for_each(|then| replay(&home, then));
    }
}

#[test]
fn answers_that_they_cached_are_served_without_a_call() {
    for release in RELEASES {
        let (home, paid) = (with_cache(release), recorded(release, "cached.jsonl"));
        paid.iter().for_each(|then| replay(&home, &without_calls(then)));
        let stats = run(&home, &["cache", "stats", "--json"]).ok().json();
        assert!(stats["answers"].as_u64().unwrap() >= paid.len() as u64);
    }
}

#[test]
fn what_was_cached_by_samples_of_a_file_counts_only_if_it_is_no_older_than_that() {
    let large = ["describe", "bill.txt", "--config", "programs.toml", "-p", "large", "--json"];
    let only_replies = "DELETE FROM answers WHERE length(key) = 32";
    for (edit, is_served) in [(only_replies, true), ("UPDATE answers SET used_at = 1", false)] {
        let home = with_cache("813faf3");
        edit_cache(&home, edit);
        assert_eq!(run(&home, &large).ok().json()["cached"] == true, is_served, "{edit}");
    }
}

#[test]
fn the_corrections_and_outputs_of_a_review_carry_on() {
    let home = home();
    for file in fs::read_dir(fixture("813faf3")).unwrap().flatten() {
        fs::copy(file.path(), home.path(file.file_name())).unwrap();
    }
    let extract = |inputs: &[&str], output: &str| {
        let schema = "vendor, status, total float, at {city}, items [name]";
        run(&home, &[&["extract", "--schema", schema, "-o", output], inputs].concat()).ok()
    };
    for output in ["bills.xlsx", "bills.csv", "bills.jsonl"] {
        let (stamp, kept) = (format!(".{output}.medialens"), output.replace('.', ".kept-1."));
        assert!(!extract(&["a.png", "bill.txt"], output).stderr.contains("kept"), "{output}");
        for name in [output, &stamp] {
            fs::copy(fixture("813faf3").join(name), home.path(name)).unwrap();
        }
        extract(&["bill.txt"], output).says(&["covers 1 input that this run lacks"]);
        assert!(
            fs::read(home.path(kept)).unwrap()
                == fs::read(fixture("813faf3").join(output)).unwrap()
        );
    }
    let record: Value =
        serde_json::from_slice(&fs::read(home.path("bills.jsonl")).unwrap()).unwrap();
    assert_eq!(
        (&record["data"]["total"], &record["corrected"][0]),
        (&7.25.into(), &"/total".into())
    );
}

#[test]
fn an_empty_transcript_or_a_models_marks_that_the_first_cached_are_asked_again() {
    let transcribe = ["transcribe", "a.wav", "-p", "hosted", "--language", "de"];
    let describe = ["describe", "a.png", "-p", "hosted"];
    for (said, arguments) in [("", &transcribe[..]), ("<|begin_of_box|>a", &describe)] {
        let home = with_cache("177e6d1");
        edit_cache(
            &home,
            &format!("UPDATE answers SET record = json_replace(record, '$.text', '{said}')"),
        );
        run(&home, arguments).exits(1).says(&["RELEASED_KEY is not set"]);
    }
}
