//! A list with a path or URL on each line, saved by any editor.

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

/// A list of a few million names. A larger file is more likely a mistake; a pipe has no limit.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// Room for a data URL.
const MAX_LINE_BYTES: usize = 32 << 20;

type ListReader = Box<dyn BufRead + Send>;

/// The names in a list, read as they are needed. A failure to read ends it.
pub(super) fn names(list: &Path) -> Result<impl Iterator<Item = Result<OsString>> + use<>> {
    let refuse = |cause| error::config(cause).context(list.display());
    let source: ListReader = match list.metadata() {
        _ if list == "-" => Box::new(BufReader::new(io::stdin())),
        Ok(folder) if folder.is_dir() => {
            return Err(refuse("it is a folder".into()).with_hint("name a folder without --from"));
        }
        Ok(file) if file.len() > MAX_FILE_BYTES => {
            let (size, limit) = (text::size(file.len()), text::size(MAX_FILE_BYTES));
            let error = refuse(format!("it is {size}, over the limit of {limit}"));
            return Err(error.with_hint("if it really is a list, pipe it to --from -"));
        }
        _ => {
            let file = File::open(list).map_err(|cause| refuse(error::io(cause).message))?;
            Box::new(BufReader::new(file))
        }
    };
    // Nothing is read yet, because stdin may keep its reader waiting.
    let lines = iter::once_with(|| ascii_compatible(source)).flat_map(lines);
    Ok(lines.filter_map(|line| line.map(|line| name_in(&line)).transpose()))
}

fn lines(source: Result<ListReader>) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut rest = Some(source);
    iter::from_fn(move || {
        let next = rest.take()?.and_then(|mut source| {
            let line = next_line(&mut source)?;
            rest = Some(Ok(source));
            Ok(line)
        });
        next.transpose()
    })
}

/// A line ends as on any system, or as `find -print0` ends it.
fn next_line(source: &mut ListReader) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while line.len() <= MAX_LINE_BYTES {
        let buffer = source.fill_buf().map_err(error::io)?;
        let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'\0'));
        line.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
        let taken = end.map_or(buffer.len(), |end| end + 1);
        source.consume(taken);
        if end.is_some() || taken == 0 {
            return Ok((end.is_some() || !line.is_empty()).then_some(line));
        }
    }
    let limit = text::size(MAX_LINE_BYTES as u64);
    Err(error::too_large(format!("a line is over the limit of {limit}")))
}

/// UTF-16, which PowerShell writes, becomes UTF-8.
fn ascii_compatible(mut source: ListReader) -> Result<ListReader> {
    if text::utf16_of(source.fill_buf().map_err(error::io)?).is_none() {
        return Ok(source);
    }
    let mut utf16 = Vec::new();
    source.take(MAX_FILE_BYTES).read_to_end(&mut utf16).map_err(error::io)?;
    if utf16.len() as u64 == MAX_FILE_BYTES {
        let limit = text::size(MAX_FILE_BYTES);
        return Err(error::too_large(format!("in UTF-16 it may have {limit}")));
    }
    Ok(Box::new(io::Cursor::new(text::decode(&utf16).into_owned())))
}

/// A line as it stands if that is a file, else without the padding, quotes and legacy encoding
/// that editors and "Copy as path" give it. Blank lines and comments name nothing.
fn name_in(line: &[u8]) -> Option<OsString> {
    let exists = |name: &[u8]| Path::new(OsStr::from_bytes(name)).exists();
    if !line.is_empty() && exists(line) {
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
