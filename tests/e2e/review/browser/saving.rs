//! Only what the person meant is saved, and no decision is lost.

use std::fs;

use super::*;
use crate::support::pdf::of_lines;

const DAY: &str = "2026-03-14T00:00:00";

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_slip_in_a_date_is_refused() {
    for order in [&[][..], &["--date-order", "dmy"]] {
        let home = bills(&["a"]);
        let review = Review::start(&home, SCHEMA, &[&WORKBOOK, order].concat());
        assert_eq!(
            play(&home, review, "slipInDate").values("records", &["date"]),
            json!([["2026-04-30T00:00:00"]])
        );
    }
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn an_amount_is_read_whole_and_its_readings_are_chosen_by_keyboard() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "wholeAmount");
    assert_eq!(workbook.values("records", &["total"]), json!([[1500]]));
    assert_eq!(workbook.values("items", &["price"]), json!([[2], [12000]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn tab_selects_the_value_and_saves_the_last_field() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "tabKey");
    assert_eq!(workbook.values("items", &["quantity"]), json!([[15], [1]]));
    assert_eq!(workbook.values("records", &["total"]), json!([[7.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_word_that_is_clicked_before_its_field_overwrites_nothing() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "wordBeforeField");
    assert_eq!(workbook.values("records", &["shop", "total"]), json!([["Order", 9]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn an_unfinished_row_holds_back_only_itself() {
    let home = bills(&["a"]);
    home.write("in/torn.pdf", &of_lines(&["Stall"])[..60]);
    let workbook = play(&home, start(&home), "unfinishedRow");
    assert_eq!(workbook.values("items", &["name", "price"]), json!([["Tea", 2.5], ["Pie", 4.5]]));
    assert_eq!(
        workbook.values("records", &["status", "shop"]),
        json!([["ok", "Kiosk"], ["ok", "Stall"]])
    );
    let held_back = "A new row is held back, so finish it or remove it in the review.";
    assert_eq!(
        (&workbook.notes(0)["items"], &workbook.notes(1)["items"]),
        (&json!(held_back), &json!(held_back))
    );
    Run::of(&mut extract(&home, SCHEMA, &WORKBOOK))
        .ok()
        .says(&["row 3 of the items is not in the output, since it has no name"]);
    assert_eq!(Workbook::of(&home), workbook);
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn undo_in_the_search_box_is_the_search_boxs() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "undoInSearch");
    assert_eq!(workbook.values("records", &["shop", "total"]), json!([["Stall", 9]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn keys_that_are_typed_during_a_slow_save_go_where_they_were_meant() {
    let home = bills(&["a", "b"]);
    let workbook = play(&home, start(&home), "slowSaves");
    assert_eq!(
        workbook.values("records", &["shop", "date", "total"]),
        json!([["Kiosk", DAY, 7.75], ["Stall", "2026-03-15T00:00:00", 9]])
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn undo_stops_at_its_record_and_a_held_key_acts_once() {
    let home = bills(&["a", "b"]);
    let workbook = play(&home, start(&home), "undoAndRedo");
    assert_eq!(
        workbook.values("records", &["shop", "total"]),
        json!([["Kiosk", 7.5], ["Stall", 9]])
    );
    assert_eq!(workbook.values("items", &["name"]), json!([["Tea"], ["Cake"], ["Cake"]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn two_tabs_merge_by_field() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "twoTabs");
    assert_eq!(workbook.values("records", &["shop", "total"]), json!([["Stalls", 8]]));
    assert_eq!(workbook.values("items", &["name", "price"]), json!([["Cake", 4.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn undo_is_the_tabs_own() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "ownUndo");
    assert_eq!(workbook.values("records", &["shop", "total"]), json!([["Kiosk", 7.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn words_are_picked_from_the_record_that_is_open() {
    let home = bills(&["a", "b"]);
    let workbook = play(&home, start(&home), "pickWhileLoading");
    assert_eq!(workbook.values("records", &["shop"]), json!([["Kiosk"], ["Thanks-b"]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_run_in_which_nothing_succeeded_spares_the_earlier_workbook() {
    let (home, schema) = (bills(&["a"]), "shop?, total? float");
    answering(&home, &json!({"shop": "Kiosk", "total": 7.75}));
    Run::of(&mut extract(&home, schema, &WORKBOOK)).ok();
    home.config("providers.echo.options.fail = 'refused'");
    let review = Review::start(&home, schema, &WORKBOOK);
    drive(&home, &review, "nothingSucceeded");
    review.running().finish().exits(1);
    assert_eq!(Workbook::of(&home).values("records", &["status", "total"]), json!([["ok", 7.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_corrections_file_that_is_replaced_stays_held_and_is_read_again() {
    let home = bills(&["a"]);
    let (review, file) = (start(&home), home.path("out.corrections.jsonl"));
    review.type_in("/shop", "Stall");
    let edited = home.write("edited", fs::read_to_string(&file).unwrap().replace("Stall", "Booth"));
    fs::rename(edited, file).unwrap();
    Run::of(extract(&home, SCHEMA, &WORKBOOK).arg("--review"))
        .exits(2)
        .says(&["another review is using it"]);
    let workbook = play(&home, review, "replacedFile");
    assert_eq!(workbook.values("records", &["shop", "total"]), json!([["Booth", 7.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_double_enter_accepts_nothing_in_the_next_record() {
    let home = bills(&["a", "b"]);
    let workbook = play(&home, start(&home), "doubleEnter");
    assert_eq!((workbook.notes(0), workbook.notes(1)["total"].is_string()), (json!({}), true));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_click_and_an_acceptance_outlive_a_kill_and_are_in_the_next_workbook() {
    let invoice = |supplier: &str| {
        of_lines(&[&format!(
            "{supplier}\nInvoice 004170\n14 March 2026\nNet 100,00\nTax 19,00\nTotal 119,00"
        )])
    };
    let schema = "supplier, number, date date, net float, tax float, total float";
    let more = ["-o", "out.xlsx", "--check", "net + tax == total"];
    let home = Home::new();
    answering(
        &home,
        &json!({"supplier": "Acme Ltd", "number": "004170", "date": "2026-03-14", "net": 100, "tax": 19, "total": 191}),
    );
    home.write("in/a.pdf", invoice("The Anvil People"));
    let review = Review::start(&home, schema, &more);
    drive(&home, &review, "clickAndAccept");
    review.running().kill();

    home.write("in/b.pdf", invoice("Somebody Else"));
    Run::of(&mut extract(&home, schema, &more)).ok().says(&["2 succeeded"]);
    let Workbook(workbook) = Workbook::of(&home);
    let (checked, new) = (&workbook["records"][0], &workbook["records"][1]);
    let plain = |value: Value, kind| json!({"value": value, "type": kind, "is_tinted": false, "note": null});
    assert_eq!(checked["total"], plain(json!(119), "n"));
    assert_eq!(checked["supplier"], plain(json!("Acme Ltd"), "s"));
    assert_eq!(checked["number"], plain(json!("004170"), "s"));
    assert_eq!(checked["date"], plain(json!(DAY), "d"));
    assert_eq!((&new["total"]["value"], &new["total"]["is_tinted"]), (&json!(191), &json!(true)));
    assert!(
        new["supplier"]["note"]
            .as_str()
            .unwrap()
            .starts_with("This is not printed in the document")
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn all_of_it_works_from_the_keyboard_and_markup_stays_text() {
    let (home, mut given) = (Home::new(), answer());
    given["shop"] = "<b>Kiosk</b>".into();
    answering(&home, &given);
    home.write("in/<img src=x onerror=alert(1)>.txt", BILL.replace("Kiosk", "<b>Kiosk</b>"));
    home.write("in/torn.pdf", &of_lines(&["Stall"])[..60]);
    let workbook = play(&home, start(&home), "keyboard");
    assert_eq!(
        workbook.values("records", &["shop", "total"]),
        json!([["<b>Kiosk</b>", 7.75], ["Stall", 3]])
    );
    let items = json!([["Tea", 14, 2], ["Cake", 1, 4.5], ["Jam", 2, 1.25]]);
    assert_eq!(workbook.values("items", &["name", "quantity", "price"]), items);
}
