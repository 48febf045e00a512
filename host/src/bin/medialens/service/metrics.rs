//! Counts of what was done, as Prometheus text. No label holds anything that a caller wrote.

use std::{
    collections::BTreeMap,
    fmt::{self, Display},
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use medialens::Record;

use super::Task;

/// From a cached answer to a long recording.
const BUCKETS_S: [f64; 10] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];

#[derive(Default)]
pub struct Metrics(Mutex<Series>);

/// Each map is by the labels, written out.
#[derive(Default)]
struct Series {
    requests: BTreeMap<String, u64>,
    records: BTreeMap<String, u64>,
    tokens: BTreeMap<String, u64>,
    durations: BTreeMap<String, Histogram>,
}

#[derive(Default)]
struct Histogram {
    at_most: [u64; BUCKETS_S.len()],
    count: u64,
    sum_s: f64,
}

impl Metrics {
    pub fn count_request(&self, route: &str, status: u16, took: Duration) {
        let (mut series, route) = (self.series(), label("route", route));
        *series.requests.entry(format!("{route},{}", label("status", status))).or_default() += 1;
        series.durations.entry(route).or_default().add(took.as_secs_f64());
    }

    pub(super) fn count_record(&self, task: Task, record: &Record) {
        match &record.error {
            Some(error) => self.count_outcome(task, error.kind),
            None if record.cached => return self.count_outcome(task, "cached"),
            None => self.count_outcome(task, "ok"),
        }
        let Some(usage) = record.usage else { return };
        // A failure is paid for too.
        let tried = record.attempts.last().map(|attempt| attempt.provider.as_str());
        let provider = label("provider", record.provider.as_deref().or(tried).unwrap_or(""));
        for (direction, tokens) in [("input", usage.input_tokens), ("output", usage.output_tokens)]
        {
            let labels = format!("{provider},{}", label("direction", direction));
            let mut series = self.series();
            let total = series.tokens.entry(labels).or_default();
            *total = total.saturating_add(tokens);
        }
    }

    pub(super) fn count_outcome(&self, task: Task, outcome: impl Display) {
        let labels = format!("{},{}", label("task", task.name()), label("outcome", outcome));
        *self.series().records.entry(labels).or_default() += 1;
    }

    /// All series, and the two that are known only now.
    pub fn text(&self, in_work: usize, waiting: usize) -> String {
        let gauges = [
            ("requests_in_work", "Requests that are being worked on.", in_work),
            ("requests_waiting", "Requests that are uploading or queued.", waiting),
        ];
        let gauges = gauges.map(|(name, about, value)| {
            format!("{}medialens_{name} {value}\n", heading(name, "gauge", about))
        });
        format!("{}{}", gauges.concat(), self.series())
    }

    fn series(&self) -> MutexGuard<'_, Series> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Histogram {
    fn add(&mut self, seconds: f64) {
        for (count, limit) in self.at_most.iter_mut().zip(BUCKETS_S) {
            *count += u64::from(seconds <= limit);
        }
        (self.count, self.sum_s) = (self.count + 1, self.sum_s + seconds);
    }
}

impl Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, about, counts) in [
            (
                "requests_total",
                "HTTP requests. Status 499 is a caller who hung up.",
                &self.requests,
            ),
            ("records_total", "Records, by `ok`, `cached` or the kind of error.", &self.records),
            ("tokens_total", "Tokens that providers have reported.", &self.tokens),
        ] {
            f.write_str(&heading(name, "counter", about))?;
            for (labels, count) in counts {
                writeln!(f, "medialens_{name}{{{labels}}} {count}")?;
            }
        }
        let name = "request_duration_seconds";
        f.write_str(&heading(name, "histogram", "The time until a response began."))?;
        for (route, Histogram { at_most, count, sum_s }) in &self.durations {
            for (limit, count) in BUCKETS_S.iter().zip(at_most) {
                writeln!(f, "medialens_{name}_bucket{{{route},le=\"{limit}\"}} {count}")?;
            }
            writeln!(f, "medialens_{name}_bucket{{{route},le=\"+Inf\"}} {count}")?;
            writeln!(f, "medialens_{name}_sum{{{route}}} {sum_s}")?;
            writeln!(f, "medialens_{name}_count{{{route}}} {count}")?;
        }
        Ok(())
    }
}

fn heading(name: &str, kind: &str, about: &str) -> String {
    format!("# HELP medialens_{name} {about}\n# TYPE medialens_{name} {kind}\n")
}

/// A provider's name is the user's, and may hold anything.
fn label(name: &str, value: impl Display) -> String {
    let value = value.to_string().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("{name}=\"{value}\"")
}
