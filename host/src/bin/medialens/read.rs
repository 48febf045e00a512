//! `read`.

use std::{path::PathBuf, pin::pin, sync::Arc, time::Duration};

use clap::Args;
use futures_util::StreamExt;
use medialens::{Call, Command, Input, Job, Record, TextFormat};
use serde::Serialize;

use crate::{
    args::{self, OcrFlags, Sources},
    exit::{Exit, Result},
    forecast::Forecast,
    out_dir::OutDir,
    results::Results,
    session::{self, Session, no_inputs},
    text_files::TextFiles,
};

#[derive(Args, Serialize)]
pub struct Read {
    /// The form of the text
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TextFormat,
    /// Give records, and in them each word with its box
    #[arg(long)]
    words: bool,
    /// Give records, and in them the text in chunks with their headings, pages and boxes
    #[arg(long)]
    chunks: bool,
    /// Give records, and in them the headings with their pages
    #[arg(long)]
    outline: bool,
    /// Give a record for each page
    #[arg(long)]
    per_page: bool,
    /// Write the picture of each figure into this folder, and link it
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Write a file for each input into this folder. No file in it is ever overwritten
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: Reading,
}

/// What `read` and `search` have in common.
#[derive(Args, Serialize)]
pub struct Reading {
    /// The most characters in a chunk [default: 2000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_chars: Option<u32>,
    /// The pages to read, such as 1-3,7 or 10- [default: all]
    #[arg(long, value_parser = args::pages)]
    pages: Option<String>,
    /// The password of encrypted PDFs, zip and 7z files
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    ocr: OcrFlags,
    /// The language spoken in recordings, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// The time for one page's OCR, and for decoding some pages
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds)]
    timeout: Option<f64>,
    /// Neither use nor keep what OCR has read
    #[arg(long)]
    #[serde(skip)]
    pub no_cache: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub sources: Sources,
}

impl Read {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let (job, Reading { max_chars, no_cache, sources, .. }) =
            (args::job(Command::Read, &self)?, &self.reading);
        let job = self.out_dir.iter().fold(job, Job::links_from);
        let folder = self.out_dir.as_deref().map(OutDir::create).transpose()?;
        let inputs =
            session.inputs(sources, self.out_dir.as_deref().or(self.figures.as_deref()))?;
        let builder = session.builder()?.cache(!no_cache).failure_memory(Duration::MAX);
        let forecast = Arc::new(Forecast::new(&inputs));
        let call = session.call(builder, &job, Some(forecast.clone())).await?;

        let as_records =
            session.json || self.words || self.chunks || self.outline || max_chars.is_some();
        let is_single = inputs.is_single() && !sources.per_attachment && !self.per_page;
        let mut results = Results::new(session, None, is_single, as_records);
        let outcome = match folder {
            Some(folder) => {
                let extension = if self.format == TextFormat::Markdown { "md" } else { "txt" };
                let files = TextFiles { folder, extension, as_records, session };
                files.write_each(&call, &job, &inputs, &mut results, &forecast).await
            }
            None if is_single && !as_records => {
                let input = session::list(&inputs)?.next().ok_or_else(no_inputs)?;
                stream(&call, &job, &input, &mut results, session).await
            }
            None => results.answer_each(&call, &job, &inputs, &forecast).await,
        };
        results.finish(outcome, !no_cache)
    }
}

/// Prints each page as soon as it is read.
async fn stream(
    call: &Call,
    job: &Job,
    input: &Input,
    results: &mut Results<'_>,
    session: &Session,
) -> Result<()> {
    let (mut stretches, mut last) = (pin!(call.read(job, input)), Record::default());
    while let Some(stretch) = stretches.next().await {
        session.check_not_interrupted()?;
        session.console.print_more(stretch.text.as_deref().unwrap_or(""))?;
        last = stretch;
    }
    results.account_for(&last, true);
    results.show_remarks(&last);
    Ok(())
}
