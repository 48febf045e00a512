//! Which providers and programs could be used, found without spending a token.

use std::path::PathBuf;

use futures_util::future::join_all;
use serde::Serialize;

use super::Call;
use crate::{
    dispatch::Model,
    error::{self, Result},
    job::Job,
    run::program,
};

const PROGRAMS: &[(&str, &str)] = &[
    ("tesseract", "OCR for the scripts that `ppocr` lacks, and where its model cannot be had"),
    ("ffmpeg", "frames from video"),
    ("vips", "image formats that are not built in"),
    #[cfg(target_os = "macos")]
    ("sips", "image formats that are not built in"),
];

/// Whether a call to a provider could succeed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Readiness {
    /// Its name.
    pub provider: String,
    /// Whether it is on a route or has a table in the configuration.
    pub is_configured: bool,
    /// A line about its state, or an error whose hint says what to do.
    pub outcome: Result<String>,
}

/// An outside program that adds to what medialens can do.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OptionalProgram {
    /// Its name.
    pub program: &'static str,
    /// Where it is, if it is installed.
    pub path: Option<PathBuf>,
    /// What it adds.
    pub purpose: &'static str,
}

impl OptionalProgram {
    /// Looks for each on `PATH`.
    pub fn all() -> Vec<Self> {
        let find = |&(program, purpose)| Self { program, path: program::find(program), purpose };
        PROGRAMS.iter().map(find).collect()
    }
}

impl Call {
    /// Asks one provider, or all, whether it is ready. Fails only for a name that is unknown.
    ///
    /// The server behind a plugin's alias is called only if it is named here or in the
    /// configuration. Otherwise an outcome that depends on that server is `denied`.
    pub async fn readiness(&self, provider: Option<&str>) -> Result<Vec<Readiness>> {
        let providers = &self.stages.providers;
        let names = match provider {
            Some(name) => providers.origin(name).await.map(|_| [name.to_owned()].into())?,
            None => providers.names_with_aliases().await,
        };
        let (settings, mut all) = (&providers.env.config.settings, Vec::new());
        for name in names {
            let is_configured = settings.providers.contains_key(&name)
                || settings.routes.entries().any(|(_, routed)| routed == name);
            let may_call = is_configured || provider.is_some() || providers.has(&name);
            all.push(self.spawn(&Job::describe(), move |call, _| async move {
                let outcome = call.ready(&name, may_call).await.map_err(error::settled);
                Readiness { provider: name, is_configured, outcome }
            }));
        }
        Ok(join_all(all).await)
    }

    async fn ready(&self, name: &str, may_call: bool) -> Result<String> {
        let first_model = async {
            let provider = self.stages.providers.get(name).await?;
            let mut model = Err(error::plugin_failed("it offers no task"));
            for offer in &provider.manifest.tasks {
                if let Some(job) = Job::for_task(offer.task).filter(|_| model.is_err()) {
                    model = Model::of(provider.clone(), &job).await;
                }
            }
            model
        };
        let model = self.scope.within(first_model).await?;
        if may_call { model.ready(&self.scope).await } else { model.ready_offline().await }
    }
}
