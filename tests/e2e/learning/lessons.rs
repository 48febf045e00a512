//! What one document teaches the next of its layout.

use super::*;
use crate::support::case;

const OTHER_SENDER: &str = "Norvik Foods Ltd\n9 Quay Road, Hull HU1 2AB";

#[test]
fn a_value_is_found_by_the_words_around_it_under_a_longer_table() {
    let (home, next) = (taught(), bill(24, 9));
    let untaught = run(&home, SCHEMA, &next.text(), &[]).ok().json();
    assert!(["invoice_number", "total"].iter().all(|it| untaught["data"][it] != next.right()[it]));

    let record = extract(&home, SCHEMA, &next.text());
    assert_eq!((&record["data"], doubtful(&record)), (&next.right(), vec![]));
    assert_eq!(record["evidence"]["/total"]["lesson"], "examples/first.pdf");
}

#[test]
fn confidence_rises_as_lessons_are_borne_out_and_falls_where_they_disagree() {
    let home = taught();
    let confidence =
        || extract(&home, SCHEMA, &bill(24, 9).text())["evidence"]["/total"]["confidence"].as_f64();
    let once = confidence();
    for it in [bill(12, 3), bill(13, 5)] {
        example(&home, &it.number.to_string(), &it.text(), &it.right());
    }
    let thrice = confidence();
    example(&home, "wrong", &bill(14, 4).text(), &json!({"total": 56}));
    assert!(once < thrice && confidence() < thrice, "{once:?} {thrice:?}");
    assert_eq!(extract(&home, SCHEMA, &bill(24, 9).text())["data"], bill(24, 9).right());
}

#[test]
fn on_another_layout_it_is_as_if_there_were_none() {
    let home = taught();
    for name in ["invoice.pdf", "credit-note-b.pdf"] {
        let args = ["extract", &case("documents", name), "--json", "-s", SCHEMA];
        let with = home.run(&[&args[..], &["--examples", "examples"]].concat());
        assert_eq!(with.ok().json(), home.run(&args).ok().json());
    }
}

#[test]
fn a_name_is_as_the_user_writes_it_and_another_sender_keeps_its_own() {
    for written in ["LARKFIELD WIDGETS", "Larkfield", "Grove Holdings"] {
        let home = Home::with_local();
        example(&home, "first", &bill(11, 2).text(), &json!({"supplier": written, "total": 11.25}));
        let record = extract(&home, SCHEMA, &bill(24, 9).text());
        assert_eq!(record["data"]["supplier"], written);
        assert!(!doubtful(&record).contains(&"/supplier"), "{record}");

        let others = Bill { sender: OTHER_SENDER, ..bill(24, 9) };
        let data = &extract(&home, SCHEMA, &others.text())["data"];
        assert!(
            data["supplier"].as_str().unwrap().starts_with("Norvik Foods"),
            "{written}: {data}"
        );
        assert_eq!(data["total"], others.total());
    }
}

#[test]
fn an_amount_a_date_or_a_number_that_is_not_printed_is_never_repeated() {
    let (home, schema) =
        (Home::with_local(), "total? float, due_date? date, cost_centre?, invoice_number?");
    let typed = json!({"total": 987.65, "due_date": "2031-12-24", "cost_centre": "4410", "invoice_number": "ZX-98"});
    for it in [bill(11, 2), bill(12, 3)] {
        example(&home, &it.number.to_string(), &it.text(), &typed);
    }
    let flags = ["--examples", "examples", "--lessons", "l.jsonl"];
    let record = run(&home, schema, &bill(24, 9).text(), &flags).ok().json();
    for (field, value) in typed.as_object().unwrap() {
        assert_ne!(&record["data"][field], value);
    }
    let saved = fs::read_to_string(home.path("l.jsonl")).unwrap_or_default();
    assert!(["987.65", "2031-12-24", "\"4410", "ZX-98"].iter().all(|it| !saved.contains(it)));
}

#[test]
fn a_value_that_was_misread_or_misprinted_does_not_teach_against_its_place() {
    let home = Home::with_local();
    example(&home, "first", &bill(11, 2).text(), &json!({"total": 23}));
    let record = extract(&home, "total? float", &bill(24, 9).text());
    assert_eq!(record, run(&home, "total? float", &bill(24, 9).text(), &[]).json());
}

#[test]
fn a_choice_that_is_not_printed_is_in_doubt_until_it_has_been_made_twice() {
    let (home, schema) = (Home::with_local(), "account? tools|travel|rent");
    for (it, is_sure) in [(bill(11, 2), false), (bill(12, 3), true)] {
        example(&home, &it.number.to_string(), &it.text(), &json!({"account": "tools"}));
        let record = extract(&home, schema, &bill(24, 9).text());
        assert_eq!(
            (&record["data"]["account"], doubtful(&record).is_empty()),
            (&json!("tools"), is_sure),
            "{record}"
        );
    }
}

#[test]
fn a_field_that_is_absent_stays_null_until_it_is_printed() {
    let (home, next) = (Home::with_local(), bill(24, 9).text());
    example(&home, "first", &bill(11, 2).text(), &json!({"invoice_number": null}));
    let record = extract(&home, "invoice_number?", &next);
    assert_eq!(
        (&record["data"]["invoice_number"], doubtful(&record)),
        (&Value::Null, vec![]),
        "{record}"
    );

    let (home, ordered) = (Home::with_local(), |it: &str| format!("{next}\nOrder number: {it}"));
    example(&home, "first", &ordered("N/A"), &json!({"order_number": null}));
    assert_eq!(
        extract(&home, "order_number?", &ordered("PO-5521"))["data"]["order_number"],
        "PO-5521"
    );
}

#[test]
fn the_order_of_a_date_is_learned_for_its_sender() {
    let (home, next) = (Home::with_local(), bill(24, 9).text().replace("03/04", "05/06"));
    example(&home, "first", &bill(11, 2).text(), &json!({"date": "2026-03-04"}));
    assert_ne!(run(&home, "date? date", &next, &[]).json()["data"]["date"], "2026-05-06");
    let record = extract(&home, "date? date", &next);
    assert_eq!((&record["data"]["date"], doubtful(&record)), (&json!("2026-05-06"), vec![]));
    let flags = ["--examples", "examples", "--date-order", "dmy"];
    assert_eq!(run(&home, "date? date", &next, &flags).json()["data"]["date"], "2026-06-05");
}

#[test]
fn a_list_gets_its_columns_and_leaves_out_the_rows_that_are_none() {
    let page = |rows: &str| {
        format!(
            "Larkfield Widgets Ltd\n4 Mill Lane, Leeds LS1 4AB\nDelivery of goods for your shop
            Description | Quantity | Shipped\n{rows}\nPallet deposit | 1 | 1\nThank you for your custom"
        )
    };
    let items = |all: &[(&str, u8)]| {
        let row = |(name, count): &(&str, u8)| json!({"description": name, "quantity": count});
        json!({"items": Value::from_iter(all.iter().map(row))})
    };
    let home = Home::with_local();
    example(
        &home,
        "first",
        &page("Bolts | 10 | 8\nNuts | 20 | 17"),
        &items(&[("Bolts", 8), ("Nuts", 17)]),
    );
    let (schema, next) =
        ("items [description, quantity int]", page("Washers | 5 | 4\nPins | 9 | 7\nClips | 3 | 2"));
    assert_eq!(run(&home, schema, &next, &[]).json()["data"]["items"][0]["quantity"], 5);
    let record = extract(&home, schema, &next);
    assert_eq!(record["data"], items(&[("Washers", 4), ("Pins", 7), ("Clips", 2)]));
    assert_eq!(record["evidence"]["/items/0/quantity"]["lesson"], "examples/first.pdf");
}

#[test]
fn a_type_is_learned_for_the_senders_documents_with_that_title() {
    let (home, titled) = (Home::with_local(), |it: Bill, title| {
        it.text().replacen("Invoice\n", &format!("{title}\n"), 1)
    });
    example(
        &home,
        "first",
        &titled(bill(11, 2), "Statement"),
        &json!({"document_type": "invoice"}),
    );
    let run = |text: String| {
        home.write("new.pdf", of_lines(&[&text]));
        home.run(&["extract", "new.pdf", "--json", "--preset", "invoice", "--examples", "examples"])
            .json()
    };
    let record = run(titled(bill(24, 9), "Statement"));
    assert_eq!(record["data"]["document_type"], "invoice", "{record}");
    assert_eq!(record["evidence"]["/document_type"]["lesson"], "examples/first.pdf");
    for text in [
        titled(bill(24, 9), "Quotation"),
        titled(Bill { sender: OTHER_SENDER, ..bill(24, 9) }, "Statement"),
    ] {
        assert_eq!(run(text)["error"]["kind"], "other_document");
    }
}

#[test]
fn what_a_person_taught_overrules_a_hosted_model() {
    let (home, next) = (taught(), bill(24, 9));
    let reply =
        json!({"supplier": "Larkfield Widgets Ltd", "invoice_number": "C-524", "total": 216});
    home.config(format!("providers.echo.options.replies = [{}]", json!(reply.to_string())));
    let record =
        run(&home, SCHEMA, &next.text(), &["--examples", "examples", "-p", "echo"]).ok().json();
    assert_eq!(record["data"], next.right());
    assert_eq!(record["evidence"]["/total"]["lesson"], "examples/first.pdf");
}

#[test]
#[ignore = "needs the OCR model"]
fn a_pdf_teaches_the_scans_of_its_layout() {
    let (home, next) = (taught().with_ocr_model(), bill(24, 9));
    run(&home, SCHEMA, "Nothing", &["--examples", "examples", "--lessons", "l.jsonl"]).ok();
    let record =
        run(&home, SCHEMA, &next.text(), &["--lessons", "l.jsonl", "--ocr", "always"]).ok().json();
    assert_eq!(record["data"], next.right());
}
