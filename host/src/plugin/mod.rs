//! Finding plugins, loading them, and lending them the host's services.

pub(crate) mod conformance;
mod connection;
mod deadline;
mod discover;
mod download;
mod http;
mod origin;
mod secrets;
mod services;
mod stdio;

pub(crate) use connection::Connection;
pub(crate) use deadline::Deadline;
pub(crate) use discover::{Registry, exported_id};
pub(crate) use origin::Origin;
pub(crate) use services::{Lender, Loan};
pub(crate) use stdio::{take_stdin, take_stdout};
