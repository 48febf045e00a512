//! PDFs: whole where a model takes them, and otherwise each page as text, as an image or as both.

mod annotations;
mod file;
mod layout;
mod render;
mod streams;
mod survey;
mod words;

use std::{
    iter, panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use bytes::Bytes;
use hayro::{RenderCache, hayro_interpret::InterpreterCache, hayro_syntax::page::Page};
use medialens_plugin_api::MediaKind;

use self::{file::File, survey::Survey};
use super::plain;
use crate::{
    error::{self, Result},
    normalize::{Facts, Pages, Part, Preparation, Prepared, Target},
    note::Note,
};

const PDF: &str = "application/pdf";

/// How many pages are worked on at once. Each may hold a large scan.
const MAX_LANES: usize = 4;

/// The interpreter recurses into nested forms and patterns.
const STACK_BYTES: usize = 8 << 20;

/// What a page's image is left, however many share a request: with less it would not be legible.
const MIN_IMAGE_BYTES: u64 = 200 << 10;

pub(crate) fn inspect(bytes: &Bytes, preparation: &Preparation) -> Result<Facts> {
    let file = File::open(bytes, preparation.password.as_deref())?;
    Ok(Facts { pages: Some(file.page_count()), ..Facts::default() })
}

pub(crate) fn prepare(bytes: &Bytes, target: &Target) -> Result<Prepared> {
    let file = File::open(bytes, target.preparation.password.as_deref())?;
    let (total, limits) = (file.page_count(), &target.limits);
    let (chosen, left_out) = target.preparation.pages.select(total)?;
    if limits.takes(PDF)
        && left_out.is_none()
        && limits.max_pages.is_none_or(|max| total <= max)
        && bytes.len() as u64 <= target.file_bytes()
        && !file.is_encrypted()
    {
        let whole = Part::new(MediaKind::Document, PDF, bytes.clone());
        return Ok(Prepared::of(Part { pages: Some(total), ..whole }));
    }

    let sheets = in_lanes(&chosen, target.threads, InterpreterCache::new, |&number, cache| {
        Sheet::read(number, file.page(number), cache, target).map_err(on_page(number))
    })?;
    let share = image_share(target, sheets.iter().filter(|sheet| sheet.needs_image).count());
    let pages = in_lanes(&sheets, target.threads, RenderCache::new, |sheet, cache| {
        sheet.prepare(target, &share, cache).map_err(on_page(sheet.number))
    })?;

    let mut all = Prepared { protected: file.took_password, ..Prepared::default() };
    all.notes.extend(left_out.into_iter().chain(gather_notes(&chosen, &pages)));
    pages.into_iter().for_each(|page| all.append(Prepared { notes: Vec::new(), ..page }));
    if all.parts.is_empty() {
        return Err(error::unsupported("it has no text layer, and the model takes no images")
            .with_hint("use a provider that takes images or PDFs"));
    }
    Ok(all)
}

/// What a page holds, and how it will be sent.
struct Sheet<'a> {
    number: u32,
    page: &'a Page<'a>,
    /// Its text layer, if that is a real one.
    text: Option<String>,
    /// Its form fields and comments, which a rendering may not show.
    remarks: Option<String>,
    needs_image: bool,
    has_damaged_image: bool,
}

impl<'a> Sheet<'a> {
    fn read(
        number: u32,
        page: &'a Page<'a>,
        cache: &InterpreterCache<'a>,
        target: &Target,
    ) -> Result<Self> {
        let survey = Survey::of(page, cache)?;
        let is_usable = target.takes_text && survey.has_text_layer();
        let text = is_usable.then(|| layout::text(&survey.glyphs)).filter(|text| !text.is_empty());
        if survey.has_damaged_image && !survey.has_text_layer() {
            return Err(error::corrupt("its image is damaged"));
        }
        let needs_image =
            text.is_none() || survey.shows_more_than_text() || annotations::must_be_seen(page);
        let (remarks, has_damaged_image) = (annotations::text(page), survey.has_damaged_image);
        Ok(Self { number, page, text, remarks, needs_image, has_damaged_image })
    }

    fn prepare(
        &self,
        target: &Target,
        share: &Target,
        cache: &RenderCache<'a>,
    ) -> Result<Prepared> {
        let text: Vec<&str> = self.text.iter().chain(&self.remarks).map(String::as_str).collect();
        let mut prepared = Prepared::default();
        if target.takes_text {
            prepared = plain::split(&text.join("\n\n"), target);
        } else if let Some(remarks) = &self.remarks {
            prepared.guidance.push(format!("On page {}:\n{remarks}", self.number));
        }
        prepared
            .notes
            .extend(self.has_damaged_image.then(|| Note::left_out("an image is damaged")));
        match (self.needs_image, target.takes_images(), &self.text) {
            (false, ..) => {}
            (true, true, text) => {
                prepared.append(render::page(self.page, text.is_some(), share, cache)?)
            }
            (true, false, Some(_)) => {
                prepared
                    .notes
                    .push(Note::left_out("figures left out, since the model takes no images"));
            }
            (true, false, None) => {
                prepared
                    .notes
                    .push(Note::left_out("not read: no text layer, and the model takes no images"));
            }
        }
        Ok(prepared.on_page(self.number))
    }
}

/// The target for one of `count` images, so that as many as may go in one request do fit in it.
fn image_share(target: &Target, count: usize) -> Target {
    let affordable = target.request_bytes().map_or(u64::MAX, |bytes| bytes / MIN_IMAGE_BYTES);
    let mut share =
        target.share(count.min(affordable.min(target.limits.max_images.into()) as usize));
    // A long page is better in several requests than shrunk.
    share.limits.max_images = target.limits.max_images;
    share.threads = (target.threads / count.clamp(1, MAX_LANES)).max(1);
    share
}

/// Each note once, with the pages that it is about.
fn gather_notes(numbers: &[u32], pages: &[Prepared]) -> Vec<Note> {
    let mut gathered: Vec<(&Note, Vec<u32>)> = Vec::new();
    for (number, page) in numbers.iter().zip(pages) {
        for note in &page.notes {
            match gathered.iter_mut().find(|(known, _)| *known == note) {
                Some((_, numbers)) => numbers.push(*number),
                None => gathered.push((note, vec![*number])),
            }
        }
    }
    gathered.into_iter().map(|(note, numbers)| note.clone().about(&Pages::name(&numbers))).collect()
}

/// Maps on several threads, keeping the order. Each has its own cache, which cannot be shared.
fn in_lanes<T: Sync, C, U: Send>(
    items: &[T],
    threads: usize,
    new_cache: impl Fn() -> C + Sync,
    work: impl Fn(&T, &C) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let lane = || {
        let cache = new_cache();
        let turns = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(items.get(at)?, &cache)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, lane);
        // The others make up for a thread that cannot be started.
        let others: Vec<_> = (1..threads.min(MAX_LANES).min(items.len())).flat_map(spawn).collect();
        let mut done = lane();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

fn on_page(number: u32) -> impl Fn(error::Error) -> error::Error {
    move |cause| cause.context(format!("page {number}"))
}
