//! Tells programs and models apart by their content, quickly enough to do so at every start.

use std::{fs::File, io, os::unix::fs::FileExt, path::Path};

/// A file up to this size is read whole.
const WHOLE_BYTES: u64 = 64 << 20;

/// Of a larger one, this many blocks are read, spread from its first byte to its last. Another
/// build of a program differs in its header, and other weights differ throughout.
const BLOCKS: u64 = 256;
const BLOCK_BYTES: usize = 16 << 10;

/// A hash that is the same wherever and whenever the file was saved. There is none for what is not
/// a regular file that can be read.
pub fn of_file(path: &Path) -> Option<String> {
    // Opening a pipe would block.
    let len = path.metadata().ok().filter(|found| found.is_file())?.len();
    hash(&File::open(path).ok()?, len).ok().map(|hash| hash.to_string())
}

fn hash(file: &File, len: u64) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&len.to_le_bytes());
    if len <= WHOLE_BYTES {
        return Ok(hasher.update_reader(io::Read::take(file, len))?.finalize());
    }
    let mut block = [0; BLOCK_BYTES];
    for index in 0..BLOCKS {
        file.read_exact_at(&mut block, (len - BLOCK_BYTES as u64) * index / (BLOCKS - 1))?;
        hasher.update(&block);
    }
    Ok(hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fingerprint of a new file of zeros, with a one at `mark`.
    fn marked(len: u64, mark: u64) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(len).unwrap();
        file.as_file().write_all_at(&[1], mark).unwrap();
        of_file(file.path()).unwrap()
    }

    #[test]
    fn follows_the_content_alone() {
        for len in [100_000, 2 * WHOLE_BYTES] {
            assert_eq!(marked(len, 0), marked(len, 0));
            assert_ne!(marked(len, 0), marked(len, 1));
            assert_ne!(marked(len, len - 1), marked(len, len - 2));
            assert_ne!(marked(len, 0), marked(len + 1, 0));
        }
        assert_eq!(of_file(Path::new("/")), None);
    }
}
