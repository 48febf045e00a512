//! The fields by which a document is booked.

use super::*;

fn read(page: &str, flags: &[&str]) -> Value {
    extract(&[("a.pdf", pdf(&[page]))], flags).ok().json()
}

fn payable() -> String {
    format!(
        "{}Your order: PO-5521\n
        Description | Quantity | Amount\nWidgets | 10 | 45.00\nManual | 1 | 55.00\n| Net | 100.00
        | VAT 20% on 45.00 | 9.00\n| VAT 5% on 55.00 | 2.75\n| Total GBP | 111.75
        | Already paid | 20.00\n| Amount due | 91.75\n
        IBAN: GB82 WEST 1234 5698 7654 32\nPayment reference: RF18 5390 0754 7034
        VAT number: GB 980 7806 84",
        head("Invoice", "LW-1")
    )
}

#[test]
fn an_invoice_has_what_its_payment_and_its_tax_return_need() {
    let record = read(&payable(), &INVOICE);
    let expected = json!({
        "tax": 11.75, "total": 111.75, "amount_due": 91.75, "supplier_tax_id": "GB 980 7806 84",
        "iban": "GB82 WEST 1234 5698 7654 32", "payment_reference": "RF18 5390 0754 7034",
        "order_number": "PO-5521",
        "taxes": [{"rate": 20, "base": 45, "amount": 9}, {"rate": 5, "base": 55, "amount": 2.75}],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&record["data"][field], value, "{field}");
    }
    assert!(!doubts(&record).contains(&"check_failed"), "{record}");
}

#[test]
fn a_wrong_check_digit_is_a_doubt() {
    for (field, right, wrong) in [
        ("/iban", "7654 32", "7654 33"),
        ("/payment_reference", "7034", "7043"),
        ("/supplier_tax_id", "7806 84", "7806 85"),
    ] {
        let record = read(&payable().replace(right, wrong), &INVOICE);
        assert!(record["evidence"][field]["review"].to_string().contains("check"), "{record}");
    }
}

#[test]
fn a_field_that_is_plainly_absent_costs_no_doubt() {
    let record = read(&invoice("LW-1", 100), &INVOICE);
    assert_eq!((&record["data"]["iban"], doubts(&record)), (&Value::Null, vec![]), "{record}");
}

#[test]
fn the_rows_of_a_statement_must_carry_its_opening_balance_to_its_closing_one() {
    let page = "Harbour Bank plc\nAccount statement\nAccount number: 31926819
        Period: 1 March 2026 to 31 March 2026\nOpening balance | GBP 100.00\n
        Date | Description | Money out | Money in
        2 March 2026 | Rent | 40.00 |\n9 March 2026 | Wages | | 250.50\n
        Closing balance | GBP 310.50";
    let record = read(page, &["--preset", "statement"]);
    let expected = json!({
        "bank": "Harbour Bank plc", "account_number": "31926819", "iban": null,
        "period_start": "2026-03-01", "period_end": "2026-03-31", "currency": "GBP",
        "opening_balance": 100, "closing_balance": 310.5,
        "transactions": [
            {"date": "2026-03-02", "description": "Rent", "amount": -40, "balance": null},
            {"date": "2026-03-09", "description": "Wages", "amount": 250.5, "balance": null},
        ],
        "document_type": "statement",
    });
    assert_eq!((&record["data"], &record["checks"][0]["status"]), (&expected, &json!("passed")));

    let record = read(&page.replace("310.50", "300.50"), &["--preset", "statement"]);
    assert_eq!(record["checks"][0]["status"], "failed");
    extract_case("invoice.pdf", &["--preset", "statement"]).exits(1).says(&["not a statement"]);
}

#[test]
fn a_schema_adds_fields_to_a_preset_also_for_an_e_invoice() {
    let flags = ["--preset", "invoice", "-s", "cost_centre?"];
    let record = read(&format!("{}\nCost centre: 4410", invoice("LW-1", 100)), &flags);
    assert_eq!(
        (&record["data"]["cost_centre"], &record["data"]["total"]),
        (&json!("4410"), &json!(120))
    );
    assert_eq!(record["checks"][0]["status"], "passed");

    let record =
        extract(&[], &[&[&*case("e-invoices", "prepaid-a.xml")], &flags[..]].concat()).ok().json();
    assert_eq!(
        (&record["data"]["total"], &record["data"]["amount_due"]),
        (&json!(357), &json!(157))
    );
    assert_eq!(record["data"].get("cost_centre"), Some(&Value::Null));
}
