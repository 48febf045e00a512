//! What is reused, what is not, and a cache that is shared, full or damaged.

use std::{
    fs::{self, File},
    os::unix::fs::{FileExt, PermissionsExt},
    path::PathBuf,
    time::SystemTime,
};

use serde_json::Value;

use crate::{
    batch::reader,
    providers::mock::{self, KEY, User},
    support::{pictures, running::Running, server::Server},
};

const MANY: [&str; 5] = ["describe", "many", "--provider", "p", "--json"];

fn file(user: &User) -> PathBuf {
    user.0.root().join(".cache/medialens/answers.sqlite")
}

fn stats(user: &User) -> Value {
    user.run(&["cache", "stats", "--json"]).ok().json()
}

/// How many calls a command makes.
#[track_caller]
fn calls(user: &User, server: &Server, args: &[&str]) -> usize {
    let before = server.requests().len();
    user.run(args).ok();
    server.requests().len() - before
}

#[test]
fn a_rerun_pays_only_for_new_content() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(5);
    user.0.write("many/twin.png", fs::read(user.0.path("many/4.png")).unwrap());
    let first = user.run(&MANY).ok().says(&["6 succeeded (1 cached)", "50 tokens in, 10 out"]);
    assert_eq!(server.requests().len(), 5);

    fs::rename(user.0.path("many/0.png"), user.0.path("many/0 renamed.png")).unwrap();
    user.0.write("many/1.png", pictures::png(99, 99));
    let second = user.run(&MANY).ok().says(&["(5 cached)", "10 tokens in, 2 out"]).records();
    assert_eq!(server.requests().len(), 6);
    assert_eq!(second[0]["source"], "many/0 renamed.png");
    assert_eq!(second[0]["text"], first.records()[0]["text"]);
    assert_eq!((&second[0]["cached"], &second[1]["cached"]), (&true.into(), &Value::Null));
}

#[test]
fn everything_that_shapes_an_answer_is_in_the_key_and_nothing_else() {
    let (server, other) = (reader(), reader());
    let user = User::of("openai", &server);
    user.many(2);
    user.0.write("b.png", fs::read(user.0.path("a.png")).unwrap());
    let ask = |args: &[&str]| calls(&user, &server, &[args, &["--provider", "p"]].concat());
    let questions: [&[&str]; 10] = [
        &["describe", "a.png"],
        &["describe", "a.png", "--prompt", "Why?"],
        &["describe", "a.png", "--model", "other"],
        &["describe", "a.png", "--max-tokens", "99"],
        &["describe", "a.png", "--no-tiles"],
        &["extract", "a.png", "--prompt", "Why?"],
        &["extract", "a.png", "--schema", "vendor"],
        &["extract", "a.png", "--schema", "vendor", "--schema-name", "bill"],
        &["describe", "a.png", "many/0.png", "--together"],
        &["describe", "b.png", "many/0.png", "--together"],
    ];
    assert_eq!(questions.map(ask), [1; 10]);
    assert_eq!(questions.map(ask), [0; 10]);
    assert_eq!(ask(&["describe", "b.png", "--timeout", "99", "--jobs", "2", "--json"]), 0);

    user.0.config(mock::provider("p", "openai", &server) + "[providers.p.limits]\nmax_side = 32");
    assert_eq!(ask(questions[0]), 1);
    user.0.config(mock::provider("p", "openai", &other));
    assert_eq!(calls(&user, &other, &["describe", "a.png", "-p", "p"]), 1);
}

#[test]
fn failures_echo_and_no_cache_leave_nothing() {
    let server = Server::start(|request| match request.index {
        0 => mock::failure(400, "no"),
        _ => mock::answer(request, "yes"),
    });
    let user = User::of("openai", &server);
    let uncached = ["describe", "a.png", "-p", "p", "--no-cache"];
    assert_eq!(user.describe()["status"], "error");
    user.run(&["describe", "a.png", "-p", "echo"]).ok();
    assert_eq!(calls(&user, &server, &uncached), 1);
    assert_eq!(stats(&user)["answers"], 0);

    assert_eq!(user.describe()["text"], "yes");
    assert_eq!(calls(&user, &server, &uncached), 1);
    assert_eq!(user.run(&["cache", "clear", "--json"]).ok().json()["removed"], 1);
    assert_eq!(calls(&user, &server, &uncached[..4]), 1);
}

#[test]
fn the_cache_is_private_and_holds_no_key_or_path() {
    let server = reader();
    let user = User::of("openai", &server);
    user.describe();
    let file = file(&user);
    for path in [&file, file.parent().unwrap()] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    let files = fs::read_dir(file.parent().unwrap()).unwrap().flatten();
    let bytes: Vec<u8> = files.flat_map(|file| fs::read(file.path()).unwrap()).collect();
    let all = String::from_utf8_lossy(&bytes);
    assert!(all.contains("vendor") && !all.contains(KEY) && !all.contains("a.png"));
}

#[test]
fn a_damaged_cache_is_set_aside() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(3);
    // From the start it fails to open; from the second page on, only to be read.
    for intact in [0, 4096] {
        for args in [&MANY[..], &["cache", "stats"], &["cache", "clear"]] {
            user.run(&MANY).ok();
            assert_eq!(stats(&user)["answers"], 3);
            let mut bytes = fs::read(file(&user)).unwrap();
            bytes[intact..].fill(0x55);
            fs::write(file(&user), &bytes).unwrap();

            user.run(args).ok().says(&["warning: the cache is damaged"]);
            let set_aside = fs::read(file(&user).with_extension("damaged")).ok();
            assert!(set_aside == (args != ["cache", "clear"]).then_some(bytes));
            assert_eq!(calls(&user, &server, &MANY), if args == MANY { 0 } else { 3 });
        }
    }
}

#[test]
fn a_cache_that_cannot_be_used_costs_one_warning() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(3);
    stats(&user);
    rusqlite::Connection::open(file(&user))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = fs::read(file(&user)).unwrap();
    let run = user.run(&MANY).ok().says(&["format 99"]);
    assert_eq!(run.stderr.matches("warning").count(), 1);
    assert!(fs::read(file(&user)).unwrap() == before);

    fs::remove_dir_all(user.0.root().join(".cache")).unwrap();
    user.0.write(user.0.root().join(".cache"), "a file is in the way");
    user.run(&MANY).ok().says(&["not being cached"]);
}

#[test]
fn processes_share_a_cache_that_they_start_together() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(30);
    let prompts = ["one", "two", "three"].map(|prompt| [&MANY[..], &["--prompt", prompt]].concat());
    for running in prompts.each_ref().map(|args| Running::start(&mut user.command(args))) {
        assert!(!running.finish().ok().stderr.contains("warning"));
    }
    assert_eq!(stats(&user)["answers"], 90);
    assert_eq!(prompts.map(|args| calls(&user, &server, &args)), [0; 3]);
}

#[test]
fn the_oldest_answers_make_room() {
    let server = Server::start(|request| mock::answer(request, &"word ".repeat(2000)));
    let user =
        User::with(&(mock::provider("p", "openai", &server) + "[cache]\nmax_bytes = 100_000"));
    user.describe();
    user.many(20);
    user.run(&MANY).ok();
    user.run(&["describe", "many/0.png", "-p", "p", "--prompt", "Last"]).ok();
    assert!(stats(&user)["bytes"].as_u64().unwrap() <= 100_000);
    assert_eq!(
        calls(&user, &server, &["describe", "many/0.png", "-p", "p", "--prompt", "Last"]),
        0
    );
    assert_eq!(calls(&user, &server, &["describe", "a.png", "-p", "p"]), 1);
}

#[test]
fn evidence_for_an_earlier_answer_costs_no_call() {
    let server = reader();
    let user = User::of("openai", &server);
    user.0.write("bill.txt", "Kiosk");
    let plain = ["extract", "bill.txt", "--schema", "vendor", "--no-evidence"];
    let first = user.record(&plain);
    let checked = user.record(&plain[..4]);
    assert_eq!((&checked["data"], &checked["cached"]), (&first["data"], &true.into()));
    assert_eq!(checked["evidence"]["/vendor"]["status"], "not_found");
    assert_eq!(user.record(&plain)["evidence"], Value::Null);
    assert_eq!(server.requests().len(), 1);
}

const BILL: &str = "Brook Water Ltd\n\nInvoice No: 7710\nTotal: 108.43\n\nYour meter was changed.";

#[test]
fn the_layouts_answer_is_not_kept() {
    let user = User::with("");
    user.0.write("a.txt", BILL);
    for schema in ["total float", "total float, summary?"].repeat(2) {
        let record = user.run(&["extract", "a.txt", "--schema", schema, "--json"]).ok().json();
        assert_eq!((&record["data"]["total"], &record["cached"]), (&108.43.into(), &Value::Null));
        let doubts = &record["evidence"]["/summary"]["doubts"];
        assert_eq!(doubts[0] == "needs_model", schema.contains("summary"), "{record}");
    }
    assert_eq!(stats(&user)["answers"], 0);
}

#[test]
fn an_answer_whose_second_look_could_not_be_had_is_not_kept() {
    let server = Server::start(|request| match request.index {
        0 => mock::answer(request, r#"{"total": -1}"#),
        1 => mock::failure(401, "no"),
        _ => mock::answer(request, r#"{"total": 108.43}"#),
    });
    let user = User::of("openai", &server);
    user.0.write("a.txt", BILL);
    let extract = ["extract", "a.txt", "--schema", "total float", "--check", "total > 0"];
    let totals = [(); 3].map(|()| user.record(&extract)["data"]["total"].as_f64().unwrap());
    assert_eq!((totals, server.requests().len()), ([-1.0, 108.43, 108.43], 3));
}

#[test]
fn an_edit_anywhere_in_a_large_file_of_a_program_gives_a_new_answer() {
    let command = "['sh', '-c', 'tail -c +100001 $0 | head -c 3', 'table', '{prompt}']";
    let user =
        User::with(&format!("[providers.p]\nplugin = 'command'\noptions.command = {command}"));
    user.0.write("a.txt", BILL);
    let table = File::create(user.0.root().join(".config/medialens/table")).unwrap();
    table.set_len(70 << 20).unwrap();
    for (word, was_asked) in [("old", false), ("new", false), ("old", true)] {
        table.write_all_at(word.as_bytes(), 100_000).unwrap();
        table.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let record = user.record(&["describe", "a.txt"]);
        assert_eq!((&record["text"], record["cached"] == true), (&word.into(), was_asked));
    }
}
