//! Who may ask the server, and what they may name.

use serde_json::json;

use super::{ECHO, SERVE, Served, TOKEN, Upload, picture};
use crate::{
    fetching::assert_fails,
    providers::mock,
    support::{
        Home, Run,
        pictures::png,
        server::{Server, response},
    },
};

#[test]
fn it_does_not_start_open_to_other_machines_or_without_the_token_that_is_named() {
    let home = Home::new();
    for address in ["0.0.0.0:0", "[::]:0"] {
        let mut command = home.command(&["serve", "--listen", address]);
        Run::of(command.env("MEDIALENS_TOKEN", " ")).exits(2).says(&["needs a token"]);
    }
    let run = home.config(format!("server.token_env = '{TOKEN}'")).run(&SERVE);
    assert!(!run.exits(2).says(&["`server.token_env`"]).stderr.contains(TOKEN));
}

#[test]
fn every_route_but_health_needs_the_token() {
    let served = Served::with("server.token_env = 'MINE'", |it| it.env("MINE", TOKEN));
    let ask = |start, token: &str| served.send(start, &[("authorization", token)], b"");
    let wrong = [&TOKEN[1..], &TOKEN[..31], &format!("{TOKEN}0")].map(|it| format!("Bearer {it}"));
    for start in ["POST /v1/read", "POST /v1/understand", "POST /mcp", "GET /metrics", "GET /no"] {
        for token in wrong.iter().map(|it| &**it).chain(["", "Bearer", TOKEN]) {
            let reply = ask(start, token);
            reply.fails(401, "denied", &["token"]);
            assert_eq!(reply.header("www-authenticate"), Some("Bearer"));
        }
    }
    ask("GET /v1/providers", &format!("bearer {TOKEN}")).ok();
    ask("GET /healthz", "").ok();
}

#[test]
fn another_site_is_refused_by_its_host_or_origin() {
    let served = Served::start("server.allowed_hosts = ['Lens.Example']");
    for start in ["GET /healthz", "POST /v1/read", "POST /mcp", "OPTIONS /v1/read"] {
        for host in ["rebound.example", "localhost.example", "127.0.0.1.example:80", ""] {
            served.send(start, &[("host", host)], b"").fails(403, "denied", &["Host"]);
        }
        for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
            let reply = served.send(start, &[("origin", origin)], b"");
            reply.fails(403, "denied", &["Origin"]);
            assert_eq!(reply.header("access-control-allow-origin"), None);
        }
    }
    for host in ["localhost:1", "[::1]:1", "lens.example"] {
        let reply = served.send(
            "GET /healthz",
            &[("host", host), ("origin", &format!("http://{host}"))],
            b"",
        );
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, None));
    }
}

#[test]
fn a_listed_origin_gets_cors() {
    const APP: (&str, &str) = ("origin", "https://app.example");
    let config = "server.allowed_origins = ['https://app.example/']";
    let served = Served::with(config, |it| it.env("MEDIALENS_TOKEN", TOKEN));
    let asked = ("access-control-request-headers", "authorization");
    let preflight = served.send("OPTIONS /v1/read", &[APP, asked], b"");
    assert_eq!(
        (preflight.status, preflight.header("access-control-allow-headers")),
        (200, Some(asked.1))
    );
    let refused = served.send("POST /v1/read", &[APP], b"");
    assert_eq!(refused.status, 401);
    for reply in [preflight, refused] {
        assert_eq!(reply.header("access-control-allow-origin"), Some(APP.1));
    }
}

#[test]
fn a_request_can_name_no_file_even_in_the_sandbox() {
    let served = Served::start(&format!("{ECHO}sandbox.allowed_dirs = ['~/work']"));
    let image = served.home.write("a.png", png(9, 9)).display().to_string();
    let schema = served.home.write("s.json", r#"{"type": "object"}"#).display().to_string();
    for name in [&image, &format!("file://{image}"), "a.png", "-"] {
        served.post("inspect", Upload::default().with("url", name)).fails(403, "denied", &[]);
    }
    let answer = served.understand(json!({"message": format!("MEDIA:{image} a.png")})).ok();
    for at in 0..2 {
        assert_fails(&answer["records"][at], "denied", &["no file"]);
    }
    for name in [&schema, &format!("file://{schema}"), "s.json"] {
        served.post("extract", picture(32).with("schema", name)).fails(400, "config", &["file"]);
        let referring = json!({"$ref": name}).to_string();
        served.post("extract", picture(32).with("schema", &referring)).fails(
            400,
            "config",
            &["$ref"],
        );
    }
    for model in [&*served.home.path("").to_string_lossy(), "../work", "~/work"] {
        served.post("describe", picture(32).with("model", model)).fails(403, "denied", &["model"]);
    }
}

#[test]
fn a_request_can_name_no_base_url_and_only_a_configured_provider() {
    let other = mock::answering(&["NEVER"]);
    let config = "routes = {image = 'mine', document = 'mine', audio = 'mine', video = 'mine'}
        providers = {mine.plugin = 'echo', spare.plugin = 'echo'}";
    let served = Served::start(config);
    let upload = picture(32).with("base_url", &other.url("/v1"));
    served.post("describe", upload).fails(400, "config", &["`base_url`"]);
    for name in ["echo", "local", "absent"] {
        served.post("describe", picture(32).with("provider", name)).fails(403, "denied", &[name]);
        served.understand(json!({"message": "hi", "provider": name})).fails(403, "denied", &[name]);
    }
    assert_eq!(
        served.post("describe", picture(32).with("provider", "spare")).ok()["provider"],
        "spare"
    );
    let listed = json!([
        {"provider": "mine", "routes": ["image", "document", "audio", "video"]},
        {"provider": "ppocr", "routes": ["ocr"]},
        {"provider": "spare", "routes": []},
    ]);
    assert_eq!(served.get("/v1/providers").ok()["providers"], listed);
    assert!(other.requests().is_empty());
}

#[test]
fn urls_go_through_the_address_guard() {
    let (web, served) = (Server::start(|_| response(200, &[], png(9, 9))), Served::start(ECHO));
    let url = web.url("/a.png");
    served.post("read", Upload::default().with("url", &url)).fails(403, "denied", &["loopback"]);
    let answer = served.understand(json!({"message": format!("MEDIA:{url}")})).ok();
    assert_fails(&answer["records"][0], "denied", &["loopback"]);
    assert!(web.requests().is_empty());
}

#[test]
fn the_log_and_the_metrics_hold_no_content_and_no_key() {
    let provider = mock::answering(&[r#"{"total": "PRIVATE"}"#]);
    let config = format!("routes.document = 'p'\n{}", mock::provider("p", "openai", &provider));
    let served = Served::with(&config, |it| it.arg("-vv").env("MEDIALENS_TOKEN", TOKEN));
    let bearer = ("authorization", &*format!("Bearer {TOKEN}"));
    let upload = Upload::default().file("PRIVATE.txt", "PRIVATE").with("schema", "total int");
    let upload = upload.with("prompt", "PRIVATE").with("password", "PRIVATE").bytes();
    let reply = served.send("POST /v1/extract", &[bearer, Upload::TYPE], &upload);
    reply.fails(502, "schema_mismatch", &["PRIVATE"]);
    served.send("PRIVATE /PRIVATE?PRIVATE", &[("authorization", "Bearer PRIVATE")], b"");

    for text in [served.log(), served.send("GET /metrics", &[bearer], b"").body] {
        assert!(text.contains("/v1/extract"), "{text}");
        assert!(["PRIVATE", TOKEN, mock::KEY].iter().all(|it| !text.contains(it)), "{text}");
    }
}
