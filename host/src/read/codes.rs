//! The QR codes and barcodes of a photo or a scan.

use medialens_document::{Code, Sheet};
use medialens_imaging::Barcode;
use serde_json::json;

use super::Reader;
use crate::{error::Result, fetch::Media, normalize::survey::symbols_on, store::Key};

/// Raised when something else is found on the same picture.
const REVISION: u32 = 1;

impl Reader<'_> {
    /// Only the values of a schema have a use for them.
    pub(super) fn reads_codes(self) -> bool {
        self.job.schema.is_some()
    }

    /// Those on one page of a picture, from which OCR has made `sheet` by quarter `turns`.
    pub(super) async fn codes(
        self,
        (picture, page): (&Media, u32),
        sheet: &Sheet,
        turns: u8,
        may_keep: bool,
    ) -> Result<Vec<Code>> {
        let symbols = symbols_on(sheet);
        let key = json!([REVISION, picture.digest().await?.to_hex().as_str(), page, symbols]);
        let key = Key::Codes(blake3::hash(key.to_string().as_bytes()));
        let store = self.store.filter(|_| may_keep);
        let found = if let Some(store) = store
            && let Some(kept) = store.get::<Vec<Barcode>>(vec![key]).await
        {
            kept
        } else {
            let Ok(found) = self.normalizer.barcodes(picture, page, symbols, self.scope).await
            else {
                // Whoever reads its words says what is wrong with the picture.
                return self.scope.check().map(|_| Vec::new());
            };
            if let Some(store) = store {
                store.put(key, &found).await;
            }
            found
        };
        let code = |Barcode { text, bounds }| Code {
            text,
            bounds: medialens_document::Bounds::from(bounds).turned(turns),
        };
        Ok(found.into_iter().map(code).collect())
    }
}
