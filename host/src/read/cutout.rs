//! Parts of a page as media of their own: one of several papers, a figure, or any area.

use bytes::Bytes;
use futures_util::TryStreamExt;
use medialens_document::Bounds;
use medialens_fields::Paper;
use medialens_plugin_api::MediaKind;

use super::{PageRead, Reader, ocr, picture};
use crate::{
    error::{self, Result},
    fetch::Media,
    normalize::{
        Pages, Preparation, Target,
        survey::{PageRun, Pictures},
    },
};

/// What a picture of 12 megapixels takes, decoded and turned.
const MEMORY_BYTES: u64 = 128 << 20;

impl Reader<'_> {
    /// The paper, and the quarter turns that make it upright.
    pub async fn cut_out(self, media: &Media, page: u32, paper: &Paper) -> Result<(Media, u8)> {
        let PageRead { turns, is_protected, .. } = self.one_page(media, page).await?;
        let whole = self.picture_of(media, page).await?;
        let hidden = paper.foreign.iter().map(|it| (*it).into()).collect();
        let cut = self.crop(whole, turns, paper.area.into(), hidden).await?;
        let Media { source, file_name, mut nesting, .. } = media.clone();
        nesting.is_protected |= is_protected;
        let own = Media { source, file_name, nesting, ..cut }.without_attachments();
        let turns = self.one_page(&own, 1).await?.turns;
        Ok((own, turns))
    }

    /// An area of the page of a PDF or a picture, once these turns have made that upright.
    pub async fn draw(self, media: &Media, page: u32, turns: u8, area: Bounds) -> Result<Media> {
        let target =
            Target::general(Preparation { no_tiles: true, ..self.job.preparation.clone() });
        let bytes = if media.is_pdf() {
            self.drawn(media, page, Pictures::OfArea(area, turns), target).await?
        } else {
            let whole = self.picture_of(media, page).await?;
            let cut = self.crop(whole, turns, area.into(), Vec::new()).await?;
            let target = Target::general(Preparation { no_tiles: true, ..Preparation::default() });
            self.normalizer.prepare(&cut, &target, self.scope).await?.parts.pop().map(|it| it.bytes)
        };
        picture(bytes.ok_or_else(no_picture)?)
    }

    async fn crop(
        self,
        whole: Media,
        turns: u8,
        area: [f32; 4],
        hidden: Vec<[f32; 4]>,
    ) -> Result<Media> {
        let cut = move |_: &_| {
            medialens_imaging::cut_out((&whole.content.bytes()?, whole.mime), turns, area, &hidden)
        };
        picture(self.normalizer.run(MEMORY_BYTES, self.scope, cut).await?.bytes.into())
    }

    async fn drawn(
        self,
        pdf: &Media,
        page: u32,
        pictures: Pictures,
        target: Target,
    ) -> Result<Option<Bytes>> {
        let run = PageRun {
            pages: vec![page],
            pictures,
            reads_codes: false,
            finds_figures: false,
            target,
        };
        Ok(self.normalizer.survey(pdf, run, self.scope).await?.pop().map(|it| it.picture))
    }

    pub async fn one_page(self, media: &Media, page: u32) -> Result<PageRead> {
        let read = self.open(media, &Pages::only(page)).await?.pages.try_next().await?;
        read.ok_or_else(no_picture)
    }

    /// As OCR is given it.
    async fn picture_of(self, media: &Media, page: u32) -> Result<Media> {
        let target =
            ocr::target(Preparation { pages: Pages::only(page), ..self.job.preparation.clone() });
        let bytes = if media.kind == MediaKind::Image {
            self.normalizer
                .prepare(media, &target, self.scope)
                .await?
                .parts
                .pop()
                .map(|it| it.bytes)
        } else {
            self.drawn(media, page, Pictures::OfWhole, target).await?
        };
        picture(bytes.ok_or_else(no_picture)?)
    }
}

fn no_picture() -> error::Error {
    error::corrupt("it has no picture")
}
