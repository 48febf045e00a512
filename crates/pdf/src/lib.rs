//! Reads PDFs: the words of each page, what it shows that they do not say, and its picture.
//!
//! Open a [`File`], and take its pages in order from a [`Reader`]. The interpreter recurses into
//! nested forms, so a thread that reads or draws pages needs a stack of [`STACK_BYTES`].

mod annotations;
mod cents;
mod code_areas;
mod doubts;
mod drawing;
mod embedded;
mod error;
mod file;
mod glyphs;
mod graphics;
mod letters;
mod outlines;
mod overprint;
mod reader;
mod render;
mod shapes;
mod streams;
mod survey;
mod unread;
mod unseen;
mod words;
mod xfa;

pub use embedded::{Embedded, may_embed_files};
pub use error::Error;
pub use file::File;
pub use reader::{Note, PageReading, Reader};
pub use render::{Bitmap, Renderer};

/// The stack that reading or drawing a page may take.
pub const STACK_BYTES: usize = 8 << 20;

type Result<T> = std::result::Result<T, Error>;
