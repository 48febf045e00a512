//! End-to-end tests of the real binary. They are one program, because linking is the slow part.
#![allow(clippy::unwrap_used)]

mod codex;
mod codex_mock;
mod fetching;
mod messages;
mod providers;
mod schemas;
mod support;
