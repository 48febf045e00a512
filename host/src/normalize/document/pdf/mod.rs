//! PDFs: whole where a model takes them, and otherwise each page as text, as an image or as both.

mod run;
mod upright;

use std::{
    iter, mem, panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use bytes::Bytes;
use medialens_containers::{Member, Visit};
use medialens_document::{Page, Unread};
pub(crate) use medialens_pdf::{File, may_embed_files};
use medialens_pdf::{PageReading, Reader, Renderer, STACK_BYTES};
use medialens_plugin_api::MediaKind;

pub(crate) use self::run::survey;
use super::plain;
use crate::{
    error::{self, Error, ErrorKind, Result},
    normalize::{Facts, PageNotes, Part, Prepared, Target, image},
    note::Note,
};

pub(crate) const PDF: &str = "application/pdf";

/// How many pages are drawn at once. Each may hold a large scan.
const MAX_RENDER_THREADS: usize = 4;

/// The user is told of a scan that is drawn with less.
const LEGIBLE_DPI: f32 = 140.0;

/// A page this many times longer than wide, such as a till roll, is left to be cut into tiles.
const LONG: f32 = 2.5;

pub(crate) fn open(bytes: &Bytes, password: Option<&str>) -> Result<File> {
    File::open(bytes.clone(), password).map_err(explain)
}

pub(crate) fn inspect(file: &File) -> Facts {
    Facts { pages: Some(file.page_count()), ..Facts::default() }
}

/// Visits its embedded files, and tells whether it is a portfolio.
pub(crate) fn unpack(file: &File, visit: &mut Visit<'_>) -> Result<bool> {
    for embedded in file.embedded() {
        let (name, is_protected) = (embedded.name.clone(), file.took_password());
        match embedded.bytes() {
            Some(bytes) => visit(Member { is_protected, ..Member::of(name, &mut &*bytes) })?,
            None => visit(Member::failing(name, error::corrupt("it is damaged")))?,
        }
    }
    Ok(file.is_portfolio())
}

pub(crate) fn prepare(file: &File, bytes: &Bytes, target: &Target) -> Result<Prepared> {
    let (total, limits) = (file.page_count(), &target.limits);
    let (chosen, left_out) = target.preparation.select_pages(total)?;
    let may_go_whole = limits.takes(PDF)
        && chosen.len() == total as usize
        && limits.max_pages.is_none_or(|max| total <= max)
        && bytes.len() as u64 <= target.file_bytes()
        && !file.is_encrypted()
        && !file.is_xfa_form();
    let mut reader = Reader::new(file);
    let read = |&number: &u32| reader.read(number).map_err(|it| on_page(number, explain(it)));
    let readings = chosen.iter().map(read).collect::<Result<Vec<_>>>();
    // The model's own reader would take hidden text for the page's, and crooked lines as they come.
    let misleads = |pages: &Vec<PageReading>| {
        pages.iter().any(PageReading::misleads_readers)
            || upright::any_is_turned(pages, &Renderer::new(file))
    };
    if may_go_whole && !readings.as_ref().is_ok_and(misleads) {
        let whole = Part::new(MediaKind::Document, PDF, bytes.clone());
        let is_blank =
            readings.is_ok_and(|all| all.iter().all(|it| is_blank(it, &Renderer::new(file))));
        return Ok(Prepared::of(Part { pages: Some(total), is_blank, ..whole }));
    }

    let readings = readings?;
    let images = readings.iter().filter(|it| needs_image(it, target)).count();
    let threads = (target.threads / images.clamp(1, MAX_RENDER_THREADS)).max(1);
    let share = Target { threads, ..target.image_share(images) };
    let prepare = |page: &PageReading, renderer: &Renderer| {
        prepare_page(page, renderer, target, &share).map_err(|it| on_page(page.sheet.number, it))
    };
    let pages = map_in_parallel(&readings, target.threads, || Renderer::new(file), prepare)?;

    let mut all = Prepared { protected: file.took_password(), ..Prepared::default() };
    let mut notes = PageNotes::default();
    for (number, mut page) in chosen.into_iter().zip(pages) {
        notes.add(number, mem::take(&mut page.notes));
        all.append(page);
    }
    all.notes.extend(left_out.into_iter().chain(notes.gathered()));
    if all.parts.is_empty() {
        return Err(error::unsupported("it has no text layer, and the model takes no images")
            .with_hint("use a provider that takes images or PDFs"));
    }
    Ok(all)
}

fn needs_image(page: &PageReading, target: &Target) -> bool {
    page.must_be_seen || !target.takes_text
}

fn prepare_page(
    page: &PageReading,
    renderer: &Renderer,
    target: &Target,
    share: &Target,
) -> Result<Prepared> {
    let (number, has_text) = (page.sheet.number, page.has_text && target.takes_text);
    // The names of fields tell a model more than the places of their values.
    let lists = [("Form fields", &page.fields), ("Comments", &page.comments)];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    let lists = lists.map(|(heading, lines)| format!("{heading}:\n- {}", lines.join("\n- ")));
    let sheet = || medialens_document::Sheet { asides: Vec::new(), ..page.sheet.clone() };
    let body = has_text.then(|| Page::lay_out(sheet()).aligned_text());
    let text = Vec::from_iter(body.into_iter().chain(lists)).join("\n\n");

    let mut prepared = Prepared::default();
    if target.takes_text {
        prepared = plain::split(&text, target);
    } else if !text.is_empty() {
        prepared.guidance.push(format!("On page {number}:\n{text}"));
    }
    prepared.notes.extend(page.notes.iter().map(|note| Note::left_out(note.to_string())));
    match (needs_image(page, target), target.takes_images(), has_text) {
        (false, ..) => {}
        (true, true, _) => prepared.append(picture(page, has_text, renderer, share)?),
        (true, false, true) => {
            let why = "figures left out, since the model takes no images";
            prepared.notes.push(Note::left_out(why));
        }
        (true, false, false) => {
            let why = "not read: no text layer, and the model takes no images";
            prepared.notes.push(Note::left_out(why));
        }
    }
    let is_blank = is_blank(page, renderer);
    prepared.parts.iter_mut().for_each(|part| part.is_blank = is_blank);
    Ok(prepared.on_page(number))
}

/// Whether a page has no word, and is all white when it is drawn.
fn is_blank(page: &PageReading, renderer: &Renderer) -> bool {
    const SHRUNK: u32 = 4;

    let is_white = || {
        let picture = renderer.page(page, |size| size.map(|side| side / SHRUNK));
        picture.is_ok_and(|it| it.rgb.iter().all(|value| *value == u8::MAX))
    };
    page.sheet.words.is_empty()
        && page.sheet.asides.is_empty()
        && page.unread == Unread::Nothing
        && is_white()
}

/// `has_text` says that the page's text goes too, so that the picture is not all there is.
fn picture(
    page: &PageReading,
    has_text: bool,
    renderer: &Renderer,
    share: &Target,
) -> Result<Prepared> {
    let fit = |[width, height]: [u32; 2]| {
        let is_long = width.max(height) as f32 > LONG * width.min(height) as f32;
        match is_long && !share.preparation.no_tiles {
            true => [width, height],
            false => image::fitted_size(width, height, &share.limits).into(),
        }
    };
    let mut picture = renderer.page(page, fit).map_err(explain)?;
    if let Some(turns) = upright::turns(page, &picture) {
        let mut turned = page.clone();
        turned.sheet.turn(turns);
        picture = renderer.page(&turned, fit).map_err(explain)?;
    }
    let mut prepared = image::prepare_rgb(picture.width, picture.height, picture.rgb, share)?;
    if picture.lacks_image {
        prepared.notes.push(Note::left_out("a damaged image is missing"));
    }
    if picture.dpi < LEGIBLE_DPI && !has_text {
        prepared.notes.push(format!("rendered at {:.0} dpi, to fit the model", picture.dpi).into());
    }
    Ok(prepared)
}

/// Maps on several threads, keeping the order. Each has its own cache, which cannot be shared.
fn map_in_parallel<T: Sync, C, U: Send>(
    items: &[T],
    threads: usize,
    new_cache: impl Fn() -> C + Sync,
    work: impl Fn(&T, &C) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let cache = new_cache();
        let turns = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(items.get(at)?, &cache)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_turns);
        // The others make up for a thread that cannot be started.
        let others: Vec<_> =
            (1..threads.min(MAX_RENDER_THREADS).min(items.len())).flat_map(spawn).collect();
        let mut done = take_turns();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

fn on_page(number: u32, cause: Error) -> Error {
    cause.context(format!("page {number}"))
}

/// Converts the PDF reader's error.
pub(crate) fn explain(cause: medialens_pdf::Error) -> Error {
    use medialens_pdf::Error::*;

    let locked = |hint| Error::new(ErrorKind::PasswordRequired, cause.to_string()).with_hint(hint);
    match cause {
        PasswordNeeded => locked("give --password, or set MEDIALENS_PASSWORD"),
        WrongPassword => locked("give the password for reading it; the owner's may not do"),
        UnknownEncryption => error::unsupported(cause.to_string()),
        Corrupt(how) => error::corrupt(how),
    }
}
