//! Finding plugins, loading them, and giving them the host's services.

pub(crate) mod conformance;
mod connection;
mod discover;
mod download;
mod http;
mod hub;
mod origin;
mod secrets;
mod services;
mod worker;

pub(crate) use connection::Connection;
pub(crate) use discover::{Registry, exported_id};
pub(crate) use origin::Origin;
pub(crate) use services::{CallServices, SharedServices};
pub(crate) use worker::{PluginRequest, PluginWorker};
