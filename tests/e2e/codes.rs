//! Payment and tax codes, from `tests/cases/codes`, which `tests/samples/codes.py` draws.

use serde_json::{Value, json};

use crate::support::{Home, case};

fn extract(home: &Home, name: &str, flags: &[&str]) -> Value {
    home.run(&[&["extract", &case("codes", name), "--json"], flags].concat()).ok().json()
}

fn invoice(name: &str) -> Value {
    extract(&Home::with_local(), name, &["--preset", "invoice"])
}

#[test]
fn each_kind_of_code_gives_what_is_not_printed() {
    let day = "2026-03-14";
    let all = json!({
        "swiss": {
            "invoice_number": "LW-3107", "date": day, "due_date": "2026-04-13", "currency": "CHF",
            "supplier_tax_id": "CHE106017086", "iban": "CH44 3199 9123 0008 8901 2",
        },
        "epc": {"iban": "DE89370400440532013000", "payment_reference": "RF18539007547034"},
        "czech": {
            "iban": "CZ6508000000192000145399", "payment_reference": "20263107",
            "due_date": "2026-04-13", "currency": "CZK",
        },
        "polish": {"iban": "PL61109010140000071219812874", "supplier_tax_id": "5260250274"},
        "portuguese": {
            "invoice_number": "FT LW/3107", "date": day, "tax": 20, "supplier_tax_id": "501964843",
        },
        "verifactu": {"invoice_number": "LW/3107", "date": day, "supplier_tax_id": "B58378431"},
        "ksef": {"date": day, "supplier_tax_id": "5260250274"},
        "indian": {"invoice_number": "LW-3107", "date": day, "supplier_tax_id": "27AAPFU0939F1ZV"},
        "saudi": {"date": day, "tax": 20, "supplier_tax_id": "310122393500003"},
        "german": {"date": day, "currency": "EUR", "total": 120},
        "austrian": {"invoice_number": "3107", "date": day, "total": 120},
    });
    for (name, expected) in all.as_object().unwrap() {
        let record = invoice(&format!("{name}.pdf"));
        for (field, value) in expected.as_object().unwrap() {
            let evidence = &record["evidence"][format!("/{field}")];
            assert_eq!(&record["data"][field], value, "{field} of {name}");
            assert!(
                evidence["box"].is_array() && evidence["review"].is_null(),
                "{name}: {evidence}"
            );
        }
    }
}

#[test]
fn any_other_code_says_nothing() {
    let data = &invoice("website.pdf")["data"];
    assert_eq!((&data["invoice_number"], &data["total"]), (&Value::Null, &json!(120)));
}

fn assert_doubts_the_sticker(record: &Value) {
    assert_eq!(record["data"]["iban"], "DE89370400440532013000");
    let review = record["evidence"]["/iban"]["review"].to_string();
    assert!(review.contains("EPC code") && review.contains("DE02120300000000202051"), "{record}");
}

#[test]
fn a_code_with_another_account_than_the_print_is_a_doubt() {
    assert!(invoice("epc-printed.pdf")["evidence"]["/iban"]["review"].is_null());
    assert_doubts_the_sticker(&invoice("epc-sticker.pdf"));
}

#[test]
fn a_hosted_models_answer_is_held_against_the_code_too() {
    let hosted = |name, iban: Value| {
        let (home, reply) = (Home::new(), json!({"iban": iban, "total": 120}).to_string());
        home.config(format!("providers.echo.options.replies = [{}]", json!(reply)));
        extract(&home, name, &["-p", "echo", "-s", "iban?, total float"])
    };
    assert_eq!(hosted("epc.pdf", Value::Null)["data"]["iban"], "DE89370400440532013000");
    // Whichever of the two it has read.
    for iban in ["DE89370400440532013000", "DE02120300000000202051"] {
        assert_doubts_the_sticker(&hosted("epc-sticker.pdf", json!(iban)));
    }
}

#[test]
#[ignore = "needs the OCR model"]
fn a_code_is_read_on_a_scan_that_lies_on_its_side() {
    let home = Home::with_local().with_ocr_model();
    assert_doubts_the_sticker(&extract(&home, "epc-sticker-scan.jpg", &["--preset", "invoice"]));
}
