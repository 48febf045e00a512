//! The bundled `openai`, `anthropic`, `gemini` and `command` plugins, loaded from their libraries.

mod command;
mod failures;
mod keys;
mod llama;
mod makers;
mod mock;
mod replies;
