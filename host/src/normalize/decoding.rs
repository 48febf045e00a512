//! Picks the decoder for a type, and decides whether it runs here or in a worker.

use bytes::Bytes;
use medialens_imaging::{self as imaging, Demands, Symbols};
use medialens_office::{Cells, invoice};
use medialens_plugin_api::{
    MediaKind,
    abi::{Services, guard, wire},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[cfg(feature = "audio")]
use super::opus;
use super::{
    DecoderContext, Facts, Preparation, Target,
    document::{authored, pdf, plain},
    image,
    open_file::OpenFile,
    survey::{PageRun, Pictures},
    unpack::{RemoteFile, UnpackRequest},
};
use crate::{
    error::{self, ErrorKind, Result},
    fetch::Media,
    text,
};

/// What to do with a picture, a document or a text.
#[derive(Serialize, Deserialize)]
pub(crate) enum Goal {
    /// Gives `Prepared`, and the bytes of its parts.
    Prepare(Box<Target>),
    /// Gives `Facts`.
    Inspect(Preparation),
    /// Of a PDF. Gives a `Surveyed` and a picture for each page.
    Survey(Box<PageRun>),
    /// Gives `Authored`, and the pictures that OCR is to read. It writes a spool.
    Authored(Preparation, Pictures, Cells),
    /// Gives an `EInvoice`.
    Invoice,
    /// Of one page of a picture. Gives each `Barcode`.
    Barcodes(u32, Symbols),
}

/// One piece of work for a decoder.
pub(crate) struct Decoding {
    request: FileRequest,
    bytes: Bytes,
    pub demands: Demands,
}

impl Decoding {
    pub fn new(media: &Media, goal: Goal) -> Result<Self> {
        let bytes = media.content.bytes()?;
        let demands = match media.kind {
            MediaKind::Document => Demands::UNKNOWN,
            _ if matches!(goal, Goal::Authored(..) | Goal::Invoice) => Demands::UNKNOWN,
            MediaKind::Image => {
                guard(|| Ok(imaging::demands(&bytes, media.mime))).unwrap_or(Demands::UNKNOWN)
            }
            _ => Demands::default(),
        };
        let request = FileRequest { kind: media.kind, mime: media.mime.into(), goal };
        Ok(Self { request, bytes, demands })
    }

    /// Blocks until the result that the goal names is there.
    pub fn run<T: DeserializeOwned>(self, context: &DecoderContext) -> Result<(T, Vec<Bytes>)> {
        self.run_with(context, None)
    }

    /// The same for a goal that writes to the host's files.
    pub fn run_with<T: DeserializeOwned>(
        self,
        context: &DecoderContext,
        host: Option<&dyn Services>,
    ) -> Result<(T, Vec<Bytes>)> {
        let Self { request, bytes, demands } = self;
        let is_paged = request.is_paged();
        let (json, blobs) = match &context.workers {
            Some(workers) if demands.is_risky => {
                let mut worker = workers.take(Some(&bytes))?;
                let sent: &[&[u8]] = if worker.holds(&bytes) { &[] } else { &[&bytes] };
                let outcome =
                    worker.call(&DecoderRequest::File(request), sent, &context.deadline, host);
                worker.file = is_paged.then_some(bytes);
                workers.put_back(worker);
                outcome.map(|(json, blobs)| (json, blobs.into_iter().map(Bytes::from).collect()))?
            }
            _ => {
                let mut file = context.open_files.take(bytes);
                let outcome = request.handle(&mut file, host);
                if is_paged {
                    context.open_files.keep(file);
                }
                outcome?
            }
        };
        Ok((wire::decode(&json)?, blobs))
    }
}

/// What a decoder's worker is asked.
#[derive(Serialize, Deserialize)]
pub(crate) enum DecoderRequest {
    /// It comes with the file, unless that is the one that the worker holds.
    File(FileRequest),
    /// The container is read through the host.
    Unpack(UnpackRequest),
    /// It comes with the next packets of a track, or with the first of a new one.
    #[cfg(feature = "audio")]
    Opus { is_new: bool },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FileRequest {
    kind: MediaKind,
    mime: String,
    goal: Goal,
}

impl FileRequest {
    /// Whether more requests for the same file are likely.
    fn is_paged(&self) -> bool {
        let is_last = matches!(self.goal, Goal::Authored(_, _, Cells::Shown));
        (self.kind == MediaKind::Document && !is_last) || self.mime == "image/tiff"
    }

    fn handle(
        &self,
        file: &mut OpenFile,
        host: Option<&dyn Services>,
    ) -> Result<(String, Vec<Bytes>)> {
        let outcome = guard(|| self.perform(file, host));
        // A panic may have left the parser in any state.
        if outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::PluginFailed) {
            *file = OpenFile::new(file.bytes.clone());
        }
        outcome
    }

    fn perform(
        &self,
        file: &mut OpenFile,
        host: Option<&dyn Services>,
    ) -> Result<(String, Vec<Bytes>)> {
        let (bytes, mime) = (file.bytes.clone(), self.mime.as_str());
        match &self.goal {
            Goal::Prepare(target) => {
                let password = target.preparation.password.as_deref();
                let prepared = match self.kind {
                    MediaKind::Image => {
                        image::prepare(&bytes, mime, file.picture_pages(mime)?, target)?
                    }
                    _ if mime == pdf::PDF => pdf::prepare(file.pdf(password)?, &bytes, target)?,
                    MediaKind::Document => authored::prepare(file.contents(mime)?, target)?,
                    _ => plain::prepare(&bytes, target)?,
                };
                let json = wire::encode(&prepared)?;
                Ok((json, prepared.parts.into_iter().map(|part| part.bytes).collect()))
            }
            Goal::Survey(run) => {
                let pages =
                    pdf::survey(file.pdf(run.target.preparation.password.as_deref())?, run)?;
                Ok((wire::encode(&pages)?, pages.into_iter().map(|page| page.picture).collect()))
            }
            Goal::Authored(preparation, pictures, cells) => {
                let host = host.ok_or_else(|| error::plugin_failed("got no spool"))?;
                let (contents, mut spool) = (file.contents(mime)?, RemoteFile::new(host, 0));
                let (pages, pictures) =
                    authored::read(contents, preparation, *pictures, *cells, &mut spool)?;
                Ok((wire::encode(&pages)?, pictures))
            }
            Goal::Invoice => {
                Ok((wire::encode(&invoice::read(&text::decode(&bytes))?)?, Vec::new()))
            }
            Goal::Barcodes(number, symbols) => {
                let pages = file.picture_pages(mime)?;
                let page = pages
                    .get(*number as usize - 1)
                    .ok_or_else(|| error::corrupt("it has no such page"))?;
                Ok((wire::encode(&symbols.find(&bytes, mime, *page)?)?, Vec::new()))
            }
            Goal::Inspect(preparation) => {
                let facts = match self.kind {
                    MediaKind::Image => image::inspect(&bytes, mime)?,
                    _ if mime == pdf::PDF => {
                        pdf::inspect(file.pdf(preparation.password.as_deref())?)
                    }
                    MediaKind::Document => authored::inspect(file.contents(mime)?),
                    _ => Facts::default(),
                };
                Ok((wire::encode(&facts)?, Vec::new()))
            }
        }
    }
}

/// The worker's side: what it keeps from one request to the next.
#[derive(Default)]
pub(crate) struct DecoderWorker {
    file: Option<OpenFile>,
    #[cfg(feature = "audio")]
    opus: opus::TrackDecoder,
}

impl DecoderWorker {
    pub fn handle(
        &mut self,
        request: DecoderRequest,
        mut blobs: Vec<Vec<u8>>,
        host: &dyn Services,
    ) -> Result<(String, Vec<Bytes>)> {
        match request {
            DecoderRequest::File(request) => {
                let sent = blobs.pop().map(|bytes| OpenFile::new(bytes.into()));
                let mut file =
                    sent.or(self.file.take()).ok_or_else(|| error::plugin_failed("got no file"))?;
                let outcome = request.handle(&mut file, Some(host));
                self.file = request.is_paged().then_some(file);
                outcome
            }
            DecoderRequest::Unpack(request) => Ok((request.handle(host)?, Vec::new())),
            #[cfg(feature = "audio")]
            DecoderRequest::Opus { is_new } => guard(|| self.opus.handle(is_new, &blobs)),
        }
    }
}
