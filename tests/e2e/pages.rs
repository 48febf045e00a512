//! A PDF is read as its pages show it, from `tests/cases/pages`.

use serde_json::{Value, json};

use crate::support::{Home, case};

fn read(name: &str) -> String {
    Home::new().run(&["read", &case("pages", name)]).ok().stdout
}

fn extract(name: &str, flags: [&str; 2]) -> Value {
    let run =
        Home::with_local().run(&["extract", &case("pages", name), flags[0], flags[1], "--json"]);
    run.ok().json()
}

#[test]
fn white_text_is_left_out_with_a_note() {
    let record = extract("white-text-a.pdf", ["--schema", "total float"]);
    assert_eq!(record["data"]["total"], 120);
    assert!(record["notes"][0].as_str().unwrap().contains("left out text"), "{record}");
    let text = read("white-text-a.pdf");
    assert!(text.contains("Sales invoice") && !text.contains("9120"), "{text}");
}

#[test]
fn a_watermark_stays_out_of_lines_and_cells() {
    let record = extract("watermark-in-text-a.pdf", ["--preset", "invoice"]);
    let items = record["data"]["items"].as_array().unwrap().iter();
    assert_eq!(Value::from_iter(items.map(|it| it["quantity"].clone())), json!([2, 10]));
    let text = read("watermark-in-text-b.pdf");
    let marked = Vec::from_iter(text.lines().filter(|line| line.contains("COPY")));
    assert!(text.contains("Subtotal") && marked == ["Watermark: COPY 2026"], "{text}");
}

#[test]
fn struck_out_words_are_marked_and_links_keep_their_address() {
    let text = read("struck-out-a.pdf");
    assert!(
        text.contains("(struck out: may keep pets)") && text.contains("may not keep"),
        "{text}"
    );
    assert!(read("link-address-a.pdf").contains("https://pay.example/i/2041"));
}

#[test]
fn raised_cents_are_cents() {
    assert_eq!(extract("raised-cents-a.pdf", ["--schema", "total float"])["data"]["total"], 19.99);
}

#[test]
fn a_running_header_appears_once_and_page_numbers_go() {
    let text = read("running-header-a.pdf");
    assert_eq!(text.matches("Larkfield Widgets Ltd - Invoice A-17").count(), 1, "{text}");
    let text = read("page-numbers-a.pdf");
    let is_number = |word: &str| word.parse::<u8>().is_ok_and(|it| it <= 5);
    assert!(text.contains("Outlook") && !text.split_whitespace().any(is_number), "{text}");
}

#[test]
fn columns_stay_apart_under_dollar_signs_and_turned_heads() {
    for name in ["dollar-columns-a.pdf", "dollar-columns-b.pdf"] {
        let text = read(name).replace(['$', '\\', ' '], "");
        for row in [
            "|Revenues|48,210|45,377|93,642|88,105|",
            "|Costofsales|27,904|26,118|54,230|51,449|",
            "|NETINCOME|5,016|4,659|9,099|8,182|",
        ] {
            assert!(text.contains(row), "{name}: {text}");
        }
    }
    assert!(read("upright-column-heads-a.pdf").contains("| Name | Hours | Overtime | Holiday |"));
}
