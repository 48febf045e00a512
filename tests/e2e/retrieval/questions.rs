//! One answer to a question about a long input, and quotations from `local`.

use serde_json::{Value, json};

use super::{FACT, report, text};
use crate::{
    fetching::assert_fails,
    providers::mock::{self, Ending, User},
    support::{
        Home,
        pdf::{Pdf, text_at},
        server::Server,
    },
};

const QUESTION: &str = "What did the lighthouse cost?";

fn ask(server: &Server, max_chars: u32, pages: usize, question: &str) -> (User, Value) {
    let provider = mock::provider("p", "openai", server);
    let user = User::with(&format!("{provider}[providers.p.limits]\nmax_text_chars = {max_chars}"));
    user.0.write("a.pdf", report(pages, pages - 3));
    let record = user.record(&["describe", "a.pdf", "--prompt", question]);
    (user, record)
}

#[test]
fn the_passages_that_have_its_words_are_asked_once_also_past_page_50() {
    for max_chars in [4000, 1_000_000] {
        let server = mock::answering(&["It cost 48,250.00 euros.\nPages: 57, 900"]);
        let (user, record) = ask(&server, max_chars, 60, QUESTION);
        assert_eq!(record["text"], "It cost 48,250.00 euros.\n\n[Page 57]", "{record}");
        assert_eq!((&record["cited_pages"], record.get("left_out")), (&json!([57]), None));
        assert!(!record["notes"].to_string().contains("does not print"), "{record}");
        let again = user.record(&["describe", "a.pdf", "--prompt", QUESTION]);
        assert_eq!((&again["cached"], &again["cited_pages"]), (&json!(true), &json!([57])));
        let [request] = &server.requests()[..] else { panic!() };
        assert!(mock::body(request).contains(FACT) && request.body.len() < 5000);
    }
}

#[test]
fn if_they_are_not_enough_each_piece_is_asked_and_the_answers_are_joined() {
    for (question, first_tries) in [(QUESTION, 1), ("Summarize this.", 0)] {
        let server = Server::start(|request| {
            let body = mock::body(request);
            mock::answer(
                request,
                match () {
                    () if body.contains("NOT_ENOUGH") => "NOT_ENOUGH",
                    () if body.contains("Found: paint") && body.contains("Found: dues") => {
                        "Paint and dues.\nPages: 1, 9"
                    }
                    () if body.contains(FACT) => "Found: paint",
                    () if body.contains("s1s") => "Found: dues",
                    () => "NOTHING",
                },
            )
        });
        let (_, record) = ask(&server, 3000, 12, question);
        assert_eq!(record["text"], "Paint and dues.\n\n[Pages 1, 9]", "{record}");
        assert_eq!(server.requests().len(), first_tries + 4 + 1);
    }
}

#[test]
fn answers_that_no_reply_could_join_are_all_kept() {
    let server = mock::answering(&[&"A long translation. ".repeat(120)]);
    let (_, record) = ask(&server, 3000, 12, "Translate this.");
    assert_eq!(text(&record).matches("translation").count(), 4 * 120);
    assert!(
        text(&record).starts_with("[Pages 1-3]\n")
            && record["notes"].to_string().contains("too long")
    );
}

#[test]
fn a_join_that_is_cut_off_loses_no_piece() {
    let server = Server::start(|request| match mock::body(request).contains("Make one answer") {
        true => mock::reply(request, "Eintrag", Ending::CutOff),
        false => mock::answer(request, "Eintrag eins."),
    });
    let (_, record) = ask(&server, 3000, 12, "Translate this.");
    assert_eq!(text(&record).matches("Eintrag eins.").count(), 4, "{record}");
}

#[test]
fn a_server_with_a_small_context_gets_fewer_passages_or_smaller_pieces() {
    let server = Server::start(|request| match (request.body.len(), mock::body(request)) {
        (6000.., _) => mock::failure(400, "Context size has been exceeded."),
        (_, body) if body.contains(FACT) || body.contains("48,250") => {
            mock::answer(request, "48,250")
        }
        _ => mock::answer(request, "Unknown"),
    });
    for pages in [20, 60] {
        let (_, record) = ask(&server, 1_000_000, pages, "What are the dues of the lighthouse?");
        assert!(text(&record).starts_with("48,250\n\n[Page"), "{record}");
    }
}

#[test]
fn passages_past_page_50_stay_when_they_are_not_enough() {
    let server = mock::answering(&["NOT_ENOUGH", "A lot."]);
    ask(&server, 1_000_000, 60, QUESTION);
    let second = mock::body(&server.requests()[1]);
    assert!(second.contains("s1s") && second.contains(FACT));
}

#[test]
fn a_page_of_an_attachment_is_cited_with_its_name() {
    let server = mock::answering(&["A lot.\nPages: 57"]);
    let user = User::of("openai", &server);
    user.0.write(
        "a.pdf",
        Pdf::default()
            .page(&text_at(60, 500, "See there."))
            .embedding("b.pdf", &report(60, 57))
            .bytes(),
    );
    let args = ["describe", "a.pdf", "--prompt", QUESTION];
    assert_eq!(user.record(&args)["text"], "A lot.\n\n[b.pdf, page 57]");
    assert!(
        user.record(&[&args[..], &["--dry-run"]].concat())["notes"]
            .to_string()
            .contains("passages")
    );
}

#[test]
fn local_quotes_a_document_and_says_nothing_of_its_own() {
    let home = Home::with_local();
    home.write("a.pdf", report(60, 55));
    let whole = home.run(&["read", "a.pdf"]).ok().stdout;
    for command in [&["describe"][..], &["extract", "--as-text"]] {
        let record =
            home.run(&[command, &["a.pdf", "--prompt", QUESTION, "--json"]].concat()).ok().json();
        let quotation = text(&record).strip_prefix("[Page 55]\n").unwrap();
        assert!(quotation.contains(FACT) && whole.contains(quotation), "{record}");
        assert_eq!((&record["cited_pages"], record.get("model")), (&json!([55]), None));
    }
    let record = home.run(&["describe", "a.pdf", "--prompt", "Who is the mayor?", "--json"]).json();
    assert_fails(&record, "unsupported", &["only quotes"]);
}
