//! Mail with its attachments.

use std::io::{Cursor, Write};

use super::{BODY, assert_in_order, attachment, mail, outcomes, saved, zip};
use crate::support::{
    Home,
    pdf::{Pdf, text_at},
    pictures,
};

fn bill() -> Vec<u8> {
    Pdf::default().page(&text_at(72, 700, "Total 239.10")).bytes()
}

pub fn wide(text: &str) -> Vec<u8> {
    Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))
}

pub fn compound_file(streams: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        path.rsplit_once('/')
            .iter()
            .for_each(|(storage, _)| file.create_storage_all(storage).unwrap());
        file.create_stream(path).unwrap().write_all(&bytes).unwrap();
    }
    file.into_inner().into_inner()
}

fn thread() -> Vec<u8> {
    let inner = mail("The bill", &[(BODY, b"Inner words"), (&attachment("bill.pdf"), &bill())]);
    mail(
        "Fwd",
        &[
            (
                "Content-Type: text/html",
                b"<p>Please <b>pay</b> f\xfcr M\xe4rz<img src='https://example.com/t'>",
            ),
            ("Content-Type: image/png; name=logo.png\nContent-ID: <l>", &pictures::png(120, 60)),
            (&attachment("setup.exe"), &[&b"\x7fELF"[..], &[0; 60]].concat()),
            (&attachment("notes.zip"), &zip(&[("notes.txt", b"Zipped words")])),
            ("Content-Type: message/rfc822", &inner),
        ],
    )
}

#[test]
fn a_model_gets_the_body_and_then_the_attachment_as_what_it_is() {
    let home = Home::new();
    let text = "Content-Type: text/plain\nContent-Disposition: attachment; filename=a.txt";
    home.write("a.eml", mail("Bill", &[(BODY, b"See attached"), (text, b"Total 239.10")]));
    let run = home.run(&["prepare", "a.eml", "--data-url", "--json"]).ok();
    assert_in_order(
        &run.stdout,
        &["sales@example.com", "2024-04-02", "See attached", "Attachment a.txt", "Total 239.10"],
    );
    assert!(!run.stdout.contains("VG90YW"));

    let saved = std::fs::read_to_string(home.path("a.eml")).unwrap().replace('\n', "");
    home.write("a.eml", format!("\u{feff}{saved}"));
    assert_eq!(home.run(&["prepare", "a.eml", "--data-url", "--json"]).ok().stdout, run.stdout);
}

#[test]
fn a_mail_is_one_input_with_all_that_it_holds() {
    let home = Home::new();
    home.write("a.txt", thread());
    let record = home.run(&["read", "a.txt", "--json"]).ok().json();
    let text = record["text"].as_str().unwrap();
    let expected =
        ["Subject: Fwd", "Please pay für März", "# Attachment: notes.txt", "Zipped words"];
    assert_in_order(
        text,
        &[&expected[..], &["Subject: The bill", "Inner words", "Total 239.10"]].concat(),
    );
    assert_eq!(record["left_out"].as_array().unwrap().len(), 1, "{record}");
    assert_in_order(&record["notes"].to_string(), &["passed over logo.png", "left out setup.exe"]);
    assert_eq!(home.run(&["read", "a.txt"]).ok().says(&["setup.exe"]).stdout, text);
}

#[test]
fn per_attachment_gives_each_a_record_and_a_bare_mail_its_own() {
    let home = Home::new();
    let bare = mail("Bare", &[(BODY, b"Only words")]);
    home.write("in.mbox", [&b"From a\n"[..], &thread(), b"\nFrom b\n", &bare].concat());
    assert_eq!(
        outcomes(&home.run(&["read", "in.mbox", "--json"]).ok()),
        ["in.mbox/1.eml", "in.mbox/2.eml"]
    );
    let expected = [
        "in.mbox/1.eml/setup.exe: unsupported",
        "in.mbox/1.eml/notes.zip/notes.txt",
        "in.mbox/1.eml/The bill.eml/bill.pdf",
        "in.mbox/2.eml",
    ];
    assert_eq!(outcomes(&home.run(&["read", "in.mbox", "--json", "--per-attachment"])), expected);
}

#[test]
fn evidence_names_the_attachment_and_a_long_one_goes_in_pieces() {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    home.config(
        "[providers.echo]\noptions.replies = ['{\"total\": 239.1}']\nlimits.max_text_chars = 2000",
    );
    let long = "A line of the terms.\n".repeat(300);
    let parts = [
        (BODY, &b"Hello"[..]),
        (&attachment("terms.txt"), long.as_bytes()),
        (&attachment("bill.pdf"), &bill()),
    ];
    home.write("a.eml", mail("Bill", &parts));
    let record = home
        .run(&["extract", "a.eml", "-p", "echo", "-s", "total float", "--evidence", "--json"])
        .ok()
        .json();
    assert_eq!(record["evidence"]["/total"]["source"], "a.eml/bill.pdf");
    assert!(record["notes"].to_string().contains("pieces"), "{record}");
}

#[test]
fn an_attachment_that_is_cut_short_is_named() {
    let (home, whole) = (
        Home::new(),
        mail("Bill", &[(BODY, b"Hello"), (&attachment("a.docx"), &saved("letter.docx"))]),
    );
    home.write("a.eml", &whole[..whole.len() - 2000]);
    assert!(home.run(&["read", "a.eml"]).ok().says(&["left out a.docx"]).stdout.contains("Hello"));
}

#[test]
fn an_outlook_message_is_read_with_a_forwarded_one_and_legacy_text() {
    let (outer, inner) = ("__attach_version1.0_#00000000", "__substg1.0_3701000D");
    let streams = [
        ("__properties_version1.0".into(), vec![0; 32]),
        ("__substg1.0_0037001F".into(), wide("Fwd: Rechnung")),
        ("__substg1.0_0C1A001F".into(), wide("Sales")),
        ("__substg1.0_1000001E".into(), b"Sch\xf6ne Gr\xfc\xdfe aus K\xf6ln".to_vec()),
        (format!("{outer}/__substg1.0_3001001F"), wide("Rechnung")),
        (format!("{outer}/{inner}/__properties_version1.0"), vec![0; 24]),
        (format!("{outer}/{inner}/__substg1.0_10130102"), b"<p>Inner words</p>".to_vec()),
        (format!("{outer}/{inner}/{outer}/__substg1.0_3707001F"), wide("bill.pdf")),
        (format!("{outer}/{inner}/{outer}/__substg1.0_37010102"), bill()),
    ];
    let home = Home::new();
    home.write("a.msg", compound_file(streams));
    let expected =
        ["From: Sales", "Fwd: Rechnung", "Schöne Grüße aus Köln", "Inner words", "Total 239.10"];
    assert_in_order(&home.run(&["read", "a.msg"]).ok().stdout, &expected);
    let apart = home.run(&["read", "a.msg", "--per-attachment", "--json"]).ok();
    assert_eq!(outcomes(&apart), ["a.msg/Rechnung.msg/bill.pdf"]);
}
