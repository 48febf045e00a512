//! Office files, HTML and CSV.

use serde_json::json;

use super::{assert_in_order, outcomes, saved, zip};
use crate::support::{Home, Run, pictures, stand_in::Tesseract};

fn read(name: &str, options: &[&str]) -> (String, String) {
    let home = Home::new();
    // The bytes tell the type.
    home.write("file.bin", saved(name));
    let record = home.run(&[&["read", "file.bin", "--json"], options].concat()).ok().json();
    assert_eq!(record["kind"], "document");
    (record["text"].as_str().unwrap().into(), record["left_out"].to_string())
}

/// A document whose body is this markup, in which `picture` is a relationship.
pub fn docx(body: &str, picture: &[u8]) -> Vec<u8> {
    let schemas = "http://schemas.openxmlformats.org";
    let document = format!(
        r#"<w:document xmlns:w="{schemas}/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"
           xmlns:r="{schemas}/officeDocument/2006/relationships"><w:body>{body}</w:body></w:document>"#
    );
    let relations = format!(
        r#"<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="picture"
           Type="{schemas}/officeDocument/2006/relationships/image" Target="a.png"/></Relationships>"#
    );
    zip(&[
        ("[Content_Types].xml", b"<Types/>"),
        ("word/document.xml", document.as_bytes()),
        ("word/_rels/document.xml.rels", relations.as_bytes()),
        ("word/a.png", picture),
    ])
}

pub const PICTURE: &str =
    r#"<w:p><w:r><w:pict><v:shape><v:imagedata r:id="picture"/></v:shape></w:pict></w:r></w:p>"#;

#[test]
fn a_letter_keeps_its_letterhead_heading_table_and_list_in_every_format() {
    for name in ["letter.docx", "letter.doc", "letter.odt", "letter.rtf"] {
        let (text, left_out) = read(name, &[]);
        let table = "| Description | Quantity | Price | Amount |\n| --- | --- | --- | --- |\n| Oak plank | 4 |";
        assert_in_order(
            &text,
            &["Velmora Timber Ltd", "# Invoice\n", "VT-2041", table, "- Pay by transfer"],
        );
        assert_eq!(text.matches("Registered in Leeds").count(), 1, "{name}: {text}");
        assert_eq!(left_out.contains("comments"), name != "letter.docx", "{name}: {left_out}");
        assert_eq!(text.contains("Ask about the discount)"), name == "letter.docx", "{name}");
    }
    assert_in_order(&read("letter.epub", &[]).0, &["Invoice", "| Oak plank | 4 |"]);
}

#[test]
fn a_sheet_is_a_page_whose_cells_read_as_they_are_shown() {
    for name in ["book.xlsx", "book.xls", "book.ods"] {
        let (text, left_out) = read(name, &[]);
        assert_in_order(
            &text,
            &["## Bill", "2024-03-05", "| Oak plank | 4 | 12.50 | 50.00 |", "62.00", "## Stock"],
        );
        assert!(
            !text.contains("Markup") && left_out.contains("hidden sheet `Margins`"),
            "{name}: {left_out}"
        );
        assert_eq!(left_out.contains("comments"), name != "book.xlsx", "{name}: {left_out}");
        assert_eq!(text.contains("on B3: Ask about the discount)"), name == "book.xlsx", "{name}");

        let (second, left_out) = read(name, &["--pages", "2"]);
        assert!(second.starts_with("## Stock") && !left_out.contains("page 1"), "{name}: {second}");
        match name {
            "book.xls" => assert!(left_out.contains("charts"), "{left_out}"),
            _ => assert_in_order(&second, &["Bar chart: Planks in stock", "| Ash | 75 |"]),
        }
    }
    assert!(read("unworked.xlsx", &[]).1.contains("formulas without a saved value"));
}

#[test]
fn a_slide_is_a_page_even_without_a_title_or_any_text() {
    for name in ["show.pptx", "show.ppt", "show.odp"] {
        let page = |number| read(name, &["--pages", number]).0;
        assert_in_order(
            &page("1"),
            &["Plans", "Buy more oak", "Speaker notes:", "Mention the price"],
        );
        assert_eq!([page("2"), page("3")], ["", "A box without a title\n"], "{name}");
    }
}

#[test]
fn evidence_names_the_sheet_that_a_value_is_on() {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    home.config(r#"providers.echo.options.replies = ['{"ash": 75}']"#)
        .write("a.xlsx", saved("book.xlsx"));
    let run =
        home.run(&["extract", "a.xlsx", "-p", "echo", "-s", "ash int", "--evidence", "--json"]);
    let evidence = &run.ok().json()["evidence"]["/ash"];
    assert_eq!((&evidence["page"], &evidence["text"]), (&json!(2), &json!("Ash  75")));
}

#[test]
fn pictures_go_to_a_model_and_only_a_main_one_is_read_by_ocr() {
    let home = Home::new();
    let (tesseract, picture) = (Tesseract::install(&home), pictures::png(600, 400));
    let prose = format!("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", "Some words here. ".repeat(20));
    home.write("scan.docx", docx(PICTURE, &picture));
    home.write("essay.docx", docx(&(prose + PICTURE), &picture));
    let read = |name| Run::of(home.command(&["read", name]).env("PATH", tesseract.folder())).ok();

    assert!(
        !read("essay.docx").says(&["left out 1 picture", "--ocr always"]).stdout.contains("Total")
    );
    assert_eq!(tesseract.calls(), 0);
    assert_in_order(&read("scan.docx").stdout, &["Total", "9.50"]);
    let parts = &home.run(&["prepare", "essay.docx", "--data-url", "--json"]).ok().json()["parts"];
    assert_eq!((&parts[0]["kind"], &parts[1]["width"]), (&json!("text"), &json!(600)));
}

#[test]
fn what_cannot_be_opened_says_why() {
    let home = Home::new();
    let mut locked = cfb::CompoundFile::create(std::io::Cursor::new(Vec::new())).unwrap();
    locked.create_stream("EncryptedPackage").unwrap();
    home.write("in/a.xlsx", locked.into_inner().into_inner());
    home.write("in/b.docx", &saved("letter.docx")[..3000]);
    home.write("in/c.doc", &saved("letter.doc")[..3000]);
    let expected = ["in/a.xlsx: password_required", "in/b.docx: corrupt", "in/c.doc: corrupt"];
    assert_eq!(outcomes(&home.run(&["read", "in", "--json"]).exits(1)), expected);
}

#[test]
fn damage_never_crashes_a_reader() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(17));
    for name in ["letter.doc", "letter.rtf", "book.xls", "show.ppt"] {
        for copy in 0..12 {
            let mut bytes = saved(name);
            for _ in 0..bytes.len() / 400 {
                let at = random.usize(512..bytes.len());
                bytes[at] = random.u8(..);
            }
            home.write(format!("in/{copy}-{name}"), bytes);
        }
    }
    let run = home.run(&["read", "in", "--json", "--ocr", "never"]);
    assert_eq!(run.records().len(), 48);
    assert!(!run.stdout.contains("the decoder"), "{}", run.stderr);
}

#[test]
fn html_becomes_markdown_without_its_layout_tables() {
    let home = Home::new();
    let page = "<html><style>p {}</style><table><tr><td><h2>Order</h2><p hidden>preview</p>\
        <table><tr><th>Item<th colspan=2>Price<tr><td rowspan=2>Tea<td>2<td><s>4</s> 3<tr><td>1<td>5</table>\
        </table><ol start=3><li>a *b*<ul><li><a href='https://example.com/c'>c</a></ul></ol><pre>x\n  y</pre>";
    // As programs export it.
    home.write("a.xls", page);
    let expected = "## Order\n\n| Item | Price |  |\n| --- | --- | --- |\n| Tea | 2 | (struck out: 4) 3 |\n\
        |  | 1 | 5 |\n\n3. a \\*b\\*\n   - c (https://example.com/c)\n\n```\nx\n  y\n```\n";
    assert_eq!(home.run(&["read", "a.xls"]).ok().stdout, expected);
    assert!(home.run(&["read", "a.xls", "--format", "text"]).ok().stdout.starts_with("<html>"));
}

#[test]
fn csv_becomes_a_table_however_it_was_saved() {
    let home = Home::new();
    let saved: [&[u8]; 4] = [
        "name,price\n\"Café, au|lait\",\"1,50\"\n".as_bytes(),
        "\u{feff}name;price\r\nCafé, au|lait;1,50\r\n".as_bytes(),
        b"sep=;\nname;price\nCaf\xe9, au|lait;1,50",
        "name\tprice\n\nCafé, au|lait\t1,50\n".as_bytes(),
    ];
    for bytes in saved {
        home.write("a.CSV", bytes);
        let table = "| name | price |\n| --- | --- |\n| Café, au\\|lait | 1,50 |\n";
        assert_eq!(home.run(&["read", "a.CSV"]).ok().stdout, table);
    }
}

#[test]
fn a_name_that_spans_rows_is_repeated_and_a_figure_is_not() {
    let cell = |merge: &str, text: &str| {
        format!("<w:tc><w:tcPr>{merge}</w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>")
    };
    let (start, rest) = (r#"<w:vMerge w:val="restart"/>"#, "<w:vMerge/>");
    let rows = [
        [cell(start, "Wood"), cell("", "Oak"), cell(start, "9.50")],
        [cell(rest, ""), cell("", "Ash"), cell(rest, "")],
    ];
    let rows = rows.map(|cells| format!("<w:tr>{}</w:tr>", cells.concat())).concat();
    let home = Home::new();
    home.write("a.docx", docx(&format!("<w:tbl>{rows}</w:tbl>"), b""));
    assert!(home.run(&["read", "a.docx"]).ok().stdout.ends_with("| Wood | Ash |  |\n"));
}
