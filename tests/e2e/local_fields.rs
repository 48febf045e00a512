//! Extraction by `local` that the layout can answer, which needs no model.

use serde_json::json;

use crate::support::{
    Home, Run,
    server::{Server, response},
};

const INVOICE: &str = "Velmora GmbH
Am Hang 9
04109 Leipzig

Rechnung Nr. 2025-17 vom 25.06.2025
Fällig am: 25.07.2025

Netto  1 000,00 €
MwSt. 19 %  190,00 €
Gesamtbetrag  1 190,00 €
";

fn home(text: &str) -> Home {
    let home = Home::with_local();
    home.write("a.txt", text);
    home
}

#[test]
fn the_model_is_never_asked_about_a_document() {
    let (home, hub) = (home(INVOICE), Server::start(|_| response(404, &[], "")));
    let extract = |schema| {
        let mut command = home.command(&["extract", "a.txt", "--json", "--schema", schema]);
        Run::of(command.env("HF_ENDPOINT", hub.url("/")).env_remove("HF_HUB_OFFLINE"))
    };
    let record = extract("supplier, date date, total float, tip? float").ok().json();
    let data =
        json!({"supplier": "Velmora GmbH", "date": "2025-06-25", "total": 1190, "tip": null});
    assert_eq!(record["data"], data);
    let total = &record["evidence"]["/total"];
    assert!(total["line"] == 10 && total.get("review").is_none(), "{total}");

    let record = extract("total float, mood? calm|angry").ok().json();
    assert_eq!(record["data"], json!({"total": 1190, "mood": null}));
    assert!(record["evidence"]["/mood"]["review"].as_str().unwrap().contains("a larger model"));
    extract("total float, mood calm|angry")
        .exits(1)
        .says(&["nothing was found for `mood`", "`mood?`"]);
    assert!(hub.requests().is_empty());
}

#[test]
fn a_near_tie_is_for_review_and_names_the_runner_up() {
    let home = home("Invoice no: A-17\nInvoice no: B-99\n");
    let record = home.run(&["extract", "a.txt", "--json", "--schema", "number"]).ok().json();
    assert_eq!(record["data"]["number"], "A-17");
    let review = record["evidence"]["/number"]["review"].as_str().unwrap();
    assert!(review.contains("nearly as well") && review.contains("B-99"), "{review}");
}

#[test]
fn a_line_in_brackets_is_read_like_any_other() {
    let home = home("[Total: 12.50]");
    let record = home.run(&["extract", "a.txt", "--json", "--schema", "total float"]).ok().json();
    assert_eq!(record["data"]["total"], 12.5);
}
