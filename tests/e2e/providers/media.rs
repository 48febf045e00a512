//! PDFs and recordings reach each provider in a form that it takes.

use super::{
    command::scripted,
    mock::{self, User, answering, provider},
    samples::{self, PDF_TEXT},
};

#[test]
fn a_pdf_goes_whole_except_to_a_compatible_server() {
    for (api, options, whole) in [
        ("openai", "", false),
        ("openai", "server = 'openai'", true),
        ("anthropic", "", true),
        ("gemini", "", true),
    ] {
        let server = answering(&["a bill"]);
        let user = User::with(&(provider("p", api, &server) + options));
        user.0.write("a.pdf", samples::pdf());
        assert_eq!(user.record(&["describe", "a.pdf"])["text"], "a bill");
        let sent = mock::body(&server.requests()[0]);
        assert_eq!((sent.contains("application/pdf"), sent.contains(PDF_TEXT)), (whole, !whole));
    }
}

#[test]
fn a_program_that_takes_no_text_gets_a_pdfs_page_as_an_image() {
    let user = scripted(r#"echo "${1##*.}""#, &["{file}"]);
    user.0.write("a.pdf", samples::pdf());
    let record = user.record(&["describe", "a.pdf"]);
    assert_eq!(record["text"], "png");
}

#[test]
fn opus_is_uploaded_untouched_under_an_ogg_name_for_the_speech_model() {
    let server = answering(&["hello"]);
    let config =
        provider("p", "openai", &server).replace("plugin =", "model = 'gpt-5.5'\nplugin =");
    let (user, note) = (User::with(&config), samples::voice_note());
    user.0.write("a.opus", &note);
    assert_eq!(user.record(&["transcribe", "a.opus"])["text"], "hello");
    let request = &server.requests()[0];
    let sent = mock::body(request);
    assert!(sent.contains("filename=\"part-1.ogg\"\r\nContent-Type: audio/ogg"), "{sent}");
    assert!(sent.contains("gpt-transcribe"), "{sent}");
    assert!(request.body.windows(note.len()).any(|window| window == note));
}

#[test]
fn gemini_transcribes_by_a_prompt_that_names_the_language() {
    let server = answering(&["hallo"]);
    let user = User::of("gemini", &server);
    user.0.write("a.opus", samples::voice_note());
    assert_eq!(user.record(&["transcribe", "a.opus", "--language", "de"])["text"], "hallo");
    let parts = &server.requests()[0].json()["contents"][0]["parts"];
    assert_eq!(parts[0]["inlineData"]["mimeType"], "audio/ogg");
    assert!(parts[1]["text"].as_str().unwrap().contains("`de`"), "{parts}");
}

#[test]
fn a_program_gets_a_voice_note_as_plain_wav() {
    let user =
        scripted(r#"echo $2 ${1##*.} $(od -An -tu4 -j24 -N4 "$1")"#, &["{file}", "{language}"]);
    user.0.write("a.opus", samples::voice_note());
    let record = user.record(&["transcribe", "a.opus"]);
    assert_eq!(record["text"], "auto wav 16000", "{record}");
}

#[test]
fn the_model_for_a_message_leaves_its_recordings_to_the_speech_model() {
    let server = answering(&["hallo"]);
    let user = User::with(
        &provider("p", "openai", &server)
            .replace("plugin =", "transcribe_model = 'ears'\nplugin ="),
    );
    user.0.write("a.opus", samples::voice_note());
    user.run(&["understand", "--provider", "p", "--model", "eyes", "MEDIA:a.opus"]).ok();
    assert!(mock::body(&server.requests()[0]).contains("\r\nears\r\n"));
}
