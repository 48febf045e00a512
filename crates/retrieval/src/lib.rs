//! Chunks of a document's Markdown that can be cited, and search in them with no model.

mod blocks;
mod chunks;
mod outline;
mod places;
mod ranking;

pub use chunks::{Chunk, Chunking};
pub use outline::{Heading, outline};
pub use places::Place;
pub use ranking::rank;
