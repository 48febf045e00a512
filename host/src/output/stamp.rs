//! The hidden file beside an output that says what was written to it.
//!
//! It has a line with the hash of the output, and one for each input that the output has an answer
//! for, since another file may come under the same name.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use blake3::Hash;

use crate::replace;

const INPUT: &str = "input ";

pub struct Stamp(String);

impl Stamp {
    /// One that cannot be read is empty.
    pub fn read(output: &Path) -> Self {
        Self(fs::read_to_string(path_of(output)).unwrap_or_default())
    }

    pub fn write(output: &Path, hashes: &[Hash], inputs: &HashSet<Hash>) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(path_of(output))?);
        hashes.iter().try_for_each(|hash| writeln!(file, "{hash}"))?;
        inputs.iter().try_for_each(|hash| writeln!(file, "{INPUT}{hash}"))?;
        file.flush()
    }

    /// Whether medialens has ever written to this path.
    pub fn exists(output: &Path) -> bool {
        path_of(output).exists()
    }

    /// Whether an output with this hash is as it was written.
    pub fn has(&self, hash: Hash) -> bool {
        self.0.lines().any(|line| line == hash.to_hex().as_str())
    }

    /// The hashes of the inputs. A stamp of 0.1.0 has none.
    pub fn inputs(&self) -> impl Iterator<Item = Hash> {
        self.0.lines().filter_map(|line| line.strip_prefix(INPUT)?.parse().ok())
    }
}

fn path_of(output: &Path) -> PathBuf {
    replace::beside(output, ".", ".medialens")
}
