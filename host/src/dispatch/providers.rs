//! All providers, opened when first needed, and the route that a job takes through them.

use std::{collections::BTreeSet, sync::Arc};

use medialens_plugin_api::{Alias, Manifest, MediaKind, Task};
use tokio::sync::OnceCell;

use super::{Environment, Model, provider::Provider, remembered::Remembered};
use crate::{
    config::Routes,
    error::{self, Error, ErrorKind, Result},
    job::Job,
};

pub(crate) struct Providers {
    pub env: Environment,
    opened: Remembered<String, Arc<Provider>>,
    /// By the plugin's id.
    pub(super) aliases: Remembered<String, Arc<[Alias]>>,
    manifests: OnceCell<Vec<(String, Manifest)>>,
}

/// One step of a route. A provider that is broken stays in it, so that the record can say why.
pub(crate) struct Candidate {
    pub name: String,
    pub model: Result<Model>,
}

impl Providers {
    pub fn new(env: Environment) -> Self {
        Self {
            // Only names that exist get in.
            opened: Remembered::new(usize::MAX, env.failure_memory),
            aliases: Remembered::new(usize::MAX, env.failure_memory),
            manifests: OnceCell::new(),
            env,
        }
    }

    /// The configured providers, and every plugin under its own id.
    pub fn names(&self) -> BTreeSet<&str> {
        let ids = self.env.registry.plugins.iter().map(|origin| origin.id.as_str());
        self.env.config.settings.providers.keys().map(String::as_str).chain(ids).collect()
    }

    /// Finds the mistakes in the configuration before anything is called. A plugin is loaded for
    /// this only if the user has named it and the job may come to it.
    pub async fn check(&self, job: &Job) -> Result<()> {
        let settings = &self.env.config.settings;
        for name in settings.providers.keys() {
            self.origin(name).await?;
        }
        for (route, name) in settings.routes.entries() {
            self.origin(name)
                .await
                .map_err(|cause| self.env.config.locate(&["routes", route, name], cause))?;
        }
        if let Some(name) = &job.provider {
            return refuse_mistake(self.open(name, false).await, job).await;
        }
        // The job's own model may suit one route and be unknown on another.
        let job = Job { model: None, ..job.clone() };
        let mut reachable = Vec::from_iter(settings.routes.entries().map(|(_, name)| name));
        reachable
            .extend(settings.providers.contains_key(Routes::DEFAULT).then_some(Routes::DEFAULT));
        for name in reachable {
            refuse_mistake(self.get(name).await, &job).await?;
        }
        Ok(())
    }

    /// A job may never need a provider that is only on a route, and must not die of loading it. So
    /// its library is tried in a worker first.
    pub async fn get(&self, name: &str) -> Result<Arc<Provider>> {
        self.open(name, true).await
    }

    async fn open(&self, name: &str, tries_in_worker: bool) -> Result<Arc<Provider>> {
        let (origin, settings) = self.resolve(name).await?;
        let open = async {
            if tries_in_worker && origin.path.is_some() && !settings.isolate {
                self.env.survey(origin).await.map_err(|cause| cause.context(origin.place()))?;
            }
            Provider::open(name, origin, settings, &self.env).await.map(Arc::new)
        };
        self.opened.get(name.into(), Box::pin(open)).await
    }

    /// The providers that can do `job` on these kinds of media, in the order to try them.
    pub async fn route(&self, job: &Job, kinds: &[MediaKind]) -> Result<Vec<Candidate>> {
        let routes = &self.env.config.settings.routes;
        let leading =
            kinds.iter().find(|kind| **kind != MediaKind::Text).unwrap_or(&MediaKind::Text);
        let names = job.provider.as_deref().map_or_else(|| routes.of(*leading), |name| vec![name]);
        let mut route = self.capable(&names, job, kinds).await;
        // A route of transcribers cannot extract, and a video's route may not transcribe.
        let second_choice = match (job.task(), leading) {
            _ if !route.is_empty() || job.provider.is_some() => None,
            (Task::Transcribe, _) => Some(MediaKind::Audio),
            (_, MediaKind::Audio) => Some(MediaKind::Text),
            _ => None,
        };
        if let Some(kind) = second_choice {
            route = self.capable(&routes.of(kind), job, kinds).await;
        }
        if route.is_empty() {
            return Err(self.nobody_can(&names, job.task(), kinds).await);
        }
        Ok(route)
    }

    /// The providers to try for OCR. A build without the default one has none.
    pub async fn ocr_route(&self, job: &Job) -> Vec<Candidate> {
        let mut route = Vec::new();
        for name in self.env.config.settings.routes.ocr().into_iter().filter(|it| self.has(it)) {
            let model = async {
                let provider = self.get(name).await?;
                let offer = provider.manifest.capability(Task::Ocr);
                offer.ok_or_else(|| error::unsupported("it does no OCR"))?;
                Model::of(provider, job).await
            };
            route.push(Candidate { name: name.into(), model: model.await });
        }
        route
    }

    pub fn has(&self, name: &str) -> bool {
        self.env.config.settings.providers.contains_key(name)
            || self.env.registry.find(name).is_some()
    }

    async fn capable(&self, names: &[&str], job: &Job, kinds: &[MediaKind]) -> Vec<Candidate> {
        let mut route = Vec::new();
        for name in names {
            let model = match self.get(name).await {
                Ok(provider) if !serves(&provider.manifest, job.task(), kinds) => continue,
                Ok(provider) => Model::of(provider, job).await.map(|it| it.for_inputs(kinds)),
                Err(error) => Err(error),
            };
            let declined = model.as_ref().is_err_and(|error| error.kind == ErrorKind::Unsupported);
            // A provider that was named gets to say why it declines.
            if !declined || job.provider.is_some() {
                route.push(Candidate { name: (*name).into(), model });
            }
        }
        route
    }

    async fn nobody_can(&self, tried: &[&str], task: Task, kinds: &[MediaKind]) -> Error {
        let survey_all = async {
            let mut manifests = Vec::new();
            for name in self.names() {
                if let Ok(manifest) =
                    async { self.env.survey(self.origin(name).await?).await }.await
                {
                    manifests.push((name.to_owned(), manifest));
                }
            }
            manifests
        };
        let manifests = self.manifests.get_or_init(|| survey_all).await;
        let able = manifests.iter().filter(|(name, manifest)| {
            !tried.contains(&name.as_str()) && serves(manifest, task, kinds)
        });
        let able: Vec<&str> = able.map(|(name, _)| name.as_str()).collect();
        let kinds: BTreeSet<String> = kinds.iter().map(MediaKind::to_string).collect();
        let (tried, kinds) = (tried.join("`, `"), Vec::from_iter(kinds).join(" and "));
        let others = match able.as_slice() {
            [] => "nor can any other provider".into(),
            able => format!("these can: `{}`", able.join("`, `")),
        };
        error::unsupported(format!("`{tried}` cannot {task} {kinds} input; {others}"))
    }
}

/// Fails for a mistake of the user's. A plugin that is broken is for the records to report.
async fn refuse_mistake(opened: Result<Arc<Provider>>, job: &Job) -> Result<()> {
    let outcome = match opened {
        Ok(provider) if provider.manifest.capability(job.task()).is_some() => {
            let context = format!("provider `{}`", provider.name);
            Model::of(provider, job).await.map(drop).map_err(|cause| cause.context(context))
        }
        opened => opened.map(drop),
    };
    outcome.or_else(|error| if error.kind == ErrorKind::Config { Err(error) } else { Ok(()) })
}

/// Whether the host can turn each of these kinds into something that the plugin takes.
fn serves(manifest: &Manifest, task: Task, kinds: &[MediaKind]) -> bool {
    use MediaKind::{Audio, Document, Image, Text, Video};
    let Some(capability) = manifest.capability(task) else { return false };
    kinds.iter().all(|kind| {
        let forms: &[MediaKind] = match (task, kind) {
            (Task::Transcribe, Audio | Video) => &[Audio],
            (Task::Transcribe, _) => &[],
            (_, Document) => &[Document, Image, Text],
            (_, Audio) => &[Audio, Text],
            (_, Video) => &[Video, Image],
            _ => std::slice::from_ref(kind),
        };
        forms.iter().any(|form| capability.kinds.contains(form))
    })
}
