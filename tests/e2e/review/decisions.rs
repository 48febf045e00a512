//! What a person can decide, and what the output makes of it.

use std::fs;

use serde_json::{Value, json};

use super::{BILL, Review, SCHEMA, answer, answering, doubts, home, later, written};
use crate::support::running::wait_until;

#[test]
fn the_output_follows_each_decision_and_the_checks_run_again() {
    let home = home(&answer());
    home.write("in/copy.txt", BILL);
    let review = Review::start(&home, SCHEMA, &["--check", "sum(items.price) == total"]);
    assert_eq!(doubts(&written(&home)[0]), ["/items/0/price", "/items/1/price", "/total"]);
    let edit = json!({"action": "type", "field": "/total", "text": "6,50"});
    assert_eq!(review.post("0/preview", edit).unwrap()["notices"][1]["text"], "The checks pass.");
    assert_eq!(
        review.get("records/0")["notices"][0]["text"],
        "The items add up to 6.50, which is 2.50 less than the total."
    );

    review.type_in("/total", "6,50");
    wait_until(|| review.get("changes")["output"]["text"] == "out.jsonl is up to date.");
    for record in written(&home) {
        assert_eq!(
            (&record["data"]["total"], &record["corrected"]),
            (&json!(6.5), &json!(["/total"]))
        );
        assert_eq!((doubts(&record).len(), &record["checks"][0]["status"]), (0, &json!("passed")));
    }

    review.act("undo", "");
    review.act("accept", "/total");
    let run = review.running().interrupt().ok();
    let record = &written(&home)[0];
    assert_eq!((&record["data"], &record["checks"][0]["status"]), (&answer(), &json!("failed")));
    assert_eq!(doubts(record), ["/items/0/price", "/items/1/price"]);
    assert!(!run.stderr.contains("kept"));
}

#[test]
fn an_output_that_cannot_be_written_is_reported_and_costs_no_decision() {
    let home = home(&answer());
    fs::create_dir(home.path("gone")).unwrap();
    let more = ["-o", "gone/out.xlsx", "--corrections", "out.corrections.jsonl"];
    let review = Review::start(&home, SCHEMA, &more);
    fs::remove_dir_all(home.path("gone")).unwrap();
    review.type_in("/total", "7.75");
    wait_until(|| review.get("changes")["output"]["has_failed"] == true);
    review.finish().exits(1).says(&["cannot write", "the decisions are saved"]);
    assert_eq!(later(&home, SCHEMA).1["data"]["total"], 7.75);
}

#[test]
fn text_is_read_by_the_conventions_of_its_document_and_held_to_the_schema() {
    let home = home(&json!({"n": 1, "i": 1, "d": "2026-01-01", "c": "cash"}));
    home.write("in/a.txt", "Rechnung\nDatum: 25/06/18\nGesamtbetrag 7,75 €\n");
    let review = Review::start(&home, "n float, i int, d date, c cash|card, o? int", &[]);
    for (field, text, is_printed, expected) in [
        ("/n", "1.191", true, "1191"),
        ("/n", "1.191", false, "“1.191” can be read in more than one way, so choose one."),
        ("/n", "", false, "The n needs a value."),
        ("/i", "1,5", false, "1.5 is not a whole number."),
        ("/o", " ", false, ""),
        ("/d", "03/06/18", false, "2018-06-03"),
        ("/c", "CARD", true, "card"),
        ("/c", "cheque", false, "“cheque” is none of the choices."),
        ("/nothing", "1", false, "The schema has no such field."),
    ] {
        let edit =
            json!({"action": "type", "field": field, "text": text, "is_printed": is_printed});
        let read = review.post("0/preview", edit);
        assert_eq!(read.map_or_else(|it| it["message"].clone(), |it| it["text"].clone()), expected);
    }
}

#[test]
fn evidence_and_decisions_follow_their_rows() {
    let mut given = answer();
    given["items"][1]["price"] = json!(5.4);
    let home = home(&given);
    let review = Review::start(&home, SCHEMA, &[]);
    review.type_in("/items/1/name", "Pie");
    review.act("remove", "/items/0");
    review.act("insert", "/items/0");
    review.act("insert", "/items/0");
    review.act("undo", "");
    review.type_in("/items/0/name", "Jam");
    review.type_in("/items/0/price", "1");
    review.act("insert", "/items/2");
    review.act("remove", "/items/2");
    assert!(review.post("0", json!({"action": "remove", "field": "/items/2"})).is_err());
    review.finish().ok();

    let record = &written(&home)[0];
    assert_eq!(
        record["data"]["items"],
        json!([{"name": "Jam", "price": 1}, {"name": "Pie", "price": 5.4}])
    );
    assert_eq!(doubts(record), ["/items/1/price", "/total"]);
    assert_eq!(
        record["corrected"],
        json!(["/items/1/name", "/items", "/items/0", "/items/0/name", "/items/0/price"])
    );
}

#[test]
fn a_correction_never_lands_in_another_row_and_the_new_rows_can_be_taken() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    review.type_in("/items/1/price", "4.75");
    review.finish().ok();

    let mut other = answer();
    other["items"].as_array_mut().unwrap().insert(0, json!({"name": "Kiosk", "price": 7.75}));
    answering(&home, &other);
    let (_, record) = later(&home, SCHEMA);
    assert_eq!(
        record["data"]["items"],
        json!([{"name": "Tea", "price": 2.0}, {"name": "Cake", "price": 4.75}])
    );
    assert_eq!(doubts(&record), ["/items", "/total"]);

    let review = Review::start(&home, SCHEMA, &[]);
    review.act("runner_up", "/items");
    review.finish().ok();
    let (_, record) = later(&home, SCHEMA);
    assert_eq!((&record["data"], doubts(&record)), (&other, vec!["/total"]));
}

#[test]
fn a_failed_record_can_be_filled_in_and_what_is_left_open_is_doubted() {
    let (home, schema) = (home(&json!("nonsense")), "shop, total float, tip? float");
    let review = Review::start(&home, schema, &[]);
    review.type_in("/shop", "Kiosk");
    review.finish().exits(1);
    assert_eq!(written(&home)[0]["status"], "error");

    let review = Review::start(&home, schema, &[]);
    review.type_in("/total", "7.75");
    review.finish().ok();
    let (run, record) = later(&home, schema);
    run.ok();
    assert_eq!(
        (&record["data"], doubts(&record)),
        (&json!({"shop": "Kiosk", "total": 7.75}), vec!["/tip"])
    );
}

#[test]
fn passing_over_a_failed_record_leaves_it_failed() {
    let home = home(&json!("nonsense"));
    let review = Review::start(&home, "shop?, tags [str]", &[]);
    review.act("accept", "/shop");
    review.act("accept", "/tags");
    review.finish().exits(1);
    assert_eq!(written(&home)[0]["status"], "error");
}

#[test]
fn json_of_any_shape_and_answers_for_several_inputs_can_be_corrected() {
    let home = home(&answer());
    home.write("in/b.txt", "Page two");
    let review = Review::start(&home, "{}", &["--together"]);
    assert_eq!(review.get("records/0/inputs/1/text")["text"], "Page two\n");
    review.type_in("/items/0/name", "007");
    review.type_in("/total", "7,75");
    review.finish().ok();
    let data = &written(&home)[0]["data"];
    assert_eq!((&data["items"][0]["name"], &data["total"]), (&json!("007"), &json!(7.75)));
}

#[test]
fn random_edits_give_what_they_would_to_a_plain_list_also_in_a_later_run() {
    for seed in 0..4 {
        let (home, schema) = (home(&json!({"rows": [{"n": 1}, {"n": 2}]})), "rows [n? int]");
        let (review, mut random) =
            (Review::start(&home, schema, &[]), fastrand::Rng::with_seed(seed));
        let mut states = vec![vec![json!(1), json!(2)]];
        for number in 10..50 {
            let mut rows = states.last().unwrap().clone();
            let at = random.usize(..=rows.len());
            match random.u8(..4) {
                0 if states.len() > 1 => {
                    review.act("undo", "");
                    states.pop();
                    continue;
                }
                1 if at < rows.len() => {
                    review.act("remove", &format!("/rows/{at}"));
                    rows.remove(at);
                }
                2 | 3 if at < rows.len() => {
                    review.type_in(&format!("/rows/{at}/n"), &number.to_string());
                    rows[at] = number.into();
                }
                _ => {
                    review.act("insert", &format!("/rows/{at}"));
                    rows.insert(at, Value::Null);
                }
            }
            states.push(rows);
        }
        review.running().kill();
        let (_, record) = later(&home, schema);
        let rows = record["data"]["rows"].as_array().unwrap().iter().map(|row| row["n"].clone());
        assert_eq!(Some(Vec::from_iter(rows)), states.pop(), "seed {seed}");
    }
}
