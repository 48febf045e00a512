//! Runs Codex in its private folders.

use std::{
    env,
    fs::{self, File},
    io,
    path::PathBuf,
    process::{Command, Stdio},
    sync::{Mutex, PoisonError},
};

use medialens_plugin_api::{Error, ErrorKind, Host, Result};
use medialens_process::{Child, Failure, Folder};

use crate::{failure, rpc::Connection};

/// All that Codex gets of the user's environment: how to find Node, and how to reach the network.
const INHERITED: &str = "PATH HTTPS_PROXY https_proxy HTTP_PROXY http_proxy ALL_PROXY all_proxy \
    NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR CODEX_CA_CERTIFICATE";

/// Far more than its list of models takes.
const MAX_OUTPUT_BYTES: usize = 64 << 20;

const LOG: &str = "stderr";
/// What Codex sees as `CODEX_HOME`, `HOME`, `TMPDIR` and its working directory.
pub(crate) const CODEX_HOME: &str = "codex";
const HOME: &str = "home";
const TMP: &str = "tmp";
pub(crate) const WORK: &str = "work";

/// Dropping it kills the app server and removes the folders.
pub(crate) struct CodexProcess {
    program: PathBuf,
    server: Mutex<Option<Child>>,
    /// Removing it follows no link, so the user's login stays.
    folder: Folder,
}

impl CodexProcess {
    pub fn new(program: PathBuf) -> Result<Self> {
        let folder = Folder::new().map_err(failure::folder)?;
        for name in [CODEX_HOME, HOME, TMP, WORK] {
            fs::create_dir(folder.path().join(name)).map_err(failure::folder)?;
        }
        Ok(Self { program, server: Mutex::default(), folder })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a short command to its end. One that fails is `unavailable`.
    pub fn output(&self, args: &[&str], host: &Host) -> Result<Vec<u8>> {
        let check = || host.check().map(drop);
        let said = match medialens_process::output(self.command(args), MAX_OUTPUT_BYTES, check) {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) => error_lines(&output.stderr),
            Err(Failure::TooMuchOutput) => "it prints without end".into(),
            Err(Failure::NotStarted(cause) | Failure::Broken(cause)) => {
                return Err(self.cannot_run(&cause));
            }
            Err(Failure::Stopped(error)) => return Err(error),
        };
        let message = format!("`codex {}` failed: {said}", args.join(" "));
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    /// Starts the app server, with one more variable in its environment if need be.
    pub fn serve(&mut self, variable: Option<(&str, &str)>) -> Result<Connection> {
        let pipe = || io::pipe().map_err(|cause| self.cannot_run(&cause));
        let ((stdin, requests), (replies, stdout)) = (pipe()?, pipe()?);
        let log = File::create(self.path(LOG)).map_err(failure::folder)?;
        // Without the flag, a setting that Codex cannot read makes it run on its defaults.
        let mut command = self.command(&["app-server", "--strict-config"]);
        command.envs(variable).stdin(stdin).stdout(stdout).stderr(log);
        self.server = Some(Child::spawn(command).map_err(|cause| self.cannot_run(&cause))?).into();
        Ok(Connection::new(replies, requests))
    }

    /// What the app server wrote to stderr about its failure.
    pub fn stderr_excerpt(&self) -> String {
        error_lines(&fs::read(self.path(LOG)).unwrap_or_default())
    }

    pub fn kill(&self) {
        *self.server.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn command(&self, args: &[&str]) -> Command {
        let inherited = |name| Some((name, env::var_os(name)?));
        let mut command = Command::new(&self.program);
        command
            .args(args)
            .current_dir(self.path(WORK))
            .env_clear()
            .envs(INHERITED.split_whitespace().filter_map(inherited))
            .env("CODEX_HOME", self.path(CODEX_HOME))
            .env("HOME", self.path(HOME))
            .env("TMPDIR", self.path(TMP))
            .stdin(Stdio::null());
        command
    }

    fn cannot_run(&self, cause: &io::Error) -> Error {
        let message = format!("cannot run `{}`: {cause}", self.program.display());
        Error::new(ErrorKind::Unavailable, message).permanent()
    }
}

/// Leaves out Codex's routine warnings and its log, whose lines open with a colour or a date.
fn error_lines(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let is_routine = |line: &&str| ["WARNING", "\x1b", "20"].iter().any(|s| line.starts_with(s));
    let said: Vec<&str> = stderr.lines().filter(|line| !is_routine(line)).collect();
    failure::excerpt(&said.join(" "))
}
