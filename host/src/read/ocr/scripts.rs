//! Handing the lines that a provider could not read to an installed tesseract.

use blake3::Hash;
use serde_json::json;

use super::{Reader, Recognized, TESSERACT_MEMORY_BYTES, Tesseract};
use crate::{
    error::Result,
    normalize::{DecoderContext, Part},
    read::tesseract::scripts,
    store::{Key, Store},
};

/// Raise it whenever the same words and tesseract would give other words.
const REVISION: u32 = 1;

/// So many unread lines may be signatures and stamps.
const FEW_LINES: usize = 2;

/// Where a page's words are kept.
type Place<'a> = Option<(&'a Store, Hash)>;

impl<'a> Reader<'a> {
    /// If tesseract fails, the page stays as it was, with its notes.
    pub(super) async fn with_other_scripts(
        self,
        found: Recognized,
        picture: impl Future<Output = Result<Part>>,
        place: Place<'a>,
    ) -> Result<(Recognized, Place<'a>)> {
        if found.page.unread.is_empty() {
            return Ok((found, place));
        }
        match self.take_over(&found, picture, place).await {
            Ok(better) => Ok(better.unwrap_or((found, place))),
            Err(cause) => {
                self.scope.check()?;
                tracing::warn!("tesseract could not try the lines that were not read: {cause}");
                Ok((found, place))
            }
        }
    }

    async fn take_over(
        self,
        found: &Recognized,
        picture: impl Future<Output = Result<Part>>,
        place: Place<'a>,
    ) -> Result<Option<(Recognized, Place<'a>)>> {
        let Some(tesseract) = Tesseract::find(None) else { return Ok(None) };
        let asked = tesseract.clone();
        let installed =
            self.normalizer.run(0, self.scope, move |cx| asked.installed(&cx.deadline)).await?;
        if !scripts::has_any(&installed) {
            return Ok(None);
        }
        let identity = json!([REVISION, self.identify(tesseract.clone()).await?, installed]);
        let key =
            |words: Hash| blake3::keyed_hash(words.as_bytes(), identity.to_string().as_bytes());
        let place = place.map(|(store, words)| (store, key(words)));
        if let Some((store, key)) = place
            && let Some(kept) = store.get::<Option<Recognized>>(vec![Key::Words(key)]).await
        {
            return Ok(kept.map(|kept| (kept, place)));
        }

        let (Part { bytes, mime, .. }, page) = (picture.await?, found.page.clone());
        let read = move |cx: &DecoderContext| {
            tesseract.take_over(&page, (&bytes, &mime), &installed, &cx.deadline)
        };
        let read = self.normalizer.run(TESSERACT_MEMORY_BYTES, self.scope, read).await?;
        let better = read.map(|(page, data)| {
            let left = page.unread.len();
            let note = (left > FEW_LINES).then(|| format!("OCR could not read {left} lines"));
            let notes = note.into_iter().collect();
            Recognized { size: found.size, page, notes, taken_over_with: Some(data) }
        });
        if let Some((store, key)) = place {
            store.put(Key::Words(key), &better).await;
        }
        Ok(better.map(|better| (better, place)))
    }
}
