//! Collects the warnings that `anydoc` logs when it skips a damaged part.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

const MAX_WARNINGS: usize = 5;

thread_local!(static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct WarningLogger;

/// Has [`Contents::left_out`](crate::Contents::left_out) name the damaged parts of a file. It takes
/// over the process's logger, so it is for a process that does nothing but decode.
pub fn heed_warnings() {
    if log::set_logger(&WarningLogger).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

pub(crate) fn take() -> Vec<String> {
    WARNINGS.take()
}

impl Log for WarningLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &Record<'_>) {
        // Faults in styles and numbering lose no text.
        let is_about_form =
            |warning: &str| warning.contains("style") || warning.contains("numbering");
        let warning = Some(record.args().to_string()).filter(|it| !is_about_form(it));
        let Some(warning) = warning.filter(|_| self.enabled(record.metadata())) else { return };
        let warning = format!("what is damaged in it ({warning})");
        WARNINGS.with_borrow_mut(|warnings| {
            if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        });
    }

    fn flush(&self) {}
}
