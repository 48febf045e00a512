//! A run of a PDF's pages, for the read stage.

use bytes::Bytes;
use medialens_document::{Bounds, Code, Page, Unread};
use medialens_imaging::{Barcode, Size, Symbols};
use medialens_pdf::{Bitmap, File, PageReading, Reader, Renderer};

use super::{explain, on_page, upright};
use crate::{
    error::Result,
    normalize::{
        image,
        survey::{PageContent, PageRun, Pictures, Surveyed, symbols_on},
    },
    note::Note,
};

/// After this many pictures a run ends, so that OCR can start and memory stays level.
const MAX_PICTURES: usize = 4;

pub(crate) fn survey(file: &File, run: &PageRun) -> Result<Vec<Surveyed>> {
    let (mut reader, renderer) = (Reader::new(file), Renderer::new(file));
    let mut survey = |number| {
        let mut page = reader.read(number).map_err(explain)?;
        if run.pictures == Pictures::OfAll {
            page.sheet.words.clear();
        }
        if matches!(run.pictures, Pictures::OfAll | Pictures::OfWhole) {
            page.unread = Unread::Page;
        }
        if run.reads_codes && page.unread != Unread::Page {
            page.sheet.codes = codes(&page, &renderer)?;
        }
        let has_unread_logos = run.pictures == Pictures::OfUnreadButLogos && page.lacks_only_logos;
        if has_unread_logos {
            page.unread = Unread::Nothing;
        }
        let mut notes = Vec::from_iter(page.notes.iter().map(|it| Note::left_out(it.to_string())));
        let mut picture = Bytes::new();
        if let Some(drawn) = draw(&mut page, run.pictures, &renderer).map_err(explain)? {
            notes.extend(drawn.lacks_image.then(|| Note::left_out("a damaged image is missing")));
            let fitted = image::prepare_rgb(drawn.width, drawn.height, drawn.rgb, &run.target)?;
            picture = fitted.parts.into_iter().next().map(|part| part.bytes).unwrap_or_default();
        }
        let content = match page.unread {
            Unread::Nothing if run.finds_figures => {
                PageContent::Whole(Page::lay_out_with_figures(page.sheet))
            }
            Unread::Nothing => PageContent::Whole(Page::lay_out(page.sheet)),
            unread => PageContent::Partial { sheet: page.sheet, unread },
        };
        Result::Ok(Surveyed {
            content,
            notes,
            is_protected: file.took_password(),
            has_unread_logos,
            has_repeats: page.has_repeats,
            picture,
        })
    };
    let (mut pages, mut pictures) = (Vec::new(), 0);
    for &number in &run.pages {
        let page = survey(number).map_err(|cause| on_page(number, cause))?;
        pictures += usize::from(!page.picture.is_empty());
        pages.push(page);
        if pictures == MAX_PICTURES {
            break;
        }
    }
    Ok(pages)
}

fn draw(
    page: &mut PageReading,
    pictures: Pictures,
    renderer: &Renderer,
) -> Result<Option<Bitmap>, medialens_pdf::Error> {
    match pictures {
        Pictures::None => Ok(None),
        Pictures::OfArea(area, turns) => {
            page.sheet.turn(4 + turns - page.sheet.turns);
            renderer.part(page, area).map(Some)
        }
        _ => {
            let Some(drawn) = renderer.unread(page)? else { return Ok(None) };
            let Some(turns) = upright::turns(page, &drawn) else { return Ok(Some(drawn)) };
            page.sheet.turn(turns);
            Ok(renderer.unread(page)?.or(Some(drawn)))
        }
    }
}

/// Only what may be a code is drawn.
fn codes(page: &PageReading, renderer: &Renderer) -> Result<Vec<Code>> {
    let symbols = symbols_on(&page.sheet);
    let is_drawn_on = page.must_be_seen || !page.sheet.rules.is_empty();
    let is_whole = symbols == Symbols::WithBars && is_drawn_on;
    let mut all = Vec::<Code>::new();
    for &area in if is_whole { &[Bounds::PAGE][..] } else { &page.code_areas } {
        let drawn = renderer.part(page, area).map_err(explain)?;
        for Barcode { text, bounds } in
            symbols.find_in_rgb(Size::new(drawn.width, drawn.height), &drawn.rgb)?
        {
            let is_new = all.iter().all(|it| it.text != text);
            all.extend(is_new.then(|| Code { text, bounds: Bounds::from(bounds).placed_in(area) }));
        }
    }
    Ok(all)
}
