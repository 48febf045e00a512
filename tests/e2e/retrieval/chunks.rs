//! `read` keeps its places.

use serde_json::{Value, json};

use super::{FACT, list, report, slice, text};
use crate::support::{
    Home, corpus,
    pdf::{self, Pdf, text_at},
};

/// The chunks are the text, once.
#[track_caller]
fn assert_covered(record: &Value, max_chars: usize) {
    let (mut all, mut end) = (String::new(), 0);
    for chunk in list(record, "chunks") {
        let own = slice(record, chunk);
        assert!(text(chunk).ends_with(&own) && text(chunk).chars().count() <= max_chars, "{chunk}");
        assert!(chunk["start"].as_u64().unwrap() >= end);
        (all, end) = (all + &own, chunk["end"].as_u64().unwrap());
    }
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&all), bare(text(record)));
}

#[test]
fn each_page_has_its_range_in_characters_and_a_blank_one_none() {
    let home = Home::new();
    home.write("a.pdf", pdf::of_lines(&["", r"One \243 \267 \256", "", "Two", ""]));
    for format in ["markdown", "text"] {
        let record = home.run(&["read", "a.pdf", "--json", "--format", format]).ok().json();
        let pages =
            Vec::from_iter(list(&record, "page_details").iter().map(|it| slice(&record, it)));
        assert_eq!(
            Vec::from_iter(pages.iter().map(|it| it.trim())),
            ["", "One £ • fi", "", "Two", ""]
        );
        assert_eq!(pages.concat(), text(&record));
    }
}

#[test]
fn a_chunk_has_its_pages_and_the_boxes_of_its_words() {
    let home = Home::new();
    home.write("a.pdf", report(6, 4));
    let record = home.run(&["read", "a.pdf", "--chunks", "--max-chars", "300"]).ok().json();
    assert_covered(&record, 300);
    let chunk = list(&record, "chunks").iter().find(|it| text(it).contains(FACT)).unwrap();
    assert_eq!((&chunk["pages"], &chunk["boxes"][0]["page"]), (&json!([4]), &json!(4)));
    let is_around_fact = |it: &Value| {
        let middle = 1.0 - f64::from(740 - 24 * 12 + 4) / 792.0;
        it["box"][1].as_f64() < Some(middle) && it["box"][3].as_f64() > Some(middle)
    };
    assert!(list(chunk, "boxes").iter().any(is_around_fact), "{chunk}");
    assert_eq!(record["text"], home.run(&["read", "a.pdf"]).ok().stdout);
    home.run(&["read", "a.pdf", "--chunks", "--format", "text"]).exits(2).says(&["Markdown"]);
}

#[test]
fn a_table_over_two_pages_repeats_its_header_from_the_page_that_prints_it() {
    let rows = |from: u32| {
        String::from_iter((from..from + 20).map(|it| format!("Tea {it}|{it}|{it}.50\n")))
    };
    for (again, pages) in [("Item|Count|Amount\n", json!([2])), ("", json!([1, 2]))] {
        let home = Home::new();
        let first = format!("\n\n\n\nItem|Count|Amount\n{}", rows(10));
        home.write("a.pdf", pdf::of_lines(&[&first, &format!("\n\n\n{again}{}", rows(50))]));
        let record = home.run(&["read", "a.pdf", "--max-chars", "200"]).ok().json();
        assert_covered(&record, 200);
        let chunks = list(&record, "chunks");
        assert!(
            chunks.iter().all(|it| text(it).starts_with("| Item | Count | Amount |\n| --- |")),
            "{record}"
        );
        assert_eq!(chunks[chunks.len() - 1]["pages"], pages);
    }
}

#[test]
fn an_attachment_has_chunks_and_headings_of_its_own() {
    let home = Home::new();
    let cover = Pdf::default().page(&text_at(60, 500, "See the notes."));
    home.write("a.pdf", cover.embedding("notes.md", "## Größe\n\nZwölf.\n".as_bytes()).bytes());
    let record = home.run(&["read", "a.pdf", "--chunks", "--outline"]).ok().json();
    assert_covered(&record, 2000);
    let [own, attached] = list(&record, "chunks") else { panic!("{record}") };
    assert_eq!((own.get("source"), &attached["source"]), (None, &json!("a.pdf/notes.md")));
    assert_eq!(attached["headings"], json!(["Attachment: notes.md", "Größe"]));
    assert_eq!(
        record["outline"][1],
        json!({"level": 2, "title": "Größe", "source": "a.pdf/notes.md", "page": 1})
    );
    assert_eq!(slice(&record, &record["page_details"][1]), "## Größe\n\nZwölf.\n");
}

#[test]
fn per_page_gives_each_page_a_record_or_a_file() {
    let home = Home::new();
    home.write("a.pdf", report(5, 3));
    let records =
        home.run(&["read", "a.pdf", "--per-page", "--chunks", "--pages", "2-"]).ok().records();
    assert_eq!(records.len(), 4);
    for (record, page) in records.iter().zip(2..) {
        assert_covered(record, 2000);
        assert_eq!(text(record).matches(&format!("s{page}s")).count(), 14);
        assert_eq!(text(record).matches("Entry").count(), 14);
        assert_eq!(
            (&record["page"], &record["chunks"][0]["pages"]),
            (&json!(page), &json!([page]))
        );
    }
    home.run(&["read", "a.pdf", "--per-page", "--out-dir", "text"]).ok();
    assert!(std::fs::read_to_string(home.path("text/a-p3.md")).unwrap().contains(FACT));
}

#[test]
#[ignore = "needs the corpus"]
fn in_real_filings_each_chunks_words_are_in_its_boxes_on_its_pages() {
    let bare = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
    for name in ["adp", "dell", "nke"] {
        let path = corpus(&format!("labelled/quarterlies/{name}.pdf"));
        let args =
            ["read", path.to_str().unwrap(), "--max-chars", "1000", "--words", "--ocr", "never"];
        let record = Home::new().run(&args).ok().json();
        assert_covered(&record, 1000);
        for chunk in list(&record, "chunks") {
            let words_in = |place: &Value| {
                assert!(list(chunk, "pages").contains(&place["page"]));
                let page = &record["page_details"][place["page"].as_u64().unwrap() as usize - 1];
                let edge = |of: &Value, at: usize| of["box"][at].as_f64().unwrap();
                let is_in = |word: &&Value| {
                    (0..2).all(|at| {
                        edge(word, at) >= edge(place, at)
                            && edge(word, at + 2) <= edge(place, at + 2)
                    })
                };
                String::from_iter(list(page, "words").iter().filter(is_in).map(|it| bare(text(it))))
            };
            let printed = String::from_iter(list(chunk, "boxes").iter().map(words_in));
            for word in text(chunk).split([' ', '\n', '-', '/']) {
                assert!(printed.contains(&bare(word)), "{name}: {word} in {chunk}");
            }
        }
    }
}
