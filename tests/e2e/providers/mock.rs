//! Loopback stand-ins for the three APIs, and a user who has configured them.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{
    Home, Run, pictures,
    server::{Request, Server, response},
};

pub const APIS: [&str; 3] = ["openai", "anthropic", "gemini"];
pub const KEY: &str = "sk-test/0123456789abcdef";
const JSON: (&str, &str) = ("content-type", "application/json");

#[derive(Clone, Copy)]
pub enum Ending {
    Complete,
    CutOff,
    Refused,
}

/// A reply in the shape of the API that was called, for 2 tokens out, and 10 in unless the request
/// has so many words that the host would take them for dropped.
pub fn reply(request: &Request, text: &str, ending: Ending) -> Vec<u8> {
    let words = request.body.split(|byte| b" ;,\\".contains(byte)).count();
    let read = if words < 500 { 10 } else { request.body.len() };
    let reason = |reasons: [&'static str; 3]| reasons[ending as usize];
    let body = match request.path.rsplit(['/', ':']).next().unwrap() {
        "completions" => json!({
            "choices": [{
                "message": {"role": "assistant", "content": text},
                "finish_reason": reason(["stop", "length", "content_filter"]),
            }],
            "usage": {"prompt_tokens": read, "completion_tokens": 2},
        }),
        "transcriptions" => {
            json!({"text": text, "usage": {"input_tokens": 10, "output_tokens": 2}})
        }
        "messages" => json!({
            "content": [{"type": "text", "text": text}],
            "stop_reason": reason(["end_turn", "max_tokens", "refusal"]),
            "usage": {"input_tokens": read, "output_tokens": 2},
        }),
        "generateContent" => json!({
            "candidates": [{
                "content": {"parts": [{"text": text}]},
                "finishReason": reason(["STOP", "MAX_TOKENS", "SAFETY"]),
            }],
            "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": 2},
        }),
        _ => return failure(404, "no such route"),
    };
    ok(&body)
}

pub fn ok(body: &Value) -> Vec<u8> {
    response(200, &[JSON], body.to_string())
}

pub fn answer(request: &Request, text: &str) -> Vec<u8> {
    reply(request, text, Ending::Complete)
}

/// An error in the shape that the three share, which may be retried at once.
pub fn failure(status: u16, message: &str) -> Vec<u8> {
    response(
        status,
        &[JSON, ("retry-after", "0")],
        json!({"error": {"message": message}}).to_string(),
    )
}

/// A server that gives these answers in turn, and the last one from then on.
pub fn answering(texts: &[&str]) -> Server {
    let texts: Vec<String> = texts.iter().map(|&text| text.into()).collect();
    Server::start(move |request| answer(request, &texts[request.index.min(texts.len() - 1)]))
}

/// The settings of a provider `name` that uses the plugin `api` on `server`. More options may follow.
pub fn provider(name: &str, api: &str, server: &Server) -> String {
    let url = server.url("/v1");
    format!(
        "[providers.{name}]\nplugin = '{api}'\n\
         [providers.{name}.options]\nbase_url = '{url}'\napi_key_env = 'TEST_KEY'\n"
    )
}

/// A home with the four libraries, a picture `a.png` and a key.
pub struct User(pub Home);

impl User {
    pub fn with(config: &str) -> Self {
        let home = Home::new();
        for plugin in APIS.iter().chain(&["command"]) {
            home.install(&format!("medialens_plugin_{plugin}"));
        }
        home.config(config).write("a.png", pictures::png(64, 48));
        Self(home)
    }

    /// A user whose provider `p` is `server`.
    pub fn of(api: &str, server: &Server) -> Self {
        Self::with(&provider("p", api, server))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(args);
        command.env("TEST_KEY", KEY);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// The record of one input from provider `p`. The exit status must agree with it.
    #[track_caller]
    pub fn record(&self, args: &[&str]) -> Value {
        let run = self.run(&[args, &["--provider", "p", "--json"]].concat());
        let record = run.json();
        run.exits(i32::from(record["status"] != "ok"));
        record
    }

    /// Runs with these further variables.
    pub fn run_in(&self, variables: &[(&str, &str)], args: &[&str]) -> Run {
        Run::of(self.command(args).envs(variables.iter().copied()))
    }

    #[track_caller]
    pub fn describe(&self) -> Value {
        self.record(&["describe", "a.png"])
    }

    #[track_caller]
    pub fn extract(&self, schema: &str) -> Value {
        self.record(&["extract", "a.png", "--schema", schema])
    }

    /// Fills the folder `many` with pictures that all differ.
    pub fn many(&self, count: u32) {
        for n in 0..count {
            self.0.write(format!("many/{n}.png"), pictures::png(32 + n, 32));
        }
    }
}

/// How each attempt in a record ended.
pub fn outcomes(record: &Value) -> Vec<&str> {
    let attempts = record["attempts"].as_array().unwrap();
    attempts.iter().map(|attempt| attempt["outcome"].as_str().unwrap()).collect()
}

/// The body as text, for a look at what was asked.
pub fn body(request: &Request) -> String {
    String::from_utf8_lossy(&request.body).into()
}
