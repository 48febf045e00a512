//! End-to-end tests of the real binary. They are one program, because linking is the slow part.
#![allow(clippy::unwrap_used)]

mod abi;
mod authoring;
mod batch;
mod cache;
mod checks;
mod children;
mod codex;
mod codex_mock;
mod config;
mod containment;
mod decoders;
mod dispatch;
mod documents;
mod downloads;
mod evidence;
mod fetching;
mod images;
mod library;
mod local;
mod local_fields;
mod messages;
mod paid;
mod pieces;
mod plugins;
mod ppocr;
mod providers;
mod read;
mod recordings;
mod released;
mod schema_cases;
mod schemas;
mod serve;
mod support;
mod text_layers;
mod videos;
