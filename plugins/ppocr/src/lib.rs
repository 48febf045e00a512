//! The embedded OCR: PP-OCRv6 on the CPU.
//!
//! One network finds the lines of a picture (`detect`), and another reads each (`recognize`).
//! `engine` joins them, `repair` corrects the second one's errors, and `words` cuts its lines up.

mod catalog;
mod ctc;
mod detect;
mod engine;
mod figures;
mod geometry;
mod ink;
mod language;
mod network;
mod picture;
mod recognize;
mod regions;
mod repair;
mod threads;
mod unread;
mod words;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use catalog::ModelSource;
use engine::Engine;
use medialens_plugin_api::{
    Error, ErrorKind, Host, Limits, Manifest, MediaKind, Options, Provider, Reply, Request, Result,
    Task,
};
use picture::Picture;

medialens_plugin_api::export!("ppocr", PpOcr);

/// Raise it whenever the same picture and model would give other words.
const REVISION: u32 = 3;

/// Each picture that is being read holds a few hundred megabytes.
const MAX_PICTURES: usize = 4;

/// The provider.
#[derive(Default)]
pub struct PpOcr {
    /// By model. One that failed to load is not loaded again for every picture.
    engines: Mutex<HashMap<String, Result<Arc<Engine>>>>,
}

impl Provider for PpOcr {
    fn manifest() -> Manifest {
        Manifest::new("ppocr", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("OCR that runs on this machine: PP-OCRv6")
            .hermetic()
            .task(Task::Ocr, &[MediaKind::Image], Some(catalog::PUBLISHED))
            .max_concurrency(threads::count().min(MAX_PICTURES) as u32)
            // A newspaper page on a slow machine needs the time.
            .timeout_s(600)
    }

    fn open(_: &Options) -> Result<Self> {
        Ok(Self::default())
    }

    fn limits(&self, _: Task, model: Option<&str>) -> Result<Limits> {
        ModelSource::parse(model)?;
        let mut limits = Limits::default();
        limits.max_side = picture::MAX_SIDE;
        limits.max_pixels = Some(picture::MAX_PIXELS);
        limits.max_images = 1;
        limits.max_text_chars = Some(0);
        limits.typical_call_s = Some(2);
        Ok(limits)
    }

    fn fingerprint(&self, _: Task, model: Option<&str>) -> String {
        ModelSource::parse(model)
            .map_or(String::new(), |it| format!("{REVISION} {}", it.pinned_hashes()))
    }

    fn files(&self, _: Task, model: Option<&str>) -> Vec<PathBuf> {
        ModelSource::parse(model).map_or(Vec::new(), |source| source.folder_files())
    }

    fn ready(&self, model: Option<&str>, host: &Host) -> Result<String> {
        let source = ModelSource::parse(model)?;
        Ok(match source.missing_bytes(host)?.div_ceil(1 << 20) {
            0 => self.engine(&source, host).map(|_| format!("{source} is on this machine"))?,
            size => format!("{source} will be downloaded on first use ({size} MiB)"),
        })
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let (Task::Ocr, [media]) = (request.task, &request.media().collect::<Vec<_>>()[..]) else {
            return Err(Error::new(ErrorKind::Unsupported, "ppocr reads one picture at a time"));
        };
        language::check(request.language.as_deref().unwrap_or_default())?;
        let engine = self.engine(&ModelSource::parse(request.model.as_deref())?, host)?;
        engine.read(&Picture::decode(media.bytes)?, &|| host.check().map(drop))
    }
}

impl PpOcr {
    fn engine(&self, source: &ModelSource, host: &Host) -> Result<Arc<Engine>> {
        let mut engines = self.engines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = engines.get(&source.to_string()) {
            return known.clone();
        }
        // The host remembers a download that failed.
        let engine = Engine::load(&source.fetch(host)?).map(Arc::new).map_err(|cause| {
            Error::new(ErrorKind::Unsupported, format!("{source} cannot be used: {cause}"))
                .with_hint(catalog::FOLDER_HINT)
        });
        engines.insert(source.to_string(), engine.clone());
        engine
    }
}
