//! The files of `tests/fixtures/office/parts`, each of which has many of its format's features.

use std::{fs, path::Path};

use medialens_containers::types;
use medialens_office::Cells;
use medialens_plugin_api::ErrorKind;

use crate::{markdown, read};

pub const FILES: [(&str, &str); 7] = [
    ("text.docx", types::DOCX),
    ("text.odt", types::ODT),
    ("text.rtf", types::RTF),
    ("show.pptx", types::PPTX),
    ("book.xlsx", types::XLSX),
    ("book.ods", types::ODS),
    ("book.xml", types::XML_SPREADSHEET),
];

pub fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/office/parts");
    fs::read_to_string(folder.join(name)).unwrap()
}

/// Beside each is its Markdown, then the rows that differ as values, and then what it leaves out.
#[test]
fn each_file_reads_as_its_program_shows_it() {
    for (name, mime) in FILES {
        let contents = read(&fixture(&format!("{name}.txt")), mime).unwrap();
        let [mut text, values] =
            [Cells::Shown, Cells::Values].map(|it| markdown(&contents, it).unwrap());
        let differing = values.lines().zip(text.lines()).filter(|(value, shown)| value != shown);
        text += &String::from_iter(differing.map(|(value, _)| format!("\nAs values: {value}")));
        text.extend(contents.left_out.iter().map(|what| format!("\nLeft out: {what}")));
        assert_eq!(text.trim_end(), fixture(&format!("{name}.md")).trim_end(), "{name}");
    }
}

#[test]
fn what_would_take_endless_memory_is_refused() {
    let deep = format!("=== word/document.xml\n{}{}", "<a>".repeat(300), "</a>".repeat(300));
    let repeated = fixture("book.ods.txt").replace(r#"repeated="2""#, r#"repeated="999999999""#);
    for (text, mime) in [(deep, types::DOCX), (repeated, types::ODS)] {
        assert_eq!(read(&text, mime).err().unwrap().kind, ErrorKind::TooLarge);
    }
}

#[test]
fn a_dash_is_a_zero_only_in_a_row_that_is_used() {
    let cell = |kind, data| format!(r#"<Cell><Data Type="{kind}">{data}</Data></Cell>"#);
    let rows = ["Oak", ""]
        .map(|name| format!("<Row>{}{}</Row>", cell("String", name), cell("Number", "0")));
    let style = r#"<Styles><Style ID="Default"><NumberFormat Format="0;-0;-"/></Style></Styles>"#;
    let book = format!("<Workbook>{style}<Worksheet>{}</Worksheet></Workbook>", rows.concat());
    let text = markdown(&read(&book, types::XML_SPREADSHEET).unwrap(), Cells::Values).unwrap();
    assert_eq!(text, "| Oak | 0 |\n| --- | --- |\n|  | - |\n");
}
