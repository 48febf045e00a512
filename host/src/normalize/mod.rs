//! Turns media into parts that a model takes.

mod audio;
mod decoding;
mod document;
mod ffmpeg;
mod image;
mod open_file;
#[cfg(feature = "audio")]
mod opus;
mod pages;
mod part;
pub(crate) mod survey;
pub(crate) mod tags;
mod target;
#[cfg(test)]
mod tests;
mod unpack;
mod video;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub(crate) use audio::{MAX_PHRASE_S, RATE as SAMPLE_RATE, wav};
use bytes::Bytes;
pub(crate) use decoding::DecoderWorker;
use decoding::{DecoderRequest, Decoding, Goal};
pub(crate) use document::{
    authored::Authored,
    plain::{first_piece, split as split_text},
};
use futures_util::{Stream, stream};
pub(crate) use image::Backend;
use medialens_imaging::{Barcode, Symbols};
use medialens_office::{Cells, invoice::EInvoice, spool};
use medialens_plugin_api::{
    MediaKind,
    abi::{guard, wire},
};
use open_file::OpenFiles;
pub(crate) use pages::PageNotes;
pub use pages::Pages;
pub(crate) use part::{Facts, Part, Prepared};
use survey::{PageRun, Pictures, Surveyed};
pub(crate) use target::{Preparation, Target};
use tokio::sync::Semaphore;
use unpack::{HostFiles, UnpackRequest, container_cost};
pub(crate) use unpack::{SpooledMember, Unpacked, may_hold_files};

use crate::{
    error::{self, ErrorKind, Result},
    fetch::{Allowance, Content, Media},
    run::{
        Deadline, Scope,
        worker::{Pool, Role},
    },
};

/// How long decoding one input may take, unless the job sets a timeout.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Unpacking gets a second more for each so many bytes.
const UNPACKED_BYTES_PER_SECOND: u64 = 2 << 20;
/// So does an Office file, of which this much may be 50,000 cells.
const PARSED_BYTES_PER_SECOND: u64 = 256 << 10;

/// What decoding may take at once, across all jobs, in MiB. A larger input runs alone.
const MEMORY_BUDGET_MIB: u32 = 1024;

/// What a decoder in a worker may take before it is stopped.
const WORKER_MEMORY_BYTES: u64 = 2 << 30;

/// About what a piece of a recording takes, or the frames of a video.
const RECORDING_MEMORY_BYTES: u64 = 128 << 20;

/// Runs decoders on a bounded number of threads, within a bounded memory.
pub(crate) struct Normalizer {
    pub threads: usize,
    /// For small inputs, and for large ones.
    free_threads: [Arc<Semaphore>; 2],
    memory: Arc<Semaphore>,
    workers: Option<Arc<Pool>>,
    open_files: Arc<OpenFiles>,
    pub backend: Backend,
}

/// What a decoder may use while it runs.
pub(crate) struct DecoderContext {
    pub deadline: Deadline,
    workers: Option<Arc<Pool>>,
    open_files: Arc<OpenFiles>,
}

impl Normalizer {
    pub fn new(threads: usize, backend: Backend, worker: Option<PathBuf>) -> Self {
        Self {
            threads,
            free_threads: [(); 2].map(|()| Arc::new(Semaphore::new(threads))),
            memory: Arc::new(Semaphore::new(MEMORY_BUDGET_MIB as usize)),
            workers: worker
                .map(|program| Arc::new(Pool::new(program, Role::Decoder, WORKER_MEMORY_BYTES))),
            open_files: Arc::new(OpenFiles::new(threads)),
            backend,
        }
    }

    pub async fn prepare(&self, media: &Media, target: &Target, scope: &Scope) -> Result<Prepared> {
        let (media, target) = (media.clone(), Target { threads: self.threads, ..target.clone() });
        // Recordings and videos are read from their files, bit by bit.
        if let MediaKind::Audio | MediaKind::Video = media.kind {
            let prepare = move |context: &DecoderContext| match media.kind {
                MediaKind::Audio => audio::prepare(&media, &target, context),
                _ => video::prepare(&media, &target, context),
            };
            return self.run(RECORDING_MEMORY_BYTES, scope, prepare).await;
        }
        let decoding = Decoding::new(&media, Goal::Prepare(target.clone().into()))?;
        let backend = self.backend;
        self.run(decoding.demands.working_bytes, scope, move |context| {
            backend.prepare(&media, &target, &context.deadline, || {
                let (mut prepared, bytes): (Prepared, _) = decoding.run(context)?;
                prepared.parts.iter_mut().zip(bytes).for_each(|(part, bytes)| part.bytes = bytes);
                Ok(prepared)
            })
        })
        .await
    }

    pub async fn inspect(
        &self,
        media: &Media,
        preparation: &Preparation,
        scope: &Scope,
    ) -> Result<Facts> {
        let (media, preparation) = (media.clone(), preparation.clone());
        self.run(0, scope, move |context| match media.kind {
            MediaKind::Audio => audio::inspect(&media, context),
            MediaKind::Video => video::inspect(&media, context),
            _ if media.is_archive() => Ok(Facts::default()),
            _ => Ok(Decoding::new(&media, Goal::Inspect(preparation))?.run(context)?.0),
        })
        .await
    }

    /// Reads the first pages of a run of a PDF's, at least one.
    pub async fn survey(
        &self,
        media: &Media,
        run: PageRun,
        scope: &Scope,
    ) -> Result<Vec<Surveyed>> {
        let decoding = Decoding::new(media, Goal::Survey(run.into()))?;
        self.run(decoding.demands.working_bytes, scope, move |context| {
            let (mut pages, pictures): (Vec<Surveyed>, _) = decoding.run(context)?;
            pages.iter_mut().zip(pictures).for_each(|(page, picture)| page.picture = picture);
            Ok(pages)
        })
        .await
    }

    /// The chosen pages of an Office file, a mail or HTML, and their pictures that need OCR.
    pub async fn authored(
        &self,
        media: &Media,
        preparation: Preparation,
        pictures: Pictures,
        cells: Cells,
        scope: &Scope,
    ) -> Result<(Authored, spool::Reader, Vec<Bytes>)> {
        let decoding = Decoding::new(media, Goal::Authored(preparation, pictures, cells))?;
        let (content, memory) = (media.content.clone(), decoding.demands.working_bytes);
        let scope = with_time_for(content.len() / PARSED_BYTES_PER_SECOND, scope);
        let read = |context: &DecoderContext| {
            let files = HostFiles::new(content, &context.deadline);
            let (authored, pictures) = decoding.run_with(context, Some(&files))?;
            Ok((authored, spool::Reader::new(Box::new(files.into_spool()?.reader())), pictures))
        };
        self.run(memory, &scope, read).await
    }

    /// The codes on one page of a picture, from 1.
    pub async fn barcodes(
        &self,
        picture: &Media,
        page: u32,
        symbols: Symbols,
        scope: &Scope,
    ) -> Result<Vec<Barcode>> {
        let decoding = Decoding::new(picture, Goal::Barcodes(page, symbols))?;
        Ok(self
            .run(decoding.demands.working_bytes, scope, |context| decoding.run(context))
            .await?
            .0)
    }

    /// What an e-invoice says.
    pub async fn e_invoice(&self, xml: &Media, scope: &Scope) -> Result<EInvoice> {
        let decoding = Decoding::new(xml, Goal::Invoice)?;
        Ok(self.run(0, scope, |context| decoding.run(context)).await?.0)
    }

    /// The members of a container, and the spool that holds their bytes.
    pub async fn unpack(
        &self,
        container: &Media,
        password: Option<&str>,
        allowance: &Allowance,
        scope: &Scope,
    ) -> Result<(Unpacked, Content)> {
        let (container, allowance) = (container.clone(), allowance.clone());
        let (len, password) = (container.content.len(), password.map(String::from));
        let scope = with_time_for(len / UNPACKED_BYTES_PER_SECOND, scope);
        let unpack = move |cx: &DecoderContext| {
            let (mime, cost) = (container.mime.into(), container_cost(&container));
            let request = UnpackRequest { mime, len, password, allowance: allowance.left(), cost };
            let files = HostFiles::new(container.content.clone(), &cx.deadline);
            let json = match &cx.workers {
                Some(workers) => workers
                    .call(&DecoderRequest::Unpack(request), &[], &cx.deadline, Some(&files))
                    .map(|it| it.0),
                None => request.handle(&files),
            };
            let spool = files.into_spool()?;
            allowance.spend(spool.len(), cost);
            cx.deadline.check()?;
            container.check_unchanged()?;
            let (unpacked, overhead): (Unpacked, u64) = wire::decode(&json?)?;
            allowance.spend(0, overhead);
            Ok((unpacked, spool))
        };
        self.run(0, &scope, unpack).await
    }

    /// The sound of a recording or a video, as one part for each request. A piece is decoded when
    /// it is asked for, within a deadline of its own.
    pub fn segments<'a>(
        &'a self,
        media: &Media,
        target: &Target,
        scope: &'a Scope,
    ) -> impl Stream<Item = Result<Prepared>> + use<'a> {
        let all = audio::Segments::Unopened(Box::new((media.clone(), target.clone())));
        stream::try_unfold(all, move |rest| {
            self.run(RECORDING_MEMORY_BYTES, scope, |context| rest.next(context))
        })
    }

    /// Whether it has several sound tracks, or channels that cancel.
    pub async fn needs_mixing(&self, media: &Media, scope: &Scope) -> Result<bool> {
        let media = media.clone();
        self.run(RECORDING_MEMORY_BYTES, scope, move |it| audio::needs_mixing(&media, it)).await
    }

    /// Runs blocking work that needs about `memory` bytes. Its deadline starts when it does, and a
    /// panic or a crash in it is the input's fault.
    pub async fn run<T: Send + 'static>(
        &self,
        memory: u64,
        scope: &Scope,
        work: impl FnOnce(&DecoderContext) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mebibytes = (memory >> 20).min(MEMORY_BUDGET_MIB.into()) as u32;
        let turn = async {
            // The thread comes first, or those who wait for one would hold all the memory.
            let thread =
                self.free_threads[usize::from(scope.is_large)].clone().acquire_owned().await;
            Ok((thread, self.memory.clone().acquire_many_owned(mebibytes).await))
        };
        let turn = scope.within(turn).await?;
        let timeout = scope.step_timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = Deadline::start(timeout, scope);
        let context = DecoderContext {
            deadline,
            workers: self.workers.clone(),
            open_files: self.open_files.clone(),
        };
        let done = tokio::task::spawn_blocking(move || {
            let _held = turn;
            guard(|| work(&context))
        });
        done.await.map_err(error::plugin_failed).flatten().map_err(|mut error| {
            match error.kind {
                ErrorKind::PluginFailed => error = error::corrupt(format!("the decoder {error}")),
                ErrorKind::Timeout if scope.check().is_ok() => {
                    error.message = format!("not decoded within {} s", timeout.as_secs_f64())
                }
                _ => {}
            }
            error
        })
    }
}

/// Gives a step so many seconds more than is usual, unless the job sets a timeout.
fn with_time_for(seconds: u64, scope: &Scope) -> Scope {
    let usual = DEFAULT_TIMEOUT + Duration::from_secs(seconds);
    Scope { step_timeout: scope.step_timeout.or(Some(usual)), ..scope.clone() }
}
