//! Failed rules as a person reads them.

use medialens_checks::{Glossary, Path, Rule};
use serde_json::json;

struct LastKey;

impl Glossary for LastKey {
    fn noun(&self, field: &Path) -> String {
        field.keys().last().unwrap_or_default().replace('_', " ")
    }

    fn is_amount(&self, field: &Path) -> bool {
        self.noun(field) != "quantity"
    }
}

#[test]
fn a_failure_is_one_sentence_without_a_formula() {
    let invoice = json!({
        "net": 600, "tax": 120, "total": 717.97, "tip": null, "discount": -5, "paid": false, "iban": "GB00WEST12345698765432",
        "date": "2026-02-20", "due_date": "2026-01-20", "currency": "EUR",
        "items": [{"quantity": 2, "price": 10, "amount": 22.21}, {"quantity": 1, "price": 70, "amount": 700}],
    });
    for (rule, sentence) in [
        (
            "sum(items.amount) == net || sum(items.amount) == total || sum(items.amount) + tax == total",
            "the items add up to 722.21, which is 4.24 more than the total",
        ),
        (
            "total == net + tax",
            "the net and the tax add up to 720.00, which is 2.03 more than the total",
        ),
        (
            "net - abs(default(discount, 0)) + default(tip, 0) + tax == total",
            "the net and the tax less the discount comes to 715.00, which is 2.97 less than the total",
        ),
        (
            "items.quantity * items.price == items.amount",
            "in row 1, the quantity times the price is 20.00, which is 2.21 less than the amount, and one more row is wrong too",
        ),
        (
            "due_date >= date",
            "the due date is 2026-01-20, but should not be before the date, 2026-02-20",
        ),
        ("net > 0 && 500 >= total", "the total is 717.97, but should be at most 500.00"),
        ("count(items) > 2", "the number of items is 2, but should be more than 2"),
        (
            "sum(items.quantity) == 4",
            "the quantity values of the items add up to 3, but should be 4",
        ),
        ("currency == 'GBP'", "the currency is EUR, but should be GBP"),
        ("valid_iban(iban)", "the iban is not valid, so check each of its characters"),
        ("tip != null", "the tip is missing"),
        ("paid || tip > 0", "the paid should be yes"),
        (
            "net / (tax - 120) == 1",
            "the net and the tax cannot be checked, since it divides by zero",
        ),
    ] {
        assert_eq!(
            Rule::parse(rule).unwrap().failure_in_words(&invoice, &LastKey).unwrap(),
            sentence,
            "{rule}"
        );
    }
    assert_eq!(Rule::parse("net > tax").unwrap().failure_in_words(&invoice, &LastKey), None);
}
