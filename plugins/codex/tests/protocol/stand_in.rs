//! A scripted `codex`.
//!
//! It is this test program, started through a link named `codex`. The file `quirk` beside the link
//! says how it starts, and each turn's prompt says how that turn goes. All that it is sent is
//! appended to `heard.jsonl`.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{self, Command},
    thread,
};

use serde_json::{Value, json};

pub const QUESTIONS: [&str; 9] = [
    "item/commandExecution/requestApproval",
    "item/fileChange/requestApproval",
    "item/permissions/requestApproval",
    "item/tool/requestUserInput",
    "mcpServer/elicitation/request",
    "item/tool/call",
    "execCommandApproval",
    "applyPatchApproval",
    "from/a/later/version",
];

pub fn main(link: &Path, args: &[String]) {
    let folder = link.parent().unwrap().to_owned();
    let quirk = fs::read_to_string(folder.join("quirk")).unwrap();
    match (args[0].as_str(), quirk.as_str()) {
        ("--version", _) => println!("codex-cli 9.9.9"),
        ("debug", "no catalog") => fail("error: unrecognized subcommand 'models'"),
        ("debug", _) => println!("{}", json!({"models": [{"slug": "a", "tool_mode": "code"}]})),
        ("app-server", "unknown setting") => fail("Error: unknown field `agents`"),
        // As npm's launcher does, it stays as the parent of the program that does the work.
        ("app-server", _) => drop(Command::new(link).arg("native").args(args).status().unwrap()),
        _ => StandIn { folder, quirk, threads: 0, held: None, answers: 0 }.serve(&args[1..]),
    }
}

struct StandIn {
    folder: PathBuf,
    quirk: String,
    threads: u32,
    /// A `turn/start` that has had no reply yet.
    held: Option<Value>,
    answers: usize,
}

impl StandIn {
    fn serve(&mut self, args: &[String]) {
        // Held until this process ends, which is how a test sees that it has.
        let alive = File::create(self.folder.join("alive")).unwrap();
        alive.lock_shared().unwrap();
        let environment: Value = env::vars().collect();
        let start = json!({"args": args, "env": environment, "cwd": env::current_dir().unwrap()});
        self.record(&json!({"method": "start", "params": start}));
        for line in io::stdin().lines() {
            let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
            self.record(&message);
            self.handle(&message);
        }
    }

    fn record(&self, message: &Value) {
        let log = File::options().create(true).append(true).open(self.folder.join("heard.jsonl"));
        log.unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn handle(&mut self, message: &Value) {
        let params = &message["params"];
        let Some(method) = message["method"].as_str() else {
            self.answers += 1;
            if self.answers == QUESTIONS.len() {
                answer(&self.held.take().unwrap(), "all declined");
            }
            return;
        };
        let result = match (method, self.quirk.as_str()) {
            ("initialize", "stuck at start") | ("thread/start", "stuck when ready") => hang(),
            ("initialize", _) => json!({"userAgent": "medialens/9.9.9 (test)"}),
            ("initialized", _) => return,
            ("config/read", "managed shell") => {
                json!({"config": {"features": {"shell_tool": true}}})
            }
            ("config/read", _) => json!({"config": {"mcp_servers": {"managed": {}}}}),
            ("configRequirements/read", "required shell") => {
                json!({"requirements": {"featureRequirements": {"shell_tool": true}}})
            }
            ("configRequirements/read", "required catalog") => {
                json!({"requirements": {"modelCatalogJson": "/etc/models.json"}})
            }
            ("account/read", "logged out") => json!({"account": null, "requiresOpenaiAuth": true}),
            ("account/read", _) => json!({"account": {"type": "chatgpt"}}),
            ("model/list", _) => self.models(&params["cursor"]),
            ("thread/start", quirk) => {
                let sources = Vec::from_iter((quirk == "instructions").then_some("AGENTS.md"));
                self.threads += 1;
                json!({"thread": {"id": self.threads.to_string()}, "instructionSources": sources})
            }
            ("turn/start", _) => return self.turn(message),
            ("turn/interrupt", _) => {
                end(message, json!({"status": "interrupted"}));
                json!({})
            }
            _ => json!({}),
        };
        reply(message, result);
    }

    fn models(&self, cursor: &Value) -> Value {
        let model = |name: &str, inputs: &[&str]| json!({"model": name, "inputModalities": inputs, "hidden": name == "hidden", "isDefault": name == self.quirk});
        let both = &["text", "image", "audio"];
        if cursor.is_null() {
            let data = [model("blind", &["text"]), model("mute", &["image"])];
            let more = (self.quirk != "no vision").then_some("2");
            return json!({"data": data, "nextCursor": more});
        }
        json!({"data": [model("hidden", both), model("first", both), model("second", both)]})
    }

    fn turn(&mut self, request: &Value) {
        let prompt = request["params"]["input"].as_array().unwrap().last().unwrap();
        let prompt = prompt["text"].as_str().unwrap();
        let started = || reply(request, json!({"turn": {"id": "turn"}}));
        match prompt {
            "wait" => started(),
            "hang" => {
                started();
                hang()
            }
            "die" => {
                started();
                fail("out of memory")
            }
            "too long" => {
                let data = json!({"input_error_code": "input_too_large"});
                println!(
                    "{}",
                    json!({"id": request["id"], "error": {"message": "long", "data": data}})
                );
            }
            "junk" => {
                io::stdout()
                    .write_all(b"\nnot json\n\xff\xfe\n7\n{\"id\":999}\n{\"method\":3}\n")
                    .unwrap();
                notify(&json!({"params": {"threadId": "other"}}), "turn/completed", json!({}));
                notify(request, "from/a/later/version", json!({}));
                answer(request, prompt);
            }
            "ask" => {
                self.held = Some(request.clone());
                // Among these ids is that of the request which is waiting for its reply.
                for (id, method) in (request["id"].as_u64().unwrap()..).zip(QUESTIONS) {
                    println!(
                        "{}",
                        json!({"id": id, "method": method, "params": {"threadId": "1"}})
                    );
                }
            }
            // A loop of tool calls, as either of the events that show it.
            "rawResponse/completed" | "thread/tokenUsage/updated" => {
                started();
                (0..50).for_each(|_| notify(request, prompt, json!({})));
            }
            "drop the image" => {
                started();
                let content = [json!({"type": "input_text", "text": "image content omitted"})];
                let item = json!({"role": "user", "content": content});
                notify(request, "rawResponseItem/completed", json!({"item": item}));
            }
            "retry, then fail" | "retry, then answer" => {
                let error = json!({"message": "Reconnecting", "additionalDetails": "reset"});
                notify(request, "error", json!({"willRetry": true, "error": error}));
                if prompt.ends_with("answer") {
                    notify(request, "model/rerouted", json!({"toModel": "other"}));
                    return answer(request, prompt);
                }
                started();
                let error = json!({"message": "busy", "codexErrorInfo": "serverOverloaded"});
                end(request, json!({"status": "failed", "error": error}));
            }
            "say nothing" => answer(request, " \n"),
            _ if prompt.starts_with("pair") => match self.held.take() {
                None => self.held = Some(request.clone()),
                Some(earlier) => {
                    answer(request, prompt);
                    answer(&earlier, earlier["params"]["input"][1]["text"].as_str().unwrap());
                }
            },
            _ => answer(request, prompt),
        }
    }
}

/// Ends the turn, and only then replies to the request that started it.
fn answer(request: &Value, text: &str) {
    let total = json!({"inputTokens": 100, "outputTokens": 10});
    notify(request, "thread/tokenUsage/updated", json!({"tokenUsage": {"total": total}}));
    let say = |text, phase| json!({"type": "agentMessage", "text": text, "phase": phase});
    let items =
        [say("draft", None), say(text, Some("final_answer")), say("aside", Some("commentary"))];
    end(request, json!({"status": "completed", "items": items}));
    reply(request, json!({"turn": {"id": "turn"}}));
}

fn end(request: &Value, turn: Value) {
    notify(request, "turn/completed", json!({"turn": turn}));
}

fn notify(request: &Value, method: &str, mut params: Value) {
    params["threadId"] = request["params"]["threadId"].clone();
    println!("{}", json!({"method": method, "params": params, "emittedAtMs": 1}));
}

fn reply(request: &Value, result: Value) {
    println!("{}", json!({"id": request["id"], "result": result}));
}

fn fail(message: &str) -> ! {
    eprintln!("WARNING: routine\n{message}");
    process::exit(1)
}

/// Reads nothing more, so not even the end of its input stops it.
fn hang() -> ! {
    loop {
        thread::park();
    }
}
