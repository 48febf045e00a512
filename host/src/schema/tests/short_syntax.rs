use super::*;

fn properties(text: &str) -> Value {
    short(text).value()["properties"].clone()
}

#[test]
fn reads_the_concise_syntax_of_llm() {
    let expected = json!({
        "name": {"type": "string", "description": "as printed: in [full"},
        "age": {"type": "integer"},
        "price($)": {"type": "number"},
        "ok": {"type": "boolean"},
    });
    assert_eq!(
        properties("name: as printed: in [full,age int, price($) float, ok bool:,"),
        expected
    );
    let by_lines = properties("\n  bio str: short, and kind\r\n\r\n  age int\n");
    assert_eq!(by_lines["bio"]["description"], "short, and kind");
    assert_eq!(by_lines["age"]["type"], "integer");
    assert_eq!(properties("bio: short, and kind\rage int\r"), by_lines);
}

#[test]
fn an_optional_field_may_be_absent_or_null_and_objects_are_closed() {
    let schema = short("total float, tip? float, by? cash|card, lines? [name]");
    let nulls = json!({"total": 1, "tip": null, "by": null, "lines": null});
    for valid in [json!({"total": 1}), json!({"total": 1, "tip": 0.5, "by": "card"}), nulls] {
        schema.validate(&valid).unwrap();
    }
    let extra_inside = json!({"total": 1, "lines": [{"name": "a", "more": 1}]});
    for invalid in [json!({}), json!({"total": null}), json!({"total": 1, "a": 1}), extra_inside] {
        assert!(schema.validate(&invalid).is_err(), "{invalid}");
    }
    assert_eq!(properties("tip float?"), properties("tip? float"));
}

#[test]
fn reads_choices_lists_and_objects() {
    let all = properties(
        r#"a x | y, b (not paid|n/a), c [date], d [x|y], e [[int]], "f g" {h: see [1], i? int}: both"#,
    );
    assert_eq!(all["a"]["enum"], json!(["x", "y"]));
    assert_eq!(all["b"]["enum"], json!(["not paid", "n/a"]));
    assert_eq!(all["c"]["items"], json!({"type": "string", "format": "date"}));
    assert_eq!(all["d"]["items"]["enum"], json!(["x", "y"]));
    assert_eq!(all["e"]["items"]["items"]["type"], "integer");
    assert_eq!(all["f g"]["description"], "both");
    assert_eq!(all["f g"]["required"], json!(["h"]));
    assert_eq!(all["f g"]["properties"]["h"]["description"], "see [1]");

    let on_one_line = properties("shop\nitems [date: sold, qty int]");
    assert_eq!(on_one_line, properties("shop\nitems [\n  date: sold\n  qty int\n]"));
    assert_eq!(short("[date: sold, qty int]").value(), &on_one_line["items"]);
}

#[test]
fn takes_names_as_people_type_them() {
    for (typed, quoted) in [
        ("Patient name, Date of birth date", r#""Patient name", "Date of birth" date"#),
        ("número\u{a0}da  guia", r#""número da guia" str"#),
        ("Tax rate, Due data, Check in", r#""Tax rate", "Due data", "Check in""#),
        ("Invoice date date, Invoice number str", r#""Invoice date" date, "Invoice number""#),
        ("Phone number? str, Due date?", r#""Phone number"? str, "Due"? date"#),
        ("Purchase order number", r#""Purchase order number" str"#),
        (
            "Tip amount? float: in cash, Has paid bool?",
            r#""Tip amount"? float: in cash, "Has paid"? bool"#,
        ),
        (
            "Weight (kg) float, Full name (last, first)",
            r#""Weight (kg)" float, "Full name (last, first)""#,
        ),
        (
            "Paid by cash | card, Marital status (a b|c)",
            r#""Paid by" cash|card, "Marital status" (a b|c)"#,
        ),
        (
            "Line items [Unit price float]\nSold to {Zip code}",
            r#""Line items" ["Unit price" float], "Sold to" {"Zip code"}"#,
        ),
        // One word and a type are what they always were.
        ("Start date, total number, unit (kg)", r#""Start" date, "total" float, "unit" (kg)"#),
    ] {
        assert_eq!(short(typed).value(), short(quoted).value(), "{typed}");
    }
    assert_has(&short("Invoice number").warnings().concat(), &["`Invoice number str`"]);
    assert_eq!(short("total number").warnings(), [""; 0]);
}

#[test]
fn times_need_no_zone() {
    let schema = short("at time, when datetime");
    schema.validate(&json!({"at": "09:30", "when": "2025-03-14T09:30:05"})).unwrap();
    let message =
        schema.validate(&json!({"at": "9.30", "when": "2025-03-14"})).unwrap_err().message;
    assert_has(&message, &["/at:", "/when:"]);
}

#[test]
fn an_error_points_at_its_place() {
    let cases: [(&str, &[&str]); 16] = [
        ("é, total flaot", &["line 1, column 10", "did you mean `float`", "total ▶flaot"]),
        ("a\nunit price decimal", &["line 2, column 12", "unknown type `decimal`"]),
        ("Date of birth dtae", &["column 15", "did you mean `date`"]),
        ("total Float", &["column 7", "did you mean `float`"]),
        ("total float due date", &["column 13", "expected `,`"]),
        ("due_date total", &["column 10", "unknown type `total`"]),
        ("vendor; total float", &["column 9", "unknown type `total`"]),
        ("a, b, a int", &["column 7", "twice"]),
        ("a, items [b, c", &["column 10", "not closed"]),
        ("a {b]", &["column 3", "not closed"]),
        ("a, b]", &["column 5", "unexpected `]`"]),
        ("a []", &["column 4", "name"]),
        ("a, : b", &["column 4", "name"]),
        ("a int b", &["column 7", "expected `,`"]),
        ("a x|", &["column 5", "choice"]),
        ("a float|null", &["column 3", "`?`"]),
    ];
    for (text, says) in cases {
        assert_has(&complaint(text.parse::<Schema>()), says);
    }
    assert_has(&complaint("a [".repeat(10_000).parse::<Schema>()), &["deep"]);
}

#[test]
fn any_text_is_a_schema_or_an_error_with_a_place() {
    let pieces =
        ["a", "é", "int", " ", " ", ",", "\n", ":", "?", "|", "\"", "[", "]", "{", "}", "("];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..12)).flat_map(|_| random.choice(pieces)).collect();
        if let Err(error) = super::super::short::parse(&format!("x {text}")) {
            assert!(error.message.starts_with("line "), "{text:?}: {error}");
        }
    }
}
