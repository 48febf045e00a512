//! Office files as their authors saw them, from `tests/cases/office` and as LibreOffice saved them.

use serde_json::{Value, json};

use super::{assert_in_order, saved, zip};
use crate::support::{Home, case};

const LEDGER: &str = "rows [region, shop, due date, amount float]";

fn read(name: &str) -> Value {
    Home::new().run(&["read", &case("office", name), "--json"]).json()
}

fn extract(name: &str, schema: &str) -> Value {
    Home::with_local().run(&["extract", &case("office", name), "-s", schema, "--json"]).ok().json()
        ["data"]
        .take()
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_file_reads_as_its_program_shows_it() {
    for (name, expected) in [
        ("hidden-text.docx", "Our price is 950 a month.\n"),
        ("tracked-deletion.docx", "1. Rent\n2. Notice\n"),
        ("tracked-deletion.rtf", "The rent is 950 a month.\n"),
        ("superscript.docx", "4 x 10^6 per ml\n\nAnnual fee: 1,250^2\n"),
        ("symbol-font.docx", "50 μg\n\nTablet B: 75 μg\n\nAge ≥ 18\n"),
        ("nonbreaking-hyphen.docx", "Balance: -45.00\n\nDelivery takes 3-5 days.\n"),
        ("ruby.docx", "氏名：架空　花子 (phonetic guide: 架空 かくう, 花子 はなこ)\n"),
        ("inserted-html.docx", "Report\n\nTotal due 418.20\n"),
        ("legacy-form-fields.docx", "Smoker: ☐ Yes ☒ No\n\nDepartment: Logistics\n"),
        ("nested-table.docx", "| Nails | 2 | 150 |\n| Glue |  | 7 |\n"),
        ("numbers-in-cells.docx", "| 1. | Nails |\n| 2. | Glue |\n"),
        ("rows-in-controls.docx", "| Train | 48.20 |\n| Hotel | 110.00 |\n| Total | 158.20 |\n"),
        ("hidden-text.pptx", "## Prices for 2026\n"),
        ("chart-dates.pptx", "| 2026-01-01 | 25 |\n| 2026-02-01 | 40 |\n"),
        ("chart-groups.pptx", "| 2025 | Q2 | 12 |\n| 2026 | Q1 | 13 |\n| 2026 | Q2 | 14 |\n"),
        ("east-asian-dates.xlsx", "| Paper | 2026-03-04 | 2026-03-19 |\n"),
        ("red-negative.xlsx", "| Rent | -400.00 |\n| Fees | 900.00 |\n| Power | -60.50 |\n"),
        ("rounded-numbers.xlsx", "| Toner | 22 |\n| Stamp | 0 |\n"),
        ("xml-2003.xls", "| Rent | 400 |\n| Power | 60 |\n"),
    ] {
        let record = read(name);
        assert!(record["text"].as_str().unwrap().ends_with(expected), "{record}");
        assert_eq!(record["left_out"].is_array(), name.starts_with("hidden"), "{record}");
    }
}

#[test]
fn a_workbook_without_the_text_of_its_cells_fails() {
    assert_eq!(read("strings-missing.xlsx")["error"]["kind"], "corrupt");
}

#[test]
fn a_prompt_or_a_comment_is_no_value() {
    let data = extract("placeholder-as-value.docx", "name, manager?");
    assert_eq!(data, json!({"name": "Nora Quill", "manager": null}));
    let home = Home::with_local();
    home.write("a.docx", saved("marked.docx"));
    assert_in_order(
        &home.run(&["read", "a.docx"]).ok().stdout,
        &["(comment by Audit: Deposit: 99.00)"],
    );
    let record = home.run(&["extract", "a.docx", "-s", "deposit? float", "--json"]).ok().json();
    assert_eq!(record["data"]["deposit"], Value::Null);
}

#[test]
fn a_list_has_the_values_of_its_cells() {
    let years = "rows [product, units_2025 float, revenue_2025 float, units_2026 float, revenue_2026 float]";
    for (name, schema, field, expected) in [
        ("red-negative.xlsx", "rows [payee, amount float]", "amount", json!([-400, 900, -60.5])),
        (
            "rounded-numbers.xlsx",
            "rows [description, amount float]",
            "amount",
            json!([10.49, 21.5, 0.4]),
        ),
        (
            "merged-rows.xlsx",
            "rows [region?, shop, sales float]",
            "region",
            json!(["North", "North", "South", "South"]),
        ),
        ("two-header-rows.xlsx", years, "revenue_2026", json!([130, 66, 32])),
    ] {
        assert_eq!(column(&extract(name, schema)["rows"], field), expected, "{name}");
    }
}

#[test]
fn each_list_comes_from_its_own_table() {
    for name in ["tables-side-by-side.xlsx", "tables-under-titles.xlsx"] {
        let data = extract(name, "income [item, amount float], expenses [item, amount float]");
        assert_eq!(column(&data["income"], "amount"), json!([900, 250, 40]), "{name}");
        assert_eq!(column(&data["expenses"], "item"), json!(["Rent", "Power", "Water"]), "{name}");
    }
}

#[test]
fn hidden_deleted_and_raised_text_and_symbols_are_the_same_in_every_format() {
    for (name, power) in [("docx", "10^-6"), ("odt", "10^-6"), ("rtf", "10^-6"), ("doc", "10⁻⁶")]
    {
        let home = Home::new();
        home.write("a.bin", saved(&format!("marked.{name}")));
        let run = home.run(&["read", "a.bin"]).ok().says(&["its hidden text", "tracked changes"]);
        let expected =
            format!("The rent is 950 a month.\n\nGive 75 μg at {power} per m².\n\nIt was 850.\n");
        assert!(run.stdout.starts_with(&expected), "{name}: {}", run.stdout);
    }
}

#[test]
fn a_cell_has_its_sign_and_its_value_in_every_format() {
    for name in ["ledger.xlsx", "ledger.xls", "ledger.ods"] {
        let home = Home::with_local();
        home.write(name, saved(name));
        let shown = home.run(&["read", name]).ok().says(&["hidden rows"]).stdout;
        assert_in_order(&shown, &["| North | Leeds |", "| -400 |", "| North | York |", "| 10 |"]);
        let record = home.run(&["extract", name, "-s", LEDGER, "--json"]).ok().json();
        let row = |shop, due, amount| json!({"region": "North", "shop": shop, "due": due, "amount": amount});
        let expected =
            [row("Leeds", "2026-03-01", json!(-400)), row("York", "2026-03-02", json!(10.49))];
        assert_eq!(record["data"]["rows"], json!(expected), "{name}");
    }
}

#[test]
fn a_long_sheet_is_one_page_and_one_table() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Number", "Twice"]).unwrap();
    for row in 1..=25_000 {
        sheet.write_row(row, 0, [row, 2 * row]).unwrap();
    }
    let home = Home::new();
    home.write("a.xlsx", book.save_to_buffer().unwrap());
    let record = home.run(&["read", "a.xlsx", "--json"]).ok().json();
    let rows = String::from_iter((1..=25_000).map(|row| format!("| {row} | {} |\n", 2 * row)));
    assert!(record["text"] == format!("## Sheet1\n\n| Number | Twice |\n| --- | --- |\n{rows}"));
    assert_eq!(record["page_details"].as_array().unwrap().len(), 1);
}

#[test]
fn a_binary_workbook_has_its_signs_too() {
    let record = |kind: u16, body: &[&[u8]]| {
        let kind =
            if kind < 0x80 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
        [kind, vec![body.concat().len() as u8], body.concat()].concat()
    };
    let text = |text: &str| {
        let units = text.encode_utf16().flat_map(u16::to_le_bytes);
        Vec::from_iter((text.len() as u32).to_le_bytes().into_iter().chain(units))
    };
    let styles = [
        record(43, &[&[0; 21], &text("Symbol")]),
        record(44, &[&[164, 0], &text("0;[Red]0")]),
        record(617, &[&[1, 0, 0, 0]]),
        record(47, &[&[0, 0, 164, 0], &[0; 12]]),
        record(618, &[]),
    ];
    let sheet = [record(0, &[&[0; 17]]), record(5, &[&[0; 8], &(-400.0_f64).to_le_bytes()])];
    let link = |id, kind, part| {
        let schemas = "http://schemas.openxmlformats.org";
        format!(
            r#"<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="{id}"
            Type="{schemas}/officeDocument/2006/relationships/{kind}" Target="{part}"/></Relationships>"#
        )
    };
    let book = zip(&[
        ("[Content_Types].xml", b"<Types/>"),
        ("_rels/.rels", link("a", "officeDocument", "xl/workbook.bin").as_bytes()),
        ("xl/workbook.bin", &record(156, &[&[0; 8], &text("b"), &text("Bills")])),
        ("xl/_rels/workbook.bin.rels", link("b", "worksheet", "sheet.bin").as_bytes()),
        ("xl/styles.bin", &styles.concat()),
        ("xl/sheet.bin", &sheet.concat()),
    ]);
    let home = Home::new();
    home.write("a.xlsb", book);
    assert_eq!(home.run(&["read", "a.xlsb"]).ok().says(&["in a symbol font"]).stdout, "-400\n");
}

#[test]
fn a_power_in_a_page_or_a_book_stays_one() {
    let home = Home::new();
    home.write("a.html", "<p>10<sup>-6</sup> of 75 <font face='Symbol, serif'>m</font>g");
    assert_eq!(home.run(&["read", "a.html"]).ok().stdout, "10^-6 of 75 μg\n");
    let book = zip(&[
        ("mimetype", b"application/epub+zip"),
        ("META-INF/container.xml", br#"<container><rootfile full-path="a.opf"/></container>"#),
        ("a.opf", br#"<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>
            <spine><itemref idref="a"/></spine></package>"#),
        ("a.xhtml", b"<html><body><p>4 x 10<sup class='a'>6</sup></p></body></html>"),
    ]);
    home.write("a.epub", book);
    assert_eq!(home.run(&["read", "a.epub"]).ok().stdout, "4 x 10^6\n");
}

#[test]
fn a_hidden_slide_is_left_out_in_every_format() {
    for name in ["show.pptx", "show.ppt", "show.odp"] {
        let home = Home::new();
        home.write(name, saved(name));
        let run = home.run(&["read", name]).ok().says(&["the hidden slide 4"]);
        assert!(run.stdout.ends_with("A box without a title\n"), "{name}: {}", run.stdout);
    }
}
