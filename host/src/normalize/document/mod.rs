//! PDFs and text files.

#[cfg(feature = "pdf")]
pub(super) mod pdf;
pub(super) mod plain;

#[cfg(not(feature = "pdf"))]
pub(super) mod pdf {
    use bytes::Bytes;

    use crate::{
        error::{self, Error, Result},
        normalize::{Facts, Preparation, Prepared, Target},
    };

    pub fn prepare(_: &Bytes, _: &Target) -> Result<Prepared> {
        Err(left_out())
    }

    pub fn inspect(_: &Bytes, _: &Preparation) -> Result<Facts> {
        Err(left_out())
    }

    fn left_out() -> Error {
        error::unsupported("this build reads no PDF: it lacks the Cargo feature `pdf`")
    }
}
