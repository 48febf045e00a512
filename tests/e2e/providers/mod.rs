//! The bundled `openai`, `anthropic`, `gemini` and `command` plugins, loaded from their libraries.

mod allowances;
mod command;
mod failures;
mod fitting;
mod gemini;
mod groq;
mod keys;
mod llama;
mod makers;
mod media;
pub mod mock;
mod named;
mod ollama;
mod ollama_real;
mod overflows;
mod quirks;
mod replies;
mod samples;
mod settings;
