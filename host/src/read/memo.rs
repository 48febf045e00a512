//! The pages of one input that have been read, so that splitting it and answering read each once.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use blake3::Hash;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};

use super::{PageRead, Reader};
use crate::{error::Result, fetch::Media};

/// By the hash of a file and the number of a page.
#[derive(Default)]
pub(crate) struct ReadPages(Mutex<HashMap<(Hash, u32), PageRead>>);

impl ReadPages {
    fn all(&self) -> MutexGuard<'_, HashMap<(Hash, u32), PageRead>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Reader<'a> {
    /// These pages of a picture or a PDF, of which `read` is given those that are not known yet.
    pub(super) async fn recalling(
        self,
        media: &Media,
        numbers: Vec<u32>,
        read: impl FnOnce(Vec<u32>) -> BoxStream<'a, Result<PageRead>>,
    ) -> Result<BoxStream<'a, Result<PageRead>>> {
        let Some(memo) = self.memo else { return Ok(read(numbers)) };
        let file = media.digest().await?;
        let recall = |(at, number): (usize, &u32)| {
            // A letterhead is read on the first page that has it, which may be another document's.
            let is_whole = |it: &&PageRead| {
                (self.skips_logos || !it.has_unread_logos) && (at > 0 || !it.has_repeats)
            };
            memo.all().get(&(file, *number)).filter(is_whole).cloned()
        };
        let known = Vec::from_iter(numbers.iter().enumerate().map(recall));
        let missing = numbers.into_iter().zip(&known).filter(|(_, it)| it.is_none());
        let fresh = read(missing.map(|(number, _)| number).collect())
            .inspect_ok(move |it| drop(memo.all().insert((file, it.page.number), it.clone())));
        let pages = stream::unfold((known.into_iter(), fresh), async |(mut known, mut fresh)| {
            let page = match known.next()? {
                Some(page) => Ok(page),
                None => fresh.next().await?,
            };
            Some((page, (known, fresh)))
        });
        Ok(pages.boxed())
    }
}
