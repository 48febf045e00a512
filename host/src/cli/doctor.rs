//! `doctor`.

use clap::Args;
use futures_util::future::join_all;
use medialens_plugin_api::{Output, Task};
use serde_json::json;

use super::{Exit, Session};
use crate::{
    Job,
    dispatch::{Model, Providers},
    error::{self, Result},
    run::program,
};

/// The optional programs, and what each adds.
const PROGRAMS: &[(&str, &str)] = &[
    ("tesseract", "OCR, for evidence and for a more accurate `local`"),
    ("ffmpeg", "frames from video"),
    ("vips", "image formats that are not built in"),
    #[cfg(target_os = "macos")]
    ("sips", "image formats that are not built in"),
];

#[derive(Args)]
pub(super) struct Doctor {
    /// Check only this provider
    #[arg(short, long, value_name = "NAME")]
    provider: Option<String>,
}

impl Doctor {
    /// Fails only for a provider that the user has named, by the flag or in the configuration.
    pub async fn run(self, session: &Session) -> Result<Exit> {
        // The job names no provider, so that every library is tried in a worker first.
        let host = session.host(session.builder()?, &Job::describe())?;
        let (providers, console) = (&host.0.providers, &session.console);
        self.provider.as_deref().map(|name| providers.origin(name)).transpose()?;
        let settings = &providers.config.settings;
        if !session.json {
            let file =
                providers.config.path().map_or("none".into(), |path| path.display().to_string());
            console.print(&format!("configuration: {file}\n\nproviders:"))?;
        }

        let names = self
            .provider
            .as_deref()
            .map_or_else(|| Vec::from_iter(providers.names()), |name| vec![name]);
        let mut failures = 0;
        for (name, outcome) in
            names.iter().zip(join_all(names.iter().map(|name| ready(providers, name))).await)
        {
            let is_named = self.provider.is_some()
                || settings.providers.contains_key(*name)
                || settings.routes.entries().any(|(_, routed)| routed == *name);
            failures += usize::from(is_named && outcome.is_err());
            match (outcome, session.json) {
                (Ok(detail), true) => {
                    console.print_json(&json!({"provider": name, "status": "ok", "detail": detail}))
                }
                (Err(error), true) => console.print_json(
                    &json!({"provider": name, "status": "error", "error": error::settled(error)}),
                ),
                (Ok(detail), false) => {
                    console.print(format!("  {name:12} ready      {detail}").trim_end())
                }
                (Err(error), false) => {
                    let hint = error
                        .hint
                        .as_ref()
                        .map(|hint| format!("\n{:26}{hint}", ""))
                        .unwrap_or_default();
                    console.print(&format!("  {name:12} not ready  {error}{hint}"))
                }
            }?;
        }

        if !session.json {
            console.print("\noptional programs:")?;
        }
        for (name, purpose) in PROGRAMS {
            let path = program::find(name).map(|path| path.display().to_string());
            match (&path, session.json) {
                (_, true) => {
                    console.print_json(&json!({"program": name, "path": path, "purpose": purpose}))
                }
                (Some(path), false) => console.print(&format!("  {name:12} found      {path}")),
                (None, false) => {
                    console.print(&format!("  {name:12} not found  it would add {purpose}"))
                }
            }?;
        }
        session.check_not_interrupted()?;
        Ok(Exit::after(failures))
    }
}

async fn ready(providers: &Providers, name: &str) -> Result<String> {
    let provider = providers.get(name)?;
    let tasks = provider
        .manifest
        .tasks
        .iter()
        .map(|offer| offer.task)
        .filter(|task| *task != Task::Unknown);
    let models = tasks.map(|task| Model::of(&provider, &Job::new(task, Output::Text)));
    let model =
        models.reduce(Result::or).ok_or_else(|| error::plugin_failed("it offers no task"))??;
    provider.ready(&model).await
}
