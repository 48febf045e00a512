//! A large model, for what is not learned yet.

use super::*;
use crate::{
    providers::mock,
    support::server::{Request, Server},
};

/// `local` doubts the bill under this schema, since no label names `our_cut`.
const DOUBTED: &str = "supplier?, invoice_number?, our_cut? float";
const NUMBERS: std::ops::Range<u32> = 21..33;

fn right(number: u32) -> Value {
    let bill = bill(number, number % 5 + 1);
    json!({"supplier": "Larkfield Widgets Ltd", "invoice_number": format!("D-{number}"), "our_cut": bill.total()})
}

/// It reads each bill rightly.
fn knowing(request: &Request) -> Vec<u8> {
    let sent = mock::body(request);
    let number = NUMBERS.clone().find(|it| sent.contains(&format!("D-{it}"))).unwrap();
    mock::answer(request, &right(number).to_string())
}

fn home(server: &Server) -> Home {
    let home = Home::with_local();
    let prices =
        "[providers.large]\nprices = {input_per_million = 1000, output_per_million = 5000}";
    home.config(mock::provider("large", "openai", server).replace("[providers.large]", prices));
    for number in NUMBERS {
        home.write(
            format!("in/{number}.txt"),
            bill(number, number % 5 + 1).text().replace('|', "     "),
        );
    }
    home
}

fn escalate(home: &Home, input: &str, flags: &[&str]) -> Run {
    let args = ["extract", input, "-s", DOUBTED, "-p", "local", "--escalate", "large", "--json"];
    Run::of(home.command(&[&args, flags].concat()).env("TEST_KEY", mock::KEY))
}

#[test]
fn a_layout_is_paid_for_a_few_times_and_is_then_free() {
    let server = Server::start(knowing);
    let home = home(&server);
    let run = escalate(&home, "in", &["--lessons", "l.jsonl"]).ok();
    let records = run.records();
    for (record, number) in records.iter().zip(NUMBERS) {
        assert_eq!(
            (&record["data"]["our_cut"], doubtful(record)),
            (&right(number)["our_cut"], vec![])
        );
    }
    let (paid, count) =
        (records.iter().filter(|it| it["escalated"] == true), server.requests().len());
    assert!((1..=3).contains(&count) && paid.clone().count() == count, "{count}");
    assert!(
        paid.into_iter().all(|it| it["provider"] == "large" && mock::outcomes(it) == ["ok", "ok"])
    );
    run.says(&[&format!("; {count} escalated for 0.")]);

    escalate(&home, "in", &["--lessons", "l.jsonl", "--no-cache"]).ok();
    assert_eq!(server.requests().len(), count);
    assert!(lines(&home, "l.jsonl").iter().all(|it| it["teacher"] == "model"));
}

#[test]
fn a_document_without_a_doubt_is_not_sent() {
    let server = Server::start(knowing);
    let home = home(&server);
    let args = ["extract", "in", "-s", "supplier", "-p", "local", "--escalate", "large"];
    Run::of(home.command(&args).env("TEST_KEY", mock::KEY)).ok();
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn the_limit_bounds_the_run_and_the_dry_run_gives_the_count_and_the_cost() {
    let server =
        mock::answering(&[r#"{"supplier": null, "invoice_number": "ZZ-1", "our_cut": 7777}"#]);
    let home = home(&server);
    escalate(&home, "in", &["--dry-run"])
        .ok()
        .says(&["at most 12 escalated: 12 requests", "cost about"]);
    escalate(&home, "in", &["--dry-run", "--max-escalations", "2"])
        .ok()
        .says(&["at most 2 escalated"]);
    assert_eq!(server.requests().len(), 0);
    let run = escalate(&home, "in", &["--max-escalations", "2"]).ok();
    assert_eq!(server.requests().len(), 2);
    run.says(&["2 escalated", "10 over the limit"]);
    // What is cached is not counted.
    escalate(&home, "in", &["--max-escalations", "0"]).ok().says(&["2 escalated,"]);
}

#[test]
fn what_the_model_makes_up_is_a_doubt_and_no_lesson() {
    let server = mock::answering(&[
        r#"{"supplier": "Grove Holdings", "invoice_number": null, "our_cut": 7777}"#,
    ]);
    let home = home(&server);
    let record = escalate(&home, "in/21.txt", &["--lessons", "l.jsonl"]).ok().json();
    assert_eq!(record["data"]["supplier"], "Larkfield Widgets Ltd");
    assert!(doubtful(&record).contains(&"/our_cut"), "{record}");
    let saved = fs::read_to_string(home.path("l.jsonl")).unwrap_or_default();
    assert!(!saved.contains("our_cut") && !saved.contains("Grove"), "{saved}");
}

#[test]
fn a_failure_there_leaves_the_first_answer_with_its_doubts() {
    let server = Server::start(|_| mock::failure(401, "no such key"));
    let home = home(&server);
    let alone = home.run(&["extract", "in", "-s", DOUBTED, "-p", "local", "--json"]).ok().records();
    let run = escalate(&home, "in", &[]).ok();
    for (record, alone) in run.records().iter().zip(&alone) {
        assert_eq!((&record["data"], &record["evidence"]), (&alone["data"], &alone["evidence"]));
        assert!(
            record["notes"].to_string().contains("escalating it failed")
                && record["escalated"].is_null()
        );
    }
    run.says(&["12 succeeded", "12 failed there"]);
    home.run(&["extract", "in", "-s", DOUBTED, "--escalate", "larg"]).exits(2).says(&["larg"]);
}

#[test]
fn a_field_that_the_first_provider_cannot_fill_is_escalated_too() {
    let server = mock::answering(&[r#"{"is_urgent": false}"#]);
    let (home, args) =
        (home(&server), ["extract", "in/21.txt", "-s", "is_urgent bool", "-p", "local"]);
    home.run(&args).exits(1).says(&["is_urgent"]);
    let mut command = home.command(&[&args[..], &["--escalate", "large"]].concat());
    assert_eq!(
        Run::of(command.env("TEST_KEY", mock::KEY)).ok().json(),
        json!({"is_urgent": false})
    );
}

#[test]
fn a_persons_lesson_outweighs_the_models() {
    let server = Server::start(knowing);
    let home = home(&server);
    escalate(&home, "in", &["--lessons", "l.jsonl"]).ok();
    home.write("examples/a.txt", fs::read(home.path("in/22.txt")).unwrap());
    home.write("examples/a.json", r#"{"our_cut": 66}"#);
    let record = escalate(&home, "in/23.txt", &["--lessons", "l.jsonl", "--examples", "examples"])
        .ok()
        .json();
    assert_eq!(record["data"]["our_cut"], 92);
}
