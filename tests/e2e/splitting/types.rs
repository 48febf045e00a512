//! What a document is, and what follows from that.

use super::*;

fn errors(run: &Run) -> Value {
    values(run, &["/error/kind"])
}

#[test]
fn another_type_of_document_fails_and_says_what_it_is() {
    for (name, what) in [
        ("offer-a.pdf", "a quotation"),
        ("offer-b.pdf", "a pro forma"),
        ("reminder-a.pdf", "a reminder"),
        ("no-invoice-a.pdf", "a statement"),
        ("no-invoice-b.pdf", "a curriculum vitae"),
    ] {
        let run = extract_case(name, &INVOICE).exits(1);
        assert_eq!(errors(&run), json!([["other_document"]]));
        run.says(&[&format!("this is {what}, not an invoice")]);
    }
    for title in ["Order confirmation", "Delivery note", "Angebot", "Bon de livraison"] {
        let page = format!("{}\n{}", head(title, "7"), sums(100));
        let run = extract(&[("a.pdf", pdf(&[&page]))], &INVOICE);
        assert_eq!(errors(&run), json!([["other_document"]]), "{title}");
    }
    let record = extract_case("invoice.pdf", &INVOICE).ok().json();
    assert_eq!((&record["data"]["document_type"], doubts(&record)), (&json!("invoice"), vec![]));
}

#[test]
fn one_that_does_not_say_what_it_is_gets_a_doubt() {
    let page = "Norvik Foods Ltd\nDate: 2 April 2026\nCoffee | 30.00\nTotal GBP | 30.00";
    let record = extract(&[("a.pdf", pdf(&[page]))], &INVOICE).ok().json();
    assert!(doubts(&record).contains(&"document_type"), "{record}");
}

#[test]
fn a_receipt_is_a_fair_invoice_and_so_is_one_that_cites_a_quotation() {
    let receipt = format!("{}\n{}", head("Receipt", "R-9"), sums(100));
    let citing =
        format!("{}\nQuotation: Q-17\nDelivery note: 5521\n{}", head("Invoice", "7"), sums(50));
    let run = extract(&[("a.pdf", pdf(&[&receipt])), ("b.pdf", pdf(&[&citing]))], &INVOICE).ok();
    assert_eq!(values(&run, &["/data/document_type"]), json!([["receipt"], ["invoice"]]));
}

#[test]
fn a_quotation_in_a_stack_fails_alone() {
    let offer = format!("{}\n{}", head("Quotation", "Q-17"), sums(500));
    let stack = pdf(&[&invoice("LW-1", 100), &offer, &invoice("LW-2", 50)]);
    assert_eq!(
        values(&extract(&[("a.pdf", stack)], &INVOICE), &["/data/total", "/error/kind"]),
        json!([[120, null], [null, "other_document"], [60, null]])
    );
}

#[test]
fn a_credit_note_has_its_own_number_and_negative_amounts() {
    let fields = ["invoice_number", "net", "tax", "total", "items/0/amount", "document_type"];
    let fields = fields.map(|it| format!("/data/{it}"));
    for (name, expected) in [
        ("credit-note-a.pdf", json!([["CN-77", -80, -16, -96, -80, "credit_note"]])),
        ("credit-note-b.pdf", json!([["CN-0081", -20, -4, -24, -20, "credit_note"]])),
    ] {
        let run = extract_case(name, &INVOICE).ok();
        assert_eq!(values(&run, &fields.each_ref().map(String::as_str)), expected);
    }
}

#[test]
fn a_hosted_model_is_not_paid_for_another_type_and_its_credit_note_is_made_negative() {
    let home = hosted(&json!({
        "supplier": null, "invoice_number": "CN-77", "date": null, "due_date": null,
        "currency": null, "net": 80, "tax": -16, "total": 96, "items": [],
    }));
    let run = |name| {
        home.run(&[
            "extract",
            &case("documents", name),
            "--preset",
            "invoice",
            "-p",
            "echo",
            "--json",
        ])
    };
    let refused = values(&run("offer-a.pdf"), &["/error/kind", "/attempts"]);
    assert_eq!(refused, json!([["other_document", []]]));
    let fields = ["/data/net", "/data/tax", "/data/total", "/checks/0/status"];
    assert_eq!(values(&run("credit-note-a.pdf"), &fields), json!([[-80, -16, -96, "passed"]]));
}

#[test]
fn a_users_schema_names_its_own_types_and_their_words() {
    let home = Home::with_local();
    let schema = |types: Value| {
        let fields = json!({"total": {"type": "number"}});
        json!({"type": "object", "properties": fields, "x-document": {"types": types}}).to_string()
    };
    let run = |name: &str, types| home.run(&["extract", name, "--json", "-s", &schema(types)]);
    run(&case("documents", "offer-a.pdf"), json!(["quotation"])).ok();
    run(&case("documents", "invoice.pdf"), json!(["quotation"]))
        .exits(1)
        .says(&["this is an invoice, not a quotation"]);

    home.write("a.pdf", pdf(&[&format!("{}\n{}", head("Weighbridge docket", "7"), sums(100))]));
    run("a.pdf", json!(["docket"])).exits(2).says(&["no language has the document type `docket`"]);
    let words = home.write("words.toml", "code = 'en'\n[documents]\ndocket = 'weighbridge docket'");
    home.config(format!("languages = [{words:?}]"));
    assert_eq!(doubts(&run("a.pdf", json!(["docket"])).ok().json()), [""; 0]);
    run("a.pdf", json!(["invoice"])).exits(1).says(&["this is a docket"]);
}

#[test]
fn a_mistake_in_x_document_is_named() {
    for (rules, words) in [
        (json!({"identity": [["numbr"]]}), "`numbr` is no single value"),
        (json!({"amounts": ["number"]}), "`number` is no number"),
        (json!({"type": ["invoice"]}), "unknown field `type`"),
    ] {
        let schema = json!({"properties": {"number": {"type": "string"}}, "x-document": rules});
        extract_case("invoice.pdf", &["-s", &schema.to_string()]).exits(2).says(&[words]);
    }
}
