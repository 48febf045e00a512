//! zip.

use std::{
    collections::HashMap,
    io::{Read, Seek},
};

use encoding_rs::{Encoding, IBM866};
use medialens_plugin_api::{Error, ErrorKind, Result};
use medialens_text::{shared_encoding, utf8_or};
use zip::{ZipArchive, result::ZipError};

use super::{link, locked, zip_directory};
use crate::{Member, Visit, damaged};

/// What all members of one archive are opened with.
#[derive(Clone, Copy)]
struct Opener<'a> {
    password: Option<&'a str>,
    /// That of the names that are not UTF-8. `None` is the format's own, CP437.
    encoding: Option<&'static Encoding>,
}

pub(crate) fn unpack(
    file: impl Read + Seek,
    password: Option<&str>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let file = zip_directory::Shared::new(file);
    let mut zip = ZipArchive::new(&file).map_err(damaged)?;
    let opener = Opener { password, encoding: encoding_of_names(&zip) };
    if !zip.has_duplicate_names() {
        return (0..zip.len()).try_for_each(|index| opener.visit(&mut zip, index, visit));
    }

    // The crate lists only the last member of each name.
    let start = |index| Some((zip.by_index_data(index).ok()?.central_header_start(), index));
    let listed = HashMap::<_, _>::from_iter((0..zip.len()).filter_map(start));
    let (mut at, last) = (zip.central_directory_start(), listed.keys().max().copied());
    while Some(at) <= last {
        let record = zip_directory::record_at(&file, at).map_err(damaged)?;
        match listed.get(&at) {
            Some(index) => opener.visit(&mut zip, *index, visit)?,
            None => {
                let alone = zip_directory::with_only(&file, &record, zip.offset());
                opener.visit(&mut alone.map_err(damaged)?, 0, visit)?;
            }
        }
        at += record.len() as u64;
    }
    Ok(())
}

/// Zip programs write the code pages of DOS. Of those with one byte for a letter the detector knows
/// only the Cyrillic one, and the format's own is CP437.
fn encoding_of_names(zip: &ZipArchive<impl Read + Seek>) -> Option<&'static Encoding> {
    Some(shared_encoding(zip.file_names_raw())).filter(|it| !it.is_single_byte() || *it == IBM866)
}

impl Opener<'_> {
    fn visit(
        self,
        zip: &mut ZipArchive<impl Read + Seek>,
        index: usize,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        let name = match (self.encoding, str::from_utf8(entry.name_raw())) {
            // Many programs write UTF-8 without saying so.
            (_, Ok(name)) => name.to_owned(),
            (Some(encoding), _) => utf8_or(encoding, entry.name_raw()).into_owned(),
            (None, _) => entry.name().map_err(damaged)?.into_owned(),
        };
        let (size, is_protected) = (Some(entry.size()), entry.encrypted());
        // The second byte of a character may be that of a backslash.
        if name.ends_with('/') || (name.ends_with('\\') && entry.size() == 0) {
            return Ok(());
        }
        if entry.is_symlink() {
            return visit(Member::failing(name, link()));
        }
        let opened = match self.password.filter(|_| is_protected) {
            Some(password) => zip.by_index_decrypt(index, password.as_bytes()),
            None => zip.by_index(index),
        };
        match opened {
            Ok(mut content) => {
                visit(Member { size, is_protected, ..Member::streamed(name, &mut content) })
            }
            Err(cause) => visit(Member::failing(name, explain(cause, is_protected, self.password))),
        }
    }
}

fn explain(cause: ZipError, is_encrypted: bool, password: Option<&str>) -> Error {
    match cause {
        ZipError::InvalidPassword => locked("the password is wrong"),
        _ if is_encrypted && password.is_none() => locked("it is encrypted")
            .with_hint("give --password, or set MEDIALENS_PASSWORD; AES must be unpacked first"),
        _ if is_encrypted => {
            locked("its encryption cannot be opened").with_hint("unpack the archive first")
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::new(ErrorKind::Unsupported, "it is compressed with another method than deflate")
                .with_hint("unpack the archive first")
        }
        cause => damaged(cause),
    }
}
