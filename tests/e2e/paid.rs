//! An answer that was paid for is kept, and is the right one.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    process::Command,
    sync::{Arc, Barrier},
    time::SystemTime,
};

use serde_json::Value;

use crate::{
    batch::reader,
    providers::mock::{self, User},
    support::{
        Home, Run,
        pdf::{Pdf, text_at},
        pictures, project,
        running::Running,
        server::{Server, response},
        stand_in::Tesseract,
    },
};

const TOTAL: [&str; 7] = ["extract", "a.png", "-p", "p", "--json", "--schema", "total float"];

#[test]
fn outside_programs_evidence_and_a_failure_of_ocr_cost_no_second_call() {
    let server = mock::answering(&[r#"{"total": 9.5}"#]);
    let user = User::of("openai", &server);
    let tesseract = Tesseract::install(&user.0);
    let run = |more: &[&str]| {
        Run::of(user.command(&[&TOTAL[..], more].concat()).env("PATH", tesseract.folder()))
            .ok()
            .json()
    };
    let status = || run(&["--evidence"])["evidence"]["/total"]["status"].clone();

    tesseract.set_broken(true);
    assert_eq!(status(), "unchecked");
    tesseract.set_broken(false);
    assert_eq!(status(), "found");
    let readings = tesseract.calls();
    assert!(
        Command::new("touch")
            .args(["-t", "200101010000"])
            .arg(&tesseract.0)
            .status()
            .unwrap()
            .success()
    );
    fs::hard_link(&tesseract.0, tesseract.0.with_file_name("vips")).unwrap();
    assert_eq!((status(), tesseract.calls()), ("found".into(), readings));
    assert_eq!(run(&["--no-evidence"])["evidence"], Value::Null);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_cache_serves_another_machine_with_another_copy_of_the_plugin() {
    let server = reader();
    let user = User::of("openai", &server);
    user.describe();
    // There the plugin is linked in, and the picture has another name.
    let other = Home::new();
    other.config(mock::provider("p", "openai", &server)).write("b.png", pictures::png(64, 48));
    let file = ".cache/medialens/answers.sqlite";
    other.write(other.root().join(file), fs::read(user.0.root().join(file)).unwrap());
    assert_eq!(other.run(&["describe", "b.png", "-p", "p", "--json"]).ok().json()["cached"], true);
}

#[test]
fn a_recording_that_changes_while_it_is_read_fails_and_leaves_nothing_under_its_old_hash() {
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    let server = Server::start(move |request| {
        if request.index == 0 {
            theirs.wait();
            theirs.wait();
        }
        mock::answer(request, &format!("take {}", request.index))
    });
    let user = User::of("openai", &server);
    let sound = fs::read(project().join("tests/fixtures/released/a.wav")).unwrap();
    let file = File::options().write(true).open(user.0.write("a.wav", &sound)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let running = Running::start(&mut user.command(&["transcribe", "a.wav", "-p", "p", "--json"]));
    meeting.wait();
    file.write_all_at(&[0; 999], 999).unwrap();
    meeting.wait();
    let record = running.finish().exits(1).says(&["changed while"]).json();
    assert_eq!((&record["error"]["kind"], &record["text"]), (&"fetch_failed".into(), &Value::Null));
    assert_eq!(user.run(&["cache", "stats", "--json"]).ok().json()["answers"], 0);
}

#[test]
fn a_firewall_that_refuses_one_file_fails_that_file_on_every_run() {
    let disliked = medialens_plugin_api::Media::new(
        medialens::MediaKind::Image,
        "",
        "",
        &pictures::png(32, 32),
    )
    .base64();
    let server = Server::start(move |request| match mock::body(request).contains(&disliked) {
        true => {
            response(403, &[("content-type", "text/html")], "<html><title>Blocked</title></html>")
        }
        false => mock::answer(request, "fine"),
    });
    let user = User::of("openai", &server);
    user.many(30);
    for _ in 0..2 {
        user.run(&["describe", "many", "-p", "p", "-j", "1", "-o", "out.csv"])
            .exits(1)
            .says(&["29 succeeded", "1 failed"]);
        assert_eq!(fs::read_to_string(user.0.path("out.csv")).unwrap().lines().count(), 31);
    }
}

#[test]
fn a_provider_that_refuses_every_file_stops_the_run() {
    let server = Server::start(|_| mock::failure(403, "no access"));
    let user = User::of("openai", &server);
    user.many(30);
    user.run(&["describe", "many", "-p", "p", "-j", "1"]).exits(1).says(&["stopped"]);
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn pages_that_were_left_out_reach_a_person_also_from_the_cache() {
    let server = reader();
    let user = User::of("openai", &server);
    let long = (1..=51)
        .fold(Pdf::default(), |pdf, page| pdf.page(&text_at(72, 400, &format!("Leaf {page}"))));
    user.0.write("in/long.pdf", long.bytes());
    user.0.write("in/short.txt", "Kiosk");
    let extract = |input| {
        user.run(&["extract", input, "-p", "p", "--schema", "vendor", "-o", "out.csv"]).ok()
    };
    extract("in/long.pdf").says(&["warning: left out page 51 of 51"]);
    extract("in").says(&[
        "(1 cached)",
        "1 record with content left out",
        "in/long.pdf: left out page 51",
    ]);
}

#[test]
fn the_cache_can_be_cleared_on_a_full_disk() {
    let server = reader();
    let user = User::of("openai", &server);
    user.describe();
    let plain = user.command(&["cache", "clear", "--json"]);
    let mut cramped = Command::new("sh");
    cramped.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$@""#, "sh"]);
    cramped.arg(plain.get_program()).args(plain.get_args()).env_clear().env("HOME", user.0.root());
    assert_eq!(Run::of(&mut cramped).ok().json()["removed"], 1);
    assert_eq!(user.describe()["cached"], Value::Null);
}

#[test]
fn a_huge_list_is_refused_without_being_read() {
    let home = Home::new();
    File::create(home.path("list")).unwrap().set_len(300 << 20).unwrap();
    home.run(&["describe", "--from", "list", "-p", "echo"]).exits(2).says(&["300 MiB", "256 MiB"]);
}
