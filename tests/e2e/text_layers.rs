//! A PDF's text layer is trusted only where it is right.

use serde_json::{Value, json};

use crate::support::{
    Home,
    media::{kinds, prepared},
    pdf::{Pdf, SCAN, text_at},
    project,
};

fn fixture(name: &str) -> String {
    project().join(format!("tests/fixtures/pdf/{name}.pdf")).display().to_string()
}

fn prepare_fixture(name: &str) -> Value {
    prepared(&Home::new(), &[&fixture(name)])
}

fn prepare(pdf: Pdf) -> Value {
    let home = Home::new();
    home.write("a.pdf", pdf.bytes());
    prepared(&home, &["a.pdf"])
}

fn text(record: &Value) -> &str {
    record["parts"][0]["text"].as_str().unwrap()
}

#[test]
fn a_model_sees_a_page_whose_text_is_wrong_in_places() {
    for name in [
        "ligature-nul",
        "ligature-unmapped",
        "ligature-wrong-letter",
        "outlined-values-logo",
        "outlined-values-total",
        "outlined-values-vendor",
        "soft-hyphen-minus-control",
        "soft-hyphen-minus-unmapped",
    ] {
        assert_eq!(kinds(&prepare_fixture(name)), ["text", "image"], "{name}");
    }
    assert_eq!(kinds(&prepare_fixture("shifted-tounicode-shifted")), ["image"]);
}

#[test]
fn sound_text_is_given_as_it_is_printed() {
    for (name, printed) in [
        ("soft-hyphen-minus-soft-hyphen", "Total -106.80"),
        ("soft-hyphen-minus-winansi-ad", "Total -106.80"),
        ("arabic-invoice", "الهاتف: +966 11 555 0142"),
        ("vertical-cjk-placed", "請求書をお送りいたします。合計金額は三万五千円です。"),
    ] {
        let record = prepare_fixture(name);
        assert_eq!(kinds(&record), ["text"], "{name}");
        assert!(text(&record).replace('\n', "").contains(printed), "{record}");
    }
}

#[test]
fn a_drawn_soft_hyphen_is_the_sign_of_its_number() {
    let home = Home::new();
    home.config("[providers.e]\nplugin = 'echo'\noptions.replies = ['{\"total\": -106.8}']");
    let file = fixture("soft-hyphen-minus-winansi-ad");
    let run =
        home.run(&["extract", &file, "--schema", "total float", "-p", "e", "--evidence", "--json"]);
    assert_eq!(run.ok().json()["evidence"]["/total"]["status"], "found");
}

#[test]
fn the_values_of_an_xfa_form_are_read_even_for_a_model_that_takes_pdfs() {
    let record = prepared(&Home::new(), &[&fixture("xfa-form"), "-p", "echo"]);
    assert!(text(&record).ends_with("- claimant: Robin Example\n- amount: 412.50"), "{record}");
    assert!(record["notes"][0].as_str().unwrap().contains("XFA"));
}

#[test]
fn a_logo_is_shown_on_the_first_page_only() {
    let page = format!("q 120 0 0 30 72 740 cm /Picture Do Q {}", text_at(72, 700, "Minutes"));
    assert_eq!(kinds(&prepare(Pdf::default().page(&page).page(&page))), ["text", "image", "text"]);
}

#[test]
fn what_cannot_be_seen_is_not_read() {
    let corrected = [
        text_at(72, 700, "Total 100.00"),
        "1 g 100 697 60 14 re f 0 g".into(),
        text_at(103, 700, "900.00"),
    ];
    let record = prepare(Pdf::default().page(&corrected.join(" ")));
    assert_eq!(text(&record), "Total 900.00");
    assert_eq!(record["notes"], json!(["page 1: left out text that is painted over"]));

    let clipped = format!("q 72 690 30 30 re W n {} Q", text_at(72, 700, "Total   hidden"));
    assert_eq!(text(&prepare(Pdf::default().page(&clipped))), "Total");
}

#[test]
fn text_under_a_pasted_image_or_in_the_colour_of_one_is_left_out() {
    let read = |content: String| {
        let home = Home::new();
        home.write("a.pdf", Pdf::default().page(&content).bytes());
        home.run(&["read", "a.pdf", "--ocr", "never", "--json"]).ok().json()
    };
    let image = |x: i32, y: i32, grey: &str| {
        format!("q 90 0 0 30 {x} {y} cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID {grey}{grey}> EI Q")
    };
    let (label, old) = (text_at(72, 700, "Total"), text_at(150, 700, "100.00"));
    let pasted = read(format!("{label} {old} {}", image(140, 690, "F0")));
    assert_eq!(pasted["text"].as_str().unwrap().trim(), "Total");
    assert!(pasted["notes"].to_string().contains("painted over"), "{pasted}");

    let white = |grey| read(format!("{label} {} 1 g {old}", image(140, 690, grey)));
    assert!(!white("FA")["text"].to_string().contains("100"));
    assert!(white("FA")["notes"].to_string().contains("cannot be seen"));
    assert!(white("30")["text"].to_string().contains("100.00"));
}

#[test]
fn cells_that_all_but_touch_stay_apart() {
    let cells = [text_at(72, 700, "12"), text_at(86, 700, "34"), "85.7 695 m 85.7 712 l S".into()];
    assert_eq!(text(&prepare(Pdf::default().page(&cells.join(" ")))), "12  34");
}

#[test]
fn drawn_tick_boxes_and_the_values_of_fields_stand_beside_their_labels() {
    let boxes = "72 699 10 10 re S 73 700 m 81 708 l S 72 679 10 10 re S";
    let labels = [text_at(86, 700, "Yes"), text_at(86, 680, "No"), text_at(72, 660, "Name:")];
    let field =
        "/Annots [<< /Subtype /Widget /FT /Tx /T (f1) /V (Ann Lee) /Rect [110 657 300 671] >>]";
    let record = prepare(Pdf::default().page_with(&format!("{boxes} {}", labels.join(" ")), field));
    let lines = Vec::from_iter(text(&record).lines().filter(|line| !line.is_empty()).take(3));
    assert_eq!(lines, ["☒ Yes", "☐ No", "Name: Ann Lee"]);
}

#[test]
fn a_skewed_ocr_layer_keeps_its_rows() {
    let rows = [["Paper", "4", "51.60"], ["Toner", "2", "178.00"], ["Delivery", "1", "9.50"]];
    let mut content = format!("{SCAN} 3 Tr");
    for (cells, row) in rows.iter().zip(0..) {
        for (cell, column) in cells.iter().zip(0..) {
            content +=
                &format!(" {}", text_at(72 + 200 * column, 700 - 14 * row - 8 * column, cell));
        }
    }
    let record = prepare(Pdf::default().page(&content));
    let lines = text(&record).lines().map(|line| Vec::from_iter(line.split_whitespace()));
    assert_eq!(Vec::from_iter(lines), rows);
}

#[test]
#[ignore = "needs the OCR model"]
fn ocr_reads_what_the_text_layer_has_wrong_or_lacks() {
    let home = Home::new().with_ocr_model();
    for (name, printed) in [
        ("ligature-wrong-letter", "Sofia Griffith"),
        ("note-on-scan-scan", "18.09"),
        ("outlined-values-logo", "Harbour Lane Stationers"),
        ("outlined-values-total", "Total due 239.10"),
        ("outlined-values-vendor", "Harbour Lane Stationers"),
        ("shifted-tounicode-shifted", "Total due 239.10"),
        ("soft-hyphen-minus-control", "Total -106.80"),
    ] {
        let text = home.run(&["read", &fixture(name)]).ok().stdout;
        assert!(
            Vec::from_iter(text.split_whitespace()).join(" ").contains(printed),
            "{name}: {text}"
        );
    }
}

#[test]
fn a_scan_with_a_note_on_it_still_needs_ocr() {
    let run = Home::new().run(&["read", &fixture("note-on-scan-scan"), "--ocr", "never", "--json"]);
    assert!(run.stdout.contains("it has no text layer"), "{}", run.stdout);
}
