//! The routes give the library's records.

use serde_json::{Value, json};

use super::{ECHO, Served, Upload, pdf, picture, picture_url};
use crate::{
    containers::zip,
    fetching::assert_fails,
    learning::bill,
    providers::mock,
    support::{
        case,
        pictures::png,
        server::{Server, response},
    },
};

const REPLY: &str = r#"providers.echo.options.replies = ['{"net": 8, "total": 9.5}']"#;

#[test]
fn each_route_gives_the_record_that_the_command_gives() {
    let served = Served::start(&format!("{ECHO}{REPLY}"));
    let bytes = pdf(&["Net 8", "Total 9.50"]);
    served.home.write("a.pdf", &bytes);
    for (task, settings) in [
        ("read", &[("pages", "2"), ("format", "text"), ("words", "true")][..]),
        ("describe", &[("prompt", "What?"), ("max_tokens", "9")]),
        (
            "extract",
            &[("schema", "net int, total float"), ("check", "net > total"), ("evidence", "true")],
        ),
        ("inspect", &[]),
    ] {
        let (mut upload, mut args) = (Upload::default().file("a.pdf", &bytes), Vec::new());
        for (name, value) in settings {
            upload = upload.with(name, value);
            args.push(format!("--{}={value}", name.replace('_', "-")).replace("=true", ""));
        }
        let args = Vec::from_iter(
            [task, "a.pdf", "--json"].into_iter().chain(args.iter().map(|it| &**it)),
        );
        assert_eq!(served.post(task, upload).ok(), served.home.run(&args).ok().json(), "{task}");
    }
}

#[test]
fn several_inputs_give_json_lines_in_order_and_a_failure_stops_nothing() {
    let web = Server::start(|_| response(200, &[], png(9, 9)));
    let served = Served::start(&format!("{ECHO}fetch.allowed_hosts = ['127.0.0.1']"));
    for task in ["describe", "inspect"] {
        let upload = picture(32)
            .with("url", &web.url("/b"))
            .file("c.png", [0; 9])
            .with("url", &picture_url());
        let records = served.post(task, upload).lines();
        let field = |name| Value::from_iter(records.iter().map(|record| record[name].clone()));
        assert_eq!(
            field("source"),
            json!(["a.png", web.url("/b"), "c.png", "data:image/png;base64,…"])
        );
        assert_eq!(field("status"), json!(["ok", "ok", "error", "ok"]));
    }
}

#[test]
fn inputs_may_be_answered_together_or_by_the_page() {
    let served = Served::start(ECHO);
    let two = || picture(32).file("b.pdf", pdf(&["One", "Two"]));
    assert_eq!(
        served.post("describe", two().with("together", "True")).ok()["sources"],
        json!(["a.png", "b.pdf"])
    );
    let one = Upload::default().file("b.pdf", pdf(&["One", "Two"])).with("per_page", "true");
    let pages = served.post("describe", one).lines();
    assert_eq!(Value::from_iter(pages.iter().map(|record| record["page"].clone())), json!([1, 2]));
    let both = two().with("together", "true").with("per_page", "true");
    served.post("describe", both).fails(400, "config", &["not both"]);
}

#[test]
fn a_large_upload_arrives_whole() {
    let served = Served::start(ECHO);
    // Sound that is passed on as it is, so that `echo` hashes the upload's own bytes.
    let samples = Vec::from_iter((0..3_000_000_u32).map(|n| (n % 251) as u8));
    let sizes = [36, 0].map(|more| (samples.len() as u32 + more).to_le_bytes());
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data";
    let wav = [b"RIFF", &sizes[0][..], format, &sizes[1], &samples].concat();
    served.home.write("a.wav", &wav);
    let record = served.post("transcribe", Upload::default().file("a.wav", &wav)).ok();
    assert!(record["text"].as_str().unwrap().contains("sha256"), "{record}");
    assert_eq!(record, served.home.run(&["transcribe", "a.wav", "--json"]).ok().json());
}

#[test]
fn the_status_follows_from_the_kind_of_error() {
    let statuses = [
        ("auth", 502),
        ("plugin_failed", 500),
        ("rate_limited", 429),
        ("refused", 422),
        ("timeout", 504),
        ("unavailable", 503),
    ];
    let failing = statuses.map(|(kind, _)| {
        format!("providers.{kind} = {{plugin = 'echo', retries = 0, options.fail = '{kind}'}}\n")
    });
    let served = Served::start(&format!("{ECHO}{}", failing.concat()));
    for (kind, status) in statuses {
        let reply = served.post("describe", picture(32).with("provider", kind));
        reply.fails(status, kind, &["a.png"]);
        assert_eq!(reply.header("retry-after").is_some(), [429, 503].contains(&status));
    }
    served.post("inspect", Upload::default().file("a", [0; 9])).fails(415, "unsupported", &[]);
    served.post("read", Upload::default().file("a", "%PDF-1.7\n")).fails(422, "corrupt", &[]);
    served.get("/v2/read").fails(404, "not_found", &["route"]);
    served.get("/v1/read").fails(405, "unsupported", &["method"]);
}

#[test]
fn a_mistake_in_a_request_is_refused_by_name() {
    let served = Served::start(ECHO);
    let refused =
        |task, upload, words: &[&str]| served.post(task, upload).fails(400, "config", words);
    let error = refused("extract", picture(32).with("shema", "total"), &["unknown field `shema`"]);
    assert_eq!(error["hint"], "did you mean `schema`?");
    refused("read", picture(32).with("prompt", "Why?"), &["unknown field `prompt`"]);
    refused("read", picture(32).with("pages", "1").with("pages", "2"), &["`pages`", "twice"]);
    refused("read", picture(32).with("pages", "first"), &["`pages`"]);
    refused("read", picture(32).with("ocr", "yes"), &["`ocr`", "`always`"]);
    refused("describe", picture(32).with("max_tokens", "0"), &["`max_tokens`"]);
    refused("extract", picture(32).file("b.png", png(9, 9)), &["nothing to extract"]);
    let added = picture(32).with("preset", "invoice").with("schema", r#"{"type": "array"}"#);
    refused("extract", added, &["named fields"]);
    refused("extract", picture(32).with("prompt", "All").with("check", "a > 1"), &["`check`"]);
    refused("read", Upload::default(), &["no input"]);
    refused("read", Upload::default().with("file", "a.png"), &["no file name"]);
    refused("read?pages=2", picture(32), &["query"]);

    served.send("POST /v1/read", &[], b"{}").fails(415, "unsupported", &["multipart"]);
    let cut = &picture(32).bytes()[..90];
    served.send("POST /v1/read", &[Upload::TYPE], cut).fails(400, "config", &["malformed"]);
    served.understand(json!({"message": "hi", "id": 1})).fails(400, "config", &["`id`"]);
    served.understand(json!({})).fails(400, "config", &["missing field `message`"]);
}

#[test]
fn a_warning_about_the_schema_is_a_note() {
    let served =
        Served::start(&format!(r#"{ECHO}providers.echo.options.replies = ['{{"invoice": "7"}}']"#));
    let record = served.post("extract", picture(32).with("schema", "invoice")).ok();
    assert!(record["notes"].to_string().contains("schema: `invoice` is one field"), "{record}");
}

#[test]
fn a_message_is_understood_with_its_data_urls() {
    let served =
        Served::start(&format!("{ECHO}providers.echo.options.replies = ['A red square.']"));
    let message = format!("What is it? MEDIA:{} MEDIA:data:;base64,AAAA", picture_url());
    let answer = served.understand(json!({"message": message, "max_chars": 6})).ok();
    assert!(answer["text"].as_str().unwrap().starts_with("What is it?\n\n[Image]"), "{answer}");
    assert_eq!(answer["records"][0]["text"], "A red…");
    assert_fails(&answer["records"][1], "unsupported", &["data:"]);
}

#[test]
fn flags_are_the_defaults_of_requests() {
    let (first, second) = (mock::answering(&["FIRST"]), mock::answering(&["SECOND"]));
    let config = mock::provider("p", "openai", &first) + &mock::provider("q", "openai", &second);
    let served = Served::with(&config, |it| it.args(["--provider", "p", "--model", "by-flag"]));
    assert_eq!(served.post("describe", picture(32)).ok()["text"], "FIRST");
    served.post("describe", picture(32).with("model", "by-request")).ok();
    assert_eq!(served.post("describe", picture(32).with("provider", "q")).ok()["text"], "SECOND");
    let models = Value::from_iter(first.requests().iter().map(|it| it.json()["model"].take()));
    assert_eq!(models, json!(["by-flag", "by-request"]));
    assert_ne!(second.requests()[0].json()["model"], "by-flag");
}

#[test]
fn requests_share_one_cache_and_are_counted() {
    let provider = mock::answering(&["WORDS"]);
    let served = Served::start(&mock::provider(r#"'a"b'"#, "openai", &provider));
    let ask = || served.post("describe", picture(32).with("provider", "a\"b")).ok();
    assert_eq!([ask()["cached"].take(), ask()["cached"].take()], [Value::Null, json!(true)]);
    assert_eq!(provider.requests().len(), 1);
    served.get("/what-a-caller-wrote");

    let metrics = served.get("/metrics").body;
    for line in [
        r#"requests_total{route="/v1/describe",status="200"} 2"#,
        r#"requests_total{route="other",status="404"} 1"#,
        r#"request_duration_seconds_bucket{route="/v1/describe",le="+Inf"} 2"#,
        r#"records_total{task="describe",outcome="cached"} 1"#,
        r#"tokens_total{provider="a\"b",direction="input"} 10"#,
        "requests_in_work 0",
    ] {
        assert!(metrics.contains(&format!("\nmedialens_{line}\n")), "no {line} in {metrics}");
    }
}

#[test]
fn an_archive_gives_json_lines_even_with_one_member() {
    let upload = Upload::default().file("a.zip", zip(&[("b.txt", b"words")]));
    let records = Served::start(ECHO).post("read", upload).lines();
    assert_eq!((records.len(), &records[0]["source"]), (1, &json!("a.zip/b.txt")));
}

#[test]
fn an_input_that_holds_several_documents_gives_json_lines_too() {
    let served =
        Served::start(&format!("{ECHO}providers.echo.options.replies = ['{{\"total\": 1}}']"));
    let stack = std::fs::read(case("documents", "three-invoices.pdf")).unwrap();
    let upload = || Upload::default().file("a.pdf", &stack).with("schema", "total float");
    let records = served.post("extract", upload()).lines();
    assert_eq!(Vec::from_iter(records.iter().map(|it| &it["part"]["pages"][0])), [1, 2, 3]);
    assert!(served.post("extract", upload().with("split", "never")).ok()["part"].is_null());
}

#[test]
fn an_edited_script_is_noticed_and_its_answers_are_kept_apart() {
    let command = "options.command = ['sh', 'answer.sh', '{prompt}']";
    let served = Served::start(&format!(
        "routes.document = 'p'\n[providers.p]\nplugin = 'command'\n{command}"
    ));
    let script = served.home.root().join(".config/medialens/answer.sh");
    for (word, was_asked) in [("one", false), ("two", false), ("one", true), ("two", true)] {
        served.home.write(&script, format!("echo {word}"));
        let upload = Upload::default().file("a.txt", "a").with("provider", "p");
        let record = served.post("describe", upload).ok();
        assert_eq!((&record["text"], record["cached"] == true), (&word.into(), was_asked));
    }
}

#[test]
fn lessons_come_from_the_configuration_and_no_request_adds_to_them() {
    let (folder, saved) =
        (tempfile::tempdir().unwrap(), include_str!("../../fixtures/lessons-1.jsonl"));
    let path = folder.path().join("l.jsonl");
    std::fs::write(&path, saved).unwrap();
    let reply = "providers.echo.options.replies = ['{\"total\": 216, \"note\": \"Thank you\"}']";
    let served = Served::start(&format!("server.lessons = {path:?}\n{ECHO}{reply}"));
    let upload =
        || Upload::default().file("a.pdf", bill(24, 9).pdf()).with("schema", "total float, note?");

    let record =
        served.post("extract", upload().with("escalate", "echo").with("min_confidence", "1")).ok();
    assert_eq!((&record["data"]["total"], &record["escalated"]), (&json!(108.25), &json!(true)));
    let lesson = record["evidence"]["/total"]["lesson"].as_str().unwrap();
    assert!(saved.contains(lesson) && !lesson.contains("first.pdf"), "{lesson}");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved);

    for name in ["lessons", "examples"] {
        served.post("extract", upload().with(name, "x")).fails(400, "config", &["unknown field"]);
    }
    served.post("extract", upload().with("escalate", "openai")).fails(
        403,
        "denied",
        &["on no route"],
    );
}

#[test]
fn corrections_come_from_the_configuration_as_they_stand_and_never_from_a_request() {
    let folder = tempfile::tempdir().unwrap();
    let (path, bill) = (folder.path().join("fixed.jsonl"), "Total: 9.50");
    std::fs::write(&path, "").unwrap();
    let served = Served::start(&format!("server.corrections = {path:?}"));
    let upload = || Upload::default().file("a.txt", bill).with("schema", "total float");
    assert_eq!(served.post("extract", upload()).ok()["data"]["total"], 9.5);

    let hash = blake3::hash(bill.as_bytes()).to_string();
    let decision =
        json!({"version": 1, "blake3": hash, "field": "/total", "action": "set", "value": 8});
    std::fs::write(&path, decision.to_string()).unwrap();
    let record = served.post("extract", upload()).ok();
    assert_eq!((&record["data"]["total"], &record["corrected"]), (&json!(8), &json!(["/total"])));

    let named = upload().with("corrections", path.to_str().unwrap());
    served.post("extract", named).fails(400, "config", &["unknown field `corrections`"]);
    std::fs::write(&path, "{").unwrap();
    served.post("extract", upload()).fails(503, "unavailable", &["corrections cannot be read"]);
}
