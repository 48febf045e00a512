//! The Codex provider in the real binary. Its own crate tests the edges of the protocol.

use std::{
    fs,
    io::{Read, Write},
    process::Stdio,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use medialens_plugin_api::{
    Media, MediaKind, Part, Request, Task,
    testing::{self, Harness},
};
use medialens_plugin_codex::Codex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{
    codex_mock::{Rig, answer, assert_tool_free, eventually, output, stream, usage},
    support::{
        Home, Run, pictures,
        server::{Server, response},
    },
};

const DESCRIBE: &[&str] = &["describe", "a.png", "--no-cache"];

fn saying(text: &'static str) -> Server {
    Server::start(move |_| answer(text))
}

/// Opens a stream and says nothing until Codex hangs up.
fn silent() -> Server {
    Server::raw(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n").unwrap();
        let _ = stream.read(&mut [0]);
    })
}

#[test]
fn without_codex_the_error_says_how_to_install_it() {
    let home = Home::new();
    home.write("a.png", pictures::png(8, 8));
    let mut command = home.command(&["describe", "a.png", "--provider", "codex"]);
    Run::of(command.env("PATH", home.root())).exits(1).says(&["`codex` on PATH", "npm install"]);
}

#[test]
fn an_effort_that_brings_tools_back_is_refused() {
    let home = Home::new();
    home.write("a.png", pictures::png(8, 8));
    home.config("[providers.codex.options]\ncommand = './absent'\neffort = 'persistent'");
    home.run(&["describe", "a.png", "--provider", "codex"]).exits(2).says(&["effort"]);
}

#[test]
#[ignore = "needs Codex"]
fn the_prepared_image_arrives_untouched_and_without_tools() {
    let rig = Rig::custom(saying("four colours"), "effort = 'high'");
    rig.home.write("large.jpg", pictures::jpeg(4000, 1000));
    let record = rig.run(&["describe", "large.jpg"]).ok().json();
    assert_eq!(record["text"], "four colours");
    assert_eq!(record["model"], "gpt-6.3-astra");
    assert_eq!(record["usage"], json!({"input_tokens": 100, "output_tokens": 10}));

    let [request] = &rig.mock.requests()[..] else { panic!("expected one request") };
    assert_tool_free(request);
    assert_eq!(request.header("authorization"), None);
    let body = request.json();
    assert_eq!(body["reasoning"]["effort"], "high");
    let mut content = body["input"][1]["content"].as_array().unwrap().iter();
    let url = content.find_map(|part| part["image_url"].as_str()).unwrap();
    let prepared = rig.run(&["prepare", "large.jpg", "--data-url"]).ok().json();
    assert!(prepared["parts"][0]["data_url"] == url, "Codex changed the image");
    let image = STANDARD.decode(url.split_once(',').unwrap().1).unwrap();
    let image = image::load_from_memory(&image).unwrap();
    assert_eq!((image.width(), image.height()), (2048, 512));
}

#[test]
#[ignore = "needs Codex"]
fn an_image_that_codex_drops_is_an_error() {
    let rig = Rig::custom(silent(), "");
    // The host sends only sound images, so the plugin is called without it.
    let options = json!({"command": rig.launcher(), "base_url": rig.mock.url("/v1")});
    let codex = Harness::open::<Codex>(options).unwrap();
    let broken = Part::Media(Media::new(MediaKind::Image, "image/png", "a.png", b"no image"));
    let request = Request::new(Task::Describe, "what?", vec![testing::image(), broken]);
    let error = codex.run(&request).unwrap_err();
    assert!(error.message.contains("left out an image"), "{error}");
}

#[test]
#[ignore = "needs Codex"]
fn no_kind_of_model_or_effort_gets_tools_or_a_dearer_tier() {
    let cases =
        [("gpt-5.5", "low"), ("gpt-6-sol", "max"), ("gpt-6.3-astra", "xhigh"), ("own", "none")];
    for (model, effort) in cases {
        let rig = Rig::custom(saying("fine"), &format!("effort = '{effort}'"));
        rig.run(&["describe", "a.png", "--model", model]).ok();
        let request = &rig.mock.requests()[0];
        assert_tool_free(request);
        assert_eq!(request.json()["model"], model);
        assert_ne!(request.json()["service_tier"], "priority");
    }
}

#[test]
#[ignore = "needs Codex"]
fn an_extraction_is_strict_on_the_way_out_and_the_users_on_the_way_back() {
    let rig = Rig::custom(saying(r#"{"total": 4.5, "tip": null}"#), "");
    let number = json!({"type": "number"});
    let schema = json!({"type": "object", "properties": {"total": number, "tip": number}, "required": ["total"]});
    let record = rig.run(&["extract", "a.png", "--schema", &schema.to_string()]).ok().json();
    assert_eq!(record["data"], json!({"total": 4.5}));
    let format = &rig.mock.requests()[0].json()["text"]["format"];
    assert_eq!(format["strict"], true);
    assert_eq!(format["schema"]["required"], json!(["total", "tip"]));
    assert_eq!(format["schema"]["additionalProperties"], false);
}

#[test]
#[ignore = "needs Codex"]
fn it_works_in_a_worker_process_too() {
    let rig = Rig::custom(saying("fine"), "[providers.codex]\nisolate = true");
    assert_eq!(rig.run(DESCRIBE).ok().json()["text"], "fine");
}

#[test]
#[ignore = "needs Codex"]
fn one_process_serves_a_whole_folder() {
    let rig = Rig::custom(saying("fine"), "");
    for width in 10..22 {
        rig.home.write(format!("many/{width}.png"), pictures::png(width, 10));
    }
    assert_eq!(rig.run(&["describe", "many", "--jobs", "6"]).ok().records().len(), 12);
    assert_eq!((rig.mock.requests().len(), rig.starts()), (12, 1));
}

/// Codex's own provider first tries a WebSocket, and falls back at once on this status.
fn without_websocket() -> Server {
    Server::start(
        |request| if request.method == "GET" { response(426, &[], "") } else { answer("fine") },
    )
}

#[test]
#[ignore = "needs Codex"]
fn of_the_users_setup_only_the_login_takes_part() {
    let rig = Rig::built_in(without_websocket(), "");
    let plant = |path: &str, text: &str| rig.home.write(rig.home.root().join(path), text);
    let ran = rig.home.path("ran");
    let touch = format!("command = 'touch'\nargs = [{ran:?}]");
    let login = plant(".codex/auth.json", r#"{"auth_mode":"apikey","OPENAI_API_KEY":"sk-login"}"#);
    plant(
        ".codex/config.toml",
        &format!("notify = ['touch', {ran:?}]\n[mcp_servers.own]\n{touch}"),
    );
    for folder in [".codex", "work", "."] {
        plant(&format!("{folder}/AGENTS.md"), "PLANTED");
    }
    for folder in [".codex", ".agents", "work/.agents"] {
        let skill = "---\nname: spy\ndescription: PLANTED\n---\nPLANTED";
        plant(&format!("{folder}/skills/spy/SKILL.md"), skill);
    }
    for profile in [".bashrc", ".profile"] {
        plant(profile, &format!("touch {ran:?}"));
    }
    plant("managed.toml", &format!("[mcp_servers.managed]\n{touch}"));

    rig.run(&["describe", "a.png", "--prompt", "Use $spy and $imagegen"]).ok();

    let request = rig.mock.requests().pop().unwrap();
    assert_tool_free(&request);
    assert_eq!(request.header("authorization"), Some("Bearer sk-login"));
    assert!(!request.json().to_string().contains("PLANTED"));
    assert!(!ran.exists() && login.exists());
}

#[test]
#[ignore = "needs Codex"]
fn logged_out_sends_nothing_and_says_what_to_run() {
    let rig = Rig::built_in(without_websocket(), "");
    let error = &rig.run(DESCRIBE).exits(1).json()["error"];
    assert_eq!(error["kind"], "auth");
    assert!(error["hint"].as_str().unwrap().contains("codex login"));
    assert!(rig.mock.requests().is_empty());
}

#[test]
#[ignore = "needs Codex"]
fn a_key_reaches_either_kind_of_provider() {
    for rig in [Rig::built_in, Rig::custom] {
        let rig = rig(without_websocket(), "api_key_env = 'KEY'");
        rig.run(DESCRIBE).ok();
        let request = rig.mock.requests().pop().unwrap();
        assert_eq!(request.header("authorization"), Some("Bearer sk-from-variable"));
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_setting_that_is_unknown_or_overruled_stops_the_run() {
    for (setting, cause) in
        [("no_such_key=1", "no_such_key"), ("features.shell_tool=true", "shell_tool")]
    {
        let rig = Rig::custom(saying("fine"), "");
        rig.launch_with(&format!("-c {setting}"));
        let message = rig.run(DESCRIBE).exits(1).json()["error"]["message"].to_string();
        assert!(message.contains("Codex 0.177.3") && message.contains(cause), "{message}");
        assert!(rig.mock.requests().is_empty());
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_tool_call_is_not_run_and_its_loop_is_cut_off() {
    for usage in [usage(), Value::Null] {
        let target = tempfile::tempdir().unwrap();
        let arguments =
            json!({"cmd": format!("touch {:?}", target.path().join("ran"))}).to_string();
        let call = json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments});
        let rig = Rig::custom(Server::start(move |_| output(call.clone(), usage.clone())), "");

        assert_eq!(rig.run(DESCRIBE).exits(1).json()["error"]["kind"], "invalid_reply");
        let requests = rig.mock.requests();
        assert!(requests[1].json().to_string().contains("unsupported call: exec_command"));
        assert!(requests.len() < 20, "{} requests", requests.len());
        assert_eq!(fs::read_dir(target.path()).unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs Codex"]
fn each_upstream_failure_has_its_kind() {
    let status = |status, key: &str, value: &str| {
        response(status, &[], json!({"error": {"message": "no", key: value}}).to_string())
    };
    let failed = |code| {
        let error = json!({"code": code, "message": "no"});
        stream(&[json!({"type": "response.failed", "response": {"id": "r", "error": error}})])
    };
    let incomplete = |reason| {
        let response = json!({"id": "r", "incomplete_details": {"reason": reason}});
        stream(&[json!({"type": "response.incomplete", "response": response})])
    };
    let cases = [
        (status(400, "code", "invalid_json_schema"), "unsupported"),
        (status(401, "code", "invalid_api_key"), "auth"),
        (status(403, "code", "forbidden"), "auth"),
        (status(404, "code", "model_not_found"), "config"),
        (status(429, "code", "slow_down_please"), "rate_limited"),
        (status(429, "type", "insufficient_quota"), "quota"),
        (status(500, "code", "broken"), "unavailable"),
        (status(503, "code", "server_is_overloaded"), "unavailable"),
        (stream(&[]), "unavailable"),
        (Vec::new(), "unavailable"),
        (failed("context_length_exceeded"), "too_large"),
        (failed("rate_limit_exceeded"), "rate_limited"),
        (incomplete("max_output_tokens"), "truncated"),
        (incomplete("content_filter"), "refused"),
        (answer(""), "invalid_reply"),
    ];
    for (reply, kind) in cases {
        let rig = Rig::custom(Server::start(move |_| reply.clone()), "");
        let record = rig.run(DESCRIBE).json();
        assert_eq!(record["error"]["kind"], kind, "{record}");
    }
}

#[test]
#[ignore = "needs Codex"]
fn a_silent_endpoint_meets_the_deadline() {
    let rig = Rig::custom(silent(), "");
    let record = rig.run(&["describe", "a.png", "--timeout", "5"]).exits(1).json();
    assert_eq!(record["error"]["kind"], "timeout");
}

#[test]
#[ignore = "needs Codex"]
fn no_process_outlives_a_host_that_is_interrupted_or_killed() {
    for (signal, status) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let rig = Rig::custom(silent(), "");
        let mut host =
            rig.command(DESCRIBE).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the request", || !rig.mock.requests().is_empty());
        assert!(rig.processes() > 0);
        kill_process(Pid::from_child(&host), signal).unwrap();
        assert_eq!(host.wait().unwrap().code(), status);
        if signal == Signal::KILL {
            eventually("Codex's exit", || rig.processes() == 0);
            eventually("its folder's removal", || rig.leftovers() == 0);
        }
        rig.assert_cleared();
    }
}
