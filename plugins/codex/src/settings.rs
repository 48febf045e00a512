//! The options, and the program and credentials that they point at.

use std::{
    env,
    path::{Path, PathBuf},
};

use medialens_plugin_api::{Error, ErrorKind, Host, Options, Result, Value, json};
use serde::Deserialize;

/// Codex takes any word, but some are modes in disguise: `persistent` gives the model tools.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(Deserialize)]
struct RawSettings {
    command: Option<String>,
    codex_home: Option<String>,
    api_key_env: Option<String>,
    base_url: Option<String>,
    effort: Option<String>,
}

pub(crate) struct Settings {
    command: PathBuf,
    /// The user's own Codex folder, of which only the login is used.
    codex_home: PathBuf,
    api_key_env: Option<String>,
    pub base_url: Option<String>,
    pub effort: Option<String>,
}

impl Settings {
    pub fn schema() -> Value {
        let text = |about| json!({"description": about, "type": "string", "minLength": 1});
        json!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "command": text("the Codex program; default: `codex` on PATH"),
                "codex_home": text("the folder of the login; default: CODEX_HOME, else ~/.codex"),
                "api_key_env": text("the variable that holds an API key, used instead of a login"),
                "base_url": {
                    "description": "a custom Responses API endpoint, which never gets the login",
                    "type": "string",
                    "pattern": "^https?://",
                },
                "effort": {
                    "description": "how hard the model reasons; default: the model's own",
                    "enum": EFFORTS,
                },
            },
        })
    }

    pub fn read(options: &Options) -> Result<Self> {
        let RawSettings { command, codex_home, api_key_env, base_url, effort } = options.parse()?;
        let inherited = env::var_os("CODEX_HOME").filter(|home| !home.is_empty());
        let codex_home = codex_home.map(|home| options.path(&home)).or(inherited.map(Into::into));
        Ok(Self {
            command: options.program(command.as_deref().unwrap_or("codex")),
            codex_home: codex_home.unwrap_or_else(|| options.path("~/.codex")),
            api_key_env,
            base_url,
            effort,
        })
    }

    pub fn program(&self) -> Result<PathBuf> {
        medialens_process::find(&self.command).ok_or_else(|| {
            let is_bare = self.command.parent() == Some(Path::new(""));
            let place = if is_bare { " on PATH" } else { "" };
            let message = format!("there is no program `{}`{place}", self.command.display());
            Error::new(ErrorKind::Unavailable, message)
                .with_hint("run `npm install -g @openai/codex`, or set `options.command`")
                .permanent()
        })
    }

    /// The program, behind any link. npm's launcher can stay the same from one version to the next,
    /// so the manifest of its package counts too.
    pub fn files(&self) -> Vec<PathBuf> {
        match self.program().ok().and_then(|link| link.canonicalize().ok()) {
            Some(program) => vec![program.clone(), program.with_file_name("../package.json")],
            None => vec![self.command.clone()],
        }
    }

    /// The user's `auth.json`, unless a key or a custom endpoint takes its place.
    pub fn login_file(&self) -> Option<PathBuf> {
        let uses_login = self.api_key_env.is_none() && self.base_url.is_none();
        uses_login.then(|| self.codex_home.join("auth.json"))
    }

    pub fn api_key(&self, host: &Host) -> Result<Option<String>> {
        let Some(variable) = &self.api_key_env else { return Ok(None) };
        match host.secret(variable)? {
            Some(key) => Ok(Some(key.trim().into())),
            None => Err(Error::new(ErrorKind::Auth, format!("{variable} is not set"))
                .with_hint(self.auth_hint())),
        }
    }

    /// What to do when the credentials are missing or refused.
    pub fn auth_hint(&self) -> String {
        match (&self.api_key_env, &self.base_url) {
            (Some(variable), _) => format!("put a valid API key in {variable}"),
            (None, Some(_)) => "set `options.api_key_env` to the variable with the key".into(),
            (None, None) => "run `codex login`, or set `options.api_key_env` to use a key".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
    };

    use super::*;

    #[test]
    fn its_files_are_the_program_behind_a_link_and_the_manifest_of_its_package() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::create_dir_all(path("package/bin")).unwrap();
        fs::write(path("package/package.json"), "manifest").unwrap();
        fs::write(path("package/bin/codex.js"), "launcher").unwrap();
        fs::set_permissions(path("package/bin/codex.js"), PermissionsExt::from_mode(0o755))
            .unwrap();
        symlink("package/bin/codex.js", path("codex")).unwrap();
        let options = Options::new(json!({"command": "./codex"}), folder.path());
        let files = Settings::read(&options).unwrap().files();
        let contents = files.iter().map(|file| fs::read_to_string(file).unwrap());
        assert_eq!(Vec::from_iter(contents), ["launcher", "manifest"]);
    }
}
