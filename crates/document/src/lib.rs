//! What medialens knows about a document, whether it came from a text layer, OCR or a transcript.
//!
//! A [`Document`] is pages of blocks, lines and words. [`Page::lay_out`] finds those from loose
//! words with boxes, and [`Page::from_text`] from plain text.

mod aligned;
mod bounds;
mod delimited;
mod figures;
mod headings;
mod layout;
mod markdown;
mod model;
mod plain;
pub mod printed;
mod remarks;
mod sheet;
mod spelling;
mod statistics;
pub mod tables;
mod text_tables;
mod tick_boxes;
mod window;

pub use bounds::Bounds;
pub use delimited::Delimited;
pub use markdown::{Mark, Markdown, Marked};
pub use model::{
    Block, Cell, Code, Document, Figure, FormField, Line, Page, PrintedLine, ReadBy, Span, Table,
    Word,
};
pub use remarks::{Link, Remark, link_remark};
pub use sheet::{Graphic, GraphicKind, Sheet, Unread};
pub use text_tables::{TextTable, TextTableRow};
pub use tick_boxes::{TICKED, UNTICKED};
pub use window::PageWindow;
