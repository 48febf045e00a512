//! `score`.

mod report;

use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use medialens::{
    Command, Job, Record,
    score::{LabelledSet, Leniency, Verdict},
};
use medialens_text as text;
use serde::Serialize;

use crate::{
    args::{self, Address, Calls, InputFlags},
    exit::{self, Exit, Result},
    session::Session,
    wanted::{EvidenceFlags, LearningFlags, Wanted},
};

#[derive(Args, Serialize)]
pub struct Score {
    /// Folders of inputs, each with its right values in a NAME.json beside it. The schema is a
    /// NAME.schema.json or the folder's schema.json, unless a flag gives one
    #[arg(value_name = "FOLDER", required = true)]
    #[serde(skip)]
    folders: Vec<PathBuf>,
    /// Take the right values from the corrections of a reviewed run instead
    #[arg(long, value_name = "FILE", requires = "shape")]
    #[serde(skip)]
    corrections: Option<PathBuf>,
    /// Count a text as right if it holds its label or is most of it, as a legal name does a brand
    #[arg(long)]
    #[serde(skip)]
    loose: bool,
    /// List each wrong value on stderr
    #[arg(long)]
    #[serde(skip)]
    mistakes: bool,
    /// Print the layout's features under these weights, for tools/fit, in place of a score
    #[arg(long, value_name = "WEIGHTS", hide = true)]
    #[serde(skip)]
    features: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    wanted: Wanted,
    /// Score this provider, in place of the configured routes. Repeat it to compare several
    #[arg(short, long, value_name = "NAME", help_heading = "Provider")]
    #[serde(skip)]
    provider: Vec<String>,
    #[command(flatten)]
    #[serde(skip)]
    address: Address,
    #[command(flatten)]
    #[serde(flatten)]
    calls: Calls,
    #[command(flatten)]
    #[serde(flatten)]
    checking: EvidenceFlags,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
}

/// One line of `--json`.
#[derive(Serialize)]
struct Column {
    provider: String,
    #[serde(flatten)]
    score: medialens::score::Score,
}

impl Score {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let (schema, mut job) = (self.wanted.schema()?, args::job(Command::Extract, &self)?);
        let labelled = self
            .corrections
            .is_none()
            .then(|| LabelledSet::of_folders(&self.folders, schema.as_ref()));
        let labelled = labelled.transpose()?;
        job = schema.into_iter().fold(job, Job::with_schema);
        job = self.learning.apply(job, self.learning.lessons.as_deref());
        let mut jobs = Vec::from_iter(self.provider.iter().map(|name| job.clone().provider(name)));
        jobs.extend(jobs.is_empty().then_some(job));

        // An address is that of the last provider, so that `-p local -p openai --base-url` compares the two.
        let config =
            self.address.apply(session.config()?, self.provider.last().map(String::as_str));
        let call =
            session.call(session.calling_builder(config, &self.calls)?, &Job::read(), None).await?;
        let set = match labelled {
            Some(set) => set,
            None => {
                LabelledSet::of_review(
                    &self.folders,
                    &self.corrections.clone().unwrap_or_default(),
                    &call,
                    &jobs[0],
                )
                .await?
            }
        };
        if let Some(weights) = &self.features {
            let (weights, mut printed) =
                (std::fs::read_to_string(weights).map_err(exit::io)?, Ok(()));
            set.examples(&call, &jobs[0], &weights, |line| {
                printed = session.console.print_json(&line)
            })
            .await?;
            return printed.map(|()| Exit::Success);
        }
        for job in &jobs {
            set.check(&call, job).await?;
        }

        let leniency = if self.loose { Leniency::Loose } else { Leniency::Strict };
        let (bar, mut columns) = (
            session.console.screen.add(ProgressBar::new((set.count() * jobs.len()) as u64)),
            Vec::new(),
        );
        for (at, job) in jobs.iter().enumerate() {
            let watch = |record: &Record, verdicts: &[Verdict]| {
                bar.inc(1);
                record.error.iter().for_each(|error| session.console.error(error));
                verdicts
                    .iter()
                    .filter(|it| self.mistakes && !it.is_right)
                    .for_each(|it| say(record, it));
            };
            let score = set.score(&call, job, leniency, watch).await?;
            let provider =
                self.provider.get(at).cloned().unwrap_or_else(|| score.providers.join(", "));
            columns.push(Column { provider, score });
        }
        bar.finish_and_clear();
        match session.json {
            true => columns.iter().try_for_each(|it| session.console.print_json(it))?,
            false => session.console.print(&report::table(&columns))?,
        }
        Ok(Exit::after(columns.iter().map(|it| it.score.documents.failed).sum()))
    }
}

fn say(record: &Record, Verdict { pointer, value, label, is_flagged, .. }: &Verdict) {
    let how = if *is_flagged { "flagged" } else { "in silence" };
    let what = match value.as_array().zip(label.as_array()) {
        Some((own, right)) => {
            format!("is not right: {} for {}", text::count(own.len(), "row"), right.len())
        }
        None => format!("is {value}, not {label}"),
    };
    if record.error.is_none() {
        tracing::warn!(
            "{}: {pointer} {what} ({how}, by {})",
            record.name(),
            record.provider.as_deref().unwrap_or("its XML")
        );
    }
}
