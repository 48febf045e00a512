//! Turns media into the pages of a [`Document`], from a text layer where that is sound and by OCR
//! where it is not. No chat model takes part.

mod authored;
mod codes;
mod csv;
mod cutout;
mod drawing;
mod memo;
mod ocr;
mod tesseract;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use medialens_document::{Document, Page, ReadBy, Sheet, Unread};
use medialens_office::Cells;
use medialens_plugin_api::{MediaKind, Segment, Usage};
use serde::Serialize;
use serde_json::value::RawValue;

pub(crate) use self::{memo::ReadPages, ocr::OcrFallback};
use crate::{
    dispatch::{Providers, Trail},
    error::{self, Error, Result},
    fetch::{Content, Media},
    job::{Job, Ocr},
    normalize::{
        Normalizer, Pages, Preparation, Target,
        survey::{PageContent, PageRun, Pictures, Surveyed},
    },
    note::Note,
    run::Scope,
    store::Store,
};

/// How many pages of a PDF are read in one go. They share their fonts, and are all in memory.
const RUN_PAGES: usize = 32;

const CSV: &str = "text/csv";

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub normalizer: &'a Normalizer,
    pub providers: &'a Providers,
    pub fallback: &'a OcrFallback,
    pub store: Option<&'a Store>,
    pub memo: Option<&'a ReadPages>,
    pub job: &'a Job,
    pub scope: &'a Scope,
    /// The types of text that are read as a browser or a spreadsheet would show them.
    pub rendered: &'a [&'a str],
    pub cells: Cells,
    /// Whether a PDF's logos are passed over, which take ten times as long as its text.
    pub skips_logos: bool,
    /// Whether a figure's labels are gathered, as prose wants them, or stay where values are found.
    pub finds_figures: bool,
}

/// An input's pages, which are read as they are asked for.
pub(crate) struct Opened<'a> {
    pub pages: BoxStream<'a, Result<PageRead>>,
    /// How many there are.
    pub count: usize,
    /// There is speech beside the pages, or in their place.
    pub has_speech: bool,
    /// About the input as a whole.
    pub notes: Vec<Note>,
}

#[derive(Clone, Default)]
pub(crate) struct PageRead {
    pub page: Page,
    pub notes: Vec<Note>,
    pub ocr: Option<OcrUse>,
    /// The quarter turns that OCR gave the page's picture.
    pub turns: u8,
    /// What OCR should have read, and why it did not.
    pub gap: Option<(Gap, Error)>,
    pub has_unread_logos: bool,
    /// A logo or a background of it was read with an earlier page.
    pub has_repeats: bool,
    /// Those of its figures that have no box, in order.
    pub pictures: Vec<Bytes>,
    pub is_protected: bool,
}

/// Who did a page's OCR, and what that cost.
#[derive(Clone)]
pub(crate) struct OcrUse {
    pub provider: String,
    pub usage: Option<Usage>,
    /// What it said that it could not read.
    pub notes: Vec<String>,
    /// What is worth knowing besides, and casts no doubt on the page.
    pub remark: Option<String>,
    pub is_cached: bool,
    pub is_provisional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gap {
    Regions,
    Page,
}

/// All that was read in the inputs of one job.
#[derive(Clone, Default)]
pub(crate) struct Documents {
    /// One for each input.
    pub documents: Vec<Document>,
    /// The segments of each transcript among them.
    pub speech: Vec<Vec<Segment>>,
    /// What it cost, and what the user should know of it whoever answers.
    pub trail: Trail,
    /// What an answer lacks that is made from this alone.
    pub omissions: Vec<Note>,
    /// How many words the documents had as they were read.
    pub words: usize,
    /// Something was not read, if only a logo.
    pub is_partial: bool,
    /// That is a page or some of its lines, so a value that is missing may well be there.
    pub lacks_text: bool,
    pub lacks_a_page: bool,
    /// A file could not be read to its end.
    pub is_broken_off: bool,
    pub has_unread_logos: bool,
    pub is_protected: bool,
}

impl<'a> Reader<'a> {
    /// A recording has no pages, and a video's are its frames.
    pub async fn open(self, media: &'a Media, pages: &Pages) -> Result<Opened<'a>> {
        let keeps_figures = self.job.figures.is_some();
        let preparation =
            Preparation { pages: pages.clone(), keeps_figures, ..self.job.preparation.clone() };
        let mut has_speech = media.kind == MediaKind::Audio;
        let (pages, count, notes) = match media.kind {
            MediaKind::Audio => (stream::empty().boxed(), 0, Vec::new()),
            _ if media.mime == CSV && self.rendered.contains(&CSV) => {
                let (pages, notes) = csv::pages(media, self.cells)?;
                (pages.map(move |page| self.scope.check().and(page)).boxed(), 1, notes)
            }
            _ if self.is_authored(media) => self.authored(media, preparation).await?,
            MediaKind::Image | MediaKind::Document => {
                let total = self.normalizer.inspect(media, &preparation, self.scope).await?.pages;
                let (numbers, left_out) =
                    total.map_or(Ok((vec![1], None)), |it| preparation.select_pages(it))?;
                let count = numbers.len();
                let read = |numbers: Vec<u32>| match media.kind {
                    MediaKind::Document => self.pdf(media, numbers),
                    _ => self.pictures(numbers.into_iter().map(|it| (it, media.clone())).collect()),
                };
                (self.recalling(media, numbers, read).await?, count, Vec::from_iter(left_out))
            }
            kind => {
                let target = Target { splits_text: false, ..ocr::target(preparation) };
                let prepared = self.normalizer.prepare(media, &target, self.scope).await?;
                let (count, parts) = (prepared.parts.len(), prepared.parts.iter());
                has_speech = prepared.wants_transcript;
                if kind == MediaKind::Video {
                    let frames = parts.map(|frame| Ok((1, picture(frame.bytes.clone())?)));
                    (self.pictures(frames.collect::<Result<_>>()?), count, prepared.notes)
                } else {
                    let text = String::from_iter(parts.filter_map(|part| part.as_text()));
                    let read = PageRead {
                        page: Page::from_text(1, ReadBy::Text, &text),
                        ..Default::default()
                    };
                    (stream::iter([Ok(read)]).boxed(), 1, prepared.notes)
                }
            }
        };
        Ok(Opened { pages, count, has_speech, notes })
    }

    fn pictures_to_read(self) -> Pictures {
        match self.job.ocr {
            Ocr::Auto if self.skips_logos => Pictures::OfUnreadButLogos,
            Ocr::Auto => Pictures::OfUnread,
            Ocr::Always => Pictures::OfAll,
            Ocr::Never => Pictures::None,
        }
    }

    fn pictures(self, pictures: Vec<(u32, Media)>) -> BoxStream<'a, Result<PageRead>> {
        let read = move |(number, picture): (u32, Media)| async move {
            let sheet = Sheet { number, ..Sheet::default() };
            self.complete(sheet, Unread::Page, Some((&picture, number)), PageRead::of(&picture))
                .await
        };
        stream::iter(pictures).map(read).buffered(self.normalizer.threads).boxed()
    }

    fn pdf(self, media: &'a Media, numbers: Vec<u32>) -> BoxStream<'a, Result<PageRead>> {
        let pictures = self.pictures_to_read();
        let runs = stream::try_unfold((numbers, 0), move |(numbers, done)| async move {
            let pages = Vec::from_iter(numbers.iter().copied().skip(done).take(RUN_PAGES));
            if pages.is_empty() {
                return Result::Ok(None);
            }
            let target = ocr::target(self.job.preparation.clone());
            let run = PageRun {
                pages,
                pictures,
                reads_codes: self.reads_codes(),
                finds_figures: self.finds_figures,
                target,
            };
            let surveyed = self.normalizer.survey(media, run, self.scope).await?;
            let done = done + surveyed.len().max(1);
            Ok(Some((stream::iter(surveyed).map(Ok), (numbers, done))))
        });
        let finish = move |surveyed: Surveyed| async move {
            let Surveyed { content, notes, has_unread_logos, has_repeats, picture: drawn, .. } =
                surveyed;
            let is_protected = surveyed.is_protected || media.nesting.is_protected;
            let read = PageRead {
                notes,
                has_unread_logos,
                has_repeats,
                is_protected,
                ..PageRead::default()
            };
            match content {
                PageContent::Whole(page) => Ok(PageRead { page, ..read }),
                PageContent::Partial { sheet, unread } => {
                    let drawn = (!drawn.is_empty()).then(|| picture(drawn)).transpose()?;
                    self.complete(sheet, unread, drawn.as_ref().map(|it| (it, 1)), read).await
                }
            }
        };
        runs.try_flatten().map_ok(finish).try_buffered(self.normalizer.threads).boxed()
    }

    /// Adds what OCR reads on one page of a picture of `unread`. A page that OCR fails on has a gap.
    async fn complete(
        self,
        mut sheet: Sheet,
        unread: Unread,
        picture: Option<(&Media, u32)>,
        mut read: PageRead,
    ) -> Result<PageRead> {
        let recognized = match picture.filter(|_| self.job.ocr != Ocr::Never) {
            Some((picture, page)) => self.recognize(picture, page, !read.is_protected).await?,
            None => Err(error::unsupported("OCR is turned off")),
        };
        let whole = recognized.as_ref().ok().filter(|_| unread == Unread::Page);
        read.turns = whole.map_or(0, |(found, _)| found.turns);
        match recognized {
            // A picture has no sheet of its own to add to.
            Ok((found, used)) if sheet.size == [0.0; 2] => {
                (sheet, read.ocr) = (Sheet { number: sheet.number, ..found }, Some(used));
            }
            Ok((found, used)) => {
                sheet.merge(&unread, found);
                read.ocr = Some(used);
            }
            Err(cause) => {
                read.gap =
                    Some((if unread == Unread::Page { Gap::Page } else { Gap::Regions }, cause));
            }
        }
        if let Some(picture) = picture.filter(|_| unread == Unread::Page && self.reads_codes()) {
            sheet.codes = self.codes(picture, &sheet, read.turns, !read.is_protected).await?;
        }
        let lay_out = if self.finds_figures { Page::lay_out_with_figures } else { Page::lay_out };
        let page = self.normalizer.run(0, self.scope, move |_| Ok(lay_out(sheet))).await?;
        Ok(PageRead { page, ..read })
    }
}

pub(crate) fn picture(bytes: Bytes) -> Result<Media> {
    Media::identify(Content::Memory(bytes), None, None)
}

impl PageRead {
    fn of(media: &Media) -> Self {
        Self { is_protected: media.nesting.is_protected, ..Self::default() }
    }

    /// The quarter turns that make the page of this media upright, for [`Reader::draw`].
    pub fn picture_turns(&self, media: &Media) -> u8 {
        if media.is_pdf() { self.page.turns } else { self.turns }
    }

    /// Its notes, with one for its gap.
    pub fn all_notes(&self) -> impl Iterator<Item = Note> {
        let note = |(gap, cause): &(Gap, Error)| match gap {
            Gap::Page => Note::left_out(format!("not read: it has no text layer, and {cause}")),
            Gap::Regions => Note::left_out(format!(
                "not all read: it shows more than its text layer has, and {cause}"
            )),
        };
        let unread = self.ocr.iter().flat_map(|used| &used.notes).map(Note::left_out);
        let remark = self.ocr.as_ref().and_then(|used| used.remark.as_deref()).map(Note::from);
        self.notes.iter().cloned().chain(unread).chain(remark).chain(self.gap.as_ref().map(note))
    }
}

impl Documents {
    /// The pages of all the inputs, as a plugin gets them.
    pub fn to_json(&self) -> Result<Box<RawValue>> {
        #[derive(Serialize)]
        struct Whole<'a> {
            pages: Vec<&'a Page>,
        }
        let whole = Whole { pages: self.documents.iter().flat_map(|it| &it.pages).collect() };
        serde_json::value::to_raw_value(&whole).map_err(error::plugin_failed)
    }

    /// The same as one document.
    pub fn joined(&self) -> Document {
        Document::new(self.documents.iter().flat_map(|it| &it.pages).cloned().collect())
    }

    /// The source and the number of a page, by its index among those of all the inputs.
    pub fn locate<'a>(&self, media: &'a [Media], page_index: usize) -> Option<(&'a str, u32)> {
        let all = media.iter().zip(&self.documents);
        all.flat_map(|(one, it)| it.pages.iter().map(|page| (&*one.source, page.number)))
            .nth(page_index)
    }

    /// Whether all was read, and not a word found.
    pub fn is_blank(&self) -> bool {
        let mut pages = self.documents.iter().flat_map(|document| &document.pages);
        !self.is_partial && pages.all(|page| page.words().next().is_none())
    }
}
