//! Progress bars, on a terminal.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use medialens::{Inputs, Progress};
use medialens_text as text;

/// A bar for each step that the library reports.
pub struct StepBars {
    screen: MultiProgress,
    bars: Mutex<HashMap<u64, ProgressBar>>,
}

impl StepBars {
    pub fn new(screen: MultiProgress) -> Self {
        Self { screen, bars: Mutex::default() }
    }

    pub fn show(&self, progress: Progress<'_>) {
        let mut bars = self.bars.lock().unwrap_or_else(PoisonError::into_inner);
        match progress {
            Progress::Step { id, label, done, total, in_bytes, .. } => {
                let bar = bars.entry(id).or_insert_with(|| {
                    let template = match in_bytes {
                        true => "{bar:30} {bytes}/{total_bytes} {bytes_per_sec}, {eta} left",
                        false => "{msg} {bar:20} {pos}/{len}",
                    };
                    // What a resumed download had already says nothing about its rate.
                    let bar =
                        ProgressBar::new(total).with_style(style(template)).with_position(done);
                    bar.reset_eta();
                    self.screen.add(bar)
                });
                bar.set_message(text::one_line(label));
                bar.set_length(total);
                bar.set_position(done);
            }
            Progress::Ended { id, .. } => {
                if let Some(bar) = bars.remove(&id) {
                    bar.finish_and_clear();
                    self.screen.remove(&bar);
                }
            }
            _ => {}
        }
    }
}

/// The bar of a whole batch. It gets its length once the inputs have been counted.
pub fn batch_bar(screen: &MultiProgress, inputs: &Inputs) -> ProgressBar {
    if inputs.is_single() || screen.is_hidden() {
        return ProgressBar::hidden();
    }
    let bar = ProgressBar::no_length().with_style(style("{spinner} {pos} done, {per_sec:1}"));
    let bar = screen.add(bar.with_finish(ProgressFinish::AndClear));
    bar.enable_steady_tick(Duration::from_millis(200));
    let (counted, inputs) = (bar.downgrade(), inputs.clone());
    thread::spawn(move || {
        if let Some((count, bar)) = inputs.count().zip(counted.upgrade()) {
            bar.set_length(count as u64);
            bar.set_style(style("{bar:30} {pos}/{len}, {per_sec:1}, {eta} left"));
        }
    });
    bar
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar())
}
