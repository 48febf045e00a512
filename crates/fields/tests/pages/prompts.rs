//! Text that a form's label asks for.

use serde_json::json;

use crate::{answers, assert_reads, text};

#[test]
fn a_label_is_found_by_its_letters_whatever_follows_it() {
    let page = "\
Glaze ------------ Matt white
Kiln shelf........ Upper left
Fired by Ana Okafor
Yield (%): 84.5 of 120 pieces
Inspector(s): R. Lind & T. Moss
";
    assert_reads(
        page,
        json!({
            "glaze": "Matt white", "kiln_shelf": "Upper left", "fired_by": "Ana Okafor",
            "yield_percent": "84.5 of 120 pieces", "inspector": "R. Lind & T. Moss",
        }),
    );
}

#[test]
fn the_rest_of_a_longer_label_is_no_answer() {
    let page = "\
Colour of the Glaze: Matt white
Reason for return: Cracked
Kiln used for firing: Upper
Finish satin Shelf: 4
";
    assert_reads(page, json!({"colour": "Matt white", "reason": "Cracked", "kiln": "Upper"}));
    let finish = json!({"finish": {"type": "string"}});
    assert_eq!(answers(&text(page), finish, true).remove(0).value, Some("satin".into()));
}

#[test]
fn a_label_that_ocr_misread_is_found() {
    assert_reads(
        "Storage recommendatlons: Keep dry\nColour: Red",
        json!({"storage_recommendations": "Keep dry"}),
    );
}

#[test]
fn an_answer_runs_on_under_its_first_line_and_ends_at_the_next_label() {
    let page = "\
Copies to:  Dr. A. Lind
            Ms. B. Moss
Remarks: The second batch cracked in the kiln, and the glaze on
the third ran.
Shelf: 4
";
    assert_reads(
        page,
        json!({
            "copies_to": "Dr. A. Lind Ms. B. Moss",
            "remarks": "The second batch cracked in the kiln, and the glaze on the third ran.",
        }),
    );
}

#[test]
fn an_empty_field_does_not_take_the_next_label_or_its_value() {
    assert_reads(
        "Glaze:\nShelf:  Upper left\nKiln:   Large",
        json!({"glaze": null, "kiln": "Large"}),
    );
}
