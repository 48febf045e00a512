//! Mail as different programs write, wrap, store and break it.
//!
//! `openssl cms` has written the signed and the encrypted files.

use std::{fs, io::Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use encoding_rs::{BIG5, GBK, IBM866, ISO_2022_JP, SHIFT_JIS};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;

use super::{
    BODY, assert_in_order, attachment, mail,
    mail::{compound_file, wide},
    outcomes,
};
use crate::support::{Home, Run, case, pictures};

const FIXED: &str = "__properties_version1.0";
const ATTACHMENT: &str = "__attach_version1.0_#00000000";

fn input(name: &str) -> Vec<u8> {
    fs::read(case("mail", name)).unwrap()
}

fn run(name: &str, bytes: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let home = Home::new();
    home.write(name, bytes);
    home.run(&[&["read", name, "--json"], options].concat())
}

/// The text of a file of which nothing is left out.
#[track_caller]
fn whole_text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let record = run(name, bytes, &[]).ok().json();
    assert_eq!(record["left_out"], Value::Null, "{record}");
    record["text"].as_str().unwrap().into()
}

fn outlook_message_with(mime: &str, bytes: Vec<u8>) -> Vec<u8> {
    compound_file([
        (FIXED.into(), vec![0; 32]),
        (format!("{ATTACHMENT}/__substg1.0_3707001F"), wide("smime.p7m")),
        (format!("{ATTACHMENT}/__substg1.0_370E001F"), wide(mime)),
        (format!("{ATTACHMENT}/__substg1.0_37010102"), bytes),
    ])
}

/// The bytes of a mail that is all base64.
fn decoded_body(name: &str) -> Vec<u8> {
    let mail = String::from_utf8(input(name)).unwrap().replace('\r', "");
    STANDARD.decode(mail.split_once("\n\n").unwrap().1.replace('\n', "")).unwrap()
}

#[test]
fn each_form_gives_what_its_sender_wrote() {
    let cases: [(&str, &[&str]); 10] = [
        ("attachment.eml", &["Total 239.10"]),
        ("empty-html.eml", &["The total is 120.00 GBP"]),
        ("flowed.eml", &["LW202603140003107", "1,234.56"]),
        ("from-line.mbox", &["From Monday the price is 99.00.", "90.00"]),
        ("undeclared-charset.eml", &["請求金額は5000円です。"]),
        ("false-ascii.eml", &["Grüße aus Köln, 45 €"]),
        ("opaque-signed.eml", &["Subject: Signed", "The bill is attached", "LW-2041"]),
        ("signed-in-chunks.eml", &["The bill is attached", "bill.txt", "Total 250.00"]),
        ("winmail.eml", &["Two files are attached", "bill1.pdf", "LW-2041", "LW-2042"]),
        (
            "winmail.dat",
            &["Subject: Счёт", "The total is 120.00 €.", "March bill.txt", "Item 7.00"],
        ),
    ];
    for (name, expected) in cases {
        assert_in_order(&whole_text(name, input(name)), expected);
    }
}

#[test]
fn the_plain_copy_before_winmail_is_read_once() {
    let parts = [
        (BODY, &b"The total is\r\n120.00 \xe2\x82\xac."[..]),
        (&attachment("winmail.dat"), &input("winmail.dat")),
    ];
    assert_eq!(whole_text("a.eml", mail("Bill", &parts)).matches("120.00").count(), 1);
}

#[test]
fn an_outlook_message_gives_what_is_wrapped_in_it() {
    let clear = b"Content-Type: multipart/signed; boundary=s\r\n\r\n--s\r\n\r\nTotal 250.00\r\n\
        --s\r\nContent-Type: application/pkcs7-signature\r\n\r\n\x30\0\r\n--s--\r\n";
    for (mime, bytes, expected) in [
        ("application/pkcs7-mime", decoded_body("signed-in-chunks.eml"), "Total 250.00"),
        ("multipart/signed", clear.to_vec(), "Total 250.00"),
        ("application/ms-tnef", input("winmail.dat"), "Item 7.00"),
    ] {
        let text = whole_text("a.msg", outlook_message_with(mime, bytes));
        assert!(text.contains(expected) && !text.contains("smime"), "{text}");
    }
}

#[test]
fn a_signed_file_is_an_attachment() {
    let signed = mail("Bill", &[(&attachment("small.txt.p7m"), &input("small.txt.p7m"))]);
    assert_in_order(&whole_text("a.eml", signed), &["Attachment: small.txt\n", "Total 5.00"]);
}

#[test]
fn encrypted_mail_says_so() {
    let saved = outlook_message_with("application/pkcs7-mime", decoded_body("encrypted.eml"));
    for (name, bytes) in [("a.eml", input("encrypted.eml")), ("a.msg", saved)] {
        let run = run(name, bytes, &[]).says(&["it is encrypted"]);
        assert_eq!(outcomes(&run), [format!("{name}: password_required")]);
    }
    let parts = [(BODY, &b"Hello"[..]), (&attachment("a.p7m"), &decoded_body("encrypted.eml"))];
    let record = run("a.eml", mail("Bill", &parts), &[]).ok().json();
    assert_in_order(&record["left_out"].to_string(), &["a.p7m", "it is encrypted"]);
}

#[test]
fn an_outlook_message_and_one_within_it_are_in_its_code_page() {
    let code_page = [0x3ffd_0003_u32, 0, 1253, 0].map(u32::to_le_bytes);
    let inner = format!("{ATTACHMENT}/__substg1.0_3701000D");
    let message = compound_file([
        (FIXED.into(), [&[0; 32], code_page.as_flattened()].concat()),
        ("__substg1.0_1000001E".into(), b"5 k\xd9\0".to_vec()),
        (format!("{inner}/{FIXED}"), vec![0; 24]),
        (format!("{inner}/__substg1.0_1000001E"), b"7 k\xd9\0".to_vec()),
    ]);
    assert_in_order(&whole_text("a.msg", message), &["5 kΩ", "7 kΩ"]);
}

#[test]
fn raw_headers_are_decoded() {
    for (encoding, subject, name) in [
        (SHIFT_JIS, "三月の請求書です", "新しい料金表.txt"),
        (ISO_2022_JP, "三月の請求書です", "新しい料金表.txt"),
        (GBK, "三月份的发票", "财务报表.txt"),
        (BIG5, "三月份的發票", "會議記錄.txt"),
        (IBM866, "Счет на оплату", "Договор.txt"),
    ] {
        let sent = String::from_utf8(mail(subject, &[(&attachment(name), b"Total")])).unwrap();
        assert_in_order(&whole_text("a.eml", encoding.encode(&sent).0), &[subject, name]);
    }
    let unescaped = b"From: a@example.com\nSubject: =?iso-8859-1?Q?M\xe4rz?=\n\nHello";
    assert_in_order(&whole_text("a.eml", unescaped), &["Subject: März"]);
}

#[test]
fn a_damaged_character_does_not_overrule_the_charset() {
    let body = ["Grüße, 45 € ".as_bytes(), b"\xff"].concat();
    let sent = mail("Bill", &[("Content-Type: text/plain; charset=utf-8", &body)]);
    assert_in_order(&whole_text("a.eml", sent), &["Grüße, 45 €"]);
}

#[test]
fn a_cut_off_mail_gives_what_is_there_and_says_so() {
    let postmark = &b"From a Mon Mar 16 10:00:00 2026\n"[..];
    for (name, bytes, options, expected) in [
        ("a.eml", input("cut-in-text.eml"), &[][..], "1250.00"),
        ("a.eml", input("cut-before-attachment.eml"), &["--per-attachment"], "1250.00"),
        ("a.eml", input("signed-in-chunks.eml")[..4000].to_vec(), &[], "Item 100 costs"),
        ("a.eml", input("winmail.eml")[..4500].to_vec(), &[], "LW-2041"),
        (
            "a.mbox",
            [postmark, &input("cut-in-text.eml"), b"\n", postmark, b"To: b\n"].concat(),
            &[],
            "1250.00",
        ),
    ] {
        let record = &run(name, bytes, options).records()[0];
        assert_in_order(&record["text"].to_string(), &[expected]);
        assert_in_order(&record["left_out"].to_string(), &["cut off"]);
    }
}

#[test]
fn the_mails_of_a_digest_are_named_by_their_subjects() {
    let digest = "From: a@example.com\nContent-Type: multipart/digest; boundary=b\n\n\
        --b\n\nFrom: b@example.com\nSubject: Tea\n\nHello\n--b--\n";
    assert_eq!(outcomes(&run("a.eml", digest, &["--per-attachment"]).ok()), ["a.eml/Tea.eml"]);
}

#[test]
fn mails_that_multiply_within_each_other_are_a_bomb() {
    let tenfold = |inner: String, depth| {
        let parts = format!("--{depth}\n\n{inner}\n").repeat(10);
        format!("From: a\nContent-Type: multipart/digest; boundary={depth}\n\n{parts}--{depth}--\n")
    };
    let mut bomb = GzEncoder::new(Vec::new(), Compression::best());
    bomb.write_all((0..4).fold("From: a\n\nHello".into(), tenfold).as_bytes()).unwrap();
    let run = run("a.eml.gz", bomb.finish().unwrap(), &["--per-attachment"]);
    assert!(run.records().len() < 3000 && run.stdout.contains("far more than its size allows"));
}

#[test]
fn a_saved_page_is_read_without_its_resources() {
    assert_eq!(whole_text("a.doc", input("web-page.doc")), "Total 45.00 €\n");

    let part = |name: &str, mime: &str, bytes: &[u8]| {
        format!(
            "--b\nContent-Location: file:///C:/a_files/{name}\nContent-Type: {mime}\n\
             Content-Transfer-Encoding: base64\n\n{}\n",
            STANDARD.encode(bytes)
        )
    };
    let frames = b"<html><head><!--<x:Name>March</x:Name><x:WorksheetSource HRef=\"a_files/sheet001.htm\"/>-->\
        </head><frameset><noframes>This page uses frames</noframes></frameset></html>";
    let workbook = [
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n".into(),
        part("a.htm", "text/html", frames),
        part("stylesheet.css", "text/css", b"td { color: red }"),
        part("tabstrip.htm", "text/html", b"<a href=sheet001.htm>March</a>"),
        part(
            "sheet001.htm",
            "text/html",
            b"<meta charset=windows-1253><p>5 k\xd9<img src=image001.png>",
        ),
        part("image001.png", "image/png", &pictures::png(20, 20)),
        part("filelist.xml", "text/xml", b"<xml/>"),
        "--b--\n".into(),
    ];
    let record = run("a.xls", workbook.concat(), &[]).ok().json();
    assert_eq!(record["text"], "## March\n\n5 kΩ\n");
    assert_eq!(record["notes"].to_string(), "[]");
}

#[test]
fn a_mailbox_is_no_bomb_unless_it_is_one() {
    let note = |number| {
        format!("From a Mon Mar 16 10:00:00 2026\nFrom: a\nSubject: {number}\n\nHello\n\n")
    };
    let records = run("a.mbox", String::from_iter((0..3000).map(note)), &[]).ok().records();
    assert_eq!(records.len(), 3000);

    let mut bomb = GzEncoder::new(Vec::new(), Compression::best());
    bomb.write_all(note(0).repeat(100_000).as_bytes()).unwrap();
    let run = run("a.mbox.gz", bomb.finish().unwrap(), &[]);
    assert_eq!(outcomes(&run), ["a.mbox.gz/a.mbox: too_large"]);
}
