//! Office files and mail: their text as Markdown, and their pictures for a model that sees.

use std::io::Write;

use bytes::Bytes;
use medialens_document::Page;
use medialens_office::{Cells, Contents, Leaf, spool};
use medialens_plugin_api::MediaKind;
use serde::{Deserialize, Serialize};

use super::plain;
use crate::{
    error::{self, Error, Result},
    fetch::{Content, Media},
    normalize::{Facts, PageNotes, Pages, Preparation, Prepared, Target, image, survey::Pictures},
    note::Note,
    text,
};

/// A picture with a shorter side is a bullet or a rule.
const MIN_SIDE: u32 = 24;

/// A picture with fewer pixels is a logo or an icon.
const FIGURE_PIXELS: u64 = 150_000;

/// With this many, and upright, it is likely a sheet of paper.
const SCAN_PIXELS: u64 = 700_000;

/// A page with fewer words is about its pictures.
const FEW_WORDS: usize = 20;

/// How many pictures a model is sent when the user names no pages.
const DEFAULT_PICTURES: usize = 50;

/// What the read stage gets. Its pages are in a spool, and the pictures for OCR travel from a
/// worker beside the JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct Authored {
    /// For each picture of each page in the spool, whether OCR is to read it.
    pub pictures: Vec<Vec<bool>>,
    /// How many of those are no continuations.
    pub count: usize,
    pub notes: Vec<Note>,
}

struct EmbeddedPicture {
    media: Media,
    is_figure: bool,
    /// It is the main content of its page.
    is_main: bool,
}

pub(crate) fn inspect(contents: &Contents) -> Facts {
    Facts { pages: contents.is_paged.then_some(contents.leaves.len() as u32), ..Facts::default() }
}

pub(crate) fn prepare(contents: &Contents, target: &Target) -> Result<Prepared> {
    let (leaves, notes) = select(contents, &target.preparation)?;
    let (mut all, mut page_notes) =
        (Prepared { notes, ..Prepared::default() }, PageNotes::default());
    let mut room =
        if target.preparation.pages == Pages::default() { DEFAULT_PICTURES } else { usize::MAX };
    let mut pages = Vec::new();
    for leaf in leaves {
        let (mut text, mut words) = (String::new(), 0);
        leaf.pages(Cells::Values, &mut |page| {
            (text, words) = (page.markdown(), first_words(page));
            Ok(())
        })?;
        let (mut pictures, mut notes) = pictures(leaf, words);
        // A provider that works from the document would take a logo for the page.
        pictures.retain(|picture| picture.is_main || !target.limits.wants_document);
        if !target.takes_images() {
            notes.extend(left_out_note(&pictures, "the model takes no images"));
            pictures.clear();
        }
        let excess = pictures.split_off(room.min(pictures.len()));
        notes.extend(left_out_note(&excess, "only `--pages all` sends more than the first 50"));
        room -= pictures.len();
        pages.push(((leaf.number(), text), pictures, notes));
    }

    let share = target.image_share(pages.iter().map(|(_, pictures, _)| pictures.len()).sum());
    for ((number, text), pictures, mut notes) in pages {
        let mut prepared = Prepared::default();
        if target.takes_text {
            prepared = plain::split(&text, target);
        } else if !text.is_empty() {
            prepared.guidance.push(format!("Its text:\n{text}"));
        }
        for EmbeddedPicture { media, .. } in pictures {
            let (bytes, first) = (media.content.bytes()?, [medialens_imaging::Page::FIRST]);
            match image::prepare(&bytes, media.mime, &first, &share) {
                Ok(fitted) => prepared.append(fitted),
                Err(cause) => notes.push(Note::left_out(format!("left out a picture: {cause}"))),
            }
        }
        notes.append(&mut prepared.notes);
        match contents.is_paged {
            true => page_notes.add(number, notes),
            false => all.notes.extend(notes),
        }
        all.append(if contents.is_paged { prepared.on_page(number) } else { prepared });
    }
    all.notes.extend(page_notes.gathered());
    match (all.parts.is_empty() && all.guidance.is_empty(), target.preparation.is_one_of_many) {
        (true, false) => Err(error::corrupt("it has no text, and no picture that could be sent")),
        (true, true) => Ok(Prepared { notes: all.notes, ..plain::split("(a blank page)", target) }),
        (false, _) => Ok(all),
    }
}

/// The chosen pages, and those of their pictures that OCR is to read.
pub(crate) fn read(
    contents: &Contents,
    preparation: &Preparation,
    wanted: Pictures,
    cells: Cells,
    spool: &mut dyn Write,
) -> Result<(Authored, Vec<Bytes>)> {
    let (leaves, mut notes) = select(contents, preparation)?;
    let (mut of_pages, mut files, mut page_notes) = (Vec::new(), Vec::new(), PageNotes::default());
    let mut spool = spool::Writer::new(spool);
    for leaf in &leaves {
        let mut words = 0;
        leaf.pages(cells, &mut |page| {
            words += first_words(page);
            of_pages.push(Vec::new());
            spool.add(page).map_err(unwritten)
        })?;
        let (pictures, mut own) = pictures(leaf, words);
        let is_read = |it: &EmbeddedPicture| {
            wanted == Pictures::OfAll || (it.is_main && wanted != Pictures::None)
        };
        let is_given =
            |it: &EmbeddedPicture| is_read(it) || (it.is_figure && preparation.keeps_figures);
        let (given, unread): (Vec<_>, Vec<_>) = pictures.into_iter().partition(is_given);
        own.extend(left_out_note(&unread, "only `--ocr always` reads every picture"));
        match contents.is_paged {
            true => page_notes.add(leaf.number(), own),
            false => notes.extend(own),
        }
        of_pages.last_mut().into_iter().for_each(|own| *own = given.iter().map(is_read).collect());
        files.extend(given.iter().flat_map(|picture| picture.media.content.bytes()));
    }
    notes.extend(page_notes.gathered());
    spool.finish().map_err(unwritten)?;
    Ok((Authored { pictures: of_pages, count: leaves.len(), notes }, files))
}

/// How many words it has, unless that is more than a few.
fn first_words(page: &Page) -> usize {
    page.words().take(FEW_WORDS).count()
}

fn unwritten(cause: std::io::Error) -> Error {
    error::io(cause).context("cannot keep its pages in a temporary file")
}

/// The chosen leaves, and the notes on the file as a whole. Running text has no pages to choose.
fn select<'a>(
    contents: &'a Contents,
    preparation: &Preparation,
) -> Result<(Vec<&'a Leaf>, Vec<Note>)> {
    let (numbers, unchosen) = match inspect(contents).pages {
        Some(total) => preparation.select_pages(total)?,
        None => (vec![1], None),
    };
    let leaves = numbers.into_iter().filter_map(|number| contents.leaves.get(number as usize - 1));
    let left_out = contents.left_out.iter().map(|what| Note::left_out(format!("left out {what}")));
    let remarks = contents.remarks.iter().map(|remark| remark.as_str().into());
    Ok((leaves.collect(), unchosen.into_iter().chain(left_out).chain(remarks).collect()))
}

/// A page's pictures without the tiny ones, and a note on those that cannot be decoded.
fn pictures(leaf: &Leaf, words: usize) -> (Vec<EmbeddedPicture>, Vec<Note>) {
    let (mut pictures, mut undecoded) = (Vec::new(), 0);
    for bytes in &leaf.pictures {
        let media =
            Media::identify(Content::Memory(Bytes::copy_from_slice(bytes)), None, None).ok();
        let media = media.filter(|media| media.kind == MediaKind::Image);
        let facts = media.as_ref().and_then(|media| image::inspect(bytes, media.mime).ok());
        let Some((media, (width, height))) =
            media.zip(facts.and_then(|it| it.width.zip(it.height)))
        else {
            undecoded += 1;
            continue;
        };
        let pixels = u64::from(width) * u64::from(height);
        let is_figure = pixels >= FIGURE_PIXELS;
        let is_scan = pixels >= SCAN_PIXELS && height > width + width / 5;
        let is_main = is_scan || (is_figure && words < FEW_WORDS) || words == 0;
        if width.min(height) >= MIN_SIDE {
            pictures.push(EmbeddedPicture { media, is_figure, is_main });
        }
    }
    let count = text::count(undecoded, "picture");
    let note = format!("left out {count} in a form that is not decoded, such as EMF");
    (pictures, Vec::from_iter((undecoded > 0).then(|| Note::left_out(note))))
}

/// Leaving out a figure is a loss of content. Leaving out only logos is a remark.
fn left_out_note(pictures: &[EmbeddedPicture], why: &str) -> Option<Note> {
    let note = format!("left out {}, since {why}", text::count(pictures.len(), "picture"));
    let has_figure = pictures.iter().any(|picture| picture.is_figure);
    (!pictures.is_empty()).then(|| if has_figure { Note::left_out(note) } else { note.into() })
}
