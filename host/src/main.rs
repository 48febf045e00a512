//! The `medialens` program: the command line, and the plugins that are linked into it.

use std::process::ExitCode;

fn main() -> ExitCode {
    medialens::cli::main(&[
        #[cfg(feature = "anthropic")]
        &medialens_plugin_anthropic::ENTRY,
        #[cfg(feature = "codex")]
        &medialens_plugin_codex::ENTRY,
        #[cfg(feature = "command")]
        &medialens_plugin_command::ENTRY,
        #[cfg(feature = "echo")]
        &medialens_plugin_echo::ENTRY,
        #[cfg(feature = "gemini")]
        &medialens_plugin_gemini::ENTRY,
        #[cfg(feature = "local")]
        &medialens_plugin_local::ENTRY,
        #[cfg(feature = "openai")]
        &medialens_plugin_openai::ENTRY,
        #[cfg(feature = "ppocr")]
        &medialens_plugin_ppocr::ENTRY,
    ])
}
