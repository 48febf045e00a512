//! The page claims only what is so.

use super::*;

const SUMS: &str = "net float, tax float, total float";
const CHECKED: [&str; 4] = ["-o", "out.xlsx", "--check", "net + tax == total"];

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_record_whose_check_fails_is_not_checked_until_that_is_accepted() {
    let home = Home::new();
    answering(&home, &json!({"net": 161, "tax": 33, "total": 199}));
    home.write("in/a.txt", "Net 160.00\nTax 32.00\nTotal 192.00\n");
    let workbook = play(&home, Review::start(&home, SUMS, &CHECKED), "typoInLastDoubt");
    let sentence = "The net and the tax add up to 192.00, which is 1730.00 less than the total.";
    assert_eq!(workbook.notes(0), json!({"net": sentence, "tax": sentence, "total": sentence}));

    let workbook = play(&home, Review::start(&home, SUMS, &CHECKED), "acceptCheck");
    assert_eq!(
        (workbook.values("records", &["total", "review"]), workbook.notes(0)),
        (json!([[1922, null]]), json!({}))
    );
    Run::of(&mut extract(&home, SUMS, &CHECKED)).ok();
    assert_eq!(Workbook::of(&home), workbook);
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn finish_waits_for_a_workbook_that_another_program_holds() {
    let home = bills(&["a"]);
    let workbook = play(&home, start(&home), "heldWorkbook");
    assert_eq!(workbook.values("records", &["total"]), json!([[7.75]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn finishing_without_the_workbook_says_so_and_the_next_run_writes_it() {
    let home = bills(&["a"]);
    let review = start(&home);
    let held = std::fs::File::open(home.path("out.xlsx")).unwrap();
    held.lock().unwrap();
    drive(&home, &review, "finishWithout");
    review
        .running()
        .finish()
        .exits(1)
        .says(&["open in another program", "the decisions are saved"]);
    assert_eq!(Workbook::of(&home).values("records", &["total"]), json!([[9]]));
    drop(held);
    Run::of(&mut extract(&home, SCHEMA, &WORKBOOK)).ok();
    assert_eq!(Workbook::of(&home).values("records", &["total"]), json!([[7.75]]));
}
