//! The text crate, and the user's own text files.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

pub(crate) use medialens_text::*;

use crate::{
    error::{self, Result},
    note::Note,
};

/// The most that [`read`] takes.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

/// Like [`decode`], with a note if the encoding had to be guessed.
pub(crate) fn decode_noting(bytes: &[u8]) -> (Cow<'_, str>, Option<Note>) {
    let (text, guess) = decode_guessing(bytes);
    (text, guess.map(|name| format!("guessed that its encoding is {name}").into()))
}

/// Reads a file that the user wrote, such as a schema or the configuration.
pub(crate) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| error::config(error::io(cause)))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(error::config(format!("it is over the limit of {}", size(MAX_FILE_BYTES))));
    }
    let text = decode(&bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(error::config("it is not a text file"));
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_file_is_refused() {
        let error = read(Path::new("/dev/zero")).unwrap_err();
        assert_eq!(error.message, "it is over the limit of 16 MiB");
    }
}
