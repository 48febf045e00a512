//! Corrections: what a person has decided about values, kept by the content of their inputs.

mod blank;
mod decision;
mod edit;
mod file;
mod replay;

use std::{
    collections::HashMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use medialens::{Error, Record, Result, Schema};

use self::decision::Line;
pub use self::{
    blank::blank,
    decision::{Action, Decision},
    replay::Replayed,
};
use crate::{exit, results};

pub struct Corrections {
    path: PathBuf,
    pub schema: Schema,
    /// By the hash of an input, those that have not been undone, in order.
    decisions: HashMap<String, Vec<Decision>>,
    /// Held while a review adds to the file.
    _lock: Option<File>,
}

impl Corrections {
    /// Where an output's corrections are by default. [`Inputs`](medialens::Inputs) passes over such
    /// names in a folder.
    pub fn beside(output: &Path) -> PathBuf {
        output.with_extension("corrections.jsonl")
    }

    pub fn read(path: &Path, schema: Schema) -> Result<Self> {
        let lines = file::read(path).map_err(|cause| refusal(path, &cause))?;
        let mut all = Self { path: path.into(), schema, decisions: HashMap::new(), _lock: None };
        lines.into_iter().for_each(|line| all.note(line));
        Ok(all)
    }

    /// Reads a file that is to be added to, and makes it if there is none.
    pub fn open(path: &Path, schema: Schema) -> Result<Self> {
        if path.exists() {
            // A file that holds something else is left as it is.
            file::read(path).and_then(|_| file::recode(path)).map_err(|it| refusal(path, &it))?;
        }
        let lock = file::lock(path).map_err(|cause| refusal(path, &cause))?;
        Ok(Self { _lock: Some(lock), ..Self::read(path, schema)? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The record with its corrections, if it has any. Those that do not fit get a warning.
    pub fn apply(&self, answer: &Record) -> Option<Record> {
        self.decisions.get(&answer.digest()?)?;
        let Replayed { record, misfits, .. } = self.replay(answer, None);
        misfits.iter().for_each(|misfit| tracing::warn!("{}: {misfit}", results::name(answer)));
        Some(record)
    }

    /// What the decisions make of an answer, with one more if that is given.
    pub fn replay(&self, answer: &Record, next: Option<&Decision>) -> Replayed {
        let decisions = Vec::from_iter(self.about(answer).chain(next));
        let mut replayed = Replayed::of(answer, &self.schema, &decisions);
        if self.about_input(answer).any(|it| it.page.is_some() != answer.page.is_some()) {
            let how = if answer.page.is_some() { "without" } else { "with" };
            replayed.report(format!("the corrections made {how} --per-page are not applied"));
        }
        replayed
    }

    /// The decisions that stand for a record, in order.
    pub fn about(&self, answer: &Record) -> impl Iterator<Item = &Decision> {
        let page = answer.page;
        self.about_input(answer).filter(move |decision| decision.page == page)
    }

    /// Saves a decision, and only then takes it on.
    pub fn add(&mut self, answer: &Record, decision: Decision) -> Result<()> {
        let hash =
            answer.digest().ok_or_else(|| exit::usage("this input could not be read at all"))?;
        let line = Line::new(results::source(answer), hash, decision);
        let saved = file::append(&self.path, &line);
        saved.map_err(|cause| {
            exit::io(cause).context(format!("cannot write {}", self.path.display()))
        })?;
        self.note(line);
        Ok(())
    }

    fn about_input(&self, answer: &Record) -> impl Iterator<Item = &Decision> {
        answer.digest().and_then(|hash| self.decisions.get(&hash)).into_iter().flatten()
    }

    fn note(&mut self, Line { blake3, decision, .. }: Line) {
        let standing = self.decisions.entry(blake3).or_default();
        let is_meant = |it: &Decision| (it.page, &it.field) == (decision.page, &decision.field);
        if !matches!(decision.action, Action::Undo) {
            standing.push(decision);
        } else if let Some(latest) = standing.iter().rposition(is_meant) {
            standing.remove(latest);
        }
    }
}

fn refusal(path: &Path, cause: &io::Error) -> Error {
    exit::usage(format!("the corrections in {}: {cause}", path.display()))
}
