//! Files that say themselves what is a heading or a table: Office files, mail and HTML.

use std::io;

use bytes::Bytes;
use futures_util::{StreamExt, stream, stream::BoxStream};
use medialens_document::{Page, Sheet, Unread};
use medialens_plugin_api::MediaKind;

use super::{Gap, PageRead, Reader, picture};
use crate::{
    error::{self, Result},
    fetch::Media,
    normalize::{Authored, Preparation},
    note::Note,
    text,
};

/// Larger HTML is given as it is, which loses nothing and takes far less memory.
const MAX_RENDERED_BYTES: u64 = 16 << 20;

impl<'a> Reader<'a> {
    pub fn is_authored(self, media: &Media) -> bool {
        let is_rendered = media.mime == "text/html"
            && self.rendered.contains(&media.mime)
            && media.content.len() <= MAX_RENDERED_BYTES;
        is_rendered || (media.kind == MediaKind::Document && !media.is_pdf())
    }

    /// The pages of an Office file or the like, with what OCR reads in their main pictures.
    pub(super) async fn authored(
        self,
        media: &'a Media,
        preparation: Preparation,
    ) -> Result<(BoxStream<'a, Result<PageRead>>, usize, Vec<Note>)> {
        let reading = self.normalizer.authored(
            media,
            preparation,
            self.pictures_to_read(),
            self.cells,
            self.scope,
        );
        let (Authored { pictures: are_read, count, mut notes }, mut spool, pictures) =
            reading.await?;
        if media.kind == MediaKind::Text {
            notes.extend(text::decode_noting(&media.content.bytes()?).1);
        }
        let mut pictures = pictures.into_iter();
        let pages = are_read
            .into_iter()
            .map(move |own| (spool.page(), Vec::from_iter(own.into_iter().zip(pictures.by_ref()))));
        let read = move |(page, pictures): (io::Result<Page>, Vec<(bool, Bytes)>)| async move {
            let mut whole = PageRead { page: page.map_err(error::io)?, ..PageRead::of(media) };
            for (_, bytes) in pictures.iter().filter(|(is_read, _)| *is_read) {
                let picture = picture(bytes.clone())?;
                let read = Self { finds_figures: false, ..self }.complete(
                    Sheet::default(),
                    Unread::Page,
                    Some((&picture, 1)),
                    PageRead::of(media),
                );
                let PageRead { page, ocr, gap, .. } = match read.await {
                    Ok(read) => read,
                    Err(cause) => {
                        self.scope.check()?;
                        PageRead { gap: Some((Gap::Page, cause)), ..PageRead::default() }
                    }
                };
                let extent =
                    if whole.page.words().next().is_some() { Gap::Regions } else { Gap::Page };
                whole.gap = whole.gap.or(gap.map(|(_, cause)| (extent, cause)));
                whole.ocr = ocr.or(whole.ocr);
                whole.page.add_picture(page);
            }
            if self.finds_figures {
                whole.page.add_figures(pictures.len());
                whole.pictures = pictures.into_iter().map(|(_, bytes)| bytes).collect();
            }
            Ok(whole)
        };
        Ok((stream::iter(pages).map(read).buffered(self.normalizer.threads).boxed(), count, notes))
    }
}
