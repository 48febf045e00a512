//! Records can be found, and their documents seen.

use super::*;
use crate::{
    containers::{
        BODY, attachment, mail,
        office::{PICTURE, docx},
    },
    support::pictures::png,
};

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn records_are_found_as_they_are_printed_and_told_apart() {
    let home = Home::new();
    answering(
        &home,
        &json!({"invoice_number": "Zed", "date": "2026-03-20", "total": 2956.8, "address": "Mill Lane\nLeeds"}),
    );
    home.write("in/2024/invoice.txt", "Date 20 March 2026\nTotal 2,956.80\n");
    home.write("in/2025/invoice.txt", "Date 20 March 2026\nSum 2,956.80\n");
    home.write(
        "in/m.eml",
        mail("Lunch", &[(BODY, b"Hello"), (&attachment("voucher.txt"), b"Zed")]),
    );
    let review = Review::start(&home, "invoice_number, address, date date, total float", &WORKBOOK);
    assert_eq!(
        play(&home, review, "finding").values("records", &["total"]),
        json!([[2956.8], [2956.8], [2956.8]])
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn each_kind_of_file_shows_what_a_person_would_see_in_it() {
    let home = Home::new();
    home.config("providers.echo.options.fail = 'refused'");
    home.write(
        "in/a.html",
        "<!doctype html><html><body><h1>Kiosk</h1><p>Total <b>7.75</b></p></body></html>",
    );
    home.write("in/b.docx", docx(PICTURE, &png(400, 600)));
    home.write(
        "in/c.eml",
        mail("Lunch", &[(BODY, b"Hello"), (&attachment("photo.png"), &png(400, 600))]),
    );
    let review = Review::start(&home, "total float", &["-o", "out.xlsx", "--ocr", "never"]);
    drive(&home, &review, "kindsOfFile");
    review.running().finish().exits(1);
    assert_eq!(Workbook::of(&home).values("records", &["total"]), json!([[7.75], [null], [null]]));
}
