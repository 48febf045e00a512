//! Files that results are written to.

mod delimited;
mod file;
mod files;
mod folder;
mod format;
mod kept;
mod rows;
mod table;
mod target;
mod workbook;

pub use delimited::delimiter;
pub use file::OutputFile;
pub use files::Files;
pub use folder::Folder;
pub use format::{Format, Layout};
pub use kept::kept_copies;
pub use table::Content;
pub use target::Target;
