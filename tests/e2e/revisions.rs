//! No fix is hidden by the cache: what these jobs keep under a key never changes.
//!
//! `tests/fixtures/revisions/` has each key with its value. A change to a value needs a new key.

use std::{collections::BTreeMap, fs, os::unix::fs::symlink};

use serde_json::Value;

use crate::support::{
    Home, Run,
    pdf::{Pdf, text_at},
    pictures, project,
    stand_in::Tesseract,
};

/// Holds what the cache of `home` has to the fixture `name`. `revision` says what to raise.
/// Processors round differently, so fractions may differ by `tolerance`.
pub fn assert_pinned(home: &Home, name: &str, tolerance: f64, revision: &str) {
    let cache = rusqlite::Connection::open(home.root().join(".cache/medialens/answers.sqlite"));
    let (cache, select) = (cache.unwrap(), "SELECT lower(hex(key)), record FROM answers");
    let mut select = cache.prepare(select).unwrap();
    let rows = select.query_map([], |row| <(String, String)>::try_from(row)).unwrap().flatten();
    let kept = BTreeMap::<_, Value>::from_iter(rows.map(|(key, it)| (key, it.parse().unwrap())));

    let path = project().join(format!("tests/fixtures/revisions/{name}.txt"));
    let pinned = fs::read_to_string(&path).unwrap_or_default();
    let pinned = BTreeMap::from_iter(pinned.lines().filter_map(|line| line.split_once(' ')));
    for (key, now) in &kept {
        let Some(then) = pinned.get(&**key) else { continue };
        assert!(
            is_close(now, &then.parse().unwrap(), tolerance),
            "raise {revision}: {key} had\n{then}\nbut has\n{now}"
        );
    }
    let lines = String::from_iter(kept.iter().map(|(key, value)| format!("{key} {value}\n")));
    let path = path.display();
    assert!(kept.keys().eq(pinned.keys()), "if the new keys are meant, {path} becomes:\n{lines}");
}

fn is_close(now: &Value, then: &Value, tolerance: f64) -> bool {
    match (now, then) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b, tolerance))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_close(a, b, tolerance)))
                && a.len() == b.len()
        }
        _ if now.is_f64() => {
            now.as_f64().zip(then.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= tolerance)
        }
        _ => now == then,
    }
}

#[test]
fn what_a_model_is_sent_and_what_is_made_of_its_replies() {
    let home = Home::new();
    home.write(
        "c.toml",
        "[providers.command]\nlimits.max_text_chars = 200\noptions.accepts = ['image/png']\n\
        options.command = ['./reply.sh', '{prompt_file}', '{files}']",
    );
    symlink(project().join("tests/fixtures/revisions/reply.sh"), home.path("reply.sh")).unwrap();
    let page = text_at(72, 700, "Invoice 7710") + &text_at(72, 680, "Total 108.43");
    home.write("in/a.pdf", Pdf::default().page(&page).page(&text_at(72, 700, "Terms")).bytes());
    home.write("in/b.png", pictures::png(3000, 40));
    home.write("in/c.html", "<h1>Bill</h1><table><tr><th>Item<th>Price<tr><td>Tea<td>2.50</table>");
    home.write(
        "in/d.eml",
        "From: a@example.com\r\nSubject: Bill\r\nDate: 1 Mar 2026 09:00 +0000\r\n\r\nTea 2.50",
    );
    home.write("rows.csv", String::from_iter((10..45).map(|row| format!("row{row},{row}.50\n"))));
    let run =
        |args: &[&str]| home.run(&[args, &["--config", "c.toml", "-p", "command"]].concat()).ok();
    run(&["describe", "in"]);
    run(&[
        "extract",
        "rows.csv",
        "in/c.html",
        "--schema",
        "rows [name], sum",
        "--check",
        "sum == ''",
    ]);
    assert_pinned(
        &home,
        "requests",
        0.0,
        "`ANSWER_REVISION`, or for a key of 66 digits `REPLY_REVISION`",
    );
}

#[test]
fn what_is_made_of_tesseracts_readings() {
    let home = Home::new();
    home.write("a.png", pictures::png(640, 480));
    Run::of(home.command(&["read", "a.png"]).env("PATH", Tesseract::install(&home).folder())).ok();
    assert_pinned(&home, "tesseract", 1e-4, "`REVISION` in `read/tesseract`");
}
