//! The corrections file, and the runs that apply it.

use std::fs;

use serde_json::{Value, json};

use super::{BILL, Review, SCHEMA, answer, answering, doubts, extract, home, later, written};
use crate::support::{Home, Run, pdf, project};

const FILE: &str = "out.corrections.jsonl";

/// Format version 1, about [`BILL`]. Every later version must make the same of it.
fn version_1() -> String {
    fs::read_to_string(project().join("tests/fixtures/corrections-1.jsonl")).unwrap()
}

fn corrected() -> Value {
    let items = json!([{"name": "Cake", "price": 4.5}, {"name": "Crème", "price": 3.25}]);
    json!({"shop": "Kiosk", "items": items, "total": 7.75})
}

fn with_corrections(content: impl AsRef<[u8]>) -> Home {
    let home = home(&answer());
    home.write(FILE, content);
    home
}

#[test]
fn a_review_writes_format_version_1() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    review.type_in("/total", "7.75");
    review.type_in("/shop", "Kiosque");
    review.act("undo", "");
    review.act("remove", "/items/0");
    review.act("insert", "/items/1");
    review.type_in("/items/1/name", "Crème");
    review.type_in("/items/1/price", "3.25");
    review.running().kill();
    assert_eq!(fs::read_to_string(home.path(FILE)).unwrap(), version_1());
    assert!(version_1().contains(blake3::hash(BILL.as_bytes()).to_hex().as_str()));
}

#[test]
fn they_follow_the_content_and_not_its_name_or_its_provider() {
    let home = with_corrections(version_1());
    fs::rename(home.path("in/a.txt"), home.path("in/0 renamed.txt")).unwrap();
    home.write("in/a.txt", "Another bill");
    answering(&home, &json!({"shop": "Kiosk", "items": [], "total": 1}));
    let (_, record) = later(&home, SCHEMA);
    assert_eq!((&record["data"], &record["corrected"][0]), (&corrected(), &json!("/total")));
    assert_eq!(written(&home)[1]["data"]["total"], 1);

    let args = ["extract", "in/0 renamed.txt", "-p", "echo", "-s", SCHEMA, "--corrections", FILE];
    assert_eq!(home.run(&args).ok().json(), corrected());
}

#[test]
fn the_file_may_be_saved_by_any_editor_and_then_be_added_to() {
    let clean = version_1();
    let pretty = clean.lines().map(|line| format!("{:#}\n\n", line.parse::<Value>().unwrap()));
    let forms: [Vec<u8>; 4] = [
        format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(&clean).0.into(),
        String::from_iter(pretty).into(),
    ];
    for content in forms {
        let (home, mut expected) = (with_corrections(content), corrected());
        assert_eq!(later(&home, SCHEMA).1["data"], expected);
        Review::start(&home, SCHEMA, &[]).type_in("/shop", "東京");
        expected["shop"] = "東京".into();
        assert_eq!(later(&home, SCHEMA).1["data"], expected);
    }
}

#[test]
fn a_file_with_a_line_that_cannot_be_read_is_refused_and_left_alone() {
    let first = version_1().lines().next().unwrap().to_owned();
    let faults = [
        (first[..40].into(), "line 8"),
        (first.replace(r#""version":1"#, r#""version":2"#), "line 8: it has format version 2"),
        (first.replace(r#""set""#, r#""sett""#), "line 8: unknown variant `sett`"),
        (first.replace(r#""value""#, r#""valeu""#), "line 8: missing field `value`"),
        (first.replace("/total", "total"), "line 8: `field` must be a JSON pointer"),
        (r#"{"source": "a.txt"}"#.into(), "line 8: it is no correction"),
    ];
    for (line, cause) in faults {
        let content = version_1() + &line;
        let home = with_corrections(&content);
        for more in [&[][..], &["--review"]] {
            Run::of(&mut extract(&home, SCHEMA, more)).exits(2).says(&[FILE, cause]);
        }
        assert_eq!(fs::read_to_string(home.path(FILE)).unwrap(), content);
        assert!(!home.path("out.jsonl").exists());
    }
    Run::of(&mut extract(&home(&answer()), SCHEMA, &["--corrections", "gone"]))
        .exits(2)
        .says(&["gone"]);
}

#[test]
fn one_that_no_longer_fits_the_schema_is_kept_and_reported() {
    let home = with_corrections(version_1());
    answering(&home, &json!({"shop": "Kiosk", "items": answer()["items"], "total": 2}));
    let (run, record) = later(&home, "shop, items [name, price float], total int");
    run.ok().says(&["warning: in/a.txt: the correction of total is kept, but not applied", "7.75"]);
    assert_eq!(
        (&record["data"]["total"], &record["data"]["items"]),
        (&json!(2), &corrected()["items"])
    );
    assert_eq!(doubts(&record), ["/total"]);

    answering(&home, &json!({"total": 2}));
    let (run, record) = later(&home, "total float");
    run.ok().says(&["the correction of items", "not applied"]);
    assert_eq!(record["data"], json!({"total": 7.75}));
    assert_eq!(fs::read_to_string(home.path(FILE)).unwrap(), version_1());
}

#[test]
fn they_do_not_hide_that_the_provider_failed() {
    let home = with_corrections(version_1());
    home.config("providers.echo.options.fail = 'refused'");
    let (run, record) = later(&home, "shop?, items [name, price float], total float");
    run.exits(1).says(&["there is no answer to correct"]);
    assert_eq!((&record["status"], &record["data"]), (&json!("error"), &Value::Null));
}

#[test]
fn each_page_has_its_own() {
    let home = home(&answer());
    let page = pdf::text_at(72, 700, "Total 7.75");
    home.write("in/0.pdf", pdf::Pdf::default().page(&page).page(&page).bytes());
    let review = Review::start(&home, SCHEMA, &["--per-page"]);
    review.post("1", json!({"action": "type", "field": "/total", "text": "1"})).unwrap();
    let sources =
        ["0", "1", "2"].map(|it| review.get(&format!("records/{it}"))["sources"][0].take());
    assert_eq!(sources, ["in/0.pdf", "in/0.pdf", "in/a.txt"]);
    review.finish().ok();
    let totals =
        Value::from_iter(written(&home).iter().map(|record| record["data"]["total"].clone()));
    assert_eq!(totals, json!([9.0, 1, 9.0]));
    later(&home, SCHEMA).0.says(&["made with --per-page are not applied"]);
}
