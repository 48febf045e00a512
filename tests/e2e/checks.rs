//! Sums that must add up, presets, and nested rows.

use std::fs;

use serde_json::{Value, json};

use crate::{
    providers::mock::{self, User},
    support::Home,
};

const WRONG: &str = r#"{"net": 100.1, "tax": 19.2, "total": 191.3}"#;
const RIGHT: &str = r#"{"net": 100.1, "tax": 19.2, "total": 119.3}"#;
const ARGS: [&str; 6] = [
    "extract",
    "bill.txt",
    "--schema",
    "net float, tax float, total float",
    "--check",
    "net + tax == total",
];

/// The record, and the requests that it took.
fn extract(printed_total: &str, replies: &[&str]) -> (Value, Vec<String>) {
    let server = mock::answering(replies);
    let user = User::of("openai", &server);
    user.0.write("bill.txt", format!("Net 100.10\nTax 19.20\nTotal {printed_total}\n"));
    let (record, again) = (user.record(&ARGS), user.record(&ARGS));
    assert_eq!((&again["checks"], &again["evidence"]), (&record["checks"], &record["evidence"]));
    (record, server.requests().iter().map(mock::body).collect())
}

#[test]
fn a_check_that_passes_costs_nothing() {
    let (record, requests) = extract("119.30", &[RIGHT]);
    assert_eq!(record["checks"], json!([{"rule": "net + tax == total", "status": "passed"}]));
    assert_eq!(requests.len(), 1);
    assert!(!record["evidence"].to_string().contains("review"), "{record}");
}

#[test]
fn a_failed_check_is_put_to_the_model_once() {
    let (record, requests) = extract("119.30", &[WRONG, RIGHT]);
    assert_eq!(
        (&record["data"]["total"], &record["checks"][0]["status"]),
        (&json!(119.3), &json!("passed"))
    );
    assert!(requests.len() == 2 && requests[1].contains("net + tax == total"));

    let (record, requests) = extract("191.30", &[WRONG]);
    assert_eq!(
        (&record["status"], &record["checks"][0]["status"]),
        (&json!("ok"), &json!("failed"))
    );
    assert_eq!(requests.len(), 2);
    for field in ["/net", "/tax", "/total"] {
        assert!(
            record["evidence"][field]["review"].as_str().unwrap().contains(
                "The net and the tax add up to 119.30, which is 72.00 less than the total."
            )
        );
    }
}

#[test]
fn a_value_that_was_worked_out_to_pass_is_not_taken() {
    let (record, _) = extract("191.30", &[WRONG, RIGHT]);
    assert_eq!(
        (&record["data"]["total"], &record["checks"][0]["status"]),
        (&json!(191.3), &json!("failed"))
    );
}

#[test]
fn a_mistake_in_a_rule_or_a_schema_is_reported_before_any_call_and_as_json() {
    let server = mock::answering(&[RIGHT]);
    let user = User::of("openai", &server);
    for (flag, value) in
        [("--check", "net + taks == total"), ("--check", "net = total"), ("--schema-name", "")]
    {
        let schema = if value.is_empty() { "{\"type\": 5}" } else { ARGS[3] };
        let run = user
            .run(&["extract", "a.png", "-p", "p", "--json", "--schema", schema, flag, value])
            .exits(2);
        assert_eq!(run.json()["error"]["kind"], "config");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_preset_is_the_schema_that_it_prints() {
    let home = Home::new();
    let answer = json!({"supplier": "Kiosk", "invoice_number": "7", "date": "2026-03-14", "due_date": null,
        "currency": "EUR", "net": 1, "tax": 1, "total": 9, "items": []});
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home.write("a.txt", "Kiosk");
    home.write("mine.json", home.run(&["preset", "invoice"]).ok().stdout);
    let with = |flag, name| home.run(&["extract", "a.txt", "-p", "echo", "--json", flag, name]);
    let record = with("--preset", "invoice").ok().json();
    assert_eq!(record, with("--schema", "mine.json").ok().json());
    let statuses =
        Vec::from_iter(record["checks"].as_array().unwrap().iter().map(|it| it["status"].clone()));
    assert!(
        statuses.contains(&json!("failed")) && statuses.contains(&json!("skipped")),
        "{record}"
    );

    with("--schema", "invoice").says(&["--preset"]);
    home.run(&["preset", "invoise"]).exits(2).says(&["invoice"]);
}

#[test]
fn rows_come_from_a_nested_list_under_names_that_never_collide() {
    let home = Home::new();
    let orders = json!([{"id": "A", "items": [{"name": "Tea"}, {"name": "Caviar"}]}, {"id": "Z", "items": []}]);
    let answer = json!({"a.b": "Tea", "a": {"b": "Tea"}, "tags": ["\u{9b}2J"], "orders": orders});
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home.write("a.txt", "A Tea 2J");
    let object = |properties| json!({"type": "object", "properties": properties});
    let (text, list) =
        (json!({"type": "string"}), |items| json!({"type": "array", "items": items}));
    let order = object(json!({"id": text, "items": list(object(json!({"name": text})))}));
    let schema = object(
        json!({"a.b": text, "a": object(json!({"b": text})), "tags": list(text.clone()), "orders": list(order)}),
    );
    let more = ["--evidence", "--rows", "orders.items", "-o", "out.csv"];
    home.run(
        &[&["extract", "a.txt", "-p", "echo", "--schema", &schema.to_string()], &more[..]].concat(),
    )
    .ok();
    let expected = [
        "\u{feff}source,status,error,`a.b`,a.b,tags,orders.id,orders.items.name,review",
        r#"a.txt,ok,,Tea,Tea,"[""\u009b2J""]",A,Tea,"#,
        r#"a.txt,ok,,Tea,Tea,"[""\u009b2J""]",A,Caviar,orders.items.name"#,
        r#"a.txt,ok,,Tea,Tea,"[""\u009b2J""]",Z,,orders.id"#,
    ];
    assert_eq!(Vec::from_iter(fs::read_to_string(home.path("out.csv")).unwrap().lines()), expected);
}

#[test]
fn a_date_is_not_made_up_to_pass_and_a_row_that_goes_is_doubted() {
    let extract = |schema, rule, replies: [&str; 2]| {
        let server = mock::answering(&replies);
        let user = User::of("openai", &server);
        user.0.write("a.txt", "2024-03-09, due 2024-03-01\n4.00\n5.00\n1.00\nNet 9.00");
        user.record(&["extract", "a.txt", "--schema", schema, "--check", rule])
    };
    let dates = [
        r#"{"date": "2024-03-09", "due": "2024-03-01"}"#,
        r#"{"date": "2024-03-09", "due": "2024-04-09"}"#,
    ];
    assert_eq!(extract("date date, due date", "due >= date", dates)["data"]["due"], "2024-03-01");
    let rows = [r#"{"items": [4, 5, 1], "net": 9}"#, r#"{"items": [4, 5], "net": 9}"#];
    let record = extract("items [float], net float", "sum(items) == net", rows);
    assert!(
        record["evidence"]["/net"]["review"].as_str().unwrap().contains("left values out"),
        "{record}"
    );
}
