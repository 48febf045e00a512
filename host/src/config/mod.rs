//! `plugins.toml`: which providers there are, and what goes where.

mod server;
mod settings;
mod source;

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use medialens_language::{Languages, Mistake};
pub use server::ServerSettings;
pub(crate) use settings::{ProviderSettings, Routes, Settings};
use source::Source;

use crate::{
    error::{self, Error, Result},
    folders, text,
};

/// The configuration. The default is that of a user who has written none.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) settings: Settings,
    source: Source,
    base_dir: PathBuf,
    /// The text of each file that `languages` names, and all languages with those, if it names any.
    pub(crate) language_files: Vec<String>,
    pub(crate) languages: Option<Arc<Languages>>,
}

impl Config {
    /// Reads the file that `MEDIALENS_CONFIG` names, else `plugins.toml` in the user's
    /// configuration folder if there is one. The working directory is never searched.
    pub fn load() -> Result<Self> {
        match env::var_os("MEDIALENS_CONFIG").filter(|path| !path.is_empty()) {
            Some(path) if Path::new(&path).exists() => Self::from_file(path),
            Some(path) => Self::from_file(path).map_err(|cause| cause.context("MEDIALENS_CONFIG")),
            // A link that leads nowhere is a mistake, and not the same as having no file.
            None => folders::config_file()
                .filter(|path| path.symlink_metadata().is_ok())
                .map_or_else(|| Ok(Self::default()), Self::from_file),
        }
    }

    /// Reads this file. Relative paths in it start from its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let toml = text::read(path).map_err(|cause| cause.context(path.display()))?;
        let absolute = std::path::absolute(path).map_err(error::config)?;
        Self::parse(Source::new(Some(path), toml), absolute.parent().unwrap_or(&absolute))
    }

    /// Reads TOML text. Relative paths in it start from `base_dir`.
    pub fn from_toml(toml: &str, base_dir: impl AsRef<Path>) -> Result<Self> {
        Self::parse(Source::new(None, toml.into()), base_dir.as_ref())
    }

    fn parse(source: Source, base_dir: &Path) -> Result<Self> {
        let mut config = Self {
            settings: source.deserialize()?,
            source,
            base_dir: base_dir.into(),
            ..Self::default()
        };
        config.read_languages()?;
        let expanded = |key, typed: &Option<PathBuf>| {
            let path =
                typed.as_ref().map(|path| config.expand(&path.to_string_lossy())).transpose();
            path.map_err(|cause| config.locate(&["server", key], cause))
        };
        let ServerSettings { corrections, lessons, .. } = &config.settings.server;
        let paths = (expanded("corrections", corrections)?, expanded("lessons", lessons)?);
        (config.settings.server.corrections, config.settings.server.lessons) = paths;
        Ok(config)
    }

    fn read_languages(&mut self) -> Result<()> {
        let read = |name: &String| {
            let text =
                self.expand(name).and_then(|path| text::read(&path).map_err(|it| it.context(name)));
            text.map_err(|cause| self.locate(&["languages", name], cause))
        };
        let files = self.settings.languages.iter().map(read).collect::<Result<Vec<_>>>()?;
        let explain = |(at, mistake): (usize, Mistake)| {
            error::config(mistake.message)
                .context(format!("{}:{}", self.settings.languages[at], mistake.line))
        };
        let languages = (!files.is_empty()).then(|| Languages::with(&files).map_err(explain));
        (self.languages, self.language_files) = (languages.transpose()?, files);
        Ok(())
    }

    /// Points a provider at another server, as its option `base_url` does.
    ///
    /// This is no setting of a [`Job`](crate::Job), since a job may come from a stranger.
    #[must_use]
    pub fn with_base_url(mut self, provider: &str, url: &str) -> Self {
        let settings = self.settings.providers.entry(provider.into()).or_default();
        settings.options.insert("base_url".into(), url.into());
        self
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.source.path()
    }

    /// The `[server]` table.
    pub fn server(&self) -> &ServerSettings {
        &self.settings.server
    }

    /// The providers that are on a route or have a table, each with the routes that it is on. A
    /// stranger should get to name no other.
    pub fn providers(&self) -> BTreeMap<&str, Vec<&'static str>> {
        let tables = self.settings.providers.keys().map(|name| (name.as_str(), Vec::new()));
        let mut all = BTreeMap::from_iter(tables);
        for (route, names) in self.settings.routes.in_effect() {
            names.into_iter().for_each(|name| all.entry(name).or_default().push(route));
        }
        all
    }

    /// Whether `sandbox.allowed_dirs` is set. If not, the sandbox is the working directory.
    pub fn has_allowed_dirs(&self) -> bool {
        self.settings.sandbox.allowed_dirs.is_some()
    }

    pub(crate) fn base_dir(&self) -> &Path {
        &self.base_dir
    }

    /// Puts the file and line of the setting at `keys` in front of an error.
    pub(crate) fn locate(&self, keys: &[&str], error: Error) -> Error {
        self.source.locate(keys, error)
    }

    /// The folders searched for plugins, first to last.
    pub(crate) fn plugin_dirs(&self) -> Result<Vec<PathBuf>> {
        let expand =
            |dir: &String| self.expand(dir).map_err(|cause| self.locate(&["plugin_dirs"], cause));
        let mut dirs = self.settings.plugin_dirs.iter().map(expand).collect::<Result<Vec<_>>>()?;
        dirs.extend(folders::user_plugins().ok());
        dirs.extend(folders::bundled_plugins());
        Ok(dirs)
    }

    /// A model's name, or the folder that it names when it is written as a path or lies beside
    /// the file.
    pub(crate) fn model(&self, name: &str) -> String {
        let is_path = |path: &PathBuf| {
            let mut files = path.read_dir().into_iter().flatten().flatten().map(|file| file.path());
            name.starts_with(['.', '~', '$'])
                || files.any(|it| {
                    it.ends_with("config.json") || it.extension() == Some("onnx".as_ref())
                })
        };
        self.expand(name)
            .ok()
            .filter(is_path)
            .map_or(name.into(), |path| path.display().to_string())
    }

    fn expand(&self, path: &str) -> Result<PathBuf> {
        let expanded = shellexpand::full(path).map_err(|cause| {
            error::config(format!("the variable {} is not set", cause.var_name))
        })?;
        Ok(self.base_dir.join(&*expanded))
    }
}
