//! The bundled `openai`, `anthropic`, `gemini` and `command` plugins, loaded from their libraries.

mod command;
mod failures;
mod fitting;
mod keys;
mod llama;
mod makers;
mod media;
pub mod mock;
mod replies;
mod samples;
