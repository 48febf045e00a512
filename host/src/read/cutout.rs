//! One of several papers on a page, as media of its own.

use futures_util::TryStreamExt;
use medialens_fields::Paper;
use medialens_plugin_api::MediaKind;

use super::{PageRead, Reader, ocr, picture};
use crate::{
    error::{self, Result},
    fetch::Media,
    normalize::{
        Pages, Preparation,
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
        let (area, hidden) =
            (paper.area.into(), Vec::from_iter(paper.foreign.iter().map(|it| (*it).into())));
        let cut = move |_: &_| {
            medialens_imaging::cut_out((&whole.content.bytes()?, whole.mime), turns, area, &hidden)
        };
        let cut = self.normalizer.run(MEMORY_BYTES, self.scope, cut).await?;
        let Media { source, file_name, mut nesting, .. } = media.clone();
        nesting.is_protected |= is_protected;
        let own = Media { source, file_name, nesting, ..picture(cut.bytes.into())? }
            .without_attachments();
        let turns = self.one_page(&own, 1).await?.turns;
        Ok((own, turns))
    }

    async fn one_page(self, media: &Media, page: u32) -> Result<PageRead> {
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
            let run = PageRun {
                pages: vec![page],
                pictures: Pictures::OfWhole,
                reads_codes: false,
                target,
            };
            self.normalizer.survey(media, run, self.scope).await?.pop().map(|it| it.picture)
        };
        picture(bytes.ok_or_else(no_picture)?)
    }
}

fn no_picture() -> error::Error {
    error::corrupt("it has no picture")
}
