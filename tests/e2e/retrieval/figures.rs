//! Charts, pictures and screenshots.

use std::fs;

use serde_json::json;

use super::{list, text};
use crate::support::{
    Home,
    pdf::{Pdf, text_at},
};

const PROSE: &str =
    "The harbour has had more ships in each year since it was rebuilt in the spring.";

/// Three red bars beside an axis.
fn bars() -> String {
    let ticks = (0..5).map(|at| text_at(90, 396 + 40 * at, &(at * 25).to_string()));
    let bars =
        (0..3).map(|at| format!("q 1 0 0 rg {} 400 50 {} re f Q", 150 + 100 * at, 60 + 45 * at));
    let names = ["North", "South", "West"]
        .into_iter()
        .zip(0..)
        .map(|(it, at)| text_at(158 + 100 * at, 382, it));
    let axes = "120 400 m 450 400 l S 120 400 m 120 565 l S".into();
    Vec::from_iter(ticks.chain(bars).chain(names).chain([axes])).join(" ")
}

/// The same with a caption, between two paragraphs.
fn chart(caption: &str) -> String {
    let after = PROSE.replace("ships", "ferries");
    [bars(), text_at(60, 640, PROSE), text_at(120, 345, caption), text_at(60, 280, &after)]
        .join(" ")
}

#[test]
fn a_chart_is_one_block_with_its_caption_and_can_be_written() {
    let home = Home::new();
    home.write("a (1).pdf", Pdf::default().page(&chart("Figure 2: Ships by quay")).bytes());
    let record = home.run(&["read", "a (1).pdf", "--json"]).ok().json();
    let blocks = Vec::from_iter(text(&record).split("\n\n"));
    assert_eq!(blocks[..2], [PROSE, "Figure 2: Ships by quay  \n(North; South; West; 0…100)"]);
    assert_eq!(
        (blocks.len(), &record["figures"][0]["caption"]),
        (3, &json!("Figure 2: Ships by quay"))
    );

    let args = ["read", "a (1).pdf", "--figures", "my figures", "--out-dir", "text", "--json"];
    let path = home.run(&args).ok().json()["figures"][0]["path"].as_str().unwrap().to_owned();
    let link = format!("![](../{})  \nFigure 2", path.replace(' ', "%20"));
    assert!(fs::read_to_string(home.path("text/a (1).md")).unwrap().contains(&link), "{link}");
    let picture = image::open(home.path(&path)).unwrap().into_rgb8();
    let red = picture.pixels().filter(|it| it[0] > 200 && it[1] < 60).count();
    assert!(
        (15..30).contains(&(100 * red / picture.pixels().len())),
        "the bars fill a fifth of it"
    );
    home.run(&args).ok();
    assert_eq!(fs::read_dir(home.path("my figures")).unwrap().count(), 1);
}

#[test]
fn a_chart_is_known_by_its_axis_and_a_sentence_about_it_is_no_caption() {
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&chart("Figure 2 shows the ships.")).bytes());
    let record = home.run(&["read", "a.pdf", "--json"]).ok().json();
    assert!(
        text(&record).contains("\n\n(North; South; West; 0…100)\n\nFigure 2 shows"),
        "{record}"
    );
    assert_eq!(list(&record, "figures")[0].get("caption"), None);
    assert!(home.run(&["read", "a.pdf", "--format", "text"]).ok().stdout.contains("75"));
}

#[test]
fn a_table_that_is_called_a_figure_stays_a_table() {
    let cell = |row: i32, column: i32| {
        text_at(100 + 120 * column, 560 - 20 * row, &format!("{}.{row}0", 7 * row * column + 11))
    };
    let shade = |row: i32| format!("q 0.9 g 90 {} {} 18 re f Q", 555 - 20 * row, 300 + 20 * row);
    let cells = (0..5).map(shade).chain((0..15).map(|at| cell(at / 3, at % 3)));
    let page = Vec::from_iter(cells.chain([text_at(100, 440, "Figure 1. Dues")])).join(" ");
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&page).bytes());
    assert!(home.run(&["read", "a.pdf"]).ok().stdout.contains("| 11.20 | 25.20 | 39.20 |"));
}

#[test]
fn a_table_whose_first_column_falls_evenly_is_no_axis() {
    let row = |at: i32| {
        format!(
            "{} {} 90 {} m 400 {2} l S",
            text_at(100, 560 - 12 * at, &(90 - 10 * at).to_string()),
            text_at(300, 560 - 12 * at, &format!("{}.00", 612 - at * at * 17)),
            557 - 12 * at
        )
    };
    let page =
        Vec::from_iter((0..5).map(row).chain([text_at(100, 480, "Figure 1. Bonus")])).join(" ");
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&page).bytes());
    assert!(home.run(&["read", "a.pdf"]).ok().stdout.contains("| 70 | 544.00 |"));
}

#[test]
fn charts_side_by_side_or_under_their_captions_each_keep_their_own() {
    let placed = |x: i32, y: i32| format!("q 0.55 0 0 0.55 {x} {y} cm {} Q", bars());
    let caption = |x, y, text| format!("BT /F 7 Tf {x} {y} Td ({text}) Tj ET");
    let beside = [
        placed(0, 200),
        placed(290, 200),
        caption(70, 392, "Figure 1: Left"),
        caption(360, 392, "Figure 2: Right"),
    ];
    let stacked = [
        caption(70, 630, "Figure 3: Upper"),
        placed(0, 300),
        caption(70, 492, "Figure 4: Lower"),
        placed(0, 160),
    ];
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&beside.join(" ")).page(&stacked.join(" ")).bytes());
    let record = home.run(&["read", "a.pdf", "--json"]).ok().json();
    let blocks = ["1: Left", "2: Right", "3: Upper", "4: Lower"]
        .map(|it| format!("Figure {it}  \n(North; South; West; 0…100)"));
    assert_eq!(text(&record).trim_end(), blocks.join("\n\n"));
    let edge = |figure: usize, at: usize| record["figures"][figure]["box"][at].as_f64();
    assert!(edge(0, 2) < edge(1, 0) && edge(2, 3) < edge(3, 1), "{record}");
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error() {
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&chart("Figure 2")).bytes());
    home.run(&["read", "a.pdf", "--figures", "a.pdf/here"])
        .exits(1)
        .says(&["cannot write a.pdf/here"]);
}

#[test]
#[ignore = "needs the OCR model"]
fn the_panes_of_a_screenshot_are_read_one_after_another() {
    let panes = [
        ["Inbox", "Drafts", "Sent", "Archive", "Trash", "Settings"],
        ["Anna Berg", "Tom Hill", "Support desk", "Eva Lund", "", ""],
    ];
    let lines = panes.iter().zip(0..).flat_map(|(pane, column)| {
        pane.iter()
            .zip(0..)
            .map(move |(line, row)| text_at(20 + 220 * column, 350 - 30 * row, line))
    });
    let page = format!("q 0.95 g 0 0 200 400 re f Q {}", Vec::from_iter(lines).join(" "));
    let home = Home::new().with_ocr_model();
    home.write("a.pdf", Pdf::default().page_with(&page, "/MediaBox [0 0 600 400]").bytes());
    let read = home.run(&["read", "a.pdf", "--ocr", "always"]).ok().stdout;
    let order = ["Inbox", "Settings", "Anna Berg", "Eva Lund"].map(|it| read.find(it));
    assert!(order[0].is_some() && order.is_sorted() && !read.contains('|'), "{read}");
}

#[test]
fn a_sparse_table_of_records_stays_one_inside_a_figure() {
    let row = |at: i32| {
        let cells = [
            (0, format!("{}", 4 - at)),
            (1, "Bolt".into()),
            (2, "steel".into()),
            (3 + at, "x".into()),
        ];
        Vec::from_iter(cells.map(|(column, text)| text_at(110 + 55 * column, 560 - 20 * at, &text)))
            .join(" ")
    };
    let level = (0..5).map(|at| format!("100 {0} m 485 {0} l S", 575 - 20 * at));
    let upright = (0..8).map(|at| format!("{0} 495 m {0} 575 l S", 100 + 55 * at));
    let page =
        (0..4).map(row).chain(level).chain(upright).chain([text_at(100, 470, "Figure 5: Parts")]);
    let home = Home::new();
    home.write("a.pdf", Pdf::default().page(&Vec::from_iter(page).join(" ")).bytes());
    assert!(home.run(&["read", "a.pdf"]).ok().stdout.contains("| 2 | Bolt | steel |"));
}
