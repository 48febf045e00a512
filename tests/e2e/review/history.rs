//! Several tabs, and their undo.

use serde_json::{Value, json};

use super::{Review, SCHEMA, answer, answering, doubts, home, later};

fn by(review: &Review, tab: &str, mut edit: Value) -> Result<Value, Value> {
    edit["tab"] = tab.into();
    let decided = review.post("0", edit);
    decided.map(|it| it["message"].clone()).map_err(|it| it["message"].clone())
}

fn typing(field: &str, text: &str) -> Value {
    json!({"action": "type", "field": field, "text": text})
}

#[test]
fn the_rows_that_were_reviewed_outlast_the_undo_of_the_first_decision_about_them() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    by(&review, "a", typing("/items/0/price", "3")).unwrap();
    by(&review, "b", typing("/items/1/price", "5")).unwrap();
    let undone = by(&review, "a", json!({"action": "undo"})).unwrap();
    assert_eq!(undone, "Undid changing the price of row 1 of the items from 2.00 to 3.00.");
    by(&review, "a", json!({"action": "redo"})).unwrap();
    by(&review, "a", json!({"action": "undo"})).unwrap();
    review.finish().ok();

    answering(
        &home,
        &json!({"shop": "Kiosk", "items": [{"name": "Kiosk", "price": 1}], "total": 7.75}),
    );
    let (_, record) = later(&home, SCHEMA);
    assert_eq!(
        record["data"]["items"],
        json!([{"name": "Tea", "price": 2.0}, {"name": "Cake", "price": 5}])
    );
    assert_eq!(doubts(&record), ["/items"]);
}

#[test]
fn what_another_tab_has_built_on_is_not_undone() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    for (own, other) in [
        (json!({"action": "remove", "field": "/items/0"}), typing("/items/0/price", "5")),
        (typing("/total", "1"), typing("/total", "2")),
    ] {
        by(&review, "a", own).unwrap();
        by(&review, "b", other).unwrap();
        let refusal = by(&review, "a", json!({"action": "undo"})).unwrap_err();
        assert!(refusal.to_string().contains("cannot be undone"), "{refusal}");
    }
    review.finish().ok();
    let data = &later(&home, SCHEMA).1["data"];
    assert_eq!(
        (&data["items"], &data["total"]),
        (&json!([{"name": "Cake", "price": 5}]), &json!(2))
    );
}

#[test]
fn an_edit_to_a_row_that_another_tab_has_removed_lands_in_no_other() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    review.act("remove", "/items/0");
    let late = json!({"action": "type", "field": "/items/0/price", "text": "3", "revision": 0});
    assert_eq!(by(&review, "b", late).unwrap_err(), "That row has just been removed elsewhere.");
    review.finish().ok();
    assert_eq!(later(&home, SCHEMA).1["data"]["items"], json!([{"name": "Cake", "price": 4.5}]));
}

#[test]
fn an_earlier_reviews_decision_can_be_undone_in_its_record() {
    let home = home(&answer());
    Review::start(&home, SCHEMA, &[]).type_in("/total", "7.75");
    let review = Review::start(&home, SCHEMA, &[]);
    by(&review, "new", json!({"action": "undo"})).unwrap();
    assert!(by(&review, "new", json!({"action": "undo"})).is_err());
    review.finish().ok();
    assert_eq!(later(&home, SCHEMA).1["data"], answer());
}
