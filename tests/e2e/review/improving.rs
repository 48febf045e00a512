//! What a decision does to the other records of its layout.

use serde_json::json;

use super::{Review, written};
use crate::{
    learning::bill,
    providers::mock,
    splitting::{head, sums},
    support::{Home, pdf::of_lines, running::wait_until},
};

fn start(home: &Home, flags: &[&str]) -> Review {
    let mut command =
        home.command(&[&["extract", "in", "-o", "out.jsonl", "--review"], flags].concat());
    Review::of(command.env("PATH", home.root().join("bin")).env("TEST_KEY", mock::KEY))
}

#[test]
fn a_hosted_models_answers_are_improved_from_the_cache_and_never_paid_for_again() {
    for (flag, second) in [("--evidence", 18.25), ("--no-cache", 36.0)] {
        let (home, server) = (Home::new(), mock::answering(&[r#"{"total": 36}"#]));
        home.config(mock::provider("large", "openai", &server));
        for (number, rows) in [(11, 2), (12, 3)] {
            home.write(format!("in/{number}.pdf"), bill(number, rows).pdf());
        }
        let review = start(&home, &["-s", "total float", "-p", "large", flag]);
        review.type_in("/total", "11.25");
        review.finish().ok();
        assert_eq!(
            (written(&home)[1]["data"]["total"].as_f64(), server.requests().len()),
            (Some(second), 2)
        );
    }
}

#[test]
fn a_type_that_is_taught_has_the_others_read_until_it_is_undone() {
    let home = Home::with_local();
    for (number, net) in [("Q-1", 100), ("Q-2", 50)] {
        home.write(
            format!("in/{number}.pdf"),
            of_lines(&[&format!("{}\n{}", head("Quotation", number), sums(net))]),
        );
    }
    let review = start(&home, &["--preset", "invoice"]);
    review.post("0", json!({"action": "read_as", "name": "invoice"})).unwrap();
    wait_until(|| review.get("changes")["improved"] == 1);
    review.act("undo", "");
    review.finish().exits(1);
    assert!(written(&home).iter().all(|it| it["error"]["kind"] == "other_document"));
}

#[test]
fn a_record_that_is_reviewed_stays_as_it_was_seen_whatever_is_taught_after_it() {
    let (home, flags) = (Home::with_local(), ["-s", "supplier?, invoice_number?, total? float"]);
    for (number, rows) in [(11, 2), (12, 3), (13, 4), (14, 5)] {
        home.write(format!("in/{number}.pdf"), bill(number, rows).pdf());
    }
    let totals =
        || Vec::from_iter(written(&home).iter().map(|it| it["data"]["total"].as_f64().unwrap()));
    let review = start(&home, &flags);
    review.enter(0, &[("/supplier", None)]);
    review.finish().ok();

    let review = start(&home, &flags);
    review.enter(1, &[("/total", Some("18.25"))]);
    review.enter(2, &[("/supplier", None)]);
    review.finish().ok();
    assert_eq!(totals(), [22.0, 18.25, 26.25, 35.25]);
    home.run(&[&["extract", "in", "-o", "out.jsonl"][..], &flags].concat()).ok();
    assert_eq!(totals(), [22.0, 18.25, 26.25, 35.25]);
}
