//! Files of JSON Lines that are only ever added to, and that a person may open in an editor.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::FileExt,
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Deserializer;

use crate::{replace, text};

/// About a million decisions, or half as many lessons. A larger file is more likely a mistake.
const MAX_BYTES: u64 = 256 << 20;

/// The lines, however an editor has saved them. One that is wrong fails them all, since one that
/// was passed over would give a wrong value.
pub fn parse<J: DeserializeOwned, T>(
    bytes: &[u8],
    read: impl Fn(J) -> Result<T, String>,
) -> io::Result<Vec<T>> {
    // Files that were joined have a byte order mark in the middle, and DOS ends a file with ^Z.
    let mut text = text::decode(bytes);
    if text.contains('\u{feff}') {
        text = text.replace("\n\u{feff}", "\n").into();
    }
    let text = text.trim_end_matches('\x1a');
    let (mut values, mut lines) = (Deserializer::from_str(text).into_iter(), Vec::new());
    loop {
        // A line that is cut off is noticed only in the next, so the error names where it starts.
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        let Some(value) = values.next() else { break };
        let value = value.map_err(|cause| match cause.is_eof() || cause.is_syntax() {
            true => "it is cut off, or is no JSON".into(),
            false => cause.to_string(),
        });
        lines.push(value.and_then(&read).map_err(|cause| {
            let number = text[..start].matches('\n').count() + 1;
            io::Error::other(format!("line {number}: {cause}"))
        })?);
    }
    Ok(lines)
}

/// Turns a file that an editor has saved in another encoding into UTF-8, so that it can be added to.
pub fn recode(path: &Path) -> io::Result<()> {
    let bytes = bytes(path)?;
    let text = text::decode(&bytes);
    let text = text.trim_end_matches('\x1a');
    if bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes) == text.as_bytes() {
        return Ok(());
    }
    let path = fs::canonicalize(path)?;
    replace::stage(&path, io::Cursor::new(text))?.persist(&path).map(drop).map_err(|it| it.error)
}

/// Returns once the line is on the disk. The file is opened anew, since an editor may replace it.
pub fn append(path: &Path, line: &impl Serialize) -> io::Result<()> {
    let mut file = open(path)?;
    let (length, mut last) = (file.metadata()?.len(), [b'\n']);
    file.read_at(&mut last, length.saturating_sub(1))?;
    let start = if last == [b'\n'] { "" } else { "\n" };
    let line = format!("{start}{}\n", text::inert_json(&serde_json::to_string(line)?));
    let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
    // Half a line, as on a full disk, would make the file unreadable.
    written.inspect_err(|_| drop(file.set_len(length)))
}

/// For appending. It is made if there is none.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    rest(File::open(path)?)
}

/// From where the file stands to its end.
pub fn rest(file: File) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (file.take(MAX_BYTES + 1), Vec::new());
    if file.get_ref().metadata()?.len() > MAX_BYTES
        || file.read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(io::Error::other(format!("it is over the limit of {}", text::size(MAX_BYTES))));
    }
    Ok(bytes)
}
