//! The tables of a document, and the part that each of their rows plays.

use medialens_document::{
    Delimited, Document, Page, ReadBy, Sheet, TextTable, Word,
    printed::Conventions,
    tables::{LogicalTable, Row, RowKind, TextLine},
};

/// Those of a text whose pages are parted by form feeds.
fn tables(text: &str) -> Vec<LogicalTable> {
    let page = |(number, text)| Page::from_text(number, ReadBy::Text, text);
    let document = Document::new((1..).zip(text.split('\x0c')).map(page).collect());
    document.tables(&Conventions::of(&document, &Default::default()))
}

/// The rows of the only table, as their kind and their cells between bars.
#[track_caller]
fn rows(text: &str) -> Vec<String> {
    let [table] = &tables(text)[..] else { panic!("not one table: {:#?}", tables(text)) };
    let row = |row: &Row| {
        let cells = row.cells.iter().map(|cell| cell.as_ref().map_or("", |it| &it.text));
        format!("{:?} {}", row.kind, Vec::from_iter(cells).join("|"))
    };
    table.rows.iter().map(row).collect()
}

#[test]
fn a_sum_is_a_sum_because_it_adds_up() {
    let text = "\
Payee             Amount
Total Fitness      30.00
New Balance        85.50
Corner shop         4.50
Altogether        120.00
Average            40.00";
    assert_eq!(
        rows(text),
        [
            "Item Total Fitness|30.00",
            "Item New Balance|85.50",
            "Item Corner shop|4.50",
            "Sum Altogether|120.00",
            "Statistic Average|40.00",
        ]
    );
}

#[test]
fn a_table_goes_on_over_a_page_with_its_sections() {
    let text = "\
Item          Qty    Amount
Workshop
Shelf           2    100.00
Screw         100     10.00
Carried forward      110.00
\x0c\
Item          Qty    Amount
Store
Crate           1     12.50
Total                122.50";
    let [table] = &tables(text)[..] else { panic!("{:#?}", tables(text)) };
    let names = |kind| Vec::from_iter(table.rows_of(kind).map(Row::words));
    assert_eq!(Vec::from_iter(table.heads.iter().map(|it| it.text())), ["Item", "Qty", "Amount"]);
    assert_eq!(names(RowKind::Item), ["Shelf", "Screw", "Crate"]);
    assert_eq!(names(RowKind::Section), ["Workshop", "Store"]);
    assert_eq!(names(RowKind::Carried), ["Carried forward"]);
    assert_eq!(names(RowKind::Sum), ["Total"]);
}

#[test]
fn a_date_on_a_days_first_row_is_carried_down() {
    let text = "\
Date          Details        Amount
2026-03-02    Bakery           4.10
              Chemist         12.00
2026-03-05    Garage          80.00
              Market           7.35";
    assert_eq!(
        rows(text),
        [
            "Item 2026-03-02|Bakery|4.10",
            "Item 2026-03-02|Chemist|12.00",
            "Item 2026-03-05|Garage|80.00",
            "Item 2026-03-05|Market|7.35",
        ]
    );
}

#[test]
fn the_delimiter_is_the_one_that_cuts_rows_alike() {
    for (text, delimiter) in [
        ("name,amount\nAnn,1.50\nBo,2.00", ','),
        ("name;amount\nLee, Ann;1,50\nBo;2,00", ';'),
        ("Export, March\nname\tamount\nAnn\t1,50\nBo\t2", '\t'),
        ("sep=|\r\na,b|c\r\n1,2|3", '|'),
    ] {
        assert_eq!(Delimited::new(text).delimiter(), delimiter, "{text}");
    }
    let records = Delimited::new("a,b\n\n\"two\nlines\",1\nc,2").records();
    assert_eq!(Vec::from_iter(records.map(|(lines, _)| lines)), [0..1, 2..4, 4..5]);
}

#[test]
fn prose_with_commas_is_no_table() {
    assert!(
        TextTable::all("We came, and we saw.\nThey left, and we stayed.\nSo, that was that.")
            .is_empty()
    );
}

#[test]
fn any_text_gives_even_tables_of_its_own_lines() {
    let words = [
        "Qty", "Total", "Größe", "1,50", "2", "3.50", "x", "€", "-", "|", "|---|", ",", ";", "\"",
        "\t", "14 Mar", "  ", "    ", "\n", "\n", "\n", "\r\n", "\r",
    ];
    let mut found = 0;
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let own = random.choose_multiple(words, 9);
        let text = String::from_iter((0..150).filter_map(|_| random.choice(&own).copied()));
        for row in TextTable::all(&text).iter().flat_map(|table| &table.rows) {
            assert!(!row.lines.is_empty() && row.lines.end <= text.lines().count(), "{text:?}");
        }
        for table in tables(&text) {
            assert!(table.rows.iter().all(|row| row.cells.len() == table.heads.len()), "{text:?}");
            found += 1;
        }
    }
    assert!(found > 50, "{found}");
}

/// The items of a receipt that OCR has read, as their names and amounts.
fn receipt(text: &str) -> Vec<String> {
    let mut sheet = Sheet { read_by: ReadBy::Ocr, size: [600.0, 800.0], ..Sheet::default() };
    for (line, row) in text.lines().zip(10_u8..) {
        let (top, mut left) = (f32::from(row) * 0.015, 0.1);
        for word in line.split(' ') {
            let right = left + 0.008 * word.len() as f32;
            let at = Some([left, top, right, top + 0.0125].into());
            sheet.words.extend((!word.is_empty()).then(|| Word::new(word, at, 0.95)));
            left = right + 0.008;
        }
    }
    let document = Document::new(vec![Page::lay_out(sheet)]);
    let conventions = Conventions::of(&document, &Default::default());
    let tables = LogicalTable::of_receipt(&TextLine::all(&document.pages[0], 0, &conventions));
    let item = |row: &Row| format!("{} {:.2}", row.words(), row.number(3).unwrap_or_default());
    tables.iter().flat_map(LogicalTable::items).map(item).collect()
}

#[test]
fn a_receipt_keeps_an_amount_that_has_lost_its_point() {
    let text = "\
Table 112
Lemonade            350
Pancakes           8.25
Side salad         4 10
Total             15.85";
    assert_eq!(receipt(text), ["Lemonade 3.50", "Pancakes 8.25", "Side salad 4.10"]);
}

#[test]
fn a_receipt_has_no_items_for_prices_that_its_sum_leaves_out() {
    let text = "\
2 Ginger beer               7.00
8 3.50
1 Stew                     12.00
   with rice 1.50
1 Tart                      5.25
Total                      24.25";
    assert_eq!(receipt(text), ["Ginger beer 7.00", "Stew 12.00", "Tart 5.25"]);
}

#[test]
fn a_name_alone_among_full_rows_of_words_is_a_section_if_the_first_row_is() {
    let text = "\
Name           Department    Town
Ground floor
Jonas Moreau   Research      Porto
Efua Okafor    Logistics     Lyon
Workshop
Ana Rossi      Finance       Ghent";
    let names = |kind| Vec::from_iter(tables(text)[0].rows_of(kind).map(Row::words));
    assert_eq!(names(RowKind::Section), ["Ground floor", "Workshop"]);
    assert_eq!(names(RowKind::Item).len(), 3);
}

#[test]
fn a_unit_that_has_run_into_its_number_goes_to_its_own_column() {
    let text = "\
Test       Result   Unit    Range
Sodium      16.42   mg/dL   8 - 72
Ferritin    32.22   mg/dL   23 - 207
Glucose     45.85   mg/dL   3 - 27

Iron        76.45 mg/dL     14 - 126";
    assert_eq!(rows(text)[3], "Item Iron|76.45|mg/dL|14 - 126");
}

#[test]
fn a_table_goes_on_under_a_header_whose_columns_have_run_together() {
    let text = "\
No.  Item          Qty    Amount
1    Shelf           2    100.00
2    Screw         100     10.00
\x0c\
No. Item           Qty    Amount
3 Crate              1     12.50
4 Hinge              4      8.00";
    let [table] = &tables(text)[..] else { panic!("{:#?}", tables(text)) };
    let amounts = Vec::from_iter(table.column(3).map(|it| it.text.as_str()));
    assert_eq!(amounts, ["100.00", "10.00", "12.50", "8.00"]);
}
