//! Write a provider plugin for medialens: implement [`Provider`], then call [`export!`].
//!
//! The host prepares the media, writes the prompt, retries and validates. A plugin translates one
//! [`Request`] for one back end.
//!
//! ```
//! use medialens_plugin_api::{
//!     Host, Manifest, MediaKind, Options, Provider, Reply, Request, Result, Task,
//! };
//!
//! struct Counter;
//!
//! impl Provider for Counter {
//!     fn manifest() -> Manifest {
//!         Manifest::new("counter", "0.1.0").task(Task::Describe, &[MediaKind::Image], None)
//!     }
//!
//!     fn open(_: &Options) -> Result<Self> {
//!         Ok(Self)
//!     }
//!
//!     fn run(&self, request: &Request, _: &Host) -> Result<Reply> {
//!         Ok(Reply::new(format!("{} images", request.media().count())))
//!     }
//! }
//!
//! medialens_plugin_api::export!("counter", Counter);
//! ```

#[doc(hidden)]
pub mod abi;
mod doubt;
mod endpoint;
mod error;
mod export;
mod host;
mod http;
mod limits;
mod manifest;
mod ocr;
mod options;
mod provider;
mod reply;
mod request;
pub mod testing;
mod tuning;

pub use abi::wire::LogLevel;
pub use doubt::{Doubt, PageSpan, Violation};
pub use endpoint::{Conventions, Endpoint, Service};
pub use error::{Error, ErrorKind, Result};
pub use host::{Download, Host};
pub use http::{HttpRequest, HttpResponse};
pub use limits::{ImageTokens, Limits, SchemaDialect};
pub use manifest::{Alias, Capability, Manifest, MediaKind, Task};
pub use ocr::{OcrPage, OcrWord};
pub use options::Options;
pub use provider::Provider;
pub use reply::{Citation, Finish, Reply, Segment, Usage};
pub use request::{Media, Output, Part, Request, Schema};
pub use serde_json::{Value, json};
pub use tuning::Tuning;
