//! Turns media into text or schema-valid JSON.

mod error;
mod fetch;
mod parse;
mod schema;
mod text;

pub use fetch::Input;
pub use parse::{Message, parse};
pub use schema::Schema;
