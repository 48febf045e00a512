//! Pages one after the other in a file, so that neither who reads a long sheet nor who writes its
//! text holds all of it. They are lines of JSON, compressed.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use medialens_document::Page;

/// Writes a spool.
pub struct Writer<'a>(DeflateEncoder<&'a mut dyn Write>);

/// Gives the pages of a spool.
pub struct Reader(BufReader<DeflateDecoder<Box<dyn Read + Send>>>);

impl<'a> Writer<'a> {
    /// An empty one.
    pub fn new(file: &'a mut dyn Write) -> Self {
        Self(DeflateEncoder::new(file, Compression::fast()))
    }

    /// Adds the next page.
    pub fn add(&mut self, page: &Page) -> io::Result<()> {
        let mut line = serde_json::to_vec(page)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }

    /// Writes what is held back.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()?.flush()
    }
}

impl Reader {
    /// From its start.
    pub fn new(file: Box<dyn Read + Send>) -> Self {
        Self(BufReader::new(DeflateDecoder::new(file)))
    }

    /// The next page, which must be there.
    pub fn page(&mut self) -> io::Result<Page> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}
