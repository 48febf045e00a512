//! The answers of a run, each with the inputs that gave it.

use std::sync::mpsc::{self, Receiver, Sender};

use medialens::{Input, Record};

/// A record's `source` is only a name, so the inputs are watched as they go into the run.
pub struct Pile {
    pub answers: Vec<(Record, Vec<Input>)>,
    started: Sender<Input>,
    unanswered: Receiver<Input>,
}

impl Pile {
    pub fn new() -> Self {
        let (started, unanswered) = mpsc::channel();
        Self { answers: Vec::new(), started, unanswered }
    }

    /// To be shown each input, in order.
    pub fn watcher(&self) -> impl Fn(&Input) + Send + use<> {
        let started = self.started.clone();
        move |input| drop(started.send(input.clone()))
    }

    pub fn add(&mut self, answer: &Record) {
        let is_earlier_page = |last: &Record| {
            last.page.is_some()
                && last.page < answer.page
                && (&last.source, last.digest()) == (&answer.source, answer.digest())
        };
        let next = |source: &String| self.unanswered.try_iter().find(|it| it.source() == *source);
        let inputs = match self.answers.last() {
            Some((last, inputs)) if is_earlier_page(last) => inputs.clone(),
            _ if answer.sources.is_empty() => Vec::from_iter(next(&answer.source)),
            _ => answer.sources.iter().filter_map(next).collect(),
        };
        self.answers.push((answer.clone(), inputs));
    }
}
