//! Amounts, dates and labels that `local` must read as they are meant, from `tests/cases/values`.

use serde_json::{Value, json};

use crate::support::{
    Home,
    pdf::{Pdf, text_at},
    project,
};

fn extract(home: &Home, input: &str, schema: &str) -> Value {
    let flag = if schema == "invoice" { "--preset" } else { "--schema" };
    home.run(&["extract", input, flag, schema, "--json"]).ok().json()
}

/// Each of these values must be right, and need no look.
#[track_caller]
fn assert_gives(cases: &[(&str, &str, Value)]) {
    let home = Home::with_local();
    for (name, schema, expected) in cases {
        let input = project().join("tests/cases/values").join(name);
        let record = extract(&home, input.to_str().unwrap(), schema);
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&record["data"][field], value, "{name}: {field}");
            let review = &record["evidence"][format!("/{field}")]["review"];
            assert!(review.is_null(), "{name}: {field}: {review}");
        }
    }
}

#[test]
fn amounts_have_their_sign_size_and_currency() {
    assert_gives(&[
        ("amount-after-currency-code-a.pdf", "invoice", json!({"total": 15.25, "currency": "AED"})),
        ("amount-after-currency-code-b.pdf", "invoice", json!({"total": 15.25, "currency": "KWD"})),
        ("amount-dot-thousands-a.pdf", "invoice", json!({"total": 47600, "currency": "CLP"})),
        (
            "amount-gross-from-net-a.pdf",
            "gross_amount float: the gross total before commission",
            json!({"gross_amount": 400}),
        ),
        ("amount-in-words-a.txt", "loan_amount float", json!({"loan_amount": 2_500_000})),
        ("amount-in-words-a.txt", "loan_amount float: in millions", json!({"loan_amount": 2.5})),
        ("amount-in-words-b.txt", "total float", json!({"total": 200})),
        ("amount-sign-lost-a.txt", "total float", json!({"total": -108.43})),
        ("amount-sign-lost-b.txt", "total float", json!({"total": -108.43})),
        ("amount-sign-lost-c.txt", "total float", json!({"total": -108.43})),
        ("amount-yuan-sign-a.txt", "currency", json!({"currency": "CNY"})),
        ("invoice-tax-in-parts-a.pdf", "invoice", json!({"tax": 30600, "total": 200_600})),
        ("invoice-two-currencies-a.pdf", "invoice", json!({"currency": "USD", "total": 126})),
    ]);
}

#[test]
fn dates_have_their_century_month_and_zone() {
    let zoned = r#"{"properties": {"departure": {"type": "string", "format": "date-time"}}}"#;
    assert_gives(&[
        ("date-birth-century-a.txt", "date_of_birth date", json!({"date_of_birth": "1965-03-25"})),
        (
            "date-due-in-sentence-a.pdf",
            "invoice",
            json!({"date": "2026-03-14", "due_date": "2026-03-28"}),
        ),
        ("date-time-zone-a.txt", zoned, json!({"departure": "2026-03-14T14:30:00+02:00"})),
        (
            "date-time-zone-a.txt",
            "departure datetime",
            json!({"departure": "2026-03-14T14:30+02:00"}),
        ),
        ("date-unknown-month-a.txt", "invoice", json!({"date": "2026-03-14"})),
    ]);
    let (home, input) =
        (Home::with_local(), project().join("tests/cases/values/date-print-header-a.pdf"));
    assert_eq!(extract(&home, input.to_str().unwrap(), "invoice")["data"]["date"], "2026-05-11");

    home.write("a.txt", "Date: 14 Machi 2026");
    assert_eq!(
        extract(&home, "a.txt", "date? date")["evidence"]["/date"]["doubts"],
        json!(["unreadable"])
    );

    home.write("a.txt", "Departure: 2026-03-14 14:30");
    assert_eq!(
        extract(&home, "a.txt", "departure datetime")["data"]["departure"],
        "2026-03-14T14:30"
    );
    assert_eq!(
        extract(&home, "a.txt", zoned)["evidence"]["/departure"]["doubts"],
        json!(["zone_assumed"])
    );
}

#[test]
fn invoices_in_other_languages_give_what_an_english_one_does() {
    let invoice = |name, values: Value| {
        let fields =
            ["invoice_number", "date", "due_date", "currency", "tax", "total"].map(String::from);
        (name, "invoice", fields.into_iter().zip(values.as_array().unwrap().clone()).collect())
    };
    assert_gives(&[
        invoice(
            "words-invoice-labels-pl.pdf",
            json!(["FV/17/2026", "2026-03-14", "2026-03-28", "PLN", 230, 1230]),
        ),
        invoice(
            "words-invoice-labels-sv.pdf",
            json!(["10442", "2026-03-16", "2026-04-15", "SEK", 500, 2500]),
        ),
        invoice(
            "words-invoice-labels-pt.pdf",
            json!(["FT 2026/84", "2026-03-17", "2026-04-16", "EUR", 92, 492]),
        ),
        invoice(
            "words-invoice-labels-cs.pdf",
            json!(["2026031", "2026-03-18", "2026-04-01", "CZK", 1050, 6050]),
        ),
        invoice(
            "words-invoice-labels-fi.pdf",
            json!(["4711", "2026-03-19", "2026-04-02", "EUR", 255, 1255]),
        ),
    ]);
}

#[test]
fn an_item_keeps_its_spaced_thousands() {
    let rows = [("Toiture", "30 000,00"), ("Isolation", "1 250,00"), ("Total", "31 250,00")];
    let row = |((name, amount), at)| {
        text_at(72, 700 - 16 * at, name) + " " + &text_at(400, 700 - 16 * at, amount) + " "
    };
    let home = Home::with_local();
    home.write(
        "a.pdf",
        Pdf::default().page(&String::from_iter(rows.into_iter().zip(0..).map(row))).bytes(),
    );
    let expected =
        json!([{"name": "Toiture", "amount": 30000}, {"name": "Isolation", "amount": 1250}]);
    assert_eq!(extract(&home, "a.pdf", "items [name, amount float]")["data"]["items"], expected);
}

#[test]
fn the_configuration_adds_a_language_and_names_a_mistake_in_it() {
    let home = Home::with_local();
    home.write("a.txt", "Faktura\nEpemuga: 14 martxoa 2026\nGuztira: 1.190\nOharra: 5.000");
    let schema = "due_date? date, total? float";
    assert_ne!(extract(&home, "a.txt", schema)["data"]["total"], 1190);

    let months = json!("urtarrila otsaila martxoa apirila maiatza ekaina uztaila abuztua iraila urria azaroa abendua".split(' ').collect::<Vec<_>>());
    let basque = format!(
        "code = 'eu'\ndecimal_mark = ','\ndates.months = {months}\n\
         [labels]\ntotal = 'guztira'\n'due date' = 'epemuga'\nnote = 'oharra'\n"
    );
    home.config(format!("languages = [{}]", json!(home.write("eu.toml", &basque))));
    let record = extract(&home, "a.txt", schema);
    assert_eq!(record["data"], json!({"due_date": "2026-03-14", "total": 1190}));
    assert!(!record.to_string().contains("review"), "{record}");

    home.write("eu.toml", basque.replace("total =", "totl ="));
    home.run(&["extract", "a.txt", "-s", schema])
        .exits(2)
        .says(&["eu.toml:5", "`totl` is no concept"]);
}
