//! `--output` as an Excel workbook.

use serde_json::{Value, json};

use crate::support::{
    Home, Run,
    workbook::{self, Sheet},
};

fn home(answer: &Value) -> Home {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home.write("in/a.txt", "Kiosk\nTea 2.00\nCake 4.50\nTotal 6.50");
    home
}

fn extract(home: &Home, schema: &str, more: &[&str]) -> (Run, Vec<Sheet>) {
    let run = home
        .run(&[&["extract", "in", "-p", "echo", "-s", schema, "-o", "out.XLSX"], more].concat());
    (run.ok(), workbook::read(&home.path("out.XLSX")))
}

#[test]
fn numbers_and_dates_are_real_and_text_stays_text() {
    // The type, the value, and what the cell has for it.
    let cases = [
        ("str", json!("004170"), json!("004170"), "@"),
        ("str", json!("9400100000000000001234"), json!("9400100000000000001234"), "@"),
        ("str", json!("=1+1"), json!("=1+1"), "@"),
        ("str", json!("2026-03-14"), json!("2026-03-14"), "@"),
        ("str", json!(" <a>&\u{1b}\n"), json!(" <a>&\n"), "@"),
        ("float", json!(-239.1), json!(-239.1), "0.00########"),
        ("int", json!(123_456_789_012_345_u64), json!(123_456_789_012_345_u64), "0"),
        ("int", json!(9_007_199_254_740_993_u64), json!("9007199254740993"), "@"),
        ("bool", json!(true), json!(true), "General"),
        ("date", json!("2026-03-14"), json!(46_095), "yyyy-mm-dd"),
        ("date", json!("1899-12-31"), json!("1899-12-31"), "@"),
        ("datetime", json!("2026-03-14T06:00"), json!(46_095.25), "yyyy-mm-dd hh:mm:ss"),
        (
            "datetime",
            json!("2026-03-14T18:00:00-05:00"),
            json!(46_095.75),
            r#"yyyy-mm-dd hh:mm:ss" -05:00""#,
        ),
    ];
    let named = || cases.iter().enumerate().map(|(at, case)| (format!("c{at}"), case));
    let schema =
        Vec::from_iter(named().map(|(name, case)| format!("{name} {}", case.0))).join(", ");
    let home = home(&named().map(|(name, case)| (name, case.1.clone())).collect());
    let (_, sheets) = extract(&home, &schema, &["--no-evidence"]);
    for (name, (_, _, value, format)) in named() {
        let cell = &sheets[0].rows[0][&name];
        assert_eq!((&cell.value, cell.format.as_str()), (value, *format));
    }
    assert!(sheets[0].xml.contains(r#"state="frozen""#));
    assert!(sheets[0].xml.contains(r#"<autoFilter ref="A1:P2"/>"#));
}

#[test]
fn each_list_has_a_sheet_whose_rows_name_their_source() {
    let orders = json!([{"source": "web", "lines": [{"qty": 1}, {"qty": 2}]}, {"source": "till", "lines": []}]);
    let long = "a list/with a name that Excel would not take";
    let home = home(&json!({"orders": orders, "Records": ["x"], long: []}));
    let schema = format!(r#"orders [source, lines [qty int]], Records [str], "{long}" [int]"#);
    let (_, sheets) = extract(&home, &schema, &["--no-evidence"]);
    let names = Vec::from_iter(sheets.iter().map(|sheet| sheet.name.as_str()));
    assert_eq!(
        names,
        ["records", "orders", "Records (2)", "a list_with a name that Excel …", "orders.lines"]
    );
    assert_eq!(sheets[0].values(), json!([["in/a.txt", "ok", null, 2, 1, 0]]));
    assert_eq!(sheets[1].header, ["source", "row", "data.source", "lines"]);
    assert_eq!(sheets[1].values(), json!([["in/a.txt", 1, "web", 2], ["in/a.txt", 2, "till", 0]]));
    assert_eq!(
        (sheets[2].values(), sheets[3].values()),
        (json!([["in/a.txt", 1, "x"]]), json!([]))
    );
    assert_eq!(sheets[4].header, ["source", "orders.row", "row", "qty"]);
    assert_eq!(sheets[4].values(), json!([["in/a.txt", 1, 1, 1], ["in/a.txt", 1, 2, 2]]));

    let (_, sheets) = extract(&home, &schema, &["--rows", "orders"]);
    assert_eq!(sheets[0].rows[1]["orders.source"].value, "till");
    assert!(sheets.iter().all(|sheet| sheet.name != "orders"));
}

#[test]
fn doubts_and_duplicates_are_tinted_and_say_why() {
    let items = json!([{"name": "Tea", "price": 2}, {"name": "Cake", "price": 5.4}]);
    let home = home(&json!({"shop": "Kiosk", "items": items, "total": 9}));
    home.write("in/b.txt", std::fs::read(home.path("in/a.txt")).unwrap());
    let (_, sheets) =
        extract(&home, "shop, items [name, price float], total float", &["--evidence"]);
    let notes = |sheet: &Sheet, row: usize| {
        let cells = sheet.header.iter().map(|name| (name, &sheet.rows[row][name]));
        let tinted = cells.filter(|(_, cell)| cell.is_tinted);
        Value::from_iter(tinted.map(|(name, cell)| (name, cell.note.clone())))
    };
    let missing = "This is not printed in the document, so compare it with the page.";
    let [price, total] = ["4.50", "6.50"].map(|printed| {
        format!("{missing}\nThe document's labels point to {printed}, so check which is right.")
    });
    let in_list = Vec::from_iter(price.lines().map(|it| format!("Row 2, price: {it}"))).join("\n");
    assert_eq!(notes(&sheets[0], 0), json!({"items": in_list, "total": total}));
    assert_eq!((notes(&sheets[1], 0), notes(&sheets[1], 1)), (json!({}), json!({"price": price})));
    assert_eq!(
        notes(&sheets[1], 2),
        json!({"source": "This looks like the same document as in/a.txt, so leave it out unless both count."})
    );
    assert_eq!(sheets[0].header[6..], ["review", "duplicate_of"]);
    assert_eq!(sheets[0].rows[1]["duplicate_of"].value, "in/a.txt");
}

#[test]
fn a_text_that_no_cell_holds_is_not_cut_in_silence() {
    let (fits, too_long) = ("x".repeat(32_767), "😀".repeat(16_384));
    let (run, sheets) =
        extract(&home(&json!({"a": fits, "b": too_long})), "a, b", &["--no-evidence"]);
    run.says(&["cut 1 cell"]);
    let row = &sheets[0].rows[0];
    assert_eq!((&row["a"].value, row["a"].is_tinted), (&json!(fits), false));
    assert_eq!(row["b"].value, "😀".repeat(16_383) + "…");
    assert!(row["b"].note.as_ref().unwrap().contains("cut here"));
}
