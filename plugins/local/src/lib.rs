//! The embedded provider: a page's layout for extraction, SmolVLM for pictures, and Whisper for
//! speech, on the CPU.

mod catalog;
mod extract;
mod failure;
mod net;
mod smolvlm;
mod whisper;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use catalog::{Files, Source};
use medialens_plugin_api::{
    Host, ImageTokens, Limits, Manifest, MediaKind, Options, Provider, Reply, Request, Result, Task,
};
use smolvlm::SmolVlm;
use whisper::Whisper;

/// The most text that the model reads at once, in characters.
const MAX_TEXT: u64 = 12_000;

medialens_plugin_api::export!("local", Local);

#[derive(Default)]
struct Local {
    vision: Loaded<SmolVlm>,
    speech: Loaded<Whisper>,
}

impl Provider for Local {
    fn manifest() -> Manifest {
        let seen = &[MediaKind::Image, MediaKind::Text];
        Manifest::new("local", env!("CARGO_PKG_VERSION"))
            .description("small starter models that run on this machine: SmolVLM and Whisper")
            .hermetic()
            .answers_as("0.1.0")
            .task(Task::Describe, seen, Some(catalog::DEFAULT_VISION))
            .task(Task::Extract, seen, Some(catalog::DEFAULT_VISION))
            .task(Task::Transcribe, &[MediaKind::Audio], Some(catalog::DEFAULT_SPEECH))
            // One call uses every core, and a slow machine needs the time.
            .timeout_s(600)
            // But these need no model, and a long table must not hold up a short one.
            .max_layout_concurrency(64)
    }

    fn open(_: &Options) -> Result<Self> {
        Ok(Self::default())
    }

    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        Source::for_task(task, model)?;
        let mut limits = Limits::default();
        if task == Task::Transcribe {
            limits.accepts = vec!["audio/wav".into()];
            limits.pcm_audio_only = true;
            limits.max_duration_s = Some(whisper::WINDOW_S);
            limits.typical_call_s = Some(3);
        } else {
            limits.max_side = 1024;
            limits.max_images = 4;
            limits.wants_ocr = task == Task::Extract;
            limits.wants_document = task == Task::Extract;
            limits.takes_excerpt = task == Task::Extract;
            limits.only_quotes = true;
            limits.max_text_chars = Some(MAX_TEXT);
            limits.image_tokens = Some(ImageTokens::Fixed { tokens: 67 });
            // An extraction takes a moment or many seconds, as it needs the model or not.
            limits.typical_call_s = (task == Task::Describe).then_some(5);
        }
        Ok(limits)
    }

    fn fingerprint(&self, task: Task, model: Option<&str>) -> String {
        let hashes = Source::for_task(task, model).map_or(String::new(), |it| it.pinned_hashes());
        if task == Task::Transcribe { format!("{hashes}/{}", whisper::REVISION) } else { hashes }
    }

    fn files(&self, task: Task, model: Option<&str>) -> Vec<PathBuf> {
        Source::for_task(task, model).map_or(Vec::new(), |source| source.folder_files())
    }

    fn ready(&self, model: Option<&str>, host: &Host) -> Result<String> {
        Source::named(model.unwrap_or(catalog::DEFAULT_VISION))?.status(host)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let source = Source::for_task(request.task, request.model.as_deref())?;
        let loaded = OnceLock::new();
        let vision = || {
            let model = loaded.get_or_init(|| self.vision.get(&source, host, SmolVlm::load));
            model.as_deref().map_err(Clone::clone)
        };
        // Without a picture no model is asked, and the pool's threads stay free for one that is.
        if request.task == Task::Extract && request.media().next().is_none() {
            return extract::answer(request, host, &vision);
        }
        // From inside the thread pool, handing out work is far cheaper than from outside.
        rayon::scope(|_| match request.task {
            Task::Extract => extract::answer(request, host, &vision),
            Task::Transcribe => {
                self.speech.get(&source, host, Whisper::load)?.transcribe(request, host)
            }
            _ => vision()?.describe(request, host),
        })
    }
}

/// Models by name, each loaded once.
struct Loaded<T>(Mutex<HashMap<String, Arc<T>>>);

impl<T> Default for Loaded<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Loaded<T> {
    fn get(&self, source: &Source, host: &Host, load: fn(&Files) -> Result<T>) -> Result<Arc<T>> {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = loaded.get(&source.name) {
            return Ok(model.clone());
        }
        let model = load(&source.fetch(host)?)
            .map_err(|error| error.context(format!("loading {}", source.name)))?;
        Ok(loaded.entry(source.name.clone()).or_insert(Arc::new(model)).clone())
    }
}
