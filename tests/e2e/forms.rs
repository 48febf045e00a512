//! Filled fields and ticks that `local` must read, from `tests/cases/forms`.

use serde_json::{Value, json};

use crate::support::{Home, case};

fn extract(home: &Home, name: &str, schema: &str) -> Value {
    let run = home.run(&["extract", &case("forms", name), "--schema", schema, "--json"]);
    run.ok().json()["data"].take()
}

#[test]
fn a_filled_field_beats_the_small_print() {
    assert_eq!(
        extract(&Home::with_local(), "filled-fields-a.pdf", "name?, business_name?, address?"),
        json!({"name": "Orla Fenwick", "business_name": "Fenwick Joinery", "address": "14 Tanner Row"})
    );
}

#[test]
fn ticks_answer_choices_booleans_and_lists() {
    let schema = "employment permanent|temporary|hourly, seen_a_doctor bool, on_sick_leave bool, \
        body_part [str]";
    assert_eq!(
        extract(&Home::with_local(), "ticked-choices-a.pdf", schema),
        json!({
            "employment": "temporary",
            "seen_a_doctor": false,
            "on_sick_leave": true,
            "body_part": ["Hand", "Back"],
        })
    );
}

#[test]
fn boxes_of_one_character_are_joined() {
    let data = extract(&Home::with_local(), "one-box-a-digit-a.pdf", "account_number");
    assert_eq!(data["account_number"], "00417788");
}

#[test]
#[ignore = "needs the OCR model"]
fn ticks_count_on_a_scan_too() {
    let home = Home::with_local().with_ocr_model();
    let schema = "leave_type annual|unpaid|parental, cover_arranged bool, days [str]";
    assert_eq!(
        extract(&home, "ticks-on-scan-a.png", schema),
        json!({"leave_type": "unpaid", "cover_arranged": false, "days": ["Monday", "Friday"]})
    );
    // This reading is from the cache.
    let text = home.run(&["read", &case("forms", "ticks-on-scan-a.png")]).ok().stdout;
    assert_eq!(String::from_iter(text.matches(['☐', '☒'])), "☐☒☐☐☒☒☐☒");
}
