//! Deaths, deadlines and clearing up.

use std::{env, fs, process::Command, thread, time::Duration};

use medialens_plugin_api::ErrorKind;

use crate::stage::{Stage, ask, eventually};

tests![
    the_server_outlives_the_thread_that_started_it,
    a_death_in_mid_turn_can_be_retried_on_a_new_server,
    a_deadline_interrupts_the_turn_and_keeps_the_server,
    a_deadline_kills_a_server_that_is_stuck,
    cancelling_ends_everything_at_any_step,
    a_host_killed_outright_leaves_no_process_and_no_folder,
];

fn the_server_outlives_the_thread_that_started_it() {
    let stage = Stage::new("");
    let codex = stage.open();
    for _ in 0..3 {
        thread::scope(|scope| scope.spawn(|| ask(&codex, "hello")).join().unwrap()).unwrap();
    }
    assert_eq!(stage.heard("start").len(), 1);
    drop(codex);
    stage.assert_cleared();
}

fn a_death_in_mid_turn_can_be_retried_on_a_new_server() {
    let stage = Stage::new("");
    let codex = stage.open();
    let error = ask(&codex, "die").unwrap_err();
    assert_eq!((error.kind, error.permanent), (ErrorKind::Unavailable, false));
    assert_eq!(error.message, "Codex exited: out of memory");
    assert_eq!(ask(&codex, "again").unwrap().text, "again");
    assert_eq!(stage.heard("start").len(), 2);
    assert!(!stage.private_home().exists());
}

fn a_deadline_interrupts_the_turn_and_keeps_the_server() {
    let stage = Stage::new("");
    let codex = stage.open();
    codex.ready(None).unwrap();
    let codex = codex.timeout(Duration::from_secs(2));
    assert_eq!(ask(&codex, "wait").unwrap_err().kind, ErrorKind::Timeout);
    assert_eq!(stage.heard("turn/interrupt")[0]["turnId"], "turn");
    ask(&codex.timeout(Duration::from_secs(60)), "again").unwrap();
    assert_eq!(stage.heard("start").len(), 1);
}

fn a_deadline_kills_a_server_that_is_stuck() {
    for (quirk, prompt) in [("", "hang"), ("stuck when ready", "hello")] {
        let stage = Stage::new(quirk);
        let codex = stage.open();
        codex.ready(None).unwrap();
        let codex = codex.timeout(Duration::from_secs(2));
        assert_eq!(ask(&codex, prompt).unwrap_err().kind, ErrorKind::Timeout);
        stage.assert_cleared();
    }
}

fn cancelling_ends_everything_at_any_step() {
    let cases = [
        ("stuck at start", "hello", "initialize"),
        ("", "wait", "turn/start"),
        ("", "hang", "turn/start"),
    ];
    for (quirk, prompt, step) in cases {
        let stage = Stage::new(quirk);
        let codex = stage.open();
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    assert_eq!(ask(&codex, prompt).unwrap_err().kind, ErrorKind::Cancelled)
                });
            }
            stage.await_call(step);
            codex.cancel();
        });
        stage.assert_cleared();
        assert_eq!(stage.heard("turn/interrupt").is_empty(), prompt != "wait");
    }
}

fn a_host_killed_outright_leaves_no_process_and_no_folder() {
    let stage = Stage::new("");
    let temporary = stage.path().join("tmp");
    fs::create_dir(&temporary).unwrap();
    let mut host = Command::new(env::current_exe().unwrap());
    host.arg("--host").arg(stage.path()).arg("hang").env("TMPDIR", &temporary);
    let mut host = host.spawn().unwrap();
    stage.await_call("turn/start");
    assert!(stage.private_home().starts_with(temporary.canonicalize().unwrap()));
    host.kill().unwrap();
    host.wait().unwrap();
    stage.await_exit();
    eventually("the removal of its folder", || fs::read_dir(&temporary).unwrap().count() == 0);
}
