//! The bundled `openai`, `anthropic`, `gemini` and `command` plugins, loaded from their libraries.

mod command;
mod failures;
mod keys;
mod llama;
mod makers;
pub mod mock;
mod replies;
