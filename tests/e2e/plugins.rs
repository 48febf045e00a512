//! Finding and loading plugin files, good and bad.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, library, pictures};

const ECHO: &str = "medialens_plugin_echo";

/// Each fixture that cannot be loaded, its id if it has one, and what is said of it.
const BROKEN: [(&str, Option<&str>, &str); 5] = [
    ("fixture_no_plugin", None, "not a medialens plugin"),
    ("fixture_other_abi", Some("other_abi"), "built for plugin ABI 999"),
    ("fixture_wrong_layout", Some("wrong_layout"), "its functions do not match"),
    ("fixture_manifest_panic", Some("manifest_panic"), "panicked: no manifest today"),
    ("fixture_load_crash", Some("load_crash"), "SIGABRT"),
];

fn listed(home: &Home, field: &str, value: impl serde::Serialize) -> Value {
    let records = home.run(&["plugin", "list", "--json"]).ok().records();
    let found = records.iter().find(|record| record[field] == json!(value));
    found.unwrap_or_else(|| panic!("no such {field} in {records:#?}")).clone()
}

/// A copy of echo's library, changed in a way that shows in its answers.
fn marked_echo() -> Vec<u8> {
    let mut bytes = fs::read(library(ECHO)).unwrap();
    let (old, new) = (b"echo has no tokens", b"FILE has no tokens");
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes[at..][..new.len()].copy_from_slice(new);
    bytes
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a system that loads unsigned libraries")]
fn a_file_answers_in_place_of_the_linked_plugin_under_any_name() {
    let home = Home::new();
    home.write("a.png", pictures::png(16, 16));
    let ask = || home.run(&["describe", "a.png", "-p", "echo", "--max-tokens", "9"]).ok();
    ask().says(&["echo has no tokens"]);
    assert_eq!(listed(&home, "id", "echo")["path"], Value::Null);

    let file = home.write(home.plugin_dir().join("Renamed.SO"), marked_echo());
    ask().says(&["FILE has no tokens"]);
    assert_eq!(listed(&home, "id", "echo")["path"], json!(file));

    home.config("[providers.echo]\nisolate = true");
    ask().says(&["FILE has no tokens"]);
}

#[test]
fn each_bad_file_gets_one_line_and_harms_no_other() {
    let home = Home::new();
    home.write("a.png", pictures::png(16, 16));
    home.install("fixture_unruly");
    let whole = fs::read(library(ECHO)).unwrap();
    let junk = [("junk.so", &b"hello"[..]), ("empty.dylib", b""), ("cut.so", &whole[..4096])];
    let junk = junk.map(|(name, bytes)| home.write(home.plugin_dir().join(name), bytes));
    let broken = BROKEN.map(|(name, _, cause)| (home.install(name), cause));
    home.write(home.plugin_dir().join("README.txt"), "not a library, and not meant as one");

    let list = home.run(&["plugin", "list"]).ok().stdout;
    assert!(list.contains(home.plugin_dir().to_str().unwrap()) && !list.contains("README"));
    for (path, cause) in junk.map(|path| (path, "not a")).into_iter().chain(broken) {
        let lines = Vec::from_iter(list.lines().filter(|it| it.contains(path.to_str().unwrap())));
        assert!(matches!(lines[..], [line] if line.contains(cause)), "{path:?} in {list}");
        assert_eq!(listed(&home, "path", path)["error"]["kind"], "plugin_failed");
    }
    assert_eq!(listed(&home, "id", "unruly")["tasks"], json!(["describe", "extract"]));
    assert_eq!(home.run(&["describe", "a.png", "-p", "unruly"]).ok().stdout, "behaved\n");
}

#[test]
fn a_plugin_that_cannot_be_loaded_says_why_when_it_is_used() {
    let home = Home::new();
    home.write("a.png", pictures::png(16, 16));
    for (name, id, cause) in BROKEN {
        let path = home.install(name);
        let path = path.to_str().unwrap();
        home.config(if id == Some("load_crash") {
            "[providers.load_crash]\nisolate = true"
        } else {
            ""
        });
        home.run(&["plugin", "inspect", path]).exits(1).says(&[path, cause]);
        if let Some(id) = id {
            let run = home.run(&["describe", "a.png", "-p", id, "--json"]).exits(1);
            assert_eq!(run.says(&[path, cause]).json()["error"]["kind"], "plugin_failed");
        }
    }
}

#[test]
fn the_first_folder_wins_a_duplicate_id() {
    let home = Home::new();
    let second = home.install(ECHO);
    let first = home.root().join(".config/medialens/mine/echo.so");
    home.write(&first, fs::read(&second).unwrap());
    home.config("plugin_dirs = ['mine', './mine', 'absent']");

    assert_eq!(listed(&home, "id", "echo")["path"], json!(first));
    let list = home.run(&["plugin", "list"]).ok().stdout;
    assert_eq!(list.matches("duplicate id `echo`").count(), 1, "{list}");
    assert!(list.contains("absent (not there)"), "{list}");
    assert_eq!(listed(&home, "path", second)["status"], "error");
}

#[test]
fn inspect_shows_tasks_options_and_the_limits_as_configured() {
    let home = Home::new();
    let path = home.install(ECHO);
    home.config("[providers.small]\nplugin = 'echo'\nlimits.max_side = 300");
    let record = home.run(&["plugin", "inspect", "small", "--json"]).ok().json();
    assert_eq!((&record["id"], &record["path"]), (&json!("echo"), &json!(path)));
    assert_eq!(record["limits"]["describe"]["max_side"], 300);

    let shown = home.run(&["plugin", "inspect", path.to_str().unwrap()]).ok().stdout;
    assert!(shown.contains("transcribe: image") && shown.contains("replies"), "{shown}");
    home.run(&["plugin", "inspect", "ecoh"]).exits(2).says(&["did you mean `echo`"]);
}
