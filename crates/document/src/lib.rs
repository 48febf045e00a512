//! What medialens knows about a document, whether it came from a text layer, OCR or a transcript.
//!
//! A [`Document`] is pages of blocks, lines and words. [`Page::lay_out`] finds those from loose
//! words with boxes, and [`Page::from_text`] from plain text.

mod bounds;
mod layout;
mod model;
mod plain;
pub mod printed;

pub use bounds::Bounds;
pub use layout::Sheet;
pub use model::{Block, Cell, Document, Line, Page, PrintedLine, ReadBy, Table, Word};
