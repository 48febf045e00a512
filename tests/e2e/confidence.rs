//! Each value's confidence, and the doubts that must not be missed, from `tests/cases/doubts`.

use serde_json::{Value, json};

use crate::support::{Home, Run, case};

fn local(input: &str, flags: &[&str]) -> Run {
    Home::with_local().run(&[&["extract", &case("doubts", input), "--json"], flags].concat())
}

/// `echo` stands for a hosted model that gives this reply.
fn hosted(command: &str, input: &str, reply: &str, flags: &[&str]) -> Value {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(reply)));
    home.run(&[&[command, &case("doubts", input), "--json", "-p", "echo"], flags].concat())
        .ok()
        .json()
}

fn doubts(record: &Value, pointer: &str) -> Vec<String> {
    let evidence = &record["evidence"][pointer];
    assert!(evidence["confidence"].is_number(), "{pointer} in {record:#}");
    assert_eq!(evidence["doubts"].is_array(), evidence["review"].is_string(), "{evidence}");
    serde_json::from_value(evidence["doubts"].clone()).unwrap_or_default()
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    match value {
        Value::Object(all) => {
            all.iter().flat_map(|(key, it)| pointers(it, format!("{at}/{key}"))).collect()
        }
        Value::Array(all) if !all.is_empty() => all
            .iter()
            .enumerate()
            .flat_map(|(index, it)| pointers(it, format!("{at}/{index}")))
            .collect(),
        _ => vec![at],
    }
}

#[test]
fn every_value_has_a_confidence_and_a_review_begins_where_the_user_says() {
    for least in ["0", "0.8", "0.97", "1"] {
        let record =
            local("invoice.pdf", &["--preset", "invoice", "--min-confidence", least]).ok().json();
        let all = pointers(&record["data"], String::new());
        assert!(
            all.iter().any(|it| it.starts_with("/items/0")) && record["data"]["due_date"].is_null()
        );
        for pointer in all {
            let is_low = record["evidence"][&pointer]["confidence"].as_f64() < least.parse().ok();
            assert_eq!(!doubts(&record, &pointer).is_empty(), is_low, "{pointer} in {record:#}");
        }
    }
    local("invoice.pdf", &["--preset", "invoice", "--min-confidence", "95"])
        .exits(2)
        .says(&["from 0 to 1"]);
}

#[test]
fn a_schema_sets_the_least_confidence_of_a_field_and_of_all_in_a_list() {
    let schema = |least: Value| {
        let item = json!({"properties": {"amount": {"type": "number"}}});
        json!({"properties": {
            "invoice_number": {"type": "string"},
            "total": {"type": "number", "x-min-confidence": least},
            "items": {"type": "array", "items": item, "x-min-confidence": least},
        }})
        .to_string()
    };
    let record =
        local("invoice.pdf", &["--schema", &schema(json!(1)), "--min-confidence", "0"]).ok().json();
    let flagged =
        ["/invoice_number", "/total", "/items/0/amount"].map(|it| !doubts(&record, it).is_empty());
    assert_eq!(flagged, [false, true, true]);
    let mistaken = local("invoice.pdf", &["--schema", &schema(json!("95%"))]);
    mistaken.exits(2).says(&["x-min-confidence", "from 0 to 1"]);
}

#[test]
fn an_invented_value_is_doubted_unless_evidence_is_turned_off() {
    let (reply, schema) =
        (r#"{"invoice_number": "LW-3107", "total": 810}"#, "invoice_number, total float");
    let record = hosted("extract", "invoice.pdf", reply, &["--schema", schema]);
    assert_eq!(record["evidence"]["/invoice_number"]["status"], "found");
    assert_eq!(record["evidence"]["/total"]["status"], "not_found");
    assert!(record["evidence"]["/total"]["confidence"].as_f64() < Some(0.2));
    let record = hosted("extract", "invoice.pdf", reply, &["--schema", schema, "--no-evidence"]);
    assert!(record.get("evidence").is_none(), "{record}");
}

#[test]
fn the_layout_is_a_second_opinion_on_a_model() {
    let total = |reply: &str, flags: &[&str]| {
        let flags = [&["--schema", "total? float"], flags].concat();
        hosted("extract", "invoice.pdf", &format!(r#"{{"total": {reply}}}"#), &flags)
    };
    let confidence = |record: &Value| record["evidence"]["/total"]["confidence"].as_f64().unwrap();
    // The net amount is printed too, so only the layout can tell.
    for wrong in ["100", "null"] {
        let record = total(wrong, &[]);
        assert_eq!(doubts(&record, "/total"), ["layout_disagrees"]);
        assert_eq!(record["evidence"]["/total"]["runner_up"], 120);
    }
    let asked = total("100", &["--prompt", "Give the total before VAT"]);
    assert!(doubts(&asked, "/total").is_empty());
    assert!(confidence(&total("120", &[])) > confidence(&asked));
}

#[test]
fn an_unread_logo_does_not_excuse_an_invented_value() {
    let record = hosted(
        "extract",
        "logo.pdf",
        r#"{"total": 999}"#,
        &["--schema", "total float", "--ocr", "never"],
    );
    assert_eq!(record["evidence"]["/total"]["status"], "not_found");
}

#[test]
fn a_logo_is_read_only_if_a_field_may_need_it() {
    let is_unread = |schema| {
        // With no OCR to be had, trying it leaves a note.
        let home = Home::with_local();
        let mut command =
            home.command(&["extract", &case("doubts", "logo.pdf"), "--json", "--schema", schema]);
        Run::of(command.env("PATH", "")).ok().json()["left_out"].is_array()
    };
    assert!(!is_unread("total float") && is_unread("total float, supplier_phone?"));
}

#[test]
fn a_description_notes_the_amounts_and_dates_that_its_document_lacks() {
    let notes = |reply| hosted("describe", "invoice.pdf", reply, &[])["notes"].to_string();
    let invented = notes("Payment is due on 13 April 2026. The VAT is £35.50 of £120.00.");
    assert!(invented.contains("does not print: 13 April 2026; 35.50\""), "{invented}");
    assert!(!notes("It has 2 pages, and the VAT is £20.00 of £120.").contains("does not print"));
}

#[test]
fn no_model_is_asked_about_a_blank_page() {
    let record = local("blank.pdf", &["--preset", "invoice"]).exits(1).json();
    assert_eq!(record["error"]["kind"], "unsupported");
    assert!(record["error"]["message"].as_str().unwrap().contains("blank"));
    assert_eq!(hosted("describe", "blank.pdf", "The total is 12.", &[])["text"], "It is blank.");
}

#[test]
fn the_side_of_a_check_that_can_be_judged_is_judged() {
    let record = local("unsummed.pdf", &["--preset", "invoice"]).ok().json();
    assert_eq!(
        (&record["data"]["total"], &record["checks"][1]["status"]),
        (&json!(145), &json!("failed"))
    );
    assert_eq!(doubts(&record, "/total"), ["check_failed"]);
}

#[test]
fn an_invoice_without_a_total_is_doubted() {
    let record = local("no-total.pdf", &["--preset", "invoice"]).ok().json();
    assert!(!doubts(&record, "/total").is_empty());
}

#[test]
fn a_prompt_that_local_cannot_follow_is_a_doubt_or_an_error() {
    let prompt = ["--prompt", "Give the total before VAT"];
    let record =
        local("invoice.pdf", &[&prompt[..], &["--schema", "total float"]].concat()).ok().json();
    assert!(doubts(&record, "/total").contains(&"prompt_ignored".into()));
    local("invoice.pdf", &prompt).exits(1).says(&["cannot follow a prompt", "--schema"]);
}
