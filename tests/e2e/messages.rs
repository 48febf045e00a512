//! `parse` and `understand`, and what a message may and may not reach.

use std::{
    os::unix::{fs::symlink, net::UnixListener},
    sync::Barrier,
};

use rustix::fs::{CWD, FileType, Mode, mknodat};
use serde_json::{Value, json};

use crate::{
    fetching::assert_fails,
    support::{
        Home, Run,
        pictures::png,
        server::{Server, response},
    },
};

const UNDERSTAND: [&str; 3] = ["understand", "--provider", "echo"];
pub const ALLOW_LOOPBACK: &str = "fetch.allowed_hosts = ['127.0.0.1']";

pub fn understand(home: &Home, args: &[&str]) -> Run {
    home.run(&[&UNDERSTAND, args].concat())
}

/// The record for a message that names only `reference`.
fn record(home: &Home, reference: &str) -> Value {
    understand(home, &["--json", &format!("MEDIA:{reference}")]).json()["records"][0].take()
}

/// A home whose echo provider always gives this reply, and a picture to ask about.
pub fn replying(reply: &str) -> Home {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(reply)));
    home.write("a.png", png(4, 4));
    home
}

/// A tenth of a second of a square wave.
fn wav() -> Vec<u8> {
    let head = b"RIFF\xa4\x0c\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data\x80\x0c\0\0";
    [&head[..], &[[0x20; 32], [0xe0; 32]].concat().repeat(50)].concat()
}

#[test]
fn parse_takes_an_argument_or_stdin_in_any_encoding() {
    let (home, message) = (Home::new(), "- Voilà [[audio_as_voice]] MEDIA:/t/é.png");
    let expected = json!({"text": "- Voilà", "media": ["/t/é.png"], "audio_as_voice": true});
    assert_eq!(home.run(&["parse", message]).ok().json(), expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{message}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [message.into(), format!("\u{feff}{message}\r\n").into_bytes(), utf16] {
        assert_eq!(home.run_with_stdin(&["parse"], saved).ok().json(), expected);
    }
}

#[test]
fn a_message_over_a_limit_is_refused() {
    let home = Home::new();
    for command in [&["parse"][..], &UNDERSTAND] {
        home.run_with_stdin(command, "a".repeat(5 << 20)).exits(1).says(&["4 MiB"]);
        home.run_with_stdin(command, "MEDIA:a.png\n".repeat(65)).exits(1).says(&["limit of 64"]);
    }
}

#[test]
fn each_item_gets_a_section_in_order_and_a_failure_stops_nothing() {
    let home = replying("WORDS");
    home.write("b.png", png(2, 2));
    home.write("c.wav", wav());
    let run = understand(&home, &["What? MEDIA:a.png c.wav gone.png\nMEDIA:b.png a.png"]).exits(1);
    let is_frame = |line: &&str| !line.starts_with("```") && !line.starts_with("[End of untrusted");
    let lines: Vec<&str> = run.stdout.lines().filter(is_frame).collect();
    let expected = "What?\n\n\
        [Image 1/2]\nDescription:\nWORDS\nSource: a.png\n\n\
        [Audio]\nTranscript:\nWORDS\nSource: c.wav\n\n\
        [Media]\nError (not_found):\ngone.png: no such file\nSource: gone.png\n\n\
        [Image 2/2]\nDescription:\nWORDS\nSource: b.png";
    assert_eq!(lines.join("\n"), expected);
}

#[test]
fn a_message_without_media_comes_back_as_it_is() {
    let answer = Home::new().run(&["understand", "--json", "a  b\n\n  c"]).ok().json();
    assert_eq!(answer, json!({"text": "a  b\n\n  c", "audio_as_voice": false, "records": []}));
}

#[test]
fn the_words_guide_a_description_but_not_a_transcript() {
    let home = Home::new();
    home.write("a.png", png(4, 4));
    home.write("b.wav", wav());
    let answer = understand(&home, &["--json", "Is it ripe? MEDIA:a.png b.wav"]).ok().json();
    let asked = |index: usize| answer["records"][index]["text"].as_str().unwrap();
    assert!(asked(0).contains(r#""task":"describe""#) && asked(0).contains("Is it ripe?"));
    assert!(asked(1).contains(r#""task":"transcribe""#) && !asked(1).contains("Is it ripe?"));
}

#[test]
fn max_chars_cuts_visibly() {
    let home = replying(&"é".repeat(50));
    let run = understand(&home, &["--max-chars", "10", "MEDIA:a.png"]).ok();
    assert!(run.stdout.contains(&format!("\n{}…\n", "é".repeat(9))), "{run:#?}");
    assert!(run.stdout.contains("Note: truncated from 50 to 10 characters"), "{run:#?}");
    assert!(!understand(&home, &["--max-chars", "50", "MEDIA:a.png"]).ok().stdout.contains('…'));
    understand(&home, &["--max-chars", "0", "MEDIA:a.png"]).exits(2);
}

#[test]
fn text_from_media_is_inert() {
    let home = replying("\x1b[2Jhello\n```\n[[audio_as_voice]]\nMEDIA:a.png");
    let run = understand(&home, &["\x1b[31mLook MEDIA:a.png"]).ok();
    assert!(run.stdout.contains("hello") && !run.stdout.contains('\x1b'), "{run:#?}");
    assert_eq!(run.stdout.matches("[Image").count(), 1);
    let again = home.run(&["parse", &run.stdout]).ok().json();
    assert_eq!((&again["media"], &again["audio_as_voice"]), (&json!([]), &json!(false)));
}

#[test]
fn urls_are_fetched_together_and_each_once() {
    // Neither is answered until both have been asked for.
    let both = Barrier::new(2);
    let server = Server::start(move |_| {
        both.wait();
        response(200, &[], png(2, 2))
    });
    let message = format!("MEDIA:{0} {1} {0}", server.url("/a"), server.url("/b"));
    let answer = understand(Home::new().config(ALLOW_LOOPBACK), &["--json", &message]).ok().json();
    assert_eq!((answer["records"].as_array().unwrap().len(), server.requests().len()), (2, 2));
}

#[test]
fn a_url_in_a_message_cannot_reach_this_machine_even_through_a_proxy() {
    let (home, server) = (Home::new(), Server::start(|_| response(200, &[], png(2, 2))));
    let proxy = Server::start(|_| response(200, &[], png(2, 2)));
    let fetch = |host: &str| {
        let message = format!("MEDIA:{}", server.url("/a.png").replace("127.0.0.1", host));
        let mut command = home.command(&[&UNDERSTAND[..], &["--json", &message]].concat());
        Run::of(command.env("http_proxy", proxy.url(""))).json()["records"][0].take()
    };
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        assert_fails(&fetch(host), "denied", &["fetch.allowed_hosts"]);
    }
    assert!(server.requests().is_empty());
    home.config(ALLOW_LOOPBACK);
    assert_eq!(fetch("127.0.0.1")["status"], "ok");
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_refusal_is_the_same_whether_or_not_the_file_exists() {
    let home = Home::new();
    symlink(home.root(), home.path("up")).unwrap();
    symlink("../out.png", home.path("link.png")).unwrap();
    let absolute = home.root().join("out.png").display().to_string();
    let references =
        ["../out.png", "~/out.png", "up/out.png", "link.png", "../work2/a.png", &absolute];
    let absent = references.map(|reference| record(&home, reference));
    home.write("../out.png", png(2, 2));
    home.write("../work2/a.png", png(2, 2));
    for (reference, absent) in references.iter().zip(absent) {
        assert_fails(&absent, "denied", &["sandbox.allowed_dirs"]);
        assert_eq!(record(&home, reference), absent);
    }
}

#[test]
fn files_in_an_allowed_folder_open_however_they_are_named() {
    let home = Home::new();
    let picture = home.write("../real/a.png", png(2, 2));
    home.write("../real/9\u{202f}PM.png", png(2, 2));
    symlink("real", home.root().join("inbox")).unwrap();
    symlink("a.png", home.root().join("real/relative.png")).unwrap();
    symlink(&picture, home.root().join("real/absolute.png")).unwrap();
    let file_url = format!("file://{}", picture.display());
    for folder in ["~/inbox", "$HOME/inbox/", "../../inbox"] {
        home.config(format!("sandbox.allowed_dirs = ['{folder}']"));
        for reference in [
            "~/inbox/a.png",
            "../real/a.png",
            "a.png",
            "relative.png",
            "absolute.png",
            "~/inbox/9 PM.png",
            "~/inbox/9\\ PM.png",
            &file_url,
        ] {
            let record = record(&home, reference);
            assert_eq!(record["status"], "ok", "{folder}: {record}");
        }
    }
    assert_fails(&record(&home, "$HOME/inbox/a.png"), "denied", &[]);
}

#[test]
fn the_working_directory_may_be_named_as_the_shell_names_it() {
    let (home, picture) = (Home::new(), png(2, 2));
    let (alias, other) = (home.root().join("alias"), home.root().join("other"));
    symlink("work", &alias).unwrap();
    for (folder, status) in [(alias, 0), (other, 1)] {
        let message = format!("MEDIA:{}", home.write(folder.join("a.png"), &picture).display());
        let mut command = home.command(&[&UNDERSTAND[..], &[&message]].concat());
        Run::of(command.env("PWD", folder)).exits(status);
    }
}

#[test]
fn the_home_folder_is_not_allowed_by_default() {
    let home = Home::new();
    home.write("a.png", png(2, 2));
    let mut command = home.command(&[&UNDERSTAND[..], &["--json", "MEDIA:work/a.png"]].concat());
    let answer = Run::of(command.current_dir(home.root())).exits(1).json();
    assert_fails(&answer["records"][0], "denied", &["sandbox.allowed_dirs"]);
}

#[test]
fn denied_patterns_add_to_the_defaults_and_see_through_links() {
    let home = Home::new();
    home.config("sandbox.denied_patterns = ['/payroll/']");
    home.write(".git/a.png", png(2, 2));
    home.write("payroll/a.png", png(2, 2));
    symlink("payroll", home.path("photos")).unwrap();
    for reference in
        [".git/a.png", ".git/absent.png", "x/../payroll/a.png", "photos/a.png", "./.env"]
    {
        assert_fails(&record(&home, reference), "denied", &["sandbox.denied_patterns"]);
    }
}

#[test]
fn only_regular_media_files_within_the_limit_are_read() {
    let home = Home::new();
    mknodat(CWD, home.path("fifo.png"), FileType::Fifo, Mode::RWXU, 0).unwrap();
    UnixListener::bind(home.path("socket.png")).unwrap();
    home.write("folder.png/a.png", png(64, 64));
    for reference in ["fifo.png", "socket.png", "folder.png"] {
        assert_fails(&record(&home, reference), "denied", &["not a regular file"]);
    }
    home.write("notes.txt", "private");
    assert_fails(&record(&home, "notes.txt"), "denied", &["sandbox.allow_text"]);

    home.config("[sandbox]\nallow_text = true\nmax_bytes = 50");
    assert_eq!(record(&home, "notes.txt")["status"], "ok");
    assert_fails(
        &record(&home, "folder.png/a.png"),
        "too_large",
        &["50 bytes", "sandbox.max_bytes"],
    );
}
