//! Rules as their users write them.

use medialens_checks::{
    Rule,
    Status::{self, Failed, Passed, Skipped},
};
use serde_json::{Value, json};

fn rule(text: &str) -> Rule {
    Rule::parse(text).unwrap_or_else(|mistake| panic!("{text}: {mistake}"))
}

fn invoice() -> Value {
    json!({
        "net": 0.3, "tax": 0.06, "total": 0.36, "tip": null, "currency": "EUR", "paid": true,
        "date": "2024-02-20", "due_date": "2024-03-01", "sent": "2024-02-20T23:30:00-02:00",
        "unit price": 2, "größe": 3, "package": 4, "a/b": 5, "buyer": {"age": 30}, "none": [],
        "items": [
            {"quantity": 1, "price": 0.1, "amount": 0.1, "off": null, "parts": [0.05, 0.05]},
            {"quantity": 3, "price": 0.0667, "amount": 0.2, "off": 0, "parts": [0.2]},
        ],
        "payments": [{"amount": 0.36}],
    })
}

#[track_caller]
fn assert_all(status: Status, rules: &[&str]) {
    for text in rules {
        assert_eq!(rule(text).status(&invoice()), status, "{text}");
        assert_eq!(rule(text).failure(&invoice()).is_some(), status == Failed, "{text}");
    }
}

#[test]
fn amounts_compare_to_the_cent() {
    assert_all(Passed, &["net + tax == total", "0.1 + 0.2 <= 0.3", "3 * 0.335 == 1", "0.004 > 0"]);
    assert_all(Passed, &["abs(-net) == total / 1.2", "3 * 0.335 == 1.01", "1e2 == 100"]);
    assert_all(Failed, &["net + tax == total + 0.01", "0.1 + 0.2 > 0.3", "1.006 == 1"]);
    assert_all(Failed, &["net / 0 == 1", "1e28 * 1e28 > 0", "currency + 1 == 2"]);
}

#[test]
fn dates_compare_as_dates() {
    assert_all(Passed, &["due_date >= date", "due_date - date == 10", "date + 10 == due_date"]);
    assert_all(Passed, &["sent == date", "sent > '2024-02-21T01:00:00Z'", "date < '2025-01-01'"]);
    assert_all(Failed, &["date > due_date", "currency > date"]);
}

#[test]
fn a_null_leaves_open_only_what_depends_on_it() {
    assert_all(Skipped, &["net + tip == total", "absent > 0", "sum(items.off) == 0", "!tip"]);
    assert_all(
        Skipped,
        &["tip > 0 || absent > 1", "none.a > 0", "max(none) > 0", "count(tip) > 0"],
    );
    assert_all(Passed, &["tip > 0 || paid", "default(tip, 0) == 0", "tip == null", "net != null"]);
    assert_all(Passed, &["items.off == 0", "tax == 0.06 || net / 0 > 1"]);
    assert_all(
        Failed,
        &["tip > 0 || net > 1", "tip > 0 && !paid", "tip != null", "sum(none) == net"],
    );
}

#[test]
fn lists_are_summed_or_taken_row_by_row() {
    let passing = [
        "sum(items.amount) == net",
        "sum(items.quantity * items.price) == net",
        "items.quantity * items.price == items.amount",
        "sum(items.parts) == items.amount",
        "sum(items.parts) == net",
        "items.amount < sum(items.amount)",
        "items.amount < sum(payments.amount)",
        "count(items) == 2 && count(items.quantity > 1) == 1",
        "min(items.amount) == items[0].amount && max(items.amount) == 0.2",
    ];
    assert_all(Passed, &passing);
    assert_all(Failed, &["items.quantity == 1", "items.amount < payments.amount"]);
    assert_eq!(rule("sum(n) == 3 && n > 0").status(&json!([{"n": 1}, {"n": 2}])), Passed);
}

#[test]
fn any_name_can_be_written() {
    let text = "`unit price` + größe + package + `a/b` == buyer['age'] - 16 && currency != '`'";
    assert_all(Passed, &[text]);
    let pointers = ["/unit price", "/größe", "/package", "/a~1b", "/buyer/age", "/currency"];
    assert_eq!(rule(&format!("!({text})")).failure(&invoice()).unwrap().pointers, pointers);
    assert_eq!(rule("a.b + c == a.b").fields().len(), 2);
}

#[test]
fn a_failure_gives_both_sides_and_the_values_behind_them() {
    let failure = rule("sum(items.amount) - (tax - 1) == total").failure(&invoice()).unwrap();
    let terms = json!([["sum(items.amount) - (tax - 1)", 1.24], ["total", 0.36]]);
    assert_eq!(json!(failure.violations), json!([{"row": [], "terms": terms}]));
    assert_eq!(failure.pointers, ["/items/0/amount", "/items/1/amount", "/tax", "/total"]);

    let failure = rule("items.quantity < 2").failure(&invoice()).unwrap();
    assert_eq!(json!(failure.violations), json!([{"row": [1], "terms": [["items.quantity", 3]]}]));
    assert_eq!(failure.pointers, ["/items/1/quantity"]);

    let rows = json!({"rows": vec![1; 50_000]});
    let failure = rule("rows == sum(rows)").failure(&rows).unwrap();
    assert_eq!(
        (failure.violations.len(), failure.more, failure.pointers.len()),
        (5, 49_995, 50_000)
    );
}

#[test]
fn a_mistake_is_named() {
    let deep = format!("{}a{} > 1", "(".repeat(400), ")".repeat(400));
    let cases = [
        ("", "empty"),
        ("net + tax = total", "write =="),
        ("net * tax", "not true or false"),
        ("net + tax", "not true or false"),
        ("1 < a < 3", "truth value"),
        ("a > 1 and b > 1", "&&"),
        ("unit price > 1", "backticks"),
        ("(a > 1", "brackets"),
        ("a == 'b", "never closed"),
        ("total(a) > 1", "`total` is no function"),
        ("sum(a, b) > 1", "one value"),
        ("sum(sum(a)) > 1", "inside each other"),
        ("a.all(x, x > 1)", "do not have"),
        ("a + 'x' > 1", "is text"),
        (&deep, "brackets inside each other"),
        (&format!("{}a > 1", "a+".repeat(400)), ""),
        (&format!("{}a", "a?a:".repeat(240)), ""),
        (&format!("a{} > 1", ".a".repeat(490)), ""),
        (&"a".repeat(1_001), "1000 characters"),
    ];
    for (text, says) in cases {
        let mistake = Rule::parse(text).expect_err(text);
        assert!(format!("{mistake:?}").contains(says), "{text}: {mistake:?}");
    }
}

#[test]
fn any_text_is_refused_or_evaluated() {
    let tokens: Vec<_> = "net items .amount .parts date tip sum( count( default( ( ) ) , + - * / \
        == == < && || ! 0 1e28 '2024-01-01' null [0] ` ' é"
        .split(' ')
        .collect();
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..1_500 {
        let text: String =
            (0..random.usize(1..6)).flat_map(|_| random.choice(&tokens).copied()).collect();
        if let Ok(rule) = Rule::parse(&text) {
            assert_eq!(rule.status(&invoice()) == Failed, rule.failure(&invoice()).is_some());
            let mut pointers = rule.failure(&invoice()).into_iter().flat_map(|it| it.pointers);
            assert!(pointers.all(|it| invoice().pointer(&it).is_some()));
            parsed += 1;
        }
    }
    assert!(parsed > 20, "{parsed}");
}

/// `tests/samples/check_digits.py` has written the file.
#[test]
fn check_digits_are_judged_as_python_stdnum_does() {
    for line in include_str!("check_digits.txt").lines() {
        let [function, verdict, numbers] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line}")
        };
        let expected = if verdict == "true" { Passed } else { Failed };
        for number in numbers.split(',') {
            assert_eq!(
                rule(&format!("{function}(it)")).status(&json!({"it": number})),
                expected,
                "{number}"
            );
        }
    }
}

#[test]
fn a_number_without_known_check_digits_is_skipped() {
    let data = json!({"ein": "12-3456789", "note": "Invoice 7", "own": "RF-2041", "none": null});
    for text in
        ["valid_tax_id(ein)", "valid_reference(note)", "valid_reference(own)", "valid_iban(none)"]
    {
        assert_eq!(rule(text).status(&data), Skipped, "{text}");
    }
}
