//! Files that stay open from one request to the next, so that the file is not parsed again for
//! each page.

use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use medialens_imaging::{self as imaging, Page};
use medialens_office::Contents;

use super::document::pdf;
use crate::{error::Result, run::worker::is_same_file};

/// A file, with its parsed forms.
pub(crate) struct OpenFile {
    pub bytes: Bytes,
    /// With the password that was given, since the next caller may not know it.
    pdf: Option<(Option<String>, pdf::File)>,
    picture_pages: Option<Vec<Page>>,
    contents: Option<Contents>,
}

impl OpenFile {
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes, pdf: None, picture_pages: None, contents: None }
    }

    pub fn pdf(&mut self, password: Option<&str>) -> Result<&pdf::File> {
        let opened = match self.pdf.take().filter(|(given, _)| given.as_deref() == password) {
            Some(opened) => opened,
            None => (password.map(Into::into), pdf::open(&self.bytes, password)?),
        };
        Ok(&self.pdf.insert(opened).1)
    }

    pub fn contents(&mut self, mime: &str) -> Result<&Contents> {
        let read = || medialens_office::read(&self.bytes, mime);
        let contents = self.contents.take().map_or_else(read, Ok)?;
        Ok(self.contents.insert(contents))
    }

    pub fn picture_pages(&mut self, mime: &str) -> Result<&[Page]> {
        let pages = self.picture_pages.take().map_or_else(|| imaging::pages(&self.bytes, mime), Ok);
        Ok(self.picture_pages.insert(pages?))
    }
}

/// The latest files that were decoded in this process.
pub(crate) struct OpenFiles {
    idle: Mutex<Vec<OpenFile>>,
    capacity: usize,
}

impl OpenFiles {
    pub fn new(capacity: usize) -> Self {
        Self { idle: Mutex::default(), capacity }
    }

    pub fn take(&self, bytes: Bytes) -> OpenFile {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle.iter().position(|file| is_same_file(&file.bytes, &bytes));
        found.map_or_else(|| OpenFile::new(bytes), |index| idle.remove(index))
    }

    pub fn keep(&self, file: OpenFile) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.insert(0, file);
        idle.truncate(self.capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fetched_file_is_walked_once_and_only_the_latest_are_kept() {
        let tiff =
            || Bytes::copy_from_slice(include_bytes!("../../../tests/fixtures/images/pages.tif"));
        let (files, first, second) = (OpenFiles::new(1), tiff(), tiff());
        let was_walked = |bytes: &Bytes| {
            let mut file = files.take(bytes.clone());
            let was_walked = file.picture_pages.is_some();
            assert!(file.picture_pages("image/tiff").unwrap().len() > 1);
            files.keep(file);
            was_walked
        };
        assert_eq!([&first, &first, &second, &first].map(was_walked), [false, true, false, false]);
    }
}
