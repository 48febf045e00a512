//! Inputs that one request cannot hold, and replies that one reply cannot.

use std::{
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering::SeqCst},
    },
};

use serde_json::{Value, json};

use crate::{
    providers::mock::{self, Ending, User},
    support::{
        pdf::{Pdf, text_at},
        running::{Running, wait_until},
        server::{Request, Server},
    },
};

const SCHEMA: &str = "account, rows [id int, amount float]";
const HEADER: &str = "Id;Item;Amount";
const LEDGER: [&str; 7] = ["extract", "ledger.csv", "--schema", SCHEMA, "-p", "p", "--json"];

/// Every seventh row is printed twice in a row, which is no seam.
fn ids(count: usize) -> Vec<usize> {
    (1..).flat_map(|id| vec![id; 1 + usize::from(id % 7 == 0)]).take(count).collect()
}

fn ledger(count: usize) -> String {
    let rows = ids(count).into_iter().map(|id| format!("{id};Tea;{id}.50\n"));
    format!("Account: Kiosk\n\n{HEADER}\n{}", rows.collect::<String>())
}

fn texts(request: &Request) -> String {
    let parts = request.json()["messages"][0]["content"].as_array().unwrap().clone();
    Vec::from_iter(parts.iter().filter_map(|part| part["text"].as_str())).join("\n")
}

/// What a careful model makes of a piece. Without their header, it cannot read rows.
fn reading(request: &Request) -> Value {
    let text = texts(request);
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split([';', ' ']).filter(|cell| !cell.is_empty()));
        let [id, "Tea", amount] = cells[..] else { return None };
        Some(json!({"id": id.parse::<u32>().ok()?, "amount": amount.parse::<f64>().ok()?}))
    };
    let rows = text.lines().skip_while(|line| !line.starts_with("Id")).filter_map(row);
    let account = text.lines().find_map(|line| line.strip_prefix("Account: "));
    json!({"account": account, "rows": Vec::from_iter(rows)})
}

fn user(server: &Server, limits: &str) -> User {
    User::with(&format!("{}[providers.p.limits]\n{limits}", mock::provider("p", "openai", server)))
}

#[track_caller]
fn assert_whole(record: &Value, count: usize) {
    let rows = ids(count).into_iter().map(|id| json!({"id": id, "amount": id as f64 + 0.5}));
    assert!(
        record["data"] == json!({"account": "Kiosk", "rows": Vec::from_iter(rows)}),
        "{:.900}",
        record.to_string()
    );
}

#[test]
fn a_ledger_comes_back_whole_after_a_kill_and_a_failed_piece_and_nothing_is_paid_twice() {
    let round = Arc::new(AtomicU8::new(0));
    let now = round.clone();
    let server = Server::raw(move |request, stream| {
        let reply = match now.load(SeqCst) {
            0 if request.index >= 6 => return drop(stream.peek(&mut [0])),
            1 if texts(request).contains("\n4000;") => mock::failure(400, "not this one"),
            _ => mock::answer(request, &reading(request).to_string()),
        };
        drop(stream.write_all(&reply));
    });
    let user = user(&server, "max_text_chars = 4000");
    user.0.write("ledger.csv", ledger(5000));
    let pieces =
        user.run(&[&LEDGER[..], &["--dry-run"]].concat()).ok().json()["estimate"]["requests"]
            .as_u64()
            .unwrap();
    assert!((20..30).contains(&pieces), "{pieces}");

    let args = [&LEDGER[..], &["--jobs", "2"]].concat();
    let running = Running::start(&mut user.command(&args));
    wait_until(|| server.requests().len() == 8);
    running.kill();
    round.store(1, SeqCst);
    let failed = user.run(&args).exits(1).says(&["piece ", "not this one"]).json();
    assert_eq!((&failed["status"], &failed["data"]), (&json!("error"), &Value::Null));
    round.store(2, SeqCst);
    assert_whole(&user.run(&args).ok().json(), 5000);
    // The two that the kill cut off, and the one that failed.
    assert_eq!(server.requests().len() as u64, pieces + 3);

    assert_eq!(user.run(&args).ok().json()["cached"], true);
    assert_eq!(user.run(&["cache", "stats", "--json"]).ok().json()["answers"], 1);
}

/// A model that writes at most 3,000 bytes.
fn breathless(request: &Request) -> Vec<u8> {
    let json = reading(request).to_string();
    mock::reply(
        request,
        &json[..json.len().min(3000)],
        if json.len() > 3000 { Ending::CutOff } else { Ending::Complete },
    )
}

#[test]
fn a_reply_that_is_cut_off_in_a_list_splits_its_piece() {
    let server = Server::start(breathless);
    let user = user(&server, "");
    user.0.write("ledger.csv", ledger(1000));
    let record = user.run(&LEDGER).ok().json();
    assert_whole(&record, 1000);
    assert_eq!(record["attempts"][0]["outcome"], "truncated");
    assert_eq!(record["usage"]["output_tokens"], 2 * server.requests().len());
    assert!(server.requests().len() < 30, "{}", server.requests().len());
}

#[test]
fn a_server_that_finds_the_input_too_long_gets_it_in_pieces() {
    let server = Server::start(|request| match texts(request).len() {
        ..6000 => mock::answer(request, &reading(request).to_string()),
        _ => mock::failure(413, "too long"),
    });
    let user = user(&server, "");
    user.0.write("ledger.csv", ledger(1000));
    assert_whole(&user.run(&LEDGER).ok().json(), 1000);
}

#[test]
fn a_pdf_that_went_whole_goes_by_its_pages_with_the_header_of_its_table() {
    let server = Server::start(|request| match mock::body(request).contains("application/pdf") {
        true => mock::reply(request, r#"{"rows": [{"id": 1}, {"#, Ending::CutOff),
        false => breathless(request),
    });
    let user = user(&server, "accepts = ['application/pdf', 'image/png', 'image/jpeg']");
    let row = |y, cells: [&str; 3]| {
        Vec::from_iter(cells.iter().zip([72, 200, 400]).map(|(it, x)| text_at(x, y, it))).join(" ")
    };
    let pdf = ids(240).chunks(40).enumerate().fold(Pdf::default(), |pdf, (page, ids)| {
        let top = [text_at(72, 750, "Account: Kiosk"), row(700, ["Id", "Item", "Amount"])];
        let rows = ids
            .iter()
            .zip(1..)
            .map(|(id, at)| row(700 - 15 * at, [&id.to_string(), "Tea", &format!("{id}.50")]));
        pdf.page(&Vec::from_iter(top.into_iter().filter(|_| page == 0).chain(rows)).join(" "))
    });
    user.0.write("a.pdf", pdf.bytes());
    assert_whole(&user.record(&["extract", "a.pdf", "--schema", SCHEMA]), 240);
    assert!(mock::body(&server.requests()[0]).contains("application/pdf"));
}

#[test]
fn pieces_that_disagree_name_both_pages_and_the_whole_must_fit_the_schema() {
    let server = Server::start(|request| mock::answer(request, &reading(request).to_string()));
    let user = user(&server, "max_text_chars = 20\naccepts = []");
    let pdf = |lines: [&str; 2]| {
        lines.iter().fold(Pdf::default(), |pdf, it| pdf.page(&text_at(72, 400, it))).bytes()
    };
    user.0.write("a.pdf", pdf(["Account: Kiosk", "Account: Bakery"]));
    let record = user.record(&["extract", "a.pdf", "--schema", SCHEMA]);
    let review = record["evidence"]["/account"]["review"].as_str().unwrap();
    assert!(review.contains("Page 1") && review.contains("page 2"), "{record}");

    user.0.write("b.pdf", pdf(["Nothing of note", "Nothing here either"]));
    let strict = r#"{"properties": {"account": {"type": "string"}}, "required": ["account"]}"#;
    assert_eq!(
        user.record(&["extract", "b.pdf", "--schema", strict])["error"]["kind"],
        "schema_mismatch"
    );
}

#[test]
fn a_first_row_that_was_taken_for_a_header_stands_once() {
    let names = Vec::from_iter((b'a'..=b'z').map(|letter| format!("Ann {}x", char::from(letter))));
    let server = Server::start(|request| {
        let text = texts(request);
        let names = text.lines().filter_map(|line| line.strip_suffix(",Leeds"));
        mock::answer(request, &json!({"names": Vec::from_iter(names)}).to_string())
    });
    let user = user(&server, "max_text_chars = 100");
    user.0.write("a.csv", names.join(",Leeds\n") + ",Leeds\n");
    assert_eq!(
        user.record(&["extract", "a.csv", "--schema", "names [str]"])["data"]["names"],
        json!(names)
    );
}

#[test]
fn a_model_that_goes_round_in_circles_is_not_asked_again() {
    let endless = format!(r#"{{"rows": [{}"#, r#"{"id": 1, "amount": 1},"#.repeat(200));
    let server = Server::start(move |request| mock::reply(request, &endless, Ending::CutOff));
    let user = user(&server, "");
    user.0.write("ledger.csv", ledger(20));
    assert_eq!(user.run(&LEDGER).exits(1).json()["error"]["kind"], "truncated");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_new_check_asks_for_no_piece_again() {
    let server = Server::start(|request| mock::answer(request, &reading(request).to_string()));
    let user = user(&server, "max_text_chars = 1000");
    user.0.write("ledger.csv", ledger(200));
    user.run(&LEDGER).ok();
    let calls = server.requests().len();
    let record = user
        .run(&[&LEDGER[..], &["--check", "rows.amount > 0", "--pages", "all"]].concat())
        .ok()
        .json();
    assert_eq!(
        (&record["checks"][0]["status"], server.requests().len()),
        (&json!("passed"), calls)
    );
}
