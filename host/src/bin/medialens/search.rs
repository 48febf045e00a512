//! `search`.

use std::time::Duration;

use clap::Args;
use medialens::{Command, Hit};
use medialens_text as text;
use serde::Serialize;

use crate::{
    args,
    exit::{Exit, Result},
    read::Reading,
    results::Results,
    session::{self, Session},
};

#[derive(Args, Serialize)]
pub struct Search {
    /// The words to look for, or a question
    query: String,
    /// The most chunks to give [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: Reading,
}

impl Search {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let (job, Reading { no_cache, sources, .. }) =
            (args::job(Command::Search, &self)?, &self.reading);
        let inputs = Vec::from_iter(session::list(&session.inputs(sources, None)?)?);
        let builder = session.builder()?.cache(!no_cache).failure_memory(Duration::MAX);
        let mut record = session.call(builder, &job, None).await?.run_together(&job, &inputs).await;
        match record.hits.as_deref().filter(|_| !session.json) {
            Some([]) => record.notes.push("no passage has a word of the query".into()),
            Some(hits) => record.text = Some(Vec::from_iter(hits.iter().map(shown)).join("\n\n")),
            None => {}
        }
        let mut results = Results::new(session, None, true, session.json);
        let outcome = session.check_not_interrupted().and_then(|()| results.push(&record));
        let exit = results.finish(outcome, !no_cache)?;
        Ok(if record.lacks_an_input() { Exit::SomeFailed } else { exit })
    }
}

fn shown(Hit { chunk, .. }: &Hit) -> String {
    let headings = Some(text::one_line(&chunk.headings.join(" > "))).filter(|it| !it.is_empty());
    let place = Vec::from_iter([chunk.citation()].into_iter().chain(headings)).join(": ");
    format!("==> {place} <==\n{}", chunk.text)
}
