use medialens_plugin_api::SchemaDialect;

use super::{CheckStatus::*, *};

fn statuses(schema: &Schema, data: &Value) -> Vec<CheckStatus> {
    schema.run_checks(data).iter().map(|(check, _)| check.status).collect()
}

#[test]
fn checks_are_read_from_the_schema_and_not_sent() {
    let number = json!({"type": ["number", "null"]});
    let schema = schema(json!({"properties": {"a": number, "b": number}, "x-checks": ["a < b"]}));
    let schema = schema.check("a > 0").unwrap().check(" a < b ").unwrap();
    assert_eq!(schema.rules(), ["a < b", "a > 0"]);
    assert!(!schema.wire(SchemaDialect::Full).prompt_schema().to_string().contains("x-checks"));

    assert_eq!(statuses(&schema, &json!({"a": 1, "b": null})), [Skipped, Passed]);
    let (check, failure) = schema.run_checks(&json!({"a": 2, "b": 1})).remove(0);
    assert_eq!(json!(check), json!({"rule": "a < b", "status": "failed"}));
    assert_eq!(failure.unwrap().pointers, ["/a", "/b"]);
}

#[test]
fn a_rule_that_does_not_suit_the_schema_is_refused() {
    let schema =
        short("name, total float, day date, at datetime, items [amount float], paid [float]");
    let cases = [
        ("totl > 0", "did you mean `total`?"),
        ("sum(amount) > 0", "did you mean `items.amount`?"),
        ("sum(items.amuont) > 0", "did you mean `amount`?"),
        ("total.cents > 0", "no field `total.cents`"),
        ("day > total", "`day` is a date, but `total` is a number"),
        ("name + 1 > 0", "`name` is text"),
        ("day > '14/03/2025'", "'2025-03-14'"),
        ("sum(total) > 0", "not in a list"),
        ("sum(items) > 0", "an object"),
        ("items.amount == paid", "mixes the rows"),
        ("total", "not true or false"),
        ("total = 1", "=="),
    ];
    for (rule, says) in cases {
        assert_has(&complaint(schema.clone().check(rule)), &[rule, says]);
    }
    for rule in ["at >= day", "items.amount <= sum(paid)", "items[0].amount == paid", "name != ''"]
    {
        schema.clone().check(rule).unwrap();
    }
    let listed = "{\"properties\": {\"a\": {}},\n\"x-checks\": [\"a > 0\",\n\"b > 0\"]}";
    assert_has(&complaint(listed.parse::<Schema>()), &["line 3", "/x-checks/1", "no field `b`"]);
    assert_has(&complaint(r#"{"x-checks": "a > 0"}"#.parse::<Schema>()), &["list of rules"]);
}

#[test]
fn presets_are_sound_in_every_dialect() {
    for name in Schema::PRESETS {
        let preset = Schema::preset(name).unwrap();
        assert_eq!((preset.name(), preset.warnings()), (*name, Vec::new()));
        for dialect in
            [SchemaDialect::OpenaiStrict, SchemaDialect::Anthropic, SchemaDialect::Gemini]
        {
            assert_eq!(preset.wire(dialect).note(), None);
            assert_eq!(preset.for_piece().unwrap().wire(dialect).note(), None);
        }
    }
    assert_has(&complaint(Schema::preset("invoce")), &["did you mean `invoice`?"]);
}

#[test]
fn presets_fail_a_wrong_sum_but_no_ordinary_document() {
    let items = |amounts: &[f64]| amounts.iter().map(|it| json!({"amount": it})).collect::<Value>();
    let invoice = |amounts: &[f64], tax: f64| {
        let data = json!({
            "net": 95, "tax": tax, "total": 114, "items": items(amounts), "taxes": items(&[14.0, 5.0]),
        });
        statuses(&Schema::preset("invoice").unwrap(), &data)
    };
    let sums = |status| [status, status, Skipped, status, Skipped, Skipped, Skipped];
    assert_eq!(invoice(&[100.0, -10.0, 5.0], 19.0), sums(Passed));
    assert_eq!(invoice(&[100.0, 14.0], 19.0), sums(Passed));
    assert_eq!(invoice(&[100.0], 20.0), sums(Failed));

    let receipt = |mut data: Value| {
        (data["subtotal"], data["tax"], data["items"]) =
            (json!(10), json!(0.62), items(&[4.0, 6.0]));
        statuses(&Schema::preset("receipt").unwrap(), &data)
    };
    assert_eq!(receipt(json!({"total": 10})), [Passed, Passed]);
    assert_eq!(
        receipt(json!({"discount": -1, "tip": 2, "rounding": -0.02, "total": 11.6})),
        [Passed, Passed]
    );
    assert_eq!(receipt(json!({"total": 20})), [Failed, Passed]);
}
