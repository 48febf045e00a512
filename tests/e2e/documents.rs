//! PDFs and text files.

use std::{fs, io::Write, process::Command};

use flate2::{Compression, write::ZlibEncoder};
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::{
    Home, Run, corpus,
    media::{error_of, expected, kinds, prepared, sent},
    pdf::{Pdf, SCAN, text_at},
    pictures::{BLUE, GREEN, RED, YELLOW},
};

/// A provider that takes text and two images at a time, and no PDF.
const PAGEWISE: &str = "[providers.pagewise]\nplugin = 'echo'\n\
    limits = { accepts = ['image/png', 'image/jpeg'], max_images = 2, max_text_chars = 200 }\n";

fn letter(pages: usize) -> Vec<u8> {
    let page = |pdf: Pdf, number| pdf.page(&text_at(72, 700, &format!("This is page {number}")));
    (1..=pages).fold(Pdf::default(), page).bytes()
}

fn scans(pages: usize) -> Vec<u8> {
    (0..pages).fold(Pdf::default(), |pdf, _| pdf.page(SCAN)).bytes()
}

fn parts_of(pdf: Pdf) -> Value {
    let home = Home::new();
    home.write("a.pdf", pdf.bytes());
    prepared(&home, &["a.pdf"])
}

fn picture(home: &Home, part: &Value) -> RgbImage {
    image::open(home.path(part["path"].as_str().unwrap())).unwrap().to_rgb8()
}

#[test]
fn a_text_page_gives_text_and_a_scanned_page_an_image() {
    let record = parts_of(Pdf::default().page(&text_at(72, 700, "Total due 41.50")).page(SCAN));
    assert_eq!(kinds(&record), ["text", "image"]);
    assert_eq!(record["parts"][0]["text"], "Total due 41.50");
    assert_eq!(record["parts"][1]["label"], "Page 2");
}

#[test]
fn every_page_of_a_long_scan_is_legible_and_those_left_out_are_named() {
    let home = Home::new();
    home.write("a.pdf", scans(13));
    let record = prepared(&home, &["a.pdf"]);
    assert_eq!(kinds(&record), ["image"; 13]);
    for part in record["parts"].as_array().unwrap() {
        assert!(part["height"].as_u64().unwrap() >= 11 * 150, "{part}");
    }
    let record = prepared(&home, &["a.pdf", "--pages", "1-2,13"]);
    assert_eq!(record["parts"][2]["page"], 13);
    assert_eq!(record["notes"], json!(["left out pages 3-12 of 13"]));
}

#[test]
fn what_the_text_layer_cannot_say_is_rendered_too() {
    let caption = text_at(72, 700, "Figure 1");
    let cases = [
        ("72 600 400 20 re S 72 500 m 472 500 l S", &["text"][..]),
        ("q 20 0 0 20 72 720 cm /Picture Do Q", &["text"]),
        ("q 300 0 0 200 72 400 cm /Picture Do Q", &["text", "image"]),
        ("72 400 m 200 600 l 400 450 l S", &["text", "image"]),
        ("72 400 30 50 re f 122 400 30 90 re f 172 400 30 140 re f", &["text", "image"]),
        // A scan with a stamp, one with an OCR layer, and a font that maps to no characters.
        (SCAN, &["image"]),
        (&format!("{SCAN} BT 3 Tr ET"), &["text", "image"]),
        ("BT /Unmapped 12 Tf 72 600 Td (abcabcabcabcabc) Tj ET", &["image"]),
    ];
    for (drawing, wanted) in cases {
        let record = parts_of(Pdf::default().page(&format!("{drawing} {caption}")));
        assert_eq!(kinds(&record), wanted, "{drawing}");
    }
}

#[test]
fn text_is_read_as_it_is_seen() {
    let content = [
        text_at(300, 680, "4.50"),
        "BT /F 12 Tf 72 700 Td [(Inv) 20 (oice) -300 (17)] TJ /F 7 Tf 4 Ts (2) Tj 0 Ts ET".into(),
        text_at(72, 680, "Coffee"),
        text_at(72, 680, "Coffee"),
        text_at(-900, 680, "off the page"),
        format!("3 Tc {}", text_at(72, 660, "THANK YOU")),
    ];
    for turn in [0, 90, 180, 270] {
        let record =
            parts_of(Pdf::default().page_with(&content.join(" "), &format!("/Rotate {turn}")));
        let lines = record["parts"][0]["text"].as_str().unwrap().lines();
        let lines: Vec<Vec<&str>> = lines.map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(lines, [["Invoice", "17^2"], ["Coffee", "4.50"], ["THANK", "YOU"]], "{turn}");
    }
}

#[test]
fn a_turned_page_is_rendered_upright() {
    let home = Home::new();
    for (turn, top_left) in [(0, RED), (90, BLUE), (180, YELLOW), (270, GREEN)] {
        home.write("a.pdf", Pdf::default().page_with(SCAN, &format!("/Rotate {turn}")).bytes());
        let page = picture(&home, &prepared(&home, &["a.pdf", "--max-side", "200"])["parts"][0]);
        assert_eq!(page.width() > page.height(), turn % 180 == 90);
        let corner = page.get_pixel(10, 10).0;
        assert!(corner.iter().zip(top_left).all(|(a, b)| a.abs_diff(b) < 30), "{turn}: {corner:?}");
    }
}

#[test]
fn form_fields_and_comments_are_read() {
    let annotations = "/Annots [
        << /Subtype /Widget /FT /Tx /T (f1) /TU (Name) /V <FEFF005A006F00EB> >>
        << /Subtype /Widget /Parent << /FT /Btn /T (Agree) /V /Yes >> >>
        << /Subtype /Widget /FT /Tx /T (Hidden) /V (no) /F 2 >>
        << /Subtype /Text /Contents (Pay \\24010) >> ]";
    let record = parts_of(Pdf::default().page_with(&text_at(72, 700, "Form"), annotations));
    let text = "Form\n\nForm fields:\n- Name: Zoë\n- Agree: ticked\n\nComments:\n- Pay €10";
    assert_eq!(record["parts"][0]["text"], text);
}

#[test]
fn a_pdf_goes_whole_only_if_it_fits_and_all_of_it_is_wanted() {
    let home = Home::new();
    home.config("[providers.short]\nplugin = 'echo'\nlimits = { max_pages = 2 }");
    home.write("a.pdf", letter(3));
    home.write("long.pdf", letter(51));
    assert_eq!(kinds(&prepared(&home, &["a.pdf", "-p", "echo"])), ["document"]);
    assert_eq!(kinds(&prepared(&home, &["a.pdf", "-p", "echo", "--pages", "2-"])), ["text"; 2]);
    assert_eq!(kinds(&prepared(&home, &["a.pdf", "-p", "short"])), ["text"; 3]);
    let long = prepared(&home, &["long.pdf", "-p", "echo"]);
    assert_eq!(kinds(&long), ["text"; 50]);
    assert!(long["notes"][0].as_str().unwrap().starts_with("left out page 51 of 51"));
    assert_eq!(home.run(&["inspect", "long.pdf", "--json"]).ok().json()["pages"], 51);
}

#[test]
fn what_exceeds_a_request_is_asked_in_pieces() {
    let home = Home::new();
    home.config(PAGEWISE).write("a.pdf", scans(3));
    let text = home.run(&["describe", "a.pdf", "-p", "pagewise"]).ok().stdout;
    assert!(text.starts_with("[Pages 1-2]\n") && text.contains("\n[Page 3]\n"), "{text}");

    let extract = ["extract", "a.pdf", "-p", "pagewise", "--prompt", "totals", "--json"];
    assert_eq!(home.run(&extract).ok().json()["attempts"].as_array().unwrap().len(), 2);
    home.run(&[&extract[..], &["a.pdf", "--together"]].concat()).exits(1).says(&["6 images"]);
    let records = home.run(&[&extract[..], &["--per-page"]].concat()).ok().records();
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["page"])), [1, 2, 3]);

    home.write("a.txt", "A line of a long text.\n".repeat(20));
    let text = home.run(&["describe", "a.txt", "-p", "pagewise"]).ok().stdout;
    assert_eq!(text.matches("A line of a long text.").count(), 20);
    assert!(text.contains("[Part 3 of 3]\n"), "{text}");
}

#[test]
fn a_model_without_eyes_is_told_of_scans() {
    let home = Home::new();
    home.config("[providers.blind]\nplugin = 'echo'\nlimits = { accepts = [] }");
    home.write("mixed.pdf", Pdf::default().page(&text_at(72, 700, "Hi")).page(SCAN).bytes());
    home.write("scan.pdf", scans(1));
    let record = prepared(&home, &["mixed.pdf", "-p", "blind"]);
    assert_eq!(kinds(&record), ["text"]);
    assert!(record["notes"][0].as_str().unwrap().starts_with("page 2: not read"));
    assert_eq!(error_of(&home, &["describe", "scan.pdf", "-p", "blind"]), "unsupported");
}

#[test]
fn text_files_are_the_same_however_they_were_saved() {
    let home = Home::new();
    let (text, dos) = ("Café crème;4,50 €\nThé très chaud;3,00 €\n", |text: &str| {
        text.replace('\n', "\r\n")
    });
    home.write("a.csv", text);
    home.write(
        "b.CSV",
        Vec::from_iter(format!("\u{feff}{}", dos(text)).encode_utf16().flat_map(u16::to_le_bytes)),
    );
    home.write("c.txt", encoding_rs::WINDOWS_1252.encode(&dos(text)).0);
    for name in ["a.csv", "b.CSV", "c.txt"] {
        let parts = sent(&home, &["describe", name, "-p", "echo"]);
        assert_eq!(parts, json!([{"kind": "text", "text": text}]), "{name}");
    }
}

#[test]
fn a_bad_pdf_fails_alone() {
    let home = Home::new();
    let whole = letter(9);
    home.write("1-cut.pdf", &whole[..whole.len() / 2]);
    home.write("2-junk.pdf", "%PDF-1.7\nno objects\n%%EOF\n");
    home.write("3-padded.pdf", [&whole[..], &[0; 3000]].concat());
    let records = home.run(&["describe", ".", "-p", "echo", "--json"]).exits(1).records();
    let outcomes = Vec::from_iter(records.iter().map(|record| record["error"]["kind"].as_str()));
    assert_eq!(outcomes, [Some("corrupt"), Some("corrupt"), None]);
}

#[test]
fn a_huge_page_is_fitted_and_endless_nesting_ends() {
    let huge = parts_of(Pdf::default().page_with(SCAN, "/MediaBox [0 0 9000000 9000000]"));
    assert_eq!(huge["parts"][0]["width"], 2048);
    let nested = parts_of(Pdf::default().page(&format!("/Itself Do {}", text_at(72, 700, "Hi"))));
    assert_eq!(nested["parts"][0]["text"], "Hi");
}

#[test]
fn a_decompression_bomb_is_stopped() {
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflater.write_all(&b"0 0 m 9 9 l S ".repeat(1 << 18)).unwrap();
    let home = Home::new();
    home.write("bomb.pdf", Pdf::default().repeating(&deflater.finish().unwrap(), 5000).bytes());
    home.write("good.pdf", letter(1));
    let run = home.run(&["prepare", "bomb.pdf", "good.pdf", "--json", "--timeout", "5"]);
    let records = run.exits(1).records();
    let kind = records[0]["error"]["kind"].as_str().unwrap();
    assert!(["too_large", "timeout"].contains(&kind), "{}", records[0]);
    assert_eq!(records[1]["status"], "ok");
}

#[test]
#[ignore = "needs the corpus"]
fn an_encrypted_pdf_opens_with_its_password_and_never_goes_whole() {
    let home = Home::new();
    fs::copy(corpus("documents/libreoffice-writer-password.pdf"), home.path("locked.pdf")).unwrap();
    fs::copy(corpus("documents/aes256-owner-password-only.pdf"), home.path("open.pdf")).unwrap();
    assert_eq!(error_of(&home, &["prepare", "locked.pdf"]), "password_required");
    assert_eq!(error_of(&home, &["prepare", "locked.pdf", "--password", "x"]), "password_required");
    let mut both = home.command(&["prepare", "locked.pdf", "open.pdf", "-p", "echo", "--json"]);
    let records = Run::of(both.env("MEDIALENS_PASSWORD", "openpassword")).ok().records();
    assert_eq!(Vec::from_iter(records.iter().flat_map(kinds)), ["text", "text"]);
}

#[test]
#[ignore = "needs the corpus and tesseract"]
fn the_corpus_gives_its_facts_and_phrases() {
    let home = Home::new();
    for (path, facts) in expected("documents") {
        let password = facts["password"].as_str().unwrap_or("unused");
        let found = home.run(&["inspect", &path, "--password", password, "--json"]).ok().json();
        assert_eq!((&found["mime"], &found["pages"]), (&facts["mime"], &facts["pages"]), "{path}");

        let record = prepared(&home, &[&path, "--password", password, "--pages", "1"]);
        let part = &record["parts"][0];
        assert_eq!(part["kind"] == "text", facts["has_text_layer"], "{path}");
        let text = part["text"].as_str().map(String::from).unwrap_or_else(|| {
            let image = home.path(part["path"].as_str().unwrap());
            let mut tesseract = Command::new("tesseract");
            Run::of(tesseract.arg(image).arg("-").env("OMP_THREAD_LIMIT", "1")).ok().stdout
        });
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(text.contains(facts["page1_phrase"].as_str().unwrap_or("")), "{path}: {text}");
    }
}

#[test]
fn a_page_whose_text_would_mislead_goes_as_an_image_too() {
    let text = text_at(72, 700, "Single 100.00");
    let annotation = "/Annots [<< /Subtype /StrikeOut /Rect [72 700 99 712] >>]";
    for (marks, entries, expected) in [
        ("", "", &["text"][..]),
        ("60 702 m 63 698 l 68 708 l S", "", &["text", "image"]),
        ("1 g 105 697 50 14 re f", "", &["text", "image"]),
        ("", annotation, &["text", "image"]),
    ] {
        let record = parts_of(Pdf::default().page_with(&format!("{text} {marks}"), entries));
        assert_eq!(kinds(&record), expected, "{marks}{entries}");
    }
}

#[test]
fn text_with_a_shadow_is_read_once() {
    let lines = [(73, 699, "Total"), (173, 699, "12.50"), (72, 700, "Total"), (172, 700, "12.50")];
    let content = lines.map(|(x, y, text)| text_at(x, y, text)).join(" ");
    let record = parts_of(Pdf::default().page(&content));
    let words = record["parts"][0]["text"].as_str().unwrap().split_whitespace();
    assert_eq!(Vec::from_iter(words), ["Total", "12.50"]);
}

#[test]
fn damage_inside_a_page_is_corrupt_and_junk_after_the_end_is_not() {
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::none());
    deflater.write_all(text_at(72, 700, "Total 732.00").as_bytes()).unwrap();
    let mut deflated = deflater.finish().unwrap();
    let (home, pdf) =
        (Home::new(), |deflated: &[u8]| Pdf::default().repeating(deflated, 1).bytes());

    home.write("a.pdf", [pdf(&deflated), b"<script>var obj = 1</script>".into()].concat());
    assert_eq!(prepared(&home, &["a.pdf"])["parts"][0]["text"], "Total 732.00");

    let digit = deflated.windows(3).position(|bytes| bytes == b"732").unwrap();
    deflated[digit] = b'1';
    home.write("a.pdf", pdf(&deflated));
    assert_eq!(error_of(&home, &["prepare", "a.pdf"]), "corrupt");
}
