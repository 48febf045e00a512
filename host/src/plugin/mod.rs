//! Finding plugins, loading them, and giving them the host's services.

pub(crate) mod conformance;
mod connection;
mod discover;
mod download;
mod hosting;
mod http;
mod hub;
mod origin;
mod secrets;
mod services;

pub(crate) use connection::Connection;
pub(crate) use discover::{Registry, exported_id};
pub(crate) use hosting::{Hosting, Order};
pub(crate) use origin::Origin;
pub(crate) use services::{CallServices, SharedServices};
