//! Unpacks zip, tar, gzip and mbox.

use std::io::{BufRead, Read, Seek};

use flate2::bufread::MultiGzDecoder;
use mail_parser::mailbox::mbox::MessageIterator;
use medialens_plugin_api::{Error, ErrorKind, Result};
use zip::{ZipArchive, result::ZipError};

use crate::{Member, Visit, damaged, types};

pub(crate) fn zip(
    file: impl Read + Seek,
    password: Option<&str>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let mut zip = ZipArchive::new(file).map_err(damaged)?;
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        let name = match str::from_utf8(entry.name_raw()) {
            // Many programs write UTF-8 without saying so.
            Ok(name) => name.to_owned(),
            Err(_) => entry.name().map_err(damaged)?.into_owned(),
        };
        let (size, is_protected) = (Some(entry.size()), entry.encrypted());
        if entry.is_dir() {
            continue;
        }
        if entry.is_symlink() {
            visit(Member::failing(name, link()))?;
            continue;
        }
        let opened = match password.filter(|_| is_protected) {
            Some(password) => zip.by_index_decrypt(index, password.as_bytes()),
            None => zip.by_index(index),
        };
        match opened {
            Ok(mut content) => {
                visit(Member { size, is_protected, ..Member::streamed(name, &mut content) })?;
            }
            Err(cause) => visit(Member::failing(name, explain(cause, is_protected, password)))?,
        }
    }
    Ok(())
}

pub(crate) fn tar(file: impl Read, visit: &mut Visit<'_>) -> Result<()> {
    let mut tar = tar::Archive::new(file);
    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let (kind, size) = (entry.header().entry_type(), Some(entry.size()));
        if kind.is_symlink() || kind.is_hard_link() {
            visit(Member::failing(name, link()))?;
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            visit(Member { size, ..Member::streamed(name, &mut entry) })?;
        }
    }
    Ok(())
}

/// It holds a tar archive, or else one file, which has no name.
pub(crate) fn gzip(file: impl BufRead, visit: &mut Visit<'_>) -> Result<()> {
    let (mut rest, mut head) = (MultiGzDecoder::new(file), Vec::new());
    rest.by_ref().take(512).read_to_end(&mut head).map_err(damaged)?;
    let mut content = head.as_slice().chain(rest);
    if !types::is_tar(&head) {
        return visit(Member::streamed(String::new(), &mut content));
    }
    tar(&mut content, visit)?;
    // The checksum comes last, after the archive's padding.
    std::io::copy(&mut content.take(1 << 20), &mut std::io::sink()).map(drop).map_err(damaged)
}

pub(crate) fn mbox(mut file: impl BufRead, visit: &mut Visit<'_>) -> Result<()> {
    if file.fill_buf().map_err(damaged)?.starts_with("\u{feff}".as_bytes()) {
        file.consume(3);
    }
    MessageIterator::new(file).zip(1..).try_for_each(|(mail, number): (_, u64)| {
        visit(Member::of(format!("{number}.eml"), &mut mail.map_err(damaged)?.contents()))
    })
}

fn link() -> Error {
    Error::new(ErrorKind::Unsupported, "it is a link, which is not followed in an archive")
}

fn explain(cause: ZipError, is_encrypted: bool, password: Option<&str>) -> Error {
    let locked = |message| Error::new(ErrorKind::PasswordRequired, message);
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
