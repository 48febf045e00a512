//! One isolated, logged-in `codex app-server`, from its start to its end.

use std::time::Duration;

use medialens_plugin_api::{Error, ErrorKind, Host, LogLevel, Result, Value, json};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    failure,
    isolation::{self, IsolationConfig},
    models::Models,
    process::{CODEX_HOME, CodexProcess, WORK},
    rpc::Connection,
    settings::Settings,
};

/// How long Codex gets to react once a call has given up. Longer, and it is taken to be stuck.
pub(crate) const GRACE: Duration = Duration::from_secs(1);

/// How long it gets to exit. When idle it needs a tenth of this.
const EXIT_GRACE: Duration = Duration::from_millis(500);

/// Notifications that repeat every image, or come for every token.
const UNWANTED: [&str; 4] =
    ["item/started", "item/completed", "item/agentMessage/delta", "item/reasoning/textDelta"];

pub(crate) struct Server {
    pub version: String,
    /// Who pays, in words.
    pub account: &'static str,
    pub models: Models,
    pub connection: Connection,
    thread_config: Value,
    process: CodexProcess,
}

/// What `thread/start` answers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Started {
    thread: Identified,
    #[serde(default)]
    instruction_sources: Vec<Value>,
}

#[derive(Deserialize)]
struct Identified {
    id: String,
}

impl Server {
    pub fn start(settings: &Settings, key: Option<&str>, host: &Host) -> Result<Self> {
        let mut process = CodexProcess::new(settings.program()?)?;
        let (connection, version, thread_config) = match isolate(&mut process, settings, key, host)
        {
            Ok(isolated) => isolated,
            Err(error) if error.permanent || failure::gave_up(&error) => return Err(error),
            Err(error) => return Err(failure::not_isolated(&version(&process, host)?, &error)),
        };
        let account = log_in(&connection, settings, key, host)?;
        let models = Models::list(&connection, settings.base_url.is_some(), host)?;
        host.log(LogLevel::Info, &format!("started Codex {version}, {account}"));
        Ok(Self { version, account, models, connection, thread_config, process })
    }

    pub fn is_alive(&self) -> bool {
        self.connection.is_open()
    }

    /// Starts a thread that remembers nothing and is told nothing but `instructions`.
    pub fn start_thread(&self, model: &str, instructions: &str, host: &Host) -> Result<String> {
        let params = json!({
            "model": model,
            "cwd": self.process.path(WORK).to_string_lossy(),
            "ephemeral": true,
            "sandbox": "read-only",
            "approvalPolicy": "never",
            // Empty drops the coding prompt. Anything else would be sent twice.
            "baseInstructions": "",
            "developerInstructions": instructions,
            // Some models default to a dearer tier.
            "serviceTier": "default",
            "config": self.thread_config,
            // The only sign of a dropped image, or of a loop on an endpoint that reports no usage.
            "experimentalRawEvents": true,
        });
        let started: Started = self.call("thread/start", params, host)?;
        if let Some(source) = started.instruction_sources.first() {
            self.kill();
            let cause = format!("it adds the instructions in {source}");
            return Err(failure::not_isolated(&self.version, &cause));
        }
        Ok(started.thread.id)
    }

    /// Sends a request that Codex normally answers at once, and kills a Codex that never does.
    pub fn call<T: DeserializeOwned>(&self, method: &str, params: Value, host: &Host) -> Result<T> {
        let reply = self.connection.request(method, params);
        let result = reply.result(method, host);
        if result.as_ref().is_err_and(failure::gave_up) && reply.within(GRACE).next().is_none() {
            self.kill();
        }
        result
    }

    /// Ends it now. Its other turns fail as `unavailable`, so the host tries them on a new one.
    pub fn kill(&self) {
        self.process.kill();
        self.connection.close(EXIT_GRACE);
    }

    /// Adds what Codex wrote to stderr to an error that its death caused.
    pub fn explain(&self, error: Error) -> Error {
        explain(error, &self.connection, &self.process)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may be saving a refreshed token, so it is asked before the process is killed.
        self.connection.close(EXIT_GRACE);
    }
}

/// Starts Codex with the isolating configuration. Returns its version and the overrides for its
/// threads too.
fn isolate(
    process: &mut CodexProcess,
    settings: &Settings,
    key: Option<&str>,
    host: &Host,
) -> Result<(Connection, String, Value)> {
    let bundled = process.output(&["debug", "models", "--bundled"], host)?;
    let home = process.path(CODEX_HOME);
    let config = IsolationConfig::install(&home, settings, &bundled, key.is_some())?;
    let endpoint_key = key.filter(|_| settings.base_url.is_some());
    let connection = process.serve(endpoint_key.map(|key| (isolation::KEY_VARIABLE, key)))?;
    let call = |method, params| -> Result<Value> {
        connection.call(method, params, host).map_err(|error| explain(error, &connection, process))
    };

    let client = json!({"name": "medialens", "version": env!("CARGO_PKG_VERSION")});
    let capabilities = json!({"experimentalApi": true, "optOutNotificationMethods": UNWANTED});
    let greeting = call("initialize", json!({"clientInfo": client, "capabilities": capabilities}))?;
    connection.notify("initialized");
    let reported = &call("config/read", json!({}))?["config"];
    config.verify(reported, &call("configRequirements/read", Value::Null)?["requirements"])?;
    let thread_config = isolation::thread_config(reported);

    // As in `medialens/0.177.3 (Debian 12.0.0; x86_64)`.
    let version = greeting["userAgent"].as_str().and_then(|agent| agent.split(['/', ' ']).nth(1));
    Ok((connection, version.unwrap_or("of unknown version").into(), thread_config))
}

/// The version of a Codex that would not start.
fn version(process: &CodexProcess, host: &Host) -> Result<String> {
    let printed = process.output(&["--version"], host).map_err(|error| {
        if failure::gave_up(&error) {
            return error;
        }
        error
            .with_hint("reinstall Codex, or set `options.command` to its native program")
            .permanent()
    })?;
    Ok(failure::excerpt(String::from_utf8_lossy(&printed).trim_start_matches("codex-cli")))
}

/// Codex would send a turn while logged out, and retry it for seconds.
fn log_in(
    connection: &Connection,
    settings: &Settings,
    key: Option<&str>,
    host: &Host,
) -> Result<&'static str> {
    if settings.base_url.is_some() {
        return Ok("on a custom endpoint");
    }
    if let Some(key) = key {
        let login = json!({"type": "apiKey", "apiKey": key});
        connection.call::<Value>("account/login/start", login, host)?;
    }
    let state: Value = connection.call("account/read", json!({}), host)?;
    match state["account"]["type"].as_str() {
        Some("apiKey") => Ok("with an API key"),
        Some("chatgpt") => Ok("with a ChatGPT login"),
        None if state["requiresOpenaiAuth"] == true => {
            let message = match settings.login_file() {
                Some(file) => format!("Codex is not logged in: no login in {}", file.display()),
                None => "Codex did not take the API key".into(),
            };
            Err(Error::new(ErrorKind::Auth, message).with_hint(settings.auth_hint()))
        }
        _ => Ok("with a managed account"),
    }
}

fn explain(mut error: Error, connection: &Connection, process: &CodexProcess) -> Error {
    if error.kind == ErrorKind::Unavailable && !connection.is_open() {
        error.message = format!("{}: {}", error.message, process.stderr_excerpt());
    }
    error
}
