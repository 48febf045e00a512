//! Keeps the pieces of a long recording on disk until it is their turn to be printed.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Write},
    os::unix::fs::FileExt,
    pin::pin,
};

use futures_util::{Stream, TryStreamExt};

use crate::{
    error::{self, Error, Result},
    normalize::{Part, Prepared},
};

/// The bytes of some parts, first in and first out.
pub(super) struct Spool {
    file: File,
    lengths: VecDeque<usize>,
    read: u64,
}

impl Spool {
    /// All the pieces, whose parts have left their bytes here.
    pub async fn fill(pieces: impl Stream<Item = Result<Prepared>>) -> Result<(Prepared, Self)> {
        let file = tempfile::tempfile().map_err(broken)?;
        let mut spool = Self { file, lengths: VecDeque::new(), read: 0 };
        let (mut all, mut pieces) = (Prepared::default(), pin!(pieces));
        while let Some(mut piece) = pieces.try_next().await? {
            for bytes in piece.parts.iter_mut().map(|part| std::mem::take(&mut part.bytes)) {
                spool.file.write_all(&bytes).map_err(broken)?;
                spool.lengths.push_back(bytes.len());
            }
            all.append(piece);
        }
        Ok((all, spool))
    }

    /// Gives the next part its bytes back.
    pub fn restore(&mut self, part: &mut Part) -> Result<()> {
        let mut bytes = vec![0; self.lengths.pop_front().unwrap_or(0)];
        self.file.read_exact_at(&mut bytes, self.read).map_err(broken)?;
        self.read += bytes.len() as u64;
        part.bytes = bytes.into();
        Ok(())
    }
}

fn broken(cause: io::Error) -> Error {
    error::io(cause).context("a temporary file")
}
