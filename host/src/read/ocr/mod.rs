//! Who does OCR: the providers on its route, and after them an installed tesseract.

mod scripts;

use std::sync::Once;

use blake3::Hash;
use futures_util::TryFutureExt;
use medialens_document::{ReadBy, Sheet, Word};
use medialens_plugin_api::{MediaKind, OcrPage};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{Mutex, OnceCell};

use super::{OcrUse, Reader, picture, tesseract::Tesseract};
use crate::{
    dispatch::{Body, Model, Question},
    error::{self, Error, ErrorKind, Result},
    fetch::Media,
    job::{Job, Ocr},
    normalize::{DecoderContext, Pages, Part, Preparation, Target},
    store::{FileStamp, Key},
};

/// What tesseract takes for a large page, three readings included.
const TESSERACT_MEMORY_BYTES: u64 = 256 << 20;

/// A white pixel, to find out whether OCR can be had.
const BLANK: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDATx\x9cc\xf8\x0f\0\x01\x01\x01\0\xb1\x38\xf6\x14\0\0\0\0IEND\xae\x42\x60\x82";

/// What a host remembers about falling back.
pub(crate) struct OcrFallback {
    /// Tesseract's identity, and the stamp that its program had when it was asked for that.
    tesseract: Mutex<Option<(Option<FileStamp>, String)>>,
    has_said_who: Once,
    has_said_nobody: Once,
}

/// What the cache keeps of a page.
#[derive(Serialize, Deserialize)]
struct Recognized {
    /// Of the picture as it was sent.
    size: (u32, u32),
    page: OcrPage,
    /// What the engine said that it could not read.
    notes: Vec<String>,
    /// Tesseract's data that read some of the lines.
    taken_over_with: Option<String>,
}

#[derive(Clone, Copy)]
enum Engine<'a> {
    Provider(&'a Model),
    Tesseract(&'a Tesseract),
}

/// A failure of the engine, inside one of the picture or of the call.
type Attempted<T> = Result<Result<T>>;

/// Whole pages, as large as OCR has any use for.
pub(super) fn target(preparation: Preparation) -> Target {
    let mut target =
        Target::general(Preparation { no_tiles: true, quality: Some(92), ..preparation });
    (target.limits.max_side, target.limits.max_pixels) = (30_000, Some(12_000_000));
    target
}

impl Reader<'_> {
    /// Refuses a job that insists on OCR, or on a language, that nobody can give it.
    pub async fn check(self) -> Result<()> {
        let (ocr, language) = (self.job.ocr, self.job.ocr_language.as_deref());
        if ocr == Ocr::Never || (ocr != Ocr::Always && language.is_none()) {
            return Ok(());
        }
        let tesseract = Tesseract::find(language);
        let is_in_doubt = if tesseract.is_some() { language.is_some() } else { ocr == Ocr::Always };
        if !is_in_doubt {
            return Ok(());
        }
        let Err(cause) = self.recognize_on_route(&picture(BLANK.into())?, 1, false).await? else {
            return Ok(());
        };
        match tesseract {
            Some(it) => {
                self.normalizer.run(0, self.scope, move |cx| it.check_languages(&cx.deadline)).await
            }
            None => Err(error::config(format!(
                "OCR needs tesseract, which is not installed, since {cause}"
            ))),
        }
    }

    /// The words on one page of a picture.
    pub(super) async fn recognize(
        self,
        picture: &Media,
        page: u32,
        may_keep: bool,
    ) -> Attempted<(Sheet, OcrUse)> {
        let cause = match self.recognize_on_route(picture, page, may_keep).await? {
            Ok(found) => return Ok(Ok(found)),
            Err(cause) => cause,
        };
        let Some(tesseract) = Tesseract::find(self.job.ocr_language.as_deref()) else {
            self.fallback.has_said_nobody.call_once(|| {
                tracing::warn!("there is no OCR, so print in pictures is neither read nor checked: {cause}; tesseract would do, but is not installed");
            });
            let hint =
                "let `ppocr` download its model, name a folder that holds it, or install tesseract";
            return Ok(Err(Error::new(cause.kind, "there is no OCR").with_hint(hint)));
        };
        self.fallback
            .has_said_who
            .call_once(|| tracing::warn!("OCR is by tesseract, since {cause}"));
        self.recognize_with(Engine::Tesseract(&tesseract), picture, page, may_keep).await
    }

    async fn recognize_on_route(
        self,
        picture: &Media,
        page: u32,
        may_keep: bool,
    ) -> Attempted<(Sheet, OcrUse)> {
        let job = self.ocr_job();
        let route = self.scope.within(async { Ok(self.providers.ocr_route(&job).await) }).await?;
        let mut outcome = Err(error::unsupported("no provider is on the route for OCR"));
        for candidate in route {
            let attempt = match &candidate.model {
                Ok(model) => {
                    self.recognize_with(Engine::Provider(model), picture, page, may_keep).await?
                }
                Err(cause) => Err(cause.clone()),
            };
            outcome = attempt
                .map_err(|cause| cause.context(format!("`{}` cannot be used", candidate.name)));
            if outcome.is_ok() {
                break;
            }
        }
        Ok(outcome)
    }

    async fn recognize_with(
        self,
        engine: Engine<'_>,
        picture: &Media,
        page: u32,
        may_keep: bool,
    ) -> Attempted<(Sheet, OcrUse)> {
        let provider = match engine {
            Engine::Provider(model) => model.provider.name.clone(),
            Engine::Tesseract(_) => Tesseract::PROGRAM.into(),
        };
        let mut used = OcrUse {
            provider,
            usage: None,
            notes: Vec::new(),
            remark: None,
            is_cached: true,
            is_provisional: false,
        };
        let place = match self.store.filter(|_| may_keep) {
            Some(store) => self.key(engine, picture, page).await?.map(|key| (store, key)),
            None => None,
        };
        let fitted = OnceCell::new();
        let part =
            || fitted.get_or_try_init(|| self.fit(engine, picture, page)).map_ok(Part::clone);
        let kept = match place {
            Some((store, key)) => store.get::<Recognized>(vec![Key::Words(key)]).await,
            None => None,
        };
        used.is_cached = kept.is_some();
        let found = match kept {
            Some(kept) => kept,
            None => match self.run(engine, part().await?, &mut used).await {
                Ok(found) => found,
                Err(cause) => return self.scope.check().map(|_| Err(cause)),
            },
        };
        let place = place.filter(|_| !used.is_provisional);
        if let Some((store, key)) = place.filter(|_| !used.is_cached) {
            store.put(Key::Words(key), &found).await;
        }
        let (found, place) = self.with_other_scripts(found, part(), place).await?;
        used.notes.clone_from(&found.notes);
        used.remark = found.remark();
        let unread = found.page.unread.clone();
        Ok(Ok((self.with_drawing(found.into_sheet(), &unread, part(), place).await?, used)))
    }

    async fn run(self, engine: Engine<'_>, part: Part, used: &mut OcrUse) -> Result<Recognized> {
        let size = part.size.unwrap_or((1, 1));
        let page = match engine {
            Engine::Provider(model) => self.ask(model, part, used).await?,
            Engine::Tesseract(tesseract) => {
                let tesseract = tesseract.clone();
                let read = move |cx: &DecoderContext| {
                    tesseract.read_words(&part.bytes, &part.mime, &cx.deadline)
                };
                self.normalizer.run(TESSERACT_MEMORY_BYTES, self.scope, read).await?
            }
        };
        Ok(Recognized { size, page, notes: used.notes.clone(), taken_over_with: None })
    }

    async fn fit(self, engine: Engine<'_>, picture: &Media, page: u32) -> Result<Part> {
        let mut target = target(Preparation { pages: Pages::only(page), ..Preparation::default() });
        if let Engine::Provider(model) = engine {
            target = model.target(target.preparation);
        }
        let prepared = self.normalizer.prepare(picture, &target, self.scope).await?;
        let part =
            prepared.parts.into_iter().next().ok_or_else(|| error::corrupt("it has no picture"))?;
        Ok(Part { label: None, ..part })
    }

    async fn ask(self, model: &Model, part: Part, used: &mut OcrUse) -> Result<OcrPage> {
        let (job, parts) = (self.ocr_job(), [part]);
        let question = Question::new(&job, model, &[MediaKind::Image], &parts, &[]);
        let slot = model.provider.slot(self.scope).await?;
        let answer =
            model.ask(&question, &slot, self.scope).await.map_err(|failure| failure.error)?;
        (used.usage, used.is_provisional) = (answer.trail.usage, answer.is_provisional);
        used.notes.extend(answer.trail.notes.into_iter().map(|note| note.text));
        match answer.body {
            Body::Words(page) => Ok(page),
            _ => Err(Error::new(ErrorKind::InvalidReply, "the reply has no words")),
        }
    }

    async fn key(self, engine: Engine<'_>, picture: &Media, page: u32) -> Result<Option<Hash>> {
        let identity = match engine {
            Engine::Provider(model) if !model.provider.manifest.cacheable => return Ok(None),
            Engine::Provider(model) => model.identity.text.to_string(),
            Engine::Tesseract(tesseract) => match self.identify(tesseract.clone()).await {
                Ok(identity) => identity,
                Err(_) => return Ok(None),
            },
        };
        let key = json!([
            picture.digest().await?.to_hex().as_str(),
            page,
            identity,
            self.job.ocr_language
        ]);
        Ok(Some(blake3::hash(key.to_string().as_bytes())))
    }

    async fn identify(self, tesseract: Tesseract) -> Result<String> {
        let (mut known, stamp) =
            (self.fallback.tesseract.lock().await, FileStamp::of(&tesseract.program));
        if let Some((_, identity)) = known.as_ref().filter(|(then, _)| *then == stamp) {
            return Ok(identity.clone());
        }
        let ask = self.normalizer.run(0, self.scope, move |cx| tesseract.identity(&cx.deadline));
        Ok(known.insert((stamp, ask.await?)).1.clone())
    }

    fn ocr_job(self) -> Job {
        Job { language: self.job.ocr_language.clone(), ..Job::read() }
    }
}

impl Recognized {
    /// What is worth knowing of a page that has no notes.
    fn remark(&self) -> Option<String> {
        let unread = match self.page.unread.len() {
            0 => None,
            _ if !self.notes.is_empty() => None,
            1 => Some("OCR could not read one line, which may be a signature or a stamp".into()),
            n => Some(format!("OCR could not read {n} lines, which may be signatures or stamps")),
        };
        let data = self.taken_over_with.iter();
        let taken_over = data.map(|data| format!("tesseract read the lines that need `{data}`"));
        taken_over.chain(unread).reduce(|first, second| format!("{first}; {second}"))
    }

    /// A plugin's numbers are not trusted to be numbers.
    fn into_sheet(self) -> Sheet {
        let Self { size: (width, height), page: OcrPage { turns, skew, words, .. }, .. } = self;
        let fraction = |number: f32| if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) };
        let words = words.into_iter().filter(|word| !word.text.trim().is_empty()).map(|word| {
            let bounds = Some(word.bounds.map(fraction).into());
            let mut read = Word::new(word.text, bounds, fraction(word.confidence));
            read.turns = word.turns % 4;
            read
        });
        let words = Vec::from_iter(words);
        let turns = if words.is_empty() { 0 } else { turns };
        let mut size = [width as f32, height as f32];
        size.rotate_left(usize::from(turns % 2));
        let skew = if skew.abs() < 1.0 { skew } else { 0.0 };
        Sheet { read_by: ReadBy::Ocr, size, turns: turns % 4, skew, words, ..Sheet::default() }
    }
}

impl Default for OcrFallback {
    fn default() -> Self {
        Self {
            tesseract: Mutex::default(),
            has_said_who: Once::new(),
            has_said_nobody: Once::new(),
        }
    }
}
