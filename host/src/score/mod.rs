//! How a job does on documents whose right values are known.
//!
//! ```no_run
//! use medialens::{Job, Medialens, score::{LabelledSet, Leniency}};
//!
//! # #[tokio::main] async fn main() -> medialens::Result<()> {
//! let set = LabelledSet::of_folders(&["invoices"], None)?;
//! let call = Medialens::builder().build()?.call();
//! let score = set.score(&call, &Job::extract_json(""), Leniency::Strict, |_, _| {}).await?;
//! println!("{} of {} right", score.values.right, score.values.count);
//! # Ok(()) }
//! ```

mod compare;
mod examples;
mod labels;
mod tally;

use std::{path::PathBuf, pin::pin, time::Instant};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};

pub use self::{
    compare::{Leniency, Verdict},
    tally::{Band, Counts, Documents, Lists, Score},
};
use crate::{
    call::Call,
    error::{ErrorKind, Result},
    fetch::Input,
    job::Job,
    labels::Group,
    record::Record,
};

/// Inputs, each with its right values.
pub struct LabelledSet(Vec<Group>);

impl LabelledSet {
    /// How many inputs it has.
    pub fn count(&self) -> usize {
        self.0.iter().map(|group| group.inputs.len()).sum()
    }

    /// Finds the mistakes in a job and in the configuration, before anything is paid for.
    pub async fn check(&self, call: &Call, job: &Job) -> Result<()> {
        let Some(Group { schema, .. }) = self.0.first() else { return Ok(()) };
        call.check(&job.clone().with_schema(schema.clone())).await
    }

    /// Does the job on each input, with that input's schema. `watch` sees each record, with the
    /// verdicts on its values.
    pub async fn score(
        &self,
        call: &Call,
        job: &Job,
        leniency: Leniency,
        mut watch: impl FnMut(&Record, &[Verdict]),
    ) -> Result<Score> {
        let (mut score, start) = (Score::default(), Instant::now());
        let job_of = |group: &Group| job.clone().with_schema(group.schema.clone());
        let inputs = self.0.iter().flat_map(|group| group.inputs.iter().map(move |it| (group, it)));
        let mut records =
            pin!(records(call, inputs.clone().map(|(group, (path, _))| (job_of(group), path))));
        for (_, (_, label)) in inputs {
            let Some(record) = records.try_next().await? else { break };
            let verdicts = compare::verdicts(&record, label, leniency);
            watch(&record, &verdicts);
            score.add(&record, &verdicts, call.price(&record));
        }
        score.seconds = start.elapsed().as_secs_f64();
        Ok(score)
    }
}

/// One record for each of these files, in order. An archive is one input, as its label is one.
fn records<'a>(
    call: &'a Call,
    inputs: impl Iterator<Item = (Job, &'a PathBuf)>,
) -> impl Stream<Item = Result<Record>> {
    let run = move |(job, path): (Job, &'a PathBuf)| async move {
        let record = call.run(&job, &Input::path(path)).await;
        record.error.clone().filter(|it| it.kind == ErrorKind::Cancelled).map_or(Ok(record), Err)
    };
    stream::iter(inputs).map(run).buffered(call.jobs())
}
