//! Programs as providers.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::mock::{KEY, User, outcomes};
use crate::support::Run;

/// A user whose provider `p` runs `script`, which lies beside the configuration file.
pub fn scripted(script: &str, arguments: &[&str]) -> User {
    let command = json!([&["sh", "read.sh"], arguments].concat());
    let user =
        User::with(&format!("[providers.p]\nplugin = 'command'\noptions.command = {command}"));
    rewrite(&user, script);
    user
}

fn rewrite(user: &User, script: &str) {
    user.0.write(user.0.root().join(".config/medialens/read.sh"), script);
}

#[test]
fn a_program_gets_the_image_and_the_schema_and_is_held_to_it() {
    let script = r#"case $2 in *'"total"'*) test -s "$1" && echo '{"total": 3}'; esac"#;
    let user = scripted(script, &["{file}", "{schema}"]);
    assert_eq!(user.extract("total int")["data"], json!({"total": 3}));
    assert_eq!(outcomes(&user.extract("total bool")), ["schema_mismatch"; 3]);
}

#[test]
fn a_users_words_stay_one_argument_of_text() {
    let user = scripted(r#"printf '%s<%s>' $# "$1""#, &["{prompt}"]);
    let record = user.record(&["describe", "a.png", "--prompt=-rf {file}; $(id) 'a' \"b\""]);
    assert_eq!(record["text"], "1< -rf {file}; $(id) 'a' \"b\">");
}

#[test]
fn a_text_file_reaches_a_program_that_takes_a_prompt_and_no_other() {
    for (arguments, expected) in [(&["{prompt}", "{file}"][..], "ok"), (&["{file}"], "error")] {
        let user = scripted(r#"printf %s "$1""#, arguments);
        user.0.write("a.txt", "Total due: 3");
        let record = user.record(&["describe", "a.txt"]);
        assert_eq!(record["status"], expected, "{record}");
        assert_eq!(record["text"].to_string().contains("Total due: 3"), expected == "ok");
    }
}

#[test]
fn a_changed_script_is_not_answered_from_the_cache() {
    let user = scripted("echo one", &["{file}"]);
    assert_eq!(user.describe()["text"], "one");
    rewrite(&user, "echo another");
    assert_eq!(user.describe()["text"], "another");
}

#[test]
fn a_failure_quotes_the_program_but_not_its_key() {
    let user = scripted(r#"echo "bad key $TOOL_API_KEY" >&2; exit 3"#, &[]);
    let mut command = user.command(&["describe", "a.png", "--provider", "p"]);
    let run = Run::of(command.env("TOOL_API_KEY", KEY)).exits(1);
    assert!(!run.says(&["a.png", "status 3: bad key"]).stderr.contains(KEY));
}

#[test]
fn a_program_beside_the_configuration_runs_by_its_relative_path() {
    let user = User::with("");
    user.0.write("setup/plugins.toml", "providers.command.options.command = ['./read']");
    let program = user.0.write("setup/read", "#!/bin/sh\necho read");
    let args = ["describe", "a.png", "--provider", "command", "--config", "setup/plugins.toml"];
    assert!(user.run(&args).stderr.contains("not an executable file"));
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(user.run(&args).ok().stdout, "read\n");
}

#[test]
fn the_unconfigured_provider_says_what_to_set() {
    let run = User::with("").run(&["describe", "a.png", "--provider", "command"]);
    assert_ne!(run.says(&["[providers.command.options]"]).status, Some(0));
}

#[test]
fn an_interrupt_ends_the_program_and_removes_its_files() {
    let user = scripted(r#"exec 3>"$HOME/fifo"; (sleep 30; echo alive >&3) & wait"#, &["{file}"]);
    let (fifo, temporary) = (user.0.root().join("fifo"), user.0.root().join("tmp"));
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    fs::create_dir(&temporary).unwrap();
    let mut command = user.command(&["describe", "a.png", "--provider", "p"]);
    let mut child = command.env("TMPDIR", &temporary).stderr(Stdio::null()).spawn().unwrap();

    // Opening waits for the script to start, and reading for all of its processes to end.
    let held = fs::File::open(&fifo).unwrap();
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(std::io::read_to_string(held).unwrap(), "");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}
