//! All providers, opened when first needed, and the route that a job takes through them.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use medialens_plugin_api::{Manifest, MediaKind, Task, abi::wire};

use super::{Model, Provider, quick};
use crate::{
    Config, Job,
    config::{ProviderSettings, Routes},
    error::{self, ErrorKind, Result},
    plugin::Order,
    plugin::{Origin, Registry, SharedServices},
    run::worker::Pool,
    text,
};

pub(crate) struct Providers {
    pub config: Config,
    pub registry: Registry,
    pub shared: Arc<SharedServices>,
    pub worker: Option<PathBuf>,
    pub cancelled: crate::run::Scope,
    /// How long a provider is left out after `auth` or `quota`.
    pub(super) outage: Duration,
    opened: Mutex<HashMap<String, Result<Arc<Provider>>>>,
    manifests: OnceLock<Vec<(String, Manifest)>>,
}

/// One step of a route. A provider that is broken stays in it, so that the record can say why.
pub(crate) struct Candidate {
    pub name: String,
    pub model: Result<Arc<Model>>,
}

impl Providers {
    pub fn new(
        config: Config,
        registry: Registry,
        shared: SharedServices,
        worker: Option<PathBuf>,
        cancelled: crate::run::Scope,
        outage: Duration,
    ) -> Self {
        let (shared, opened, manifests) = (Arc::new(shared), Mutex::default(), OnceLock::new());
        Self { config, registry, shared, worker, cancelled, outage, opened, manifests }
    }

    /// The configured providers, and every plugin under its own id.
    pub fn names(&self) -> BTreeSet<&str> {
        let ids = self.registry.plugins.iter().map(|origin| origin.id.as_str());
        self.config.settings.providers.keys().map(String::as_str).chain(ids).collect()
    }

    /// Finds the mistakes in the configuration before anything is called. A plugin is loaded for
    /// this only if the user has named it and the job may come to it.
    pub fn check(&self, job: &Job) -> Result<()> {
        let settings = &self.config.settings;
        for name in settings.providers.keys() {
            self.origin(name)?;
        }
        for (route, name) in settings.routes.entries() {
            self.origin(name)
                .map_err(|cause| self.config.locate(&["routes", route, name], cause))?;
        }
        if let Some(name) = &job.provider {
            return refuse_mistake(self.get_after(name, |_| Ok(())), job);
        }
        // The job's own model may suit one route and be unknown on another.
        let job = Job { model: None, ..job.clone() };
        let default = Some(Routes::DEFAULT).filter(|name| settings.providers.contains_key(*name));
        let mut reachable = settings.routes.entries().map(|(_, name)| name).chain(default);
        reachable.try_for_each(|name| refuse_mistake(self.get(name), &job))
    }

    /// A job may never need a provider that is only on a route, and must not die of loading it. So
    /// its library is tried in a worker first.
    pub fn get(&self, name: &str) -> Result<Arc<Provider>> {
        self.get_after(name, |origin| self.survey(origin).map(drop))
    }

    /// Opens a provider once. `trial` runs before a library is loaded into this process.
    fn get_after(
        &self,
        name: &str,
        trial: impl FnOnce(&Origin) -> Result<()>,
    ) -> Result<Arc<Provider>> {
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || {
            let (origin, settings) = (self.origin(name)?, self.settings(name));
            if origin.path.is_some() && !settings.isolate {
                trial(origin).map_err(|cause| cause.context(origin.place()))?;
            }
            Provider::open(name, origin, settings, self).map(Arc::new)
        };
        opened.entry(name.into()).or_insert_with(open).clone()
    }

    /// The providers that can do `job` on these kinds of media, in the order to try them.
    pub fn route(&self, job: &Job, kinds: &[MediaKind]) -> Result<Vec<Candidate>> {
        let routes = &self.config.settings.routes;
        let leading =
            kinds.iter().find(|kind| **kind != MediaKind::Text).unwrap_or(&MediaKind::Text);
        let names = job.provider.as_deref().map_or_else(|| routes.of(*leading), |name| vec![name]);
        let mut route = self.capable(&names, job, kinds);
        if route.is_empty() && job.provider.is_none() {
            // A route of transcribers cannot extract, and a video's route may not transcribe.
            match (job.task, leading) {
                (Task::Transcribe, _) => {
                    route = self.capable(&routes.of(MediaKind::Audio), job, kinds)
                }
                (_, MediaKind::Audio) => {
                    route = self.capable(&routes.of(MediaKind::Text), job, kinds)
                }
                _ => {}
            }
        }
        if route.is_empty() { Err(self.nobody_can(&names, job.task, kinds)) } else { Ok(route) }
    }

    /// A plugin's manifest, read in a worker if there is one, so that a crash is only an error.
    pub fn survey(&self, origin: &Origin) -> Result<Manifest> {
        match (&self.worker, &origin.path) {
            (Some(program), Some(_)) => self.manifest_from(
                Arc::new(Pool::new(
                    program.clone(),
                    crate::run::worker::Role::Plugin,
                    ProviderSettings::default().max_memory_bytes,
                )),
                origin,
            ),
            _ => origin.load(&self.registry.linked).map(|(_, manifest)| manifest),
        }
    }

    pub(super) fn manifest_from(&self, pool: Arc<Pool>, origin: &Origin) -> Result<Manifest> {
        let order = Order::Manifest(origin.clone());
        quick::call("load", &self.cancelled, move |deadline| {
            wire::decode(&pool.fill(&order, &[], &deadline, None)?.0)
        })
    }

    pub fn origin(&self, name: &str) -> Result<&Origin> {
        let configured = self.config.settings.providers.get(name);
        let id = configured.and_then(|settings| settings.plugin.as_deref()).unwrap_or(name);
        self.registry.find(id).ok_or_else(|| match configured {
            None => error::config(format!("unknown provider `{name}`")).with_hint(format!(
                "add `[providers.{name}]` to the configuration, or {}",
                text::suggest(name, self.names())
            )),
            Some(settings) => {
                let nearest = text::suggest(
                    id,
                    self.registry.plugins.iter().map(|origin| origin.id.as_str()),
                );
                let how = settings.plugin.as_ref().map_or("set `plugin`; ", |_| "");
                let error = error::config(format!("unknown plugin `{id}`"))
                    .with_hint(format!("{how}{nearest}"));
                self.config.locate(&["providers", name, "plugin"], error)
            }
        })
    }

    fn settings(&self, name: &str) -> ProviderSettings {
        let mut settings = self.config.settings.providers.get(name).cloned().unwrap_or_default();
        for model in [&mut settings.model, &mut settings.transcribe_model].into_iter().flatten() {
            *model = self.config.model(model);
        }
        settings
    }

    fn capable(&self, names: &[&str], job: &Job, kinds: &[MediaKind]) -> Vec<Candidate> {
        let candidate = |name: &&str| {
            let model = match self.get(name) {
                Ok(provider) if !serves(&provider.manifest, job.task, kinds) => return None,
                provider => provider.and_then(|provider| Model::of(&provider, job)),
            };
            let declined = model.as_ref().is_err_and(|error| error.kind == ErrorKind::Unsupported);
            // A provider that was named gets to say why it declines.
            (!declined || job.provider.is_some()).then(|| Candidate { name: (*name).into(), model })
        };
        names.iter().filter_map(candidate).collect()
    }

    fn nobody_can(&self, tried: &[&str], task: Task, kinds: &[MediaKind]) -> crate::Error {
        let manifests = self.manifests.get_or_init(|| {
            let survey =
                |name: &str| Some((name.to_owned(), self.survey(self.origin(name).ok()?).ok()?));
            self.names().into_iter().filter_map(survey).collect()
        });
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
fn refuse_mistake(opened: Result<Arc<Provider>>, job: &Job) -> Result<()> {
    let try_model = |provider: Arc<Provider>| {
        let model = provider.manifest.capability(job.task).map(|_| Model::of(&provider, job));
        model.transpose().map_err(|cause| cause.context(format!("provider `{}`", provider.name)))
    };
    match opened.and_then(try_model) {
        Err(mistake) if mistake.kind == ErrorKind::Config => Err(mistake),
        _ => Ok(()),
    }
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
