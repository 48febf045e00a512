//! `--output`, as CSV, JSON and JSON Lines.

use std::{
    collections::HashMap,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::{Value, json};

use crate::support::{Home, Run, pdf, pictures};

const SCHEMA: &str = r#"{"type": "object", "properties": {
    "vendor": {"type": "string"},
    "status": {"type": "string"},
    "address": {"type": "object", "properties": {"city": {"type": "string"}}},
    "items": {"type": "array", "items": {"type": "object", "properties":
        {"name": {"type": "string"}, "price": {"type": "number"}}}},
    "total": {"type": "number"}}}"#;

struct Sheet {
    header: Vec<String>,
    rows: Vec<HashMap<String, String>>,
}

/// A folder with a picture and a file that is no media, and a provider that gives `answer`.
fn home(answer: &Value) -> Home {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home.write("in/=a.png", pictures::png(8, 8));
    home.write("in/b.bin", [0, 1, 2, 3, 0xff, 0xfe, 0, 0]);
    home
}

fn extract(home: &Home, more: &[&str]) -> Run {
    home.run(&[&["extract", "in", "--provider", "echo", "--schema", SCHEMA], more].concat())
}

fn sheet(home: &Home, more: &[&str]) -> Sheet {
    assert_eq!(extract(home, &[&["--output", "out.CSV"], more].concat()).exits(1).stdout, "");
    let text = fs::read_to_string(home.path("out.CSV")).unwrap();
    let mut csv = csv::Reader::from_reader(text.strip_prefix('\u{feff}').unwrap().as_bytes());
    let header = csv.headers().unwrap().iter().map(String::from).collect();
    Sheet { header, rows: csv.deserialize().map(Result::unwrap).collect() }
}

#[test]
fn json_is_one_array_of_the_records() {
    let home = home(&json!({"vendor": "a,\n]"}));
    extract(&home, &["--no-cache", "-o", "out.json"]).exits(1);
    let written: Vec<Value> =
        serde_json::from_slice(&fs::read(home.path("out.json")).unwrap()).unwrap();
    assert_eq!((written.len(), written), (2, extract(&home, &["--no-cache"]).records()));
}

#[test]
fn csv_has_the_fixed_columns_then_the_schemas_and_a_row_for_every_input() {
    let vendor = "Café \"Zoë\", 東京\nsecond line";
    let answer = json!({"total": -4.5, "status": "paid", "vendor": vendor, "address": {"city": "Köln"},
        "items": [{"name": "tea"}]});
    let Sheet { header, rows } = sheet(&home(&answer), &[]);
    let columns = "source status error vendor data.status address.city items total";
    assert_eq!(header[..8].join(" "), columns);

    let cells =
        |row: usize| Vec::from_iter(header[..8].iter().map(|name| rows[row][name].as_str()));
    let items = r#"[{"name":"tea"}]"#;
    assert_eq!(cells(0), ["in/=a.png", "ok", "", vendor, "paid", "Köln", items, "-4.5"]);
    assert_eq!(
        (rows.len(), &cells(1)[..2], &cells(1)[3..]),
        (2, &["in/b.bin", "error"][..], &[""; 5][..])
    );
    assert!(rows[1]["error"].starts_with("unsupported: "));
}

#[test]
fn rows_gives_each_element_a_row_in_which_formulas_stay_text() {
    let formulas = ["=1+1", "+49 30 1", "-2+3", "@SUM(A1)", " =1", "\t1"];
    let items = formulas.iter().chain(&["-12.50"]).map(|name| json!({"name": name, "price": -1}));
    let answer = json!({"vendor": "Shop", "items": Vec::from_iter(items)});
    let Sheet { rows, .. } = sheet(&home(&answer), &["--rows", "items"]);
    assert_eq!(rows.len(), formulas.len() + 2);
    for (row, formula) in rows.iter().zip(formulas) {
        assert_eq!(row["items.name"], format!("'{formula}"));
        assert_eq!((&*row["vendor"], &*row["items.price"]), ("Shop", "-1"));
    }
    assert_eq!(rows[formulas.len()]["items.name"], "-12.50");

    let Sheet { rows, .. } =
        sheet(&home(&json!({"vendor": "Shop", "items": []})), &["--rows", "items"]);
    assert_eq!((&*rows[0]["vendor"], &*rows[0]["items.name"]), ("Shop", ""));
}

#[test]
fn a_semicolon_as_the_delimiter_gives_numbers_a_decimal_comma() {
    let home = home(&json!({"vendor": "A; 1.5", "items": [{"price": 1.5}], "total": -1234.5}));
    let first_row = |delimiter| {
        extract(&home, &["-o", "out.csv", "--delimiter", delimiter, "--no-evidence"]).exits(1);
        fs::read_to_string(home.path("out.csv")).unwrap().lines().nth(1).unwrap().to_owned()
    };
    assert_eq!(first_row(";"), r#"in/=a.png;ok;;"A; 1.5";;;"[{""price"":1.5}]";-1234,5"#);
    assert_eq!(first_row("tab"), "in/=a.png\tok\t\tA; 1.5\t\t\t\"[{\"\"price\"\":1.5}]\"\t-1234.5");
}

#[test]
fn a_file_that_repeats_an_earlier_one_names_it_but_csv_keeps_its_columns() {
    let home = home(&json!({"vendor": "Shop"}));
    let before = sheet(&home, &[]).header;
    home.write("in/c.png", pictures::png(9, 9));
    home.write("in/d.png", pictures::png(8, 8));
    let records = extract(&home, &[]).exits(1).records();
    let firsts = Value::from_iter(records.iter().map(|record| record["duplicate_of"].clone()));
    assert_eq!(firsts, json!([null, null, null, "in/=a.png"]));
    assert_eq!(sheet(&home, &[]).header, before);
}

#[test]
fn json_lines_are_those_of_stdout_and_keep_the_files_link_and_mode() {
    let home = home(&json!({"vendor": "Shop"}));
    let real = home.write("real.jsonl", "old");
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    symlink(&real, home.path("link.jsonl")).unwrap();

    let printed = extract(&home, &[]).exits(1).stdout;
    extract(&home, &["--output", "link.jsonl"]).exits(1);
    assert_eq!(fs::read_to_string(&real).unwrap(), printed);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(extract(&home, &["--output", "/dev/stdout"]).exits(1).stdout, printed);
}

#[test]
fn an_output_that_cannot_work_is_refused_at_the_start() {
    let home = home(&json!({}));
    fs::create_dir(home.path("folder.csv")).unwrap();
    let refusals: [(&[&str], &str); 7] = [
        (&["--output", "out.xls"], ".xlsx, .csv, .json or .jsonl"),
        (&["--output", "out.xlsx", "--delimiter", ";"], "ends in .csv"),
        (&["--output", "out.csv", "--delimiter", ";;"], "one character"),
        (&["--output", "gone/out.csv"], "does not exist"),
        (&["--output", "folder.csv"], "is a folder"),
        (&["--output", "out.csv", "--rows", "item"], "did you mean `items`"),
        (&["--output", "out.jsonl", "--rows", "items"], "ends in .csv"),
    ];
    for (args, cause) in refusals {
        assert!(!extract(&home, args).exits(2).says(&[cause]).stderr.contains("succeeded"));
    }
}

#[test]
fn a_slip_costs_neither_earlier_results_nor_an_input() {
    let home = home(&json!({"vendor": "Shop"}));
    sheet(&home, &[]);
    let earlier = fs::read(home.path("out.CSV")).unwrap();
    let args = ["extract", "inn", "--provider", "echo", "--schema", SCHEMA, "--output", "out.CSV"];
    home.run(&args).exits(1).says(&["inn: no such file", "left as it is"]);
    assert_eq!(fs::read(home.path("out.CSV")).unwrap(), earlier);
    // As a shell's `*` would name it.
    assert_eq!(sheet(&home, &["out.CSV"]).rows.len(), 2);

    home.write("list.csv", "in/=a.png\n");
    for named in [&["list.csv"][..], &["--from", "./list.csv"]] {
        let run = extract(&home, &[named, &["--output", "list.csv"]].concat());
        run.exits(2).says(&["would replace the input"]);
    }
    assert_eq!(fs::read_to_string(home.path("list.csv")).unwrap(), "in/=a.png\n");
}

#[test]
fn a_table_says_what_a_record_left_out() {
    let home = Home::new();
    let page = pdf::text_at(72, 700, "A page of some length");
    home.write("a.pdf", (0..51).fold(pdf::Pdf::default(), |it, _| it.page(&page)).bytes());
    home.write("b.txt", "whole");
    home.run(&["describe", "a.pdf", "b.txt", "-p", "echo", "-o", "out.csv"]).ok();
    let mut table = csv::Reader::from_path(home.path("out.csv")).unwrap();
    assert_eq!(&table.headers().unwrap()[4], "left_out");
    let marks = Vec::from_iter(table.records().map(|row| row.unwrap()[4].to_owned()));
    assert!(marks[0].contains("51") && marks[1].is_empty(), "{marks:?}");
}

#[test]
fn a_name_cannot_forge_a_line() {
    let home = Home::new();
    home.write("in/a\nforged.txt", "text");
    home.write("in/b\rforged.bin", [0, 1, 2]);
    let describe = ["describe", "in", "-p", "echo"];
    let dry_run = [&describe[..], &["--dry-run"]].concat();
    for args in [&describe[..], &dry_run, &["inspect", "in"], &["read", "in", "--out-dir", "o"]] {
        let run = home.run(args).exits(1);
        let all = run.stdout + &run.stderr;
        assert!(all.contains(r"a\nforged") && !all.contains("\nforged"), "{args:?}: {all}");
    }
}
