//! CSV, a stretch of rows at a time.

use futures_util::{StreamExt, stream, stream::BoxStream};
use medialens_office::{Cells, csv_pages};
use medialens_plugin_api::abi::guard;
use tokio::sync::mpsc;

use super::PageRead;
use crate::{
    error::{self, Result},
    fetch::Media,
    note::Note,
    text,
};

/// Its pages, and a note on its encoding. The reading ends when the stream is dropped.
pub(super) fn pages(
    media: &Media,
    cells: Cells,
) -> Result<(BoxStream<'static, Result<PageRead>>, Vec<Note>)> {
    let (bytes, (sender, pages)) = (media.content.bytes()?, mpsc::channel(1));
    let (notes, empty) = (Vec::from_iter(text::decode_noting(&bytes).1), PageRead::of(media));
    tokio::task::spawn_blocking(move || {
        let mut send = |page| {
            let read = PageRead { page, ..empty.clone() };
            sender.blocking_send(Ok(read)).map_err(error::plugin_failed)
        };
        if let Err(cause) = guard(|| csv_pages(&text::decode(&bytes), cells, &mut send)) {
            drop(sender.blocking_send(Err(cause)));
        }
    });
    let next = async |mut pages: mpsc::Receiver<_>| Some((pages.recv().await?, pages));
    Ok((stream::unfold(pages, next).boxed(), notes))
}
