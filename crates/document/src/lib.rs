//! What medialens knows about a document, whether it came from a text layer, OCR or a transcript.
//!
//! A [`Document`] is pages of blocks, lines and words. [`Page::lay_out`] finds those from loose
//! words with boxes, and [`Page::from_text`] from plain text.

mod aligned;
mod bounds;
mod delimited;
mod headings;
mod layout;
mod markdown;
mod model;
mod plain;
pub mod printed;
mod sheet;
mod spelling;
mod statistics;
pub mod tables;
mod text_tables;
mod window;

pub use bounds::Bounds;
pub use delimited::Delimited;
pub use markdown::Markdown;
pub use model::{Block, Cell, Document, Line, Page, PrintedLine, ReadBy, Span, Table, Word};
pub use sheet::{Sheet, Unread};
pub use text_tables::{TextTable, TextTableRow};
pub use window::PageWindow;
