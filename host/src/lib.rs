//! Turns media into text or schema-valid JSON.
//!
//! A [`Medialens`] holds the providers and the cache. A [`Job`] says what to do, an [`Input`] to
//! what, and a [`Call`] for whom; what comes of it is a [`Record`].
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

mod cache;
mod call;
mod config;
mod corrections;
mod dispatch;
mod doubt;
mod duplicates;
mod error;
mod evidence;
mod expand;
mod fetch;
mod folders;
#[cfg(fuzzing)]
pub mod fuzzing;
mod host;
mod inputs;
mod job;
mod jsonl;
mod labels;
mod lessons;
mod normalize;
mod note;
pub mod output;
mod parse;
mod pipeline;
mod plugin;
mod plugin_admin;
mod pointer;
mod read;
mod record;
mod replace;
pub mod review;
mod run;
mod schema;
pub mod score;
pub mod service;
mod signs;
mod stages;
mod store;
mod text;
mod worker;

pub use call::{
    Batch, Call, Cost, Estimate, Inspection, OptionalProgram, Picture, PrepareOptions,
    PreparedInput, PreparedPart, Proposal, Readiness, UnderstandOptions, Understanding,
};
pub use config::{Config, ServerSettings};
pub use dispatch::Attempt;
pub use error::{Error, ErrorKind, Result};
pub use evidence::{DateOrder, Evidence, EvidenceStatus, Region};
pub use fetch::Input;
pub use host::{Builder, Medialens};
pub use inputs::Inputs;
pub use job::{Command, Job, Ocr, Split, TextFormat};
pub use medialens_document::ReadBy;
pub use medialens_imaging::Format as ImageFormat;
pub use medialens_plugin_api::{Doubt, MediaKind, PageSpan, Segment, Usage, Violation};
pub use normalize::Pages;
pub use parse::{Message, parse};
pub use plugin_admin::{CheckOptions, Finding, Installed, PluginInfo, Plugins};
pub use record::{
    Chunk, DocumentPart, Escalation, Figure, Heading, Hit, PageBox, PageDetail, Record, Status,
    Word,
};
pub use run::Progress;
pub use schema::{Check, CheckStatus, Field, FieldKind, Schema};
pub use store::AnswerCache;
pub use worker::serve_as_worker;
