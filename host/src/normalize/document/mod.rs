//! PDFs, Office files, mail and text files.

pub(super) mod authored;
#[cfg(feature = "pdf")]
pub(super) mod pdf;
pub(super) mod plain;

#[cfg(not(feature = "pdf"))]
pub(super) mod pdf {
    use bytes::Bytes;

    use crate::{
        error::{self, Result},
        normalize::{
            Facts, Prepared, Target,
            survey::{PageRun, Surveyed},
        },
    };

    pub const PDF: &str = "application/pdf";

    pub enum File {}

    pub fn may_embed_files(_: &[u8]) -> bool {
        false
    }

    pub fn unpack(file: &File, _: &mut medialens_containers::Visit<'_>) -> Result<bool> {
        match *file {}
    }

    pub fn open(_: &Bytes, _: Option<&str>) -> Result<File> {
        Err(error::unsupported("this build reads no PDF: it lacks the Cargo feature `pdf`"))
    }

    pub fn prepare(file: &File, _: &Bytes, _: &Target) -> Result<Prepared> {
        match *file {}
    }

    pub fn survey(file: &File, _: &PageRun) -> Result<Vec<Surveyed>> {
        match *file {}
    }

    pub fn inspect(file: &File) -> Facts {
        match *file {}
    }
}
