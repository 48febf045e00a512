//! `search`.

use serde_json::json;

use super::{FACT, list, report, text};
use crate::support::Home;

#[test]
fn a_fact_is_found_with_its_page_however_far_in() {
    let home = Home::new();
    home.write("a.pdf", report(70, 63));
    let args =
        ["search", "What did repainting the lighthouses cost?", "a.pdf", "--max-chars", "400"];
    let record = home.run(&[&args[..], &["--json"]].concat()).ok().json();
    let [hit] = list(&record, "hits") else { panic!("{record}") };
    assert!(text(hit).contains(FACT) && hit["score"].as_f64() > Some(0.0));
    assert_eq!((&hit["pages"], &record["source"]), (&json!([63]), &json!("a.pdf")));
    assert!(home.run(&args).ok().stdout.starts_with("==> page 63 <==\n"));
    let record = home.run(&["search", "harbour", "a.pdf", "--top", "7", "--json"]).ok().json();
    assert_eq!(list(&record, "hits").len(), 7);
}

#[test]
fn many_inputs_are_ranked_together_and_a_bad_one_is_named() {
    let home = Home::new();
    home.write(
        "in/a.md",
        "# Boats\n\nA ferry, a tug and a barge lie at the quay of the lighthouse.",
    );
    home.write("in/b.md", "# Lighthouse\n\nThe lighthouse is white.");
    home.write("in/c.pdf", "%PDF-1.7\nbroken");
    let run = home.run(&["search", "lighthouse", "in", "--json"]).exits(1);
    let record = run.json();
    let sources = Vec::from_iter(list(&record, "hits").iter().map(|it| &it["source"]));
    assert_eq!(sources, ["in/b.md", "in/a.md"]);
    assert!(
        record["left_out"][0].as_str().unwrap().starts_with("in/c.pdf: not searched"),
        "{record}"
    );
    assert_eq!(
        home.run(&["search", "lighthouse", "in/c.pdf", "--json"]).exits(1).json()["error"]["kind"],
        "corrupt"
    );
}

#[test]
fn no_hit_is_no_failure_and_no_word_is_a_mistake() {
    let home = Home::new();
    home.write("a.txt", "Milk");
    assert_eq!(home.run(&["search", "tea", "a.txt", "--json"]).ok().json()["hits"], json!([]));
    assert_eq!(home.run(&["search", "tea", "a.txt"]).ok().says(&["no passage"]).stdout, "");
    home.run(&["search", " ? ", "a.txt"]).exits(2).says(&["no word"]);
}
