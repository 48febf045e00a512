//! Where the tables of a sheet begin and end.

use medialens_containers::types;
use medialens_document::Block;
use medialens_office::Cells;

use crate::{markdown, read};

/// The header rows, rows and columns of each table. Rows are parted by `/` and cells by commas, and
/// a cell that ends in `>` is merged with the next.
fn tables(sheet: &str) -> Vec<[usize; 3]> {
    let cell = |text: &str| {
        let (across, text) = (text.matches('>').count(), text.trim_end_matches('>'));
        format!(r#"<Cell MergeAcross="{across}"><Data Type="String">{text}</Data></Cell>"#)
    };
    let row = |row: &str| format!("<Row>{}</Row>", String::from_iter(row.split(',').map(cell)));
    let book = format!(
        "<Workbook><Worksheet>{}</Worksheet></Workbook>",
        String::from_iter(sheet.split('/').map(row))
    );
    let mut tables = Vec::new();
    let mut measure = |page: &medialens_document::Page| {
        tables.extend(page.blocks.iter().filter_map(|block| match block {
            Block::Table(it) => Some([it.header_rows, it.rows.len(), it.rows[0].len()]),
            _ => None,
        }));
        Ok(())
    };
    read(&book, types::XML_SPREADSHEET).unwrap().leaves[0]
        .pages(Cells::Shown, &mut measure)
        .unwrap();
    tables
}

#[test]
fn blank_rows_within_a_table_do_not_cut_it() {
    for (sheet, expected) in [
        ("Name,Team/Ann,Sales/Bob,Sales//Cy,Yard/Di,Yard", [1, 5, 2]),
        ("Payee,Debit,Credit//Acme,100,/Bolt,,200", [1, 3, 3]),
        ("Payee,Memo,Amount/Acme,rent,100//Eve,,500//Yard/Fay,tea,600", [1, 5, 3]),
        ("Payee,Amount/Acme,100//Bolt,2000/Cora,300", [1, 4, 2]),
    ] {
        assert_eq!(tables(sheet), [expected], "{sheet}");
    }
}

#[test]
fn another_header_or_a_line_of_sums_is_no_more_of_it() {
    for (sheet, second) in [
        ("Payee,Amount/Acme,100//Region,FY2025/North,5", [1, 2, 2]),
        ("Payee,Amount/Acme,100//Payee,Amount/Bolt,5", [1, 2, 2]),
        ("Item,Qty,Price,Sum/Oak,4,2,8//,,Total,8", [0, 1, 2]),
    ] {
        assert_eq!(tables(sheet)[1..], [second], "{sheet}");
    }
}

#[test]
fn a_blank_column_parts_only_tables_that_are_whole_by_themselves() {
    for (sheet, count) in [
        ("Payee,Amount,,Region,Amount/Acme,100,,North,1/Bolt,200,,South,2", 2),
        ("Payee,Amount,,Summary,Value/Acme,100,,Count,4/Bolt,200/Cora,3/Dyn,4", 2),
        ("Date,Amount,,Payee,Ref/2026-01-02,100,,Acme,1001/2026-01-03,200,,Bolt,1002/Total,300", 1),
        ("Payee,Amount,,Paid on,Cheque/Acme,100,,2026-01-02,1001/Bolt,200/Cora,3/Dyn,4", 1),
        ("Site,Margin,,,Van,Km/York,12,,,Blue,88/Hull,7", 2),
        ("Site,Margin,,Van,Km/York,12,,Blue,88/Hull,7", 1),
        ("Invoice>,,Payment>/Payee,Amount,,Date,Paid/Acme,100,,2026-01-02,100", 1),
    ] {
        assert_eq!(tables(sheet).len(), count, "{sheet}");
    }
}

#[test]
fn the_row_under_merged_heads_is_a_header_only_if_it_is_unlike_the_next() {
    assert_eq!(tables("2025>,2026>/Units,Sales,Units,Sales/1,2,3,4"), [[2, 3, 4]]);
    assert!(tables("Contact>,Place>/Ann,Lee,Leeds,UK/Bob,Ray,York,UK")[0][0] < 2);
}

#[test]
fn rows_whose_borders_do_not_line_up_keep_their_columns() {
    let cell = |(span, text)| {
        format!(r#"<tc><tcPr><gridSpan val="{span}"/></tcPr><p><r><t>{text}</t></r></p></tc>"#)
    };
    let rows = [
        &[(1, "Payee"), (3, "Memo"), (1, "Sum")][..],
        &[(2, "Acme"), (1, "rent"), (2, "100")],
        &[(4, "Total"), (1, "100")],
    ];
    let rows =
        rows.map(|row| format!("<tr>{}</tr>", String::from_iter(row.iter().copied().map(cell))));
    let text = read(
        &format!("=== word/document.xml\n<body><tbl>{}</tbl></body>", rows.concat()),
        types::DOCX,
    );
    assert!(
        markdown(&text.unwrap(), Cells::Shown)
            .unwrap()
            .ends_with("| Acme | rent | 100 |\n| Total |  | 100 |\n")
    );
}
