//! From an input to the documents in it that each get a record.

mod boundaries;
mod places;

use medialens_document::Bounds;
use medialens_fields::Splitter;
use medialens_plugin_api::{Doubt, MediaKind, PageSpan};

use self::places::{Found, Place};
use super::{Context, documents, e_invoice, verify::off_thread};
use crate::{
    corrections::Decision,
    dispatch::Outcome,
    expand::Expanded,
    fetch::Media,
    job::{Job, Ocr, Split},
    normalize::Pages,
    note::Note,
    record::{DocumentPart, Record},
};

/// What one record is about: all of an input, or one document in it.
#[derive(Clone)]
pub(crate) struct Portion {
    pub part: Option<DocumentPart>,
    pub job: Job,
    pub expanded: Expanded,
    /// About its pages.
    doubts: Vec<Doubt>,
    /// If it is a paper that was cut out, the quarter turns that made that upright.
    turns: Option<u8>,
}

/// What is done with an input that holds several documents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Several {
    Apart,
    /// They have one record, with a doubt.
    Together,
}

/// At least one. `input` is the source within which attachments are named.
pub(super) async fn portions(
    cx: Context<'_>,
    input: &str,
    expanded: Expanded,
    several: Several,
    boundaries: Vec<Decision>,
) -> Outcome<Vec<Portion>> {
    let Contents { media, found, notes } = find(cx, input, &expanded.media, boundaries).await?;
    let starts = |document: &Found, with_first: bool| {
        let places =
            document.places.first().filter(|_| with_first).into_iter().chain(&document.unsure);
        Vec::from_iter(places.map(|place| may_start(&media, place)))
    };
    if found.len() < 2 || several == Several::Together {
        let doubts = found.iter().enumerate().flat_map(|(at, it)| starts(it, at > 0)).collect();
        return Ok(vec![Portion { doubts, ..Portion::whole(cx.job, expanded) }]);
    }
    let mut portions = Vec::new();
    for (number, document) in (1..).zip(&found) {
        let portion = Portion::of(cx, input, &media, document, number).await?;
        portions.push(Portion { doubts: starts(document, false), ..portion });
    }
    // A person is told once.
    portions[0].expanded.notes = [expanded.notes, notes].concat();
    Ok(portions)
}

/// The files that are split, the documents in them, and notes on what is in none.
#[derive(Default)]
struct Contents {
    media: Vec<Media>,
    found: Vec<Found>,
    notes: Vec<Note>,
}

/// Nothing is found in what cannot be split.
async fn find(
    cx: Context<'_>,
    input: &str,
    all: &[Media],
    decided: Vec<Decision>,
) -> Outcome<Contents> {
    let (job, settings, scope) = (cx.job, cx.printed_settings(), cx.scope.clone());
    let schema = job.schema.clone().filter(|_| job.split == Split::Auto);
    let tells_papers =
        schema.as_ref().and_then(|it| Some(Splitter::new(it.value(), &settings)?.tells_papers()));
    let is_open = match tells_papers {
        _ if job.per_page => false,
        _ if !decided.is_empty() => true,
        Some(tells_papers) => may_hold_several(cx, all, tells_papers).await,
        None => false,
    };
    if !is_open {
        return Ok(Default::default());
    }
    let media = e_invoice::each_once(cx, all.to_vec()).await?;
    let is_exact = Vec::from_iter(media.iter().map(|one| e_invoice::answers(cx, one)));
    let reading =
        documents::of_print(cx, job.preparation.pages.clone().or_all(), &media, true).await?;
    // Pages that cannot be opened must not fall between two documents.
    if reading.is_broken_off {
        return Ok(Default::default());
    }
    let may_cut = job.ocr != Ocr::Never;
    let names = Vec::from_iter(media.iter().map(|one| attachment(input, one)));
    let split = move || {
        let (read, is_cancelled) = (&reading.documents, || scope.check().is_err());
        let mut found = match schema.as_ref().and_then(|it| Splitter::new(it.value(), &settings)) {
            Some(splitter) => {
                places::find(&splitter, &media, &is_exact, read, may_cut, &is_cancelled)
                    .unwrap_or_default()
            }
            None => Vec::from_iter(Found::all(read)),
        };
        decided.iter().for_each(|it| boundaries::apply(it, &mut found, &names, read));
        if found.len() > 1 {
            found.iter_mut().for_each(|it| it.keep_one_excerpt(&media, read));
        }
        Ok(Contents { notes: places::notes(&media, &reading.documents, &found), media, found })
    };
    Ok(off_thread(cx.scope, split).await?)
}

/// One page is read only if it may be a picture of several papers.
async fn may_hold_several(cx: Context<'_>, media: &[Media], tells_papers: bool) -> bool {
    match media {
        [one] if tells_papers && (one.kind == MediaKind::Image || one.is_pdf()) => true,
        [one] if matches!(one.kind, MediaKind::Image | MediaKind::Document) => {
            let facts = cx.stages.normalizer.inspect(one, &cx.job.preparation, cx.scope).await;
            facts.is_ok_and(|it| it.pages > Some(1))
        }
        _ => media.len() > 1,
    }
}

/// The name of a file within its input, unless it is the input itself.
fn attachment(input: &str, file: &Media) -> Option<String> {
    let name = file.source.strip_prefix(input).and_then(|it| it.strip_prefix('/'));
    file.is_attached.then(|| name.unwrap_or(file.name()).into())
}

fn may_start(media: &[Media], place: &Place) -> Doubt {
    let source = Some(&media[place.file]).filter(|it| it.is_attached).map(|it| it.name().into());
    Doubt::MayBeSeveral { place: PageSpan { source, pages: Some([place.page; 2]) } }
}

impl Portion {
    pub fn whole(job: &Job, expanded: Expanded) -> Self {
        Self { part: None, job: job.clone(), expanded, doubts: Vec::new(), turns: None }
    }

    /// The same document, for another job.
    pub fn with_job(&self, job: Job) -> Self {
        Self { job, ..self.clone() }
    }

    async fn of(
        cx: Context<'_>,
        input: &str,
        media: &[Media],
        document: &Found,
        number: u32,
    ) -> Outcome<Self> {
        let main = document.main(media);
        let pages = document.pages_in(main);
        let file = &media[main];
        let mut part = DocumentPart {
            number,
            pages: pages.clone(),
            bounds: None,
            attachment: attachment(input, file),
        };
        let mut portion = Self::whole(cx.job, Expanded::default());
        if let Some(paper) = &document.paper {
            let (cutout, turns) = documents::reader(cx).cut_out(file, pages[0], paper).await?;
            (portion.expanded.media, portion.turns) = (vec![cutout], Some(turns));
            (portion.job.preparation.pages, part.bounds) =
                (Pages::default(), Some(paper.area.into()));
        } else {
            for one in document.files().map(|at| &media[at]) {
                let invoices = one.attachments.iter().flat_map(|all| all.iter().cloned());
                let files = [one.clone()].into_iter().chain(invoices);
                portion.expanded.media.extend(files.map(Media::without_attachments));
            }
            portion.expanded.media[0].is_attached = false;
            portion.job.preparation.part = document.is_excerpt.then_some(pages);
        }
        Ok(Self { part: Some(part), ..portion })
    }

    /// Tells its record where it lies in its input, and what is in doubt about that.
    pub(super) fn mark(&self, record: &mut Record) {
        /// So many places are named.
        const MAX_DOUBTS: usize = 3;

        for doubt in self.doubts.iter().take(MAX_DOUBTS) {
            record.evidence_at(&self.job.schema_or_any().anchor()).doubt(doubt.clone());
        }
        let paper = self.part.as_ref().and_then(|it| it.bounds.zip(it.pages.first()));
        let Some(((area, page), turns)) = paper.zip(self.turns) else { return };
        let on_page = |own| Bounds::turned(own, (4 - turns) % 4).placed_in(area.into()).into();
        for evidence in record.evidence.iter_mut().flat_map(|all| all.values_mut()) {
            evidence.page = evidence.page.and(Some(*page));
            evidence.bounds = evidence.bounds.map(Bounds::from).map(on_page);
        }
    }
}
