//! The records under review, and what a person can do to them.
//!
//! Every value is read, validated and saved here. A page only shows the forms that this gives, and
//! sends back the edits that they offer. A [`Review`] holds the records, and a [`LiveReview`] keeps
//! them, their lessons and their output in step with the decisions.

mod answers;
mod edit;
mod form;
mod history;
mod improve;
mod inputs;
mod item;
mod live;
mod merge;
mod notice;
mod refusal;
mod summary;
mod typed;
mod viewer;

use std::{path::Path, sync::Arc};

use medialens_document::printed::{Conventions, Settings};

pub use self::{
    edit::{Edit, Preview},
    form::{Focus, RecordForm},
    live::{Changes, Decided, LiveReview, OutputState, Report},
    refusal::Refusal,
    summary::Summary,
    viewer::{Outline, PageText, Subject, Viewer, Words},
};
use self::{history::History, inputs::InputLog, item::Item};
use crate::{
    corrections::{Corrections, Decision, Replayed},
    duplicates::{self, Duplicates},
    error,
    evidence::DateOrder,
    fetch::Input,
    job::Job,
    record::Record,
    schema::Schema,
};

/// The records of a run, with the corrections file that decisions about them are saved in.
pub struct Review {
    job: Job,
    /// By their ids, which are never used again.
    items: Vec<Item>,
    /// The ids of those in the output. One that is joined to another leaves it.
    order: Vec<usize>,
    inputs: InputLog,
    corrections: Corrections,
    duplicates: Duplicates,
    history: History,
    /// For a record whose input could not be read.
    conventions: Conventions,
    /// It grows whenever a record changes.
    revision: u64,
}

impl Review {
    /// Opens the corrections, or makes them, and holds them against other reviews.
    pub fn open(corrections: &Path, job: &Job) -> error::Result<Self> {
        let date_order = job.date_order.map(DateOrder::printed);
        Ok(Self {
            job: Job { is_reviewed: true, ..job.clone().corrections(corrections) },
            items: Vec::new(),
            order: Vec::new(),
            inputs: InputLog::new(),
            corrections: Corrections::open(corrections)?,
            duplicates: Duplicates::new(job.schema.clone()),
            history: History::default(),
            conventions: Conventions::of_text("", &Settings { date_order, ..Settings::default() }),
            revision: 0,
        })
    }

    /// The job whose records it [takes](Self::add).
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// To be shown each input as it goes into the run.
    pub fn watcher(&self) -> impl Fn(&Input) + Send + use<> {
        self.inputs.watcher()
    }

    /// Takes the run's next record, and gives it with its corrections.
    pub fn add(&mut self, answer: Record) -> Arc<Record> {
        let inputs = self.inputs.of(&answer, self.items.last().map(|last| &last.answer));
        let id = self.items.len();
        self.items.push(Item::new(answer, inputs));
        self.order.push(id);
        self.settle(id);
        self.compare_with_earlier(id);
        let Item { record, misfits, .. } = &self.items[id];
        misfits.iter().for_each(|it| tracing::warn!("{}: {it}", record.name()));
        record.clone()
    }

    /// For the output.
    fn records(&self) -> Vec<Arc<Record>> {
        self.listed().map(|item| item.record.clone()).collect()
    }

    /// Takes in what another program has changed in the corrections.
    fn refresh(&mut self) -> error::Result<()> {
        if self.corrections.refresh()? {
            self.history = History::default();
            self.settle_all(self.order.clone());
        }
        Ok(())
    }

    fn schema(&self) -> &Schema {
        self.job.schema_or_any()
    }

    fn listed(&self) -> impl Iterator<Item = &Item> {
        self.order.iter().map(|id| &self.items[*id])
    }

    fn item(&self, id: usize) -> Result<&Item, Refusal> {
        let item = self.items.get(id).ok_or("there is no such record")?;
        self.order.contains(&id).then_some(item).ok_or_else(|| {
            Refusal::stale("that record has been joined to another, so this is not saved")
        })
    }

    /// What the decisions make of a record, with one more if that is given.
    fn replay(&self, item: &Item, next: Option<&Decision>) -> Replayed {
        let mut replayed = self.corrections.replay(&item.answer, self.schema(), next);
        if let Some(earlier) = &item.earlier {
            for record in [&mut replayed.record, &mut replayed.draft] {
                duplicates::mark(record, earlier.clone(), self.job.schema());
            }
        }
        replayed
    }

    /// Brings a record up to date with its answer and its decisions.
    fn settle(&mut self, id: usize) {
        let item = &self.items[id];
        let replayed = self.replay(item, None);
        let summary = Summary::of(self, id, &replayed);
        self.items[id].update(replayed, summary, self.revision);
    }

    /// The same for several, as a new revision. Any other may become a duplicate by it, or cease to.
    fn settle_all(&mut self, ids: Vec<usize>) {
        self.revision += 1;
        ids.into_iter().for_each(|id| self.settle(id));
        self.duplicates = Duplicates::new(self.job.schema.clone());
        self.order.clone().into_iter().for_each(|id| self.compare_with_earlier(id));
    }

    fn compare_with_earlier(&mut self, id: usize) {
        let earlier = self.duplicates.earlier(&self.items[id].record);
        if earlier != self.items[id].earlier {
            self.items[id].earlier = earlier;
            self.settle(id);
        }
    }
}
