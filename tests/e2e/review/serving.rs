//! What the review's server gives, and to whom.

use std::{env, fs};

use serde_json::json;

use super::{BILL, Review, SCHEMA, answer, extract, home};
use crate::{
    containers::{BODY, attachment, mail, zip},
    support::{Run, pdf, project},
};

#[test]
fn only_a_request_with_the_token_and_from_the_page_itself_is_answered() {
    let home = home(&answer());
    let review = Review::start(&home, SCHEMA, &[]);
    let (host, token) = (review.host(), review.token());
    let edit = json!({"revision": 0, "action": "type", "field": "/total", "text": "1"}).to_string();
    let post = |token: &str, headers: &str| {
        review.send(&format!("POST /{token}/records/0 HTTP/1.1\r\n{headers}"), &edit).status
    };
    assert_eq!(post(&"0".repeat(32), &format!("host: {host}")), 403);
    assert_eq!(post(&token[..31], &format!("host: {host}")), 403);
    assert_eq!(post(token, "host: rebound.example"), 403);
    assert_eq!(post(token, &format!("host: {host}\r\norigin: http://other.example")), 403);
    assert_eq!(review.send(&format!("GET / HTTP/1.1\r\nhost: {host}"), "").status, 403);
    assert_eq!(fs::read(home.path("out.corrections.jsonl")).unwrap(), b"");

    let own = format!("host: {host}\r\norigin: http://{host}");
    assert_eq!(post(token, &own), 200);
    assert_eq!(post(token, &own), 422, "the form that it was made on is out of date");
    assert!(review.request("GET", "", "").head.contains("default-src 'self'"));
    for path in
        ["out.jsonl", "..%2Fin%2Fa.txt", "records/1/inputs/0/text", "records/0/inputs/1/text"]
    {
        assert!(review.request("GET", path, "").status >= 400, "{path}");
    }
}

#[test]
fn a_pdf_with_text_is_drawn_and_a_file_that_has_changed_is_not_passed_off() {
    let home = home(&answer());
    home.write(
        "in/b.pdf",
        pdf::Pdf::default().page("").page(&pdf::text_at(72, 700, "Total 7.75")).bytes(),
    );
    let review = Review::start(&home, SCHEMA, &["--ocr", "never"]);
    assert_eq!(review.get("records/1/inputs/0"), json!({"view": "picture", "pages": 2}));
    assert_eq!(review.get("records/1/inputs/0/words?page=2")["words"][1]["text"], "7.75");
    let picture = review.request("GET", "records/1/inputs/0/picture?page=2", "").body;
    let picture = image::load_from_memory(&picture).unwrap().into_luma8();
    assert_eq!(
        (picture.dimensions(), picture.iter().any(|level| *level < 64)),
        ((1700, 2200), true)
    );

    assert_eq!(review.get("records/0/inputs/0/text")["text"], BILL);
    home.write("in/a.txt", "Something else");
    assert!(
        review.get("records/0/inputs/0/text")["message"].as_str().unwrap().contains("has changed")
    );
}

#[test]
fn a_recording_is_served_as_sound() {
    let home = home(&answer());
    fs::copy(project().join("tests/fixtures/tone.opus"), home.path("in/0.opus")).unwrap();
    let review = Review::start(&home, SCHEMA, &[]);
    assert_eq!(review.get("records/0/inputs/0")["view"], "recording");
    let sound = review.request("GET", "records/0/inputs/0/sound?at_s=0.1", "");
    assert!(sound.body.starts_with(b"RIFF") && sound.head.contains("medialens-start-s: 0\r\n"));
}

#[test]
fn a_transcript_has_a_line_for_each_segment() {
    let home = home(&answer());
    home.config(
        "providers.echo.options.replies = ['{}']
        [providers.speech]\nplugin = 'echo'\n[providers.speech.options]\nreplies = ['Tea. Cake.']
        segments = [{start_s = 0.0, end_s = 0.1, text = 'Tea.'}, {start_s = 0.1, end_s = 0.2, text = 'Cake.'}]
        [routes]\naudio = ['speech']",
    );
    fs::copy(project().join("tests/fixtures/tone.opus"), home.path("in/0.opus")).unwrap();
    let review = Review::start(&home, "shop?", &[]);
    assert_eq!(review.get("records/0/inputs/0/text")["text"], "Tea.\nCake.\n");
}

#[test]
#[ignore = "needs the OCR model"]
fn a_scan_on_its_side_comes_with_the_turns_that_make_it_upright() {
    let home = home(&answer());
    let model = json!(env::var("MEDIALENS_TEST_OCR_MODEL").unwrap());
    home.config(format!(
        "providers.echo.options.replies = ['{{}}']\nproviders.ppocr.model = {model}"
    ));
    let upright = image::open(project().join("tests/fixtures/ocr/bill.png")).unwrap();
    upright.rotate90().save(home.path("in/0.png")).unwrap();
    let review = Review::start(&home, "shop?", &[]);
    assert_eq!(review.get("records/0/inputs/0/words")["turns"], 3);
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_is_opened_at_the_address() {
    use std::{fs::Permissions, os::unix::fs::PermissionsExt};

    use crate::support::running::wait_until;

    let home = home(&answer());
    let opener = home.write("../bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened");
    fs::set_permissions(opener, Permissions::from_mode(0o755)).unwrap();
    let review = Review::start(&home, SCHEMA, &[]);
    wait_until(|| fs::read_to_string(home.path("opened")).is_ok_and(|it| it.ends_with('\n')));
    assert_eq!(fs::read_to_string(home.path("opened")).unwrap().trim(), review.address);
}

#[test]
fn a_review_that_cannot_work_is_refused_before_the_run() {
    let home = home(&answer());
    let first = Review::start(&home, SCHEMA, &[]);
    let refusals: [(&[&str], &str); 5] = [
        (&[], "another review is using it"),
        (&["-o", "b.csv", "--listen", first.host()], "--listen"),
        (&["-o", "/dev/null"], "an --output that is a file"),
        (&["-o", "b.jsonl", "--corrections", "./b.jsonl"], "the same file"),
        (&["-o", "b.csv", "-"], "stdin"),
    ];
    for (more, cause) in refusals {
        let run = Run::of(extract(&home, SCHEMA, more).arg("--review")).exits(2).says(&[cause]);
        assert!(!run.stderr.contains("succeeded"));
    }
}

#[test]
fn a_member_is_shown_and_so_is_the_attachment_that_its_values_are_in() {
    let home = home(&answer());
    let bill = pdf::Pdf::default().page(&pdf::text_at(72, 700, "Kiosk")).bytes();
    let letter = mail("Lunch", &[(BODY, b"Hello"), (&attachment("bill.pdf"), &bill)]);
    home.write("in/b.zip", zip(&[("first.txt", b"First"), ("old/m.eml", &letter)]));
    let review = Review::start(&home, SCHEMA, &[]);
    assert_eq!(review.get("records/1/inputs/0/text")["text"], "First\n");
    let sources = json!(["in/b.zip/old/m.eml", "in/b.zip/old/m.eml/bill.pdf"]);
    assert_eq!(review.get("records/2")["sources"], sources);
    assert!(review.get("records/2/inputs/0/text").to_string().contains("Subject: Lunch"));
    assert_eq!(review.get("records/2/inputs/1")["view"], "picture");
}
