//! The usual servers by name, `--base-url`, and the variables that the makers' clients read.

use serde_json::json;

use super::{
    mock::{self, KEY, User, answering, provider},
    samples,
};
use crate::support::server::Server;

const DESCRIBE: [&str; 4] = ["describe", "a.png", "--max-tokens", "9"];

#[test]
fn each_name_has_its_own_path_model_and_fields() {
    for (name, variable, path, limit, gets_the_key) in [
        ("azure", "AZURE_OPENAI_API_KEY", "/openai/v1", "max_completion_tokens", true),
        ("groq", "GROQ_API_KEY", "/openai/v1", "max_tokens", false),
        ("lmstudio", "LM_API_TOKEN", "/v1", "max_tokens", true),
        ("mistral", "MISTRAL_API_KEY", "/v1", "max_tokens", false),
        ("openrouter", "OPENROUTER_API_KEY", "/api/v1", "max_tokens", false),
    ] {
        let server = answering(&["fine"]);
        let url = server.url("");
        let args = [&DESCRIBE[..], &["-p", name, "--base-url", &url, "--json"]].concat();
        let keys = [(variable, KEY), ("OPENAI_API_KEY", "not-for-them")];
        let record = User::with("").run_in(&keys, &args).ok().json();
        assert_eq!((&record["provider"], &record["text"]), (&json!(name), &json!("fine")));
        let request = &server.requests()[0];
        assert_eq!(request.path, format!("{path}/chat/completions"));
        assert_eq!(request.json()[limit], 9, "{name}");
        assert_eq!(request.json()["plugins"][0]["enabled"] == false, name == "openrouter");
        // The key of a maker with one address goes nowhere else.
        let headers = format!("{:?}", request.headers);
        assert_eq!(headers.contains(KEY), gets_the_key, "{name}");
        assert!(!headers.contains("not-for-them"), "{name}");
    }
}

#[test]
fn a_name_can_be_routed_and_adjusted_and_a_configured_plugin_wins() {
    let server = answering(&["fine"]);
    let url = server.url("/v1");
    let adjusted = format!("routes.image = 'groq'\nproviders.groq.options.base_url = '{url}'");
    let derived = provider("work", "mistral", &server) + "[routes]\nimage = 'work'";
    let replaced = provider("ollama", "openai", &server) + "[routes]\nimage = 'ollama'";
    for (config, model) in [(adjusted, "qwen"), (derived, "mistral"), (replaced, "gpt")] {
        User::with(&config).run(&DESCRIBE).ok();
        let request = server.requests().pop().unwrap();
        assert_eq!(request.path, "/v1/chat/completions");
        assert!(request.json()["model"].as_str().unwrap().starts_with(model), "{config}");
    }
    let misspelt = ["describe", "a.png", "-p", "olama"];
    User::with("").run(&misspelt).exits(2).says(&["did you mean `ollama`"]);
}

#[test]
fn a_url_alone_is_a_server_that_speaks_openais_api() {
    let server = Server::start(|request| match &*request.method {
        "GET" => mock::ok(&json!({"data": []})),
        _ => mock::answer(request, "fine"),
    });
    let (user, url) = (User::with(""), server.url("/v1"));
    let run = |args: &[&str]| user.run(&[args, &["--base-url", &url]].concat());
    assert_eq!(run(&["describe", "a.png", "-m", "mine"]).ok().stdout, "fine\n");
    assert_eq!(server.requests()[0].json()["model"], "mine");
    assert!(run(&["doctor"]).ok().stdout.contains(&format!("{url} answers")));
    user.0.write("a.pdf", samples::pdf());
    let prepared = run(&["prepare", "a.pdf", "-m", "mine", "--data-url"]).ok().stdout;
    assert!(prepared.contains(samples::PDF_TEXT), "{prepared}");
    run(&["describe", "a.png", "-p", "echo"]).exits(2).says(&["base_url"]);
}

#[test]
fn a_variable_moves_a_provider_but_not_its_key_its_cache_or_a_configured_url() {
    for (api, url_variable, key_variable) in [
        ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"),
        ("groq", "GROQ_BASE_URL", "GROQ_API_KEY"),
    ] {
        let servers = ["first", "second", "configured"].map(|text| answering(&[text]));
        let user = User::with(&provider("p", api, &servers[2]));
        let ask = |name, server: &Server| {
            let url = server.url("/v1");
            let variables = [(url_variable, &*url), (key_variable, KEY), ("OPENAI_ORG_ID", KEY)];
            user.run_in(&variables, &["describe", "a.png", "-p", name]).ok().stdout
        };
        assert_eq!([ask(api, &servers[0]), ask(api, &servers[1])], ["first\n", "second\n"]);
        assert!(!format!("{:?}", servers[0].requests()[0].headers).contains(KEY), "{api}");
        assert_eq!(ask("p", &servers[0]), "configured\n");
    }
}

#[test]
fn azure_is_found_by_its_two_variables() {
    let server = answering(&["fine"]);
    let url = server.url("/");
    let variables = [("AZURE_OPENAI_ENDPOINT", &*url), ("AZURE_OPENAI_API_KEY", KEY)];
    User::with("").run_in(&variables, &["describe", "a.png", "-p", "azure", "-m", "mine"]).ok();
    let request = &server.requests()[0];
    assert_eq!(request.path, "/openai/v1/chat/completions");
    assert_eq!(request.header("api-key"), Some(KEY));
}

#[test]
fn of_two_keys_the_one_is_taken_that_the_makers_client_takes() {
    let server = Server::start(|_| mock::failure(401, "expired"));
    let url = server.url("/");
    let variables = [
        ("AZURE_OPENAI_ENDPOINT", &*url),
        ("AZURE_OPENAI_API_KEY", KEY),
        ("AZURE_OPENAI_AD_TOKEN", "the-token"),
        ("GEMINI_API_KEY", KEY),
        ("GOOGLE_API_KEY", KEY),
    ];
    let run = User::with("").run_in(&variables, &["describe", "a.png", "-p", "azure"]);
    run.exits(1).says(&["check the key in AZURE_OPENAI_AD_TOKEN"]);
    let request = &server.requests()[0];
    assert_eq!(request.header("authorization"), Some("Bearer the-token"));
    assert_eq!(request.header("api-key"), None);
    let report = User::with("").run_in(&variables[3..], &["doctor"]).ok().stdout;
    assert!(report.contains("GOOGLE_API_KEY is set"), "{report}");
}

#[test]
fn mistral_transcribes_with_voxtral_3_and_uploads_once_for_an_older_model() {
    let server = Server::start(|request| {
        let has = |words| mock::body(request).contains(words);
        let segments = json!([{"start": 0.25, "end": 0.75, "text": "Hallo."}]);
        match (has("timestamp_granularities"), has("\"language\"") && !has("-transcribe-")) {
            (true, true) => mock::failure(400, "timestamps are not compatible with language"),
            (true, false) => mock::ok(&json!({"text": "Hallo.", "segments": segments})),
            (false, _) => mock::ok(&json!({"text": "Hallo."})),
        }
    });
    let user = User::of("mistral", &server);
    user.0.write("a.opus", samples::voice_note());
    let transcribe = ["transcribe", "a.opus", "--language", "de"];
    assert_eq!(user.record(&transcribe)["segments"][0]["start_s"], 0.25);
    assert!(mock::body(&server.requests()[0]).contains("voxtral-mini-transcribe-latest"));

    let record = user.record(&[&transcribe[..], &["-m", "voxtral-mini-latest"]].concat());
    assert_eq!(record["notes"], json!(["the model gives no times of its own with --language"]));
    assert_eq!(server.requests().len(), 2);
    assert!(mock::body(&server.requests()[1]).contains("\r\nde\r\n"));
}

#[test]
fn the_terms_of_a_transcript_reach_each_model_in_its_own_field() {
    for (provider, model, expected) in [
        ("openai", "whisper-1", "\"prompt\"\r\n\r\nAnn Lee, Quillara\r\n"),
        ("mistral", "voxtral-mini-transcribe-latest", "\"context_bias\"\r\n\r\nAnn Lee\r\n"),
        ("mistral", "voxtral-mini-latest", "\"context_bias\"\r\n\r\nAnn_Lee\r\n"),
        ("gemini", "gemini-3.5-transcribe", r#"{"customVocabulary":["Ann Lee","Quillara"]}"#),
        ("gemini", "gemini-4-hydrogen", r"may help with it:\nAnn Lee, Quillara"),
    ] {
        let server = answering(&["Hello."]);
        let user = User::of(provider, &server);
        user.0.write("a.opus", samples::voice_note());
        user.record(&["transcribe", "a.opus", "-m", model, "--prompt", "Ann Lee, Quillara"]);
        assert!(mock::body(&server.requests()[0]).contains(expected), "{model}");
    }
}

#[test]
fn doctor_gives_the_line_for_each_and_calls_none_that_is_not_named() {
    let server = answering(&["unasked"]);
    let url = server.url("");
    let variables = [("OLLAMA_HOST", &*url), ("MISTRAL_API_KEY", KEY), ("GOOGLE_API_KEY", KEY)];
    let report = User::with("").run_in(&variables, &["doctor"]).ok().stdout;
    for expected in [
        "export AZURE_OPENAI_ENDPOINT=",
        "export GROQ_API_KEY=",
        "export OPENROUTER_API_KEY=",
        "ready      MISTRAL_API_KEY is set",
        "ready      GOOGLE_API_KEY is set",
        "lms server start",
        "not asked  `medialens doctor -p ollama`",
        "ollama pull qwen3-vl:8b-instruct",
    ] {
        assert!(report.contains(expected), "no {expected:?} in {report}");
    }
    assert!(server.requests().is_empty());
}
