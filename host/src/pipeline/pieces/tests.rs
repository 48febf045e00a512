use medialens_document::{Document, Page, ReadBy};
use serde_json::json;

use super::*;
use crate::{evidence, schema::Schema};

fn room(chars: u64) -> Capacity {
    Capacity { images: 2, chars, bytes: u64::MAX }
}

fn page(number: u32, part: Part) -> Part {
    Part { page: Some(number), ..part }
}

fn texts(pieces: &[Vec<Part>]) -> Vec<String> {
    pieces.iter().map(|piece| piece.iter().filter_map(Part::as_text).collect()).collect()
}

/// A table's header and rows, in one of the ways that they are written down.
fn table(random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let style = random.usize(..5);
    let write = |[date, item, amount]: [&str; 3]| match style {
        0 => format!("{date},{item},{amount}\n"),
        1 => format!("{date};{item};{amount}\r\n"),
        2 => format!("{date}\t{item}\t{amount}\n"),
        3 => format!("| {date} | {item} | {amount} |\n"),
        _ => format!("{date:10}  {item:12}  {amount:>6}\n"),
    };
    let rule = if style == 3 { "|---|---|---|\n" } else { "" };
    let row = |number: usize| {
        let wraps = number > 2 && random.u8(..4) == 0;
        let item = match style {
            0 | 1 if wraps => format!("\"Café {number}, and\nmore\""),
            _ => format!("Café{}", "é".repeat(random.usize(..9))),
        };
        let more = if wraps && style > 3 { "            and more\n" } else { "" };
        write(["2026-03-14", &item, &format!("{number}.50")]) + more
    };
    (write(["Date", "Item", "Amount"]) + rule, (0..40).map(row).collect())
}

#[test]
fn every_row_is_in_one_piece_whole_in_order_and_under_its_header() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (header, rows) = table(&mut random);
        let (per_page, repeats_header) = (random.usize(4..50), random.bool());
        let pages = rows.chunks(per_page).zip(1..).map(|(rows, number)| {
            let header = if number == 1 || repeats_header { &header } else { "" };
            page(number, Part::text(header.to_owned() + &rows.concat()))
        });
        let room = room(random.u64(130..900));
        let pieces = cut(&Vec::from_iter(pages), room);

        assert!(pieces.iter().all(|piece| room.check(piece).is_ok()), "seed {seed}");
        let (mut expected, header) = (rows.iter(), header.replace('\r', ""));
        for text in texts(&pieces) {
            let text = text.replace('\r', "");
            assert!(text.starts_with(&header), "seed {seed}: {text}");
            let mut rest = &*text.replace(&header, "");
            while !rest.is_empty() {
                let row = expected.next().unwrap().replace('\r', "");
                rest = rest.strip_prefix(&row).unwrap_or_else(|| panic!("seed {seed}: {text}"));
            }
        }
        assert_eq!(expected.next(), None, "seed {seed}");
    }
}

#[test]
fn any_text_comes_through_whole() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let signs = ["a", "é", "1", " ", "  ", "\n", "\n\n", ",", "|", "\"", "-", ". "];
        let text = String::from_iter((0..400).map(|_| signs[random.usize(..signs.len())]));
        let joined = texts(&cut(&[Part::text(text.clone())], room(random.u64(1..200)))).concat();
        // Only headers are added.
        let mut given = joined.chars();
        assert!(text.chars().all(|wanted| given.any(|c| c == wanted)), "seed {seed}");
    }
}

#[test]
fn prose_is_cut_between_paragraphs_and_gets_no_header() {
    let text = "Dear Ann, thank you.\nYes, it came.\n\nWell, that is all.\nBye, then.\n";
    let pieces = cut(&[Part::text(text)], room(56));
    assert_eq!(
        texts(&pieces),
        ["Dear Ann, thank you.\nYes, it came.\n\n", "Well, that is all.\nBye, then.\n"]
    );
}

#[test]
fn a_page_keeps_its_text_and_its_picture_together_and_ocr_text_counts() {
    let picture = || Part::new(MediaKind::Image, "image/png", vec![0]);
    let parts =
        Vec::from_iter((1..=3).flat_map(|n| [page(n, Part::text("a")), page(n, picture())]));
    assert_eq!(Vec::from_iter(cut(&parts, room(99)).iter().map(Vec::len)), [4, 2]);

    let read = Part { ocr_text: Some("seven !".into()), ..picture() };
    assert_eq!(cut(&[read.clone(), read], room(10)).len(), 2);
}

/// A model that copies every row that it is shown, some of which repeat the one before.
#[test]
fn a_list_that_is_cut_and_merged_has_each_row_once_and_its_true_repeats() {
    let schema: Schema = "rows [item, amount float]".parse().unwrap();
    let read = |text: &str| {
        let rows = text.lines().filter_map(|line| {
            let (item, amount) = line.split_once(';')?;
            Some(json!({"item": item, "amount": amount.parse::<f64>().ok()?}))
        });
        json!({"rows": Vec::from_iter(rows)})
    };
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let kinds = random.usize(1..5);
        let row =
            |_| ["Tea;2.50\n", "Cake;3.75\n", "Tea;4.25\n", "Soup;2.50\n"][random.usize(..kinds)];
        let ledger = format!("Item;Amount\n{}", String::from_iter((0..60).map(row)));
        let texts = texts(&cut(&[Part::text(ledger.clone())], room(random.u64(25..200))));

        let document = |text: &String| Document::new(vec![Page::from_text(1, ReadBy::Text, text)]);
        let documents = Vec::from_iter(texts.iter().map(document));
        let named = Vec::from_iter(documents.iter().map(|document| [("ledger", document)]));
        let pieces = texts.iter().zip(&named).map(|(text, documents)| evidence::AnsweredPiece {
            data: read(text),
            documents,
            citations: Default::default(),
        });
        let merged =
            evidence::merge(Some(&schema), pieces.collect(), &Default::default(), &|| false)
                .unwrap();
        assert_eq!(merged.data, read(&ledger), "seed {seed}");
    }
}

/// The header that the last piece of a text gets.
fn last_header(text: &str) -> String {
    let last = cut(&[Part::text(text)], room(200)).pop().unwrap().remove(0);
    last.as_text().unwrap()[..last.repeated].trim_end().into()
}

#[test]
fn a_header_may_name_years_and_dates_and_gives_way_to_that_of_the_next_table() {
    for (above, header, row) in [
        ("", "Id;Item;Jan 2024;Feb 2024", "7;Tea;2.50;3.00"),
        ("", "Id     Item     Q1 2024", "7      Tea      2.50"),
        ("", r#""Id","Item","Amount, EUR""#, "\"7\",\"Tea,\nhot\",\"2.50\""),
        ("", "Id, Item, Amount", "7, Tea, 2.50"),
        ("", "| Item | 31.12.2024 |\n|--|--|", r#"| Monitor 24" | 2.50 |"#),
        ("Acme Bank    Statement\n\n\n", "Date      Text  Amount", "1.2.2024  Tea     2.50"),
        ("Id;Item;Charge\n1;Tea;2.50\n", "Id;Item;Refund", "7;Tea;2.50"),
        ("Id;Item;Charge\n1;Tea;2.50\n\nRefunds\n", "Id;Item;Refund 31.12.2024", "7;Tea;2.50"),
    ] {
        assert_eq!(
            last_header(&format!("{above}{header}\n{}", format!("{row}\n").repeat(40))),
            header
        );
    }
    assert_eq!(last_header(&"order-a;Green tea;EUR 1.50\n".repeat(40)), "");
}

#[test]
fn a_row_of_html_stays_whole() {
    let html = "<tr>\n<td>Tea</td>\n<td>2.50</td>\n</tr>\n".repeat(9);
    let texts = texts(&cut(&[Part::text(html)], room(100)));
    assert!(texts.len() > 1 && texts.iter().all(|text| text.ends_with("</tr>\n")), "{texts:?}");
}
