//! Turns media into text or schema-valid JSON.
//!
//! ```
//! use medialens::{Input, Job, Medialens};
//!
//! # #[tokio::main] async fn main() -> medialens::Result<()> {
//! let host = Medialens::builder().plugin(&medialens_plugin_echo::ENTRY).build()?;
//! let job = Job::describe().provider("echo");
//! let record = host.run(&job, &Input::bytes("note.txt", "Milk, 2.49")).await;
//! println!("{:?} {:?}", record.text, record.error);
//! # Ok(()) }
//! ```
// Parts of the stages exist for commands alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod batch;
mod cache;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod dispatch;
mod error;
mod evidence;
mod fetch;
mod folders;
#[cfg(fuzzing)]
pub mod fuzzing;
mod job;
mod normalize;
mod note;
mod ocr;
mod parse;
mod pipeline;
mod plugin;
mod record;
mod run;
mod schema;
mod text;
mod understand;
mod worker;

pub use config::Config;
pub use error::{Error, ErrorKind, Result};
pub use evidence::{DateOrder, Evidence, EvidenceStatus, Region};
pub use fetch::Input;
pub use job::Job;
pub use medialens_plugin_api::{MediaKind, Usage};
pub use normalize::Pages;
pub use ocr::Ocr;
pub use parse::{Message, parse};
pub use pipeline::{Builder, Medialens};
pub use record::{Attempt, Record, Status};
pub use run::Progress;
pub use schema::{Check, CheckStatus, Columns, Schema};
pub use understand::{UnderstandOptions, Understanding};
pub use worker::serve_as_worker;
