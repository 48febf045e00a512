//! Counts of what was done, as Prometheus text. No label holds anything that a caller wrote.

use std::{fmt::Display, time::Duration};

use prometheus_client::{
    encoding::prometheus_text::encode,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use crate::{job::Command, record::Record};

/// From a cached answer to a long recording.
const BUCKETS_S: [f64; 10] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];

type Labels<const N: usize> = [(&'static str, String); N];

/// What a [`Service`](super::Service) has done.
pub struct Metrics {
    registry: Registry,
    in_work: Gauge,
    waiting: Gauge,
    requests: Family<Labels<2>, Counter>,
    records: Family<Labels<2>, Counter>,
    tokens: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let (in_work, waiting, requests, records, tokens) = Default::default();
        let durations = Family::new_with_constructor((|| Histogram::new(BUCKETS_S)) as fn() -> _);
        let registry = Registry::with_prefix("medialens");
        let mut new = Self { registry, in_work, waiting, requests, records, tokens, durations };
        let all = &mut new.registry;
        all.register("requests_in_work", "Requests that are being worked on", new.in_work.clone());
        all.register(
            "requests_waiting",
            "Requests that are uploading or queued",
            new.waiting.clone(),
        );
        all.register(
            "requests",
            "HTTP requests; 499 is a caller who hung up",
            new.requests.clone(),
        );
        all.register("records", "Records, by `ok`, `cached` or kind of error", new.records.clone());
        all.register("tokens", "Tokens that providers have reported", new.tokens.clone());
        all.register("request_duration_seconds", "Until a response began", new.durations.clone());
        new
    }

    /// Counts a request of a front end.
    pub fn count_request(&self, route: &str, status: u16, took: Duration) {
        let route = ("route", route.to_owned());
        self.requests.get_or_create(&[route.clone(), ("status", status.to_string())]).inc();
        self.durations.get_or_create(&[route]).observe(took.as_secs_f64());
    }

    pub(super) fn count_record(&self, command: Command, record: &Record) {
        match &record.error {
            Some(error) => self.count_outcome(command, error.kind),
            None if record.cached => return self.count_outcome(command, "cached"),
            None => self.count_outcome(command, "ok"),
        }
        let Some(usage) = record.usage else { return };
        // A failure is paid for too.
        let tried = record.attempts.last().map(|attempt| &attempt.provider);
        let provider = record.provider.as_ref().or(tried).cloned().unwrap_or_default();
        for (way, tokens) in [("input", usage.input_tokens), ("output", usage.output_tokens)] {
            let labels = [("provider", provider.clone()), ("direction", way.into())];
            self.tokens.get_or_create(&labels).inc_by(tokens);
        }
    }

    pub(super) fn count_outcome(&self, command: Command, outcome: impl Display) {
        let labels = [("task", command.to_string()), ("outcome", outcome.to_string())];
        self.records.get_or_create(&labels).inc();
    }

    /// All series, with the two that are known only now.
    pub fn text(&self, in_work: usize, waiting: usize) -> String {
        self.in_work.set(in_work as i64);
        self.waiting.set(waiting as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).map_or(String::new(), |()| text)
    }
}
