//! Where keys go and do not go, and what `doctor` says of them.

use super::mock::{APIS, KEY, User, answer, answering, failure, outcomes, provider};
use crate::support::{
    Run,
    server::{Request, Server, response},
};

fn headers(request: &Request) -> String {
    format!("{:?}", request.headers)
}

#[test]
fn the_named_key_goes_in_each_apis_own_header() {
    let bearer = format!("Bearer {KEY}");
    let expected = [("authorization", &*bearer), ("x-api-key", KEY), ("x-goog-api-key", KEY)];
    for (api, (name, value)) in APIS.into_iter().zip(expected) {
        let server = answering(&["fine"]);
        User::of(api, &server).describe();
        let request = &server.requests()[0];
        assert_eq!(request.header(name), Some(value));
        assert!(!request.path.contains("sk-"), "{}", request.path);
    }
}

#[test]
fn a_custom_url_needs_no_key_and_never_gets_the_default_one() {
    for api in APIS {
        let server = answering(&["fine"]);
        let user = User::with(&provider("p", api, &server).replace("api_key_env = 'TEST_KEY'", ""));
        let mut command = user.0.command(&["describe", "a.png", "--provider", "p"]);
        command.env(format!("{}_API_KEY", api.to_uppercase()), KEY);
        assert_eq!(Run::of(&mut command).ok().stdout, "fine\n");
        assert!(!headers(&server.requests()[0]).contains(KEY));
    }
}

#[test]
fn an_echoed_key_appears_nowhere() {
    let echoes: [fn(&Request) -> Vec<u8>; 3] = [
        |request| failure(401, &headers(request)),
        |request| response(400, &[], format!("<p>{}</p>", headers(request))),
        |request| answer(request, &headers(request)),
    ];
    for (api, echo) in APIS.into_iter().flat_map(|api| echoes.map(|echo| (api, echo))) {
        let server = Server::start(echo);
        let user = User::of(api, &server);
        let run = user.run(&["describe", "a.png", "--provider", "p", "--json", "-vv"]);
        assert!(headers(&server.requests()[0]).contains(KEY));
        assert!(!format!("{run:?}").contains("sk-test"), "{run:#?}");
        for entry in walkdir::WalkDir::new(user.0.root()).into_iter().flatten() {
            if entry.file_type().is_file() {
                let bytes = std::fs::read(entry.path()).unwrap();
                assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{entry:?}");
            }
        }
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = answering(&["stolen"]);
    for status in [301, 302, 307, 308] {
        let location = elsewhere.url("/v1/messages");
        let server = Server::start(move |_| response(status, &[("location", &location)], ""));
        let record = User::of("anthropic", &server).describe();
        assert_eq!(outcomes(&record), ["config"]);
        assert!(record["error"]["hint"].as_str().unwrap().contains("base_url"), "{record}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_header_cannot_smuggle_in_another() {
    let server = answering(&["fine"]);
    let config = provider("p", "openai", &server) + r#"headers = {x-title = "a\r\nx-evil: b"}"#;
    let run = User::with(&config).run(&["describe", "a.png", "--provider", "p"]);
    run.exits(2).says(&["x-title"]);
    assert!(server.requests().is_empty());
}

#[test]
fn doctor_says_what_is_ready_and_what_to_do_without_asking_a_model() {
    let (up, locked) =
        (Server::start(|_| response(200, &[], "{}")), Server::start(|_| failure(401, "bad key")));
    let user =
        User::with(&(provider("up", "openai", &up) + &provider("locked", "gemini", &locked)));
    let report = user.run(&["doctor"]).stdout;
    for expected in [
        &format!("{} answers", up.url("/v1")),
        "check the key in TEST_KEY",
        "OPENAI_API_KEY is not set",
        "ANTHROPIC_API_KEY is not set",
        "GEMINI_API_KEY is not set",
        "[providers.command.options]",
    ] {
        assert!(report.contains(expected), "no {expected:?} in {report}");
    }
    for request in [up.requests(), locked.requests()].concat() {
        assert_eq!((&*request.method, &*request.path), ("GET", "/v1/models"));
    }
}

#[test]
fn a_key_is_redacted_without_its_scheme_too() {
    let server = Server::start(|_| failure(401, &format!("wrong key: {KEY}")));
    let url = server.url("/v1");
    let user = User::with(&format!(
        "providers.openai.options = {{ base_url = '{url}', headers_env.authorization = 'LOGIN' }}"
    ));
    let mut command = user.command(&["describe", "a.png", "--provider", "openai"]);
    Run::of(command.env("LOGIN", format!("Bearer {KEY}"))).exits(1).says(&["key: [redacted]"]);
}

#[test]
fn doctor_does_not_take_a_web_page_for_an_api() {
    let server = Server::start(|_| response(200, &[], "<!doctype html>"));
    let user = User::of("openai", &server);
    assert!(user.run(&["doctor", "--provider", "p"]).exits(1).stdout.contains("is a web page"));
}
