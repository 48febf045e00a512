//! Gemini's transcripts, endings and Files API.

use serde_json::{Value, json};

use super::{
    mock::{self, User, outcomes, provider},
    samples,
};
use crate::support::{
    Run,
    running::{Running, wait_until},
    server::{Request, Server, response},
};

const TRANSCRIBE: [&str; 2] = ["transcribe", "a.opus"];

fn candidate(parts: &Value, reason: &str) -> Value {
    json!({
        "candidates": [{"content": {"parts": parts}, "finishReason": reason}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2},
    })
}

/// A server that gives these bodies in turn, and a user who has a voice note.
fn playing(bodies: Vec<Value>) -> (Server, User) {
    let server = Server::start(move |it| mock::ok(&bodies[it.index.min(bodies.len() - 1)]));
    let user = User::of("gemini", &server);
    user.0.write("a.opus", samples::voice_note());
    (server, user)
}

#[test]
fn a_transcription_model_gets_no_instruction_and_is_read_from_its_own_field() {
    let heard = json!([{"audioTranscription": {"text": "Guten Tag."}}]);
    let (server, user) = playing(vec![candidate(&heard, "STOP")]);
    let args = [&TRANSCRIBE[..], &["-m", "gemini-3.5-transcribe", "--language", "de"]].concat();
    assert_eq!(user.record(&args)["text"], "Guten Tag.");
    let sent = server.requests()[0].json();
    assert_eq!(sent["contents"][0]["parts"].as_array().unwrap().len(), 1);
    assert_eq!(
        sent["generationConfig"]["audioTranscriptionConfig"]["languageCodes"],
        json!(["de"])
    );
}

#[test]
fn nothing_is_not_silence_and_is_not_kept() {
    for nothing in [
        candidate(&json!([]), "STOP"),
        candidate(&json!([{"text": "Gut"}]), "MALFORMED_RESPONSE"),
        json!({"usageMetadata": {"promptTokenCount": 10}}),
    ] {
        let silence = candidate(&json!([{"text": "[silence]"}]), "STOP");
        let (_server, user) = playing(vec![nothing.clone(), nothing.clone(), nothing, silence]);
        let record = user.record(&TRANSCRIBE);
        assert_eq!(outcomes(&record), ["invalid_reply"; 3], "{record}");
        assert_eq!(record["usage"]["input_tokens"], 30);
        let record = user.record(&TRANSCRIBE);
        assert_eq!((outcomes(&record), &record["text"]), (vec!["ok"], &json!("")));
    }
}

#[test]
fn an_unfinished_answer_is_continued_with_its_token() {
    let mut first = candidate(&json!([{"text": r#"{"total":"#}]), "CONTINUATION");
    first["candidates"][0]["continuationToken"] = "dG9rZW4=".into();
    let (server, user) = playing(vec![first.clone(), candidate(&json!([{"text": "3}"}]), "STOP")]);
    let record = user.extract("total int");
    assert_eq!((&record["data"], outcomes(&record)), (&json!({"total": 3}), vec!["ok"]));
    assert_eq!(record["usage"]["output_tokens"], 4);
    let mut again = server.requests()[0].json();
    again["continuationToken"] = "dG9rZW4=".into();
    assert_eq!(server.requests()[1].json(), again);

    let (_endless, user) = playing(vec![first]);
    assert_eq!(outcomes(&user.describe()), ["truncated"]);
}

#[test]
fn a_recitation_is_tried_again() {
    let recited = candidate(&json!([{"text": "Four score"}]), "RECITATION");
    let (_server, user) =
        playing(vec![recited, candidate(&json!([{"text": "A speech."}]), "STOP")]);
    assert_eq!(user.describe()["text"], "A speech.");
}

/// The Files API, whose file is `state` once it has been processed, and then `generate`.
fn files(state: &'static str, generate: fn(&Request) -> Vec<u8>) -> Server {
    let file = |state| json!({"name": "files/a1", "uri": "https://files.test/a1", "state": state});
    Server::raw(move |request, stream| {
        let answer = match (&*request.method, &*request.path) {
            ("POST", "/upload/v1/files") => {
                response(200, &[("x-goog-upload-url", "https://files.test/session?id=1")], "")
            }
            ("POST", "/session?id=1") => match request.header("x-goog-upload-command") {
                Some("upload") => response(200, &[], ""),
                _ => mock::ok(&json!({"file": file("PROCESSING")})),
            },
            ("GET", "/v1/files/a1") => mock::ok(&file(state)),
            ("DELETE", "/v1/files/a1") => mock::ok(&json!({})),
            _ => generate(request),
        };
        std::io::Write::write_all(stream, &answer).unwrap();
        // Keeps the connection open until the other side closes it.
        let _ = stream.peek(&mut [0]);
    })
}

/// An MP4 that is only looked into by ffmpeg, which these runs do not have.
fn film(bytes: usize) -> Vec<u8> {
    let boxed = |kind: &[u8], content: &[u8]| {
        [&(content.len() as u32 + 8).to_be_bytes(), kind, content].concat()
    };
    let table = |kind, row: &[u32]| {
        boxed(kind, &Vec::from_iter([0].iter().chain(row).flat_map(|it| it.to_be_bytes())))
    };
    let one_frame = [
        table(b"stco", &[1, 28]),
        table(b"stsc", &[1, 1, 1, 1]),
        table(b"stsz", &[bytes as u32, 1]),
    ];
    let handler = boxed(b"hdlr", b"\0\0\0\0\0\0\0\0vide\0\0\0\0");
    let media = [handler, boxed(b"minf", &boxed(b"stbl", &one_frame.concat()))].concat();
    let movie = boxed(b"moov", &boxed(b"trak", &boxed(b"mdia", &media)));
    [boxed(b"ftyp", b"isom\0\0\0\0isom"), boxed(b"mdat", &vec![7; bytes]), movie].concat()
}

fn describe_film(user: &User, bytes: usize) -> std::process::Command {
    user.0.write("a.mp4", film(bytes));
    let mut command = user.command(&["describe", "a.mp4", "-p", "p"]);
    command.env("PATH", "");
    command
}

const LARGE: usize = 15_000_000;

fn is_deleted(server: &Server) -> bool {
    server.requests().last().is_some_and(|last| last.method == "DELETE")
}

#[test]
fn a_large_video_is_uploaded_whole_and_deleted_and_a_small_one_goes_inline() {
    let server = files("ACTIVE", |request| mock::answer(request, "a film"));
    let user = User::of("gemini", &server);
    assert_eq!(Run::of(&mut describe_film(&user, LARGE)).ok().stdout, "a film\n");
    let requests = server.requests();
    let [_start, first, last, _poll, generation, _delete] = &requests[..] else { panic!() };
    assert!([&first.body[..], &last.body].concat() == film(LARGE));
    assert_eq!(last.header("x-goog-upload-offset"), Some(&*first.body.len().to_string()));
    let part = json!({"fileData": {"mimeType": "video/mp4", "fileUri": "https://files.test/a1"}});
    assert_eq!(generation.json()["contents"][0]["parts"][0], part);
    assert!(is_deleted(&server));

    Run::of(&mut describe_film(&user, 100)).ok();
    assert!(mock::body(&server.requests()[6]).contains("inlineData"));

    let unwilling = User::with(&(provider("p", "gemini", &server) + "upload = false"));
    Run::of(&mut describe_film(&unwilling, LARGE)).exits(1).says(&["needs ffmpeg"]);
}

#[test]
fn an_upload_is_deleted_after_a_failure_and_after_ctrl_c() {
    for (state, cause) in [("FAILED", "cannot read it"), ("ACTIVE", "not today")] {
        let server = files(state, |_| mock::failure(400, "not today"));
        Run::of(&mut describe_film(&User::of("gemini", &server), LARGE)).exits(1).says(&[cause]);
        assert!(is_deleted(&server));
    }
    let server = files("ACTIVE", |_| Vec::new());
    let user = User::of("gemini", &server);
    let running = Running::start(&mut describe_film(&user, LARGE));
    wait_until(|| server.requests().iter().any(|it| it.path.ends_with("generateContent")));
    running.interrupt().exits(130);
    assert!(is_deleted(&server));
}
