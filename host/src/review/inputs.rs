//! Which inputs each record of a run is about.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::{fetch::Input, record::Record};

/// A record's `source` is only a name, so the inputs are watched as they go into the run.
pub struct InputLog {
    started: Sender<Input>,
    unanswered: Receiver<Input>,
    /// The input of the last answer, which may have more pages, parts or members.
    current: Option<Input>,
}

impl InputLog {
    pub fn new() -> Self {
        let (started, unanswered) = mpsc::channel();
        Self { started, unanswered, current: None }
    }

    /// To be shown each input, in order.
    pub fn watcher(&self) -> impl Fn(&Input) + Send + use<> {
        let started = self.started.clone();
        move |input| drop(started.send(input.clone()))
    }

    /// To be asked for each record, in order.
    pub fn of(&mut self, answer: &Record, last: Option<&Record>) -> Vec<Input> {
        let inputs = match &answer.sources[..] {
            [] => Vec::from_iter(self.input_of(answer, last)),
            all => all.iter().filter_map(|source| self.next_holding(source)).collect(),
        };
        with_attachments(inputs, answer)
    }

    fn input_of(&mut self, answer: &Record, last: Option<&Record>) -> Option<Input> {
        let is_earlier_page = |last: &Record| {
            let number = |it: &Record| it.page.or(it.part.as_ref().map(|part| part.number));
            number(last).is_some()
                && number(last) < number(answer)
                && (&last.source, last.digest()) == (&answer.source, answer.digest())
        };
        let is_later_page = last.is_some_and(is_earlier_page);
        let current =
            self.current.as_ref().filter(|it| is_later_page || it.source() != answer.source);
        if let Some(input) = current.and_then(|it| it.within(&answer.source)) {
            return Some(input);
        }
        self.current = self.next_holding(&answer.source);
        self.current.as_ref()?.within(&answer.source)
    }

    fn next_holding(&self, source: &str) -> Option<Input> {
        self.unanswered.try_iter().find(|input| input.within(source).is_some())
    }
}

/// A record's inputs, and then the attachments that it was read from.
pub fn with_attachments(mut inputs: Vec<Input>, answer: &Record) -> Vec<Input> {
    let files = answer.origin.0.iter().flat_map(|it| &it.files);
    for source in files.chain(answer.evidence.iter().flatten().flat_map(|(_, it)| &it.source)) {
        if inputs.iter().all(|input| input.source() != *source) {
            inputs.extend(inputs.iter().find_map(|input| input.within(source)));
        }
    }
    inputs
}
