//! What the tests share: a private home for the binary, loopback servers and small fixtures.

pub mod media;
pub mod pdf;
pub mod pictures;
pub mod running;
pub mod server;
pub mod stand_in;
pub mod workbook;

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    thread,
};

use serde_json::Value;
use tempfile::TempDir;

/// The root of the project.
pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The path of an input in a folder of `tests/cases`.
pub fn case(folder: &str, name: &str) -> String {
    project().join("tests/cases").join(folder).join(name).display().to_string()
}

/// A file or folder of the public corpus, for tests marked `#[ignore = "needs the corpus"]`.
pub fn corpus(path: &str) -> PathBuf {
    let root = env::var_os("MEDIALENS_TEST_CORPUS")
        .map_or(project().join("../shared/corpus"), PathBuf::from);
    assert!(root.is_dir(), "no corpus at {}; set MEDIALENS_TEST_CORPUS", root.display());
    root.join(path)
}

/// The shared library that Cargo built for a crate that the host depends on.
pub fn library(crate_name: &str) -> PathBuf {
    let name = format!("{}{crate_name}{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    env::current_exe().unwrap().with_file_name(name)
}

/// A home folder with its own configuration, cache and plugins, and `work/` to run in.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.root().join("work")).unwrap();
        home
    }

    pub fn with_local() -> Self {
        let home = Self::new();
        home.install("medialens_plugin_local");
        home
    }

    /// For tests marked `#[ignore = "needs the OCR model"]`.
    pub fn with_ocr_model(self) -> Self {
        let model = std::env::var("MEDIALENS_TEST_OCR_MODEL").unwrap();
        self.config(format!("providers.ppocr.model = {model:?}"));
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// A path in the working directory.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join("work").join(name)
    }

    /// Writes a file in the working directory, with the folders that it needs.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes the user's `plugins.toml`.
    pub fn config(&self, toml: impl AsRef<[u8]>) -> &Self {
        self.write(self.root().join(".config/medialens/plugins.toml"), toml);
        self
    }

    /// The user's plugin folder.
    pub fn plugin_dir(&self) -> PathBuf {
        let folder = self.root().join(".local/share/medialens/plugins");
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Puts a crate's library into the user's plugin folder.
    pub fn install(&self, crate_name: &str) -> PathBuf {
        let library = library(crate_name);
        let installed = self.plugin_dir().join(library.file_name().unwrap());
        std::os::unix::fs::symlink(library, &installed).unwrap();
        installed
    }

    /// The binary, with nothing of the developer's environment but `PATH`.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_medialens"));
        command.args(args).current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.root()).env("PATH", env::var_os("PATH").unwrap_or_default());
        // No test may reach the real hub by accident.
        command.env("HF_HUB_OFFLINE", "1");
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    pub fn run_with_stdin(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        // The binary may refuse the input before it has read all of it.
        thread::spawn(move || stdin.write_all(&input).ok());
        child.wait_with_output().unwrap().into()
    }
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that stderr holds each of these.
    #[track_caller]
    pub fn says(self, expected: &[&str]) -> Self {
        for text in expected {
            assert!(self.stderr.contains(text), "expected {text:?} in {self:#?}");
        }
        self
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in {self:#?}"))
    }

    /// Stdout as JSON Lines.
    #[track_caller]
    pub fn records(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
