//! Runs Codex in its private folders, in a process group that cannot outlive the host.

use std::{
    env,
    fs::{self, File},
    io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use medialens_plugin_api::{Error, ErrorKind, Host, Result};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{
    failure,
    folder::{self, Folder},
    rpc::Connection,
};

/// All that Codex gets of the user's environment: how to find Node, and how to reach the network.
const INHERITED: &str = "PATH HTTPS_PROXY https_proxy HTTP_PROXY http_proxy ALL_PROXY all_proxy \
    NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR CODEX_CA_CERTIFICATE";

/// Waits for the end of a pipe that only the host holds, then kills its own group.
///
/// A parent-death signal would not do: it is Linux's alone, it fires when the spawning thread ends,
/// and it would reach npm's launcher but not the program that the launcher starts.
const WATCHDOG: &str = "read -r _; kill -s KILL 0";

const STDOUT: &str = "stdout";
const STDERR: &str = "stderr";

/// Dropping it kills every process in it and removes the folders.
pub(crate) struct Group {
    program: PathBuf,
    /// Leads the group. It is reaped last, so until then the group's id cannot be reused.
    watchdog: Child,
    members: Vec<Child>,
    pub folder: Folder,
}

impl Group {
    pub fn new(program: PathBuf) -> Result<Self> {
        let folder = Folder::create().map_err(failure::folder)?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| cannot_run("/bin/sh", &cause))?;
        Ok(Self { program, watchdog, members: Vec::new(), folder })
    }

    /// Runs a short command to its end. One that fails is `unavailable`.
    pub fn output(&mut self, args: &[&str], host: &Host) -> Result<Vec<u8>> {
        let path = self.folder.path(STDOUT);
        let stdout = File::create(&path).map_err(failure::folder)?;
        let child = self.spawn(args, None, Stdio::null(), stdout.into())?;
        let succeeded = loop {
            host.check()?;
            match child.try_wait() {
                Ok(None) => thread::sleep(Duration::from_millis(5)),
                Ok(Some(status)) => break status.success(),
                Err(_) => break false,
            }
        };
        if !succeeded {
            let message = format!("`codex {}` failed: {}", args.join(" "), self.last_words());
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        fs::read(path).map_err(failure::folder)
    }

    /// Starts the app server, with one more variable in its environment if need be.
    pub fn serve(&mut self, variable: Option<(&str, &str)>) -> Result<Connection> {
        let pipe = || io::pipe().map_err(|cause| cannot_run("codex", &cause));
        let ((stdin, requests), (replies, stdout)) = (pipe()?, pipe()?);
        // Without the flag, a setting that Codex cannot read makes it run on its defaults.
        self.spawn(&["app-server", "--strict-config"], variable, stdin.into(), stdout.into())?;
        Ok(Connection::new(replies, requests))
    }

    /// What the latest command wrote to stderr about its failure.
    pub fn last_words(&self) -> String {
        let log = fs::read(self.folder.path(STDERR)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        // Codex's routine warnings and its log, whose lines open with a colour or a date.
        let is_routine =
            |line: &&str| ["WARNING", "\x1b", "20"].iter().any(|s| line.starts_with(s));
        let said: Vec<&str> = log.lines().filter(|line| !is_routine(line)).collect();
        failure::excerpt(&said.join(" "))
    }

    pub fn kill(&self) {
        // It fails only when nobody is left.
        let _ = kill_process_group(Pid::from_child(&self.watchdog), Signal::KILL);
    }

    fn spawn(
        &mut self,
        args: &[&str],
        variable: Option<(&str, &str)>,
        stdin: Stdio,
        stdout: Stdio,
    ) -> Result<&mut Child> {
        let inherited = |name| Some((name, env::var_os(name)?));
        let child = Command::new(&self.program)
            .args(args)
            .current_dir(self.folder.path(folder::WORK))
            .env_clear()
            .envs(INHERITED.split_whitespace().filter_map(inherited))
            .envs(variable)
            .env("CODEX_HOME", self.folder.path(folder::CODEX_HOME))
            .env("HOME", self.folder.path(folder::HOME))
            .env("TMPDIR", self.folder.path(folder::TMP))
            .process_group(self.watchdog.id().cast_signed())
            .stdin(stdin)
            .stdout(stdout)
            .stderr(File::create(self.folder.path(STDERR)).map_err(failure::folder)?)
            .spawn()
            .map_err(|cause| cannot_run(&self.program.to_string_lossy(), &cause))?;
        Ok(self.members.push_mut(child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        for child in self.members.iter_mut().chain([&mut self.watchdog]) {
            // A member may have left the group.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn cannot_run(program: &str, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("cannot run `{program}`: {cause}")).permanent()
}
