//! `plugin new`, `plugin check` and `plugin install`.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    os::unix::fs::MetadataExt,
    path::Path,
    process::Command,
};

use serde_json::{Value, json};

use crate::support::{
    Home, Run, library, pictures, project,
    server::{Server, response},
};

fn plugin(home: &Home, verb: &str, crate_name: &str, flags: &[&str]) -> Command {
    let mut command = home.command(&["plugin", verb, "--json"]);
    command.arg(library(crate_name)).args(flags);
    command
}

fn check(crate_name: &str, flags: &[&str]) -> Run {
    Run::of(&mut plugin(&Home::new(), "check", crate_name, flags))
}

/// The names of the checks that ended with this status.
fn with_status(run: &Run, status: &str) -> Vec<String> {
    let records = run.records().into_iter().filter(|record| record["status"] == status);
    records.map(|record| record["check"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_fails_first_at(run: Run, name: &str, cause: &str) {
    let run = run.exits(1);
    let first = run.records().into_iter().find(|record| record["status"] == "error").unwrap();
    assert_eq!(first["check"], name, "{run:#?}");
    assert!(first["error"]["message"].as_str().unwrap().contains(cause), "{run:#?}");
}

fn installed(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.plugin_dir()).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn check_passes_every_bundled_plugin() {
    for folder in fs::read_dir(project().join("plugins")).unwrap() {
        let id = folder.unwrap().file_name().into_string().unwrap();
        let home = Home::new();
        let mut command = plugin(&home, "check", &format!("medialens_plugin_{id}"), &[]);
        let passed = with_status(&Run::of(command.env("PATH", "")).ok(), "ok");
        assert_eq!(passed[..3], ["abi", "manifest", "options"], "{id}");
        let can_act = ["codex", "command"].contains(&&*id);
        assert_eq!(passed.iter().any(|it| it == "describe" || it == "ocr"), !can_act, "{id}");
        assert!(!home.root().join(".cache").exists(), "{id} downloaded something");
    }
}

#[test]
fn check_names_each_part_of_the_contract() {
    let names = "abi manifest options limits ready describe extract transcribe unknown-fields \
                 cancellation overlap";
    assert_eq!(with_status(&check("medialens_plugin_echo", &[]).ok(), "ok").join(" "), names);
    check("fixture_frozen", &[]).ok();
    check("fixture_appended", &["--live"]).ok();
}

#[test]
fn check_fails_a_library_that_cannot_be_loaded() {
    for (fixture, name, cause) in [
        ("fixture_absent", "abi", "no such file"),
        ("fixture_no_plugin", "abi", "not a medialens plugin"),
        ("fixture_other_abi", "abi", "built for plugin ABI 999"),
        ("fixture_wrong_layout", "abi", "its functions do not match"),
        ("fixture_load_crash", "abi", "SIGABRT"),
        ("fixture_manifest_panic", "manifest", "no manifest today"),
    ] {
        assert_fails_first_at(check(fixture, &[]), name, cause);
    }
}

#[test]
fn a_crash_or_a_hang_is_the_result_of_one_check() {
    check("fixture_unruly", &["--live"]).ok();
    for (fault, during, name, cause) in [
        ("panic", "run", "describe", "panicked: on request"),
        ("segfault", "run", "describe", "SIGSEGV"),
        ("exit", "run", "describe", "exit status: 0"),
        ("garbage", "run", "describe", "malformed message"),
        ("abort", "open", "options", "SIGABRT"),
        ("abort", "close", "options", "SIGABRT"),
        ("panic", "limits", "limits", "panicked"),
        ("ignore_deadline", "open", "options", "no answer within 3 s"),
    ] {
        let options = json!({"fault": fault, "during": during}).to_string();
        let timeout = if fault == "ignore_deadline" { "3" } else { "60" };
        let flags = ["--live", "--timeout", timeout, "--options", &options];
        assert_fails_first_at(check("fixture_unruly", &flags), name, cause);
    }
}

#[test]
fn check_finds_the_flaws_that_ordinary_calls_do_not_show() {
    let home = Home::new();
    for (flaw, name, cause) in [
        ("no_kinds", "manifest", "`describe` takes no kind of media"),
        ("bad_schema", "options", "`table` is not a type"),
        ("accepts_nothing", "limits", "accepts no type"),
        ("hides_cancellation", "cancellation", "as `unavailable`"),
        ("one_at_a_time", "overlap", "calls never overlap"),
    ] {
        let run = Run::of(plugin(&home, "check", "fixture_careless", &[]).env("CARELESS", flaw));
        assert_eq!(with_status(&run, "error"), [name]);
        assert_fails_first_at(run, name, cause);
    }
}

#[test]
fn only_a_live_check_reaches_a_server() {
    let (home, server) = (Home::new(), Server::start(|_| response(404, &[], "")));
    let options = json!({"url": server.url("/")}).to_string();
    let mut command = plugin(&home, "check", "fixture_careless", &["--options", &options]);
    command.env("CARELESS_KEY", "open sesame");
    assert!(Run::of(&mut command).ok().stdout.contains("stopped cleanly without a secret"));
    assert_eq!(server.requests().len(), 0);

    Run::of(command.arg("--live")).ok();
    assert!(server.requests().iter().any(|sent| sent.header("x-key") == Some("open sesame")));
}

#[test]
fn only_a_live_check_lets_a_plugin_start_its_program() {
    let home = Home::new();
    let trace = home.path("started");
    let program = home.write("program", format!(": > '{}'\necho hello\n", trace.display()));
    let options = json!({"command": ["/bin/sh", program, "{file}"]}).to_string();
    let mut command = plugin(&home, "check", "medialens_plugin_command", &["--options", &options]);
    assert!(with_status(&Run::of(&mut command).ok(), "skipped").contains(&"describe".into()));
    assert!(!trace.exists());

    assert!(with_status(&Run::of(command.arg("--live")).ok(), "ok").contains(&"describe".into()));
    assert!(trace.exists());
}

#[test]
fn install_replaces_an_older_version_without_touching_its_bytes() {
    let home = Home::new();
    home.write("a.png", pictures::png(16, 16));
    let install = || Run::of(&mut plugin(&home, "install", "fixture_careless", &[])).ok().json();
    let name = format!("{DLL_PREFIX}medialens_plugin_careless{DLL_SUFFIX}");
    assert_eq!(install()["path"], json!(home.plugin_dir().join(&name)));
    assert_eq!(home.run(&["describe", "a.png", "-p", "careless"]).ok().stdout, "fine\n");

    let renamed = home.plugin_dir().join("a.so");
    fs::rename(home.plugin_dir().join(name), &renamed).unwrap();
    let older = fs::File::open(&renamed).unwrap();
    install();
    assert_eq!(installed(&home), ["a.so"]);
    assert_ne!(older.metadata().unwrap().ino(), fs::metadata(&renamed).unwrap().ino());
}

#[test]
fn install_leaves_nothing_of_a_library_that_fails() {
    let home = Home::new();
    Run::of(&mut plugin(&home, "install", "fixture_no_plugin", &[])).exits(1);
    Run::of(plugin(&home, "install", "fixture_careless", &[]).env("CARELESS", "one_at_a_time"))
        .exits(1)
        .says(&["was not installed", "`overlap`"]);
    assert_eq!(installed(&home), [""; 0]);
}

#[test]
fn install_warns_when_an_earlier_folder_wins() {
    let home = Home::new();
    let winner = home.root().join(".config/medialens/mine/careless.so");
    home.write(&winner, fs::read(library("fixture_careless")).unwrap());
    home.config("plugin_dirs = ['mine']");
    let run = Run::of(&mut plugin(&home, "install", "fixture_careless", &[]));
    run.ok().says(&[winner.to_str().unwrap(), "is used instead"]);
}

#[test]
fn new_writes_a_short_safe_plugin_and_never_overwrites() {
    let home = Home::new();
    let new = ["plugin", "new", "a/My-OCR", "--json", "--api-path", project().to_str().unwrap()];
    assert_eq!(home.run(&new).ok().json()["id"], "my_ocr");
    let read = |name| fs::read_to_string(home.path("a/My-OCR").join(name)).unwrap();
    let source = read("src/lib.rs");
    assert!(source.lines().count() <= 30 && !source.contains("unsafe"), "{source}");
    let manifest: Value = toml::from_str(&read("Cargo.toml")).unwrap();
    let api = project().join("plugin-api").canonicalize().unwrap();
    assert_eq!(manifest["dependencies"]["medialens-plugin-api"]["path"], json!(api));

    home.run(&new).exits(2).says(&["already exists"]);
    for name in ["3d", "two words", "api", ".."] {
        home.run(&["plugin", "new", name]).exits(2).says(&["cannot name a plugin"]);
    }
    home.run(&["plugin", "new", "b", "--api-path", "a"]).exits(2).says(&["--api-path"]);
    assert!(!home.path("b").exists());
}

#[test]
#[ignore = "needs a package registry, and compiles the API's dependencies again"]
fn a_new_plugin_builds_passes_its_test_installs_and_answers() {
    let home = Home::new();
    home.run(&["plugin", "new", "my-ocr", "--api-path", project().to_str().unwrap()]).ok();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-plugin");
    let cargo = |verb| {
        let mut cargo = Command::new(env!("CARGO"));
        Run::of(cargo.arg(verb).current_dir(home.path("my-ocr")).env("CARGO_TARGET_DIR", &target))
    };
    assert!(cargo("test").ok().stdout.contains("describes_an_image ... ok"));
    assert!(!cargo("build").ok().stderr.contains("warning"));

    let built = target.join(format!("debug/{DLL_PREFIX}medialens_plugin_my_ocr{DLL_SUFFIX}"));
    home.run(&["plugin", "install", built.to_str().unwrap()]).ok();
    home.write("a.png", pictures::png(16, 16));
    let answer = home.run(&["describe", "a.png", "-p", "my_ocr"]).ok().stdout;
    assert!(answer.starts_with("image/png, "), "{answer}");
}
