//! `medialens score`, and the accuracy that `local` must keep.

use serde_json::{Value, json};

use crate::support::{Home, corpus};

const SCHEMA: &str = "invoice_number, total float, items [description, amount float]";

fn invoice(number: &str, total: &str) -> String {
    format!(
        "Velmora Ltd\nInvoice no: {number}\n\nDescription   Amount\nTea           2.00\nCake          3.00\n\nTotal         {total}\n"
    )
}

/// One invoice is labelled as it is, and one has two wrong labels.
fn labelled() -> Home {
    let home = Home::with_local();
    let items =
        json!([{"description": "tea", "amount": 2}, {"description": "Cake", "amount": "3.00"}]);
    home.write("in/a.txt", invoice("A-17", "5.00"));
    home.write(
        "in/a.json",
        json!({"invoice_number": "a 17", "total": 5, "items": items}).to_string(),
    );
    home.write("in/b.txt", invoice("B-180", "5.00"));
    home.write("in/b.json", json!({"invoice_number": "B-18", "total": 6}).to_string());
    home.write("in/schema.json", SCHEMA);
    home
}

fn counts(of: &Value) -> [u64; 4] {
    ["count", "right", "wrong_in_silence", "flagged_though_right"]
        .map(|it| of[it].as_u64().unwrap())
}

#[test]
fn each_field_is_counted_and_so_are_the_documents_that_pass() {
    let score = labelled().run(&["score", "in", "--json"]).ok().json();
    assert_eq!((&score["provider"], counts(&score["values"])), (&json!("local"), [4, 2, 2, 0]));
    assert_eq!(counts(&score["fields"]["total"]), [2, 1, 1, 0]);
    assert_eq!(counts(&score["fields"]["items.amount"]), [2, 2, 0, 0]);
    assert_eq!((&score["lists"]["rows_right"], &score["lists"]["right"]), (&json!(2), &json!(1)));
    assert_eq!(
        score["documents"],
        json!({
            "count": 2, "failed": 0, "cached": 0, "escalated": 0,
            "passed": 2, "passed_though_wrong": 1,
        })
    );
    let bands = score["calibration"].as_array().unwrap();
    assert_eq!(bands.iter().filter_map(|it| it["count"].as_u64()).sum::<u64>(), 4);

    let strict = labelled().run(&["score", "in", "--json", "--min-confidence", "1"]).ok().json();
    assert_eq!(
        (counts(&strict["values"]), &strict["documents"]["passed"]),
        ([4, 2, 0, 2], &json!(0))
    );
    let loose = labelled().run(&["score", "in", "--json", "--loose"]).ok().json();
    assert_eq!(loose["fields"]["invoice_number"]["right"], 2);
}

#[test]
fn providers_stand_side_by_side_with_their_cost() {
    let home = labelled();
    home.config(
        r#"
[providers.echo]
options.replies = ['{"invoice_number": "A-17", "total": 6, "items": []}']
prices = { input_per_million = 1e6 }
"#,
    );
    let both = ["score", "in", "-p", "local", "-p", "echo"];
    let [local, echo] =
        home.run(&[&both[..], &["--json"]].concat()).ok().records().try_into().unwrap();
    assert_eq!(
        (&local["cost"], echo["cost"].as_f64()),
        (&Value::Null, echo["usage"]["input_tokens"].as_f64())
    );
    // Its wrong values are not printed, so they are flagged.
    assert_eq!(counts(&echo["values"]), [4, 2, 0, 1]);

    let run =
        home.run(&[&both[..], &["--mistakes"]].concat()).ok().says(&["b.txt: /total is 5, not 6"]);
    let row =
        |start: &str| run.stdout.lines().find(|it| it.trim_start().starts_with(start)).unwrap();
    assert!(
        row("local").ends_with("echo") && row("total").matches("1 of 2 (50%)").count() == 3,
        "{}",
        run.stdout
    );
}

#[test]
fn a_reviewed_run_is_scored_by_its_corrections() {
    let home = Home::with_local();
    let text = invoice("A-17", "5.00");
    home.write("in/a.txt", &text);
    home.write("in/unreviewed.txt", invoice("B-18", "5.00"));
    let hash = blake3::hash(text.as_bytes()).to_string();
    let line =
        json!({"version": 1, "blake3": hash, "field": "/total", "action": "set", "value": 7});
    home.write("in/run.corrections.jsonl", line.to_string());
    let flags = ["--schema", SCHEMA, "--corrections", "in/run.corrections.jsonl", "--json"];
    let score = home.run(&[&["score", "in"], &flags[..]].concat()).ok().json();
    assert_eq!((counts(&score["values"]), &score["documents"]["count"]), ([2, 1, 1, 0], &json!(1)));
    home.run(&["score", "in", "--schema", SCHEMA]).exits(2).says(&["NAME.json", "--corrections"]);
}

#[test]
fn a_mistake_in_the_labels_names_its_file_before_anything_is_asked() {
    let home = labelled();
    home.run(&["score", "in", "--schema", "sum float"])
        .exits(2)
        .says(&["none of the labelled fields"]);
    home.run(&["score", "out"]).exits(2).says(&["no folder out"]);
    home.write("in/b.json", r#"{"items": [{"amount": "2,50"}], "due": "03/05/2025"}"#);
    home.run(&["score", "in"]).exits(2).says(&[
        "b.json",
        "amount` must be null or a number",
        "2,50",
    ]);
    home.run(&["score", "in", "--schema", "due date"])
        .exits(2)
        .says(&["a date such as 2026-03-14"]);
    home.write("in/b.json", "{\"total\": 6,\n 7}");
    home.run(&["score", "in"]).exits(2).says(&["b.json", "line 2"]);
}

/// Each set's figures may only get better. Raise them here when they do.
#[test]
#[ignore = "needs the corpus"]
fn the_sets_that_need_no_ocr_get_no_worse() {
    // Values right, wrong in silence and flagged though right, and rows right.
    let sets = [
        ("invoices", [61, 0, 2, 17]),
        ("invoices-saas", [20, 0, 0, 4]),
        ("invoices-samples", [53, 2, 2, 36]),
        ("invoices-xml", [16, 1, 0, 8]),
        ("ndas", [29, 0, 3, 33]),
        ("contracts", [15, 0, 1, 0]),
        ("quarterlies", [13, 0, 9, 0]),
        ("same-w9", [101, 0, 1, 0]),
        ("lists", [0, 0, 0, 120]),
        ("tables", [0, 0, 0, 27]),
    ];
    let worse = |(set, least): &(&str, [u64; 4])| {
        let folder = corpus(&format!("labelled/{set}"));
        let run = Home::with_local().run(&[
            "score",
            folder.to_str().unwrap(),
            "--json",
            "--loose",
            "--ocr",
            "never",
        ]);
        let ([_, right, silent, flagged], rows) =
            (counts(&run.json()["values"]), run.json()["lists"]["rows_right"].as_u64()?);
        let is_worse =
            right < least[0] || silent > least[1] || flagged > least[2] || rows < least[3];
        is_worse
            .then(|| format!("{set}: {:?}, and it was {least:?}", [right, silent, flagged, rows]))
    };
    assert_eq!(Vec::from_iter(sets.iter().filter_map(worse)), [""; 0]);
}
