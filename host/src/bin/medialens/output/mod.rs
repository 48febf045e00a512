//! Files that results are written to.

mod file;
mod folder;
mod table;

pub use file::OutputFile;
pub use folder::Folder;
pub use table::{Content, Table};
