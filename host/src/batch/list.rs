//! `--from`: a path or URL on each line, saved by any editor.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, BufRead, BufReader, Read},
    iter,
    os::unix::ffi::OsStrExt,
    path::Path,
};

use crate::{
    error::{self, Result},
    text,
};

type Source = Box<dyn BufRead + Send>;

/// The names in a list, read as they are needed. A failure to read ends it.
pub(super) fn names(list: &Path) -> Result<impl Iterator<Item = io::Result<OsString>> + use<>> {
    let refuse = |cause| error::config(cause).context(format!("--from {}", list.display()));
    let source: Source = match list {
        _ if list == "-" => Box::new(BufReader::new(io::stdin())),
        _ if list.is_dir() => {
            return Err(refuse("it is a folder, which goes without --from".into()));
        }
        _ => Box::new(BufReader::new(
            File::open(list).map_err(|cause| refuse(error::io(cause).message))?,
        )),
    };
    // Nothing is read yet, because stdin may keep its reader waiting.
    let lines = iter::once_with(|| ascii_compatible(source)).flat_map(lines);
    Ok(lines.flat_map(|line| match line {
        Ok(line) => {
            line.split(|byte| matches!(byte, b'\r' | b'\0')).filter_map(name_in).map(Ok).collect()
        }
        Err(cause) => vec![Err(cause)],
    }))
}

fn lines(source: io::Result<Source>) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut rest = Some(source);
    iter::from_fn(move || {
        let next = rest.take()?.and_then(|mut source| {
            let line = source.by_ref().split(b'\n').next().transpose()?;
            rest = Some(Ok(source));
            Ok(line)
        });
        next.transpose()
    })
}

/// UTF-16, which PowerShell writes, becomes UTF-8.
fn ascii_compatible(mut source: Source) -> io::Result<Source> {
    if text::encoding_of(source.fill_buf()?).is_ascii_compatible() {
        return Ok(source);
    }
    let mut utf16 = Vec::new();
    source.read_to_end(&mut utf16)?;
    Ok(Box::new(io::Cursor::new(text::decode(&utf16).into_owned())))
}

/// A line as it stands if that is a file, else without the padding, quotes and legacy encoding
/// that editors and "Copy as path" give it. Blank lines and comments name nothing.
fn name_in(line: &[u8]) -> Option<OsString> {
    let exists = |name: &[u8]| Path::new(OsStr::from_bytes(name)).exists();
    if exists(line) {
        return Some(OsStr::from_bytes(line).into());
    }
    let text = text::decode(line);
    // Lists that were joined have a byte order mark in the middle, and DOS ends a file with ^Z.
    let name = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a'));
    let unquoted = |quote| name.strip_prefix(quote)?.strip_suffix(quote);
    let name = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(name);
    if name.is_empty() || (name.starts_with('#') && !exists(name.as_bytes())) {
        return None;
    }
    let from_windows = Some(name.replace('\\', "/")).filter(|name| exists(name.as_bytes()));
    Some(from_windows.unwrap_or_else(|| shellexpand::tilde(name).into_owned()).into())
}
