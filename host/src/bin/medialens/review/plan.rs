//! From the flags to the corrections of a run, and to its review.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use clap::Args;
use medialens::{DateOrder, Job, Result, Schema};
use serde_json::json;
use tokio::net::TcpListener;

use super::{Pile, Review};
use crate::{args::Sources, corrections::Corrections, exit, output::OutputFile};

#[derive(Args)]
#[command(next_help_heading = "Review")]
pub struct Correcting {
    /// After the run, check and correct its values on a page in the browser. Turns --evidence on
    #[arg(long, requires = "output", conflicts_with_all = ["as_text", "dry_run"])]
    pub review: bool,
    /// Where the page is served [default: 127.0.0.1, on a free port]
    #[arg(long, value_name = "ADDRESS", requires = "review")]
    listen: Option<String>,
    /// The decisions of a review, which every run applies [default: NAME.corrections.jsonl, beside the output]
    #[arg(long, value_name = "FILE", conflicts_with = "as_text")]
    corrections: Option<PathBuf>,
}

pub struct Plan {
    pub flags: Correcting,
    pub schema: Option<Schema>,
    pub date_order: Option<DateOrder>,
    /// Reads an input as the extraction did.
    pub viewing: Job,
}

impl Plan {
    /// Fails now, before anything is paid for, if the corrections or the port cannot be had.
    pub async fn start(
        &self,
        output: Option<&Path>,
        file: Option<&OutputFile>,
        sources: &Sources,
    ) -> Result<(Option<Corrections>, Option<Review>)> {
        let Correcting { review, listen, corrections: named } = &self.flags;
        let by_default = output.map(Corrections::beside).filter(|path| *review || path.exists());
        let Some(path) = named.clone().or(by_default) else { return Ok((None, None)) };
        let target = file.and_then(OutputFile::target);
        let real = fs::canonicalize(&path).or_else(|_| path::absolute(&path)).ok();
        if target.is_some_and(|target| real.as_ref() == Some(&target.path)) {
            return Err(exit::usage("--corrections and --output name the same file"));
        }
        let schema = self.schema.clone().map_or_else(|| Schema::new(json!({})), Ok)?;
        if !review {
            return Ok((Some(Corrections::read(&path, schema)?), None));
        }

        let output =
            target.ok_or_else(|| exit::usage("--review needs an --output that is a file"))?;
        if sources.inputs.iter().any(|input| input == "-") {
            return Err(exit::usage("--review cannot show stdin again; save it to a file first"));
        }
        let address = listen.as_deref().unwrap_or("127.0.0.1:0");
        let listener = TcpListener::bind(address).await;
        let review = Review {
            listener: listener
                .map_err(|cause| exit::usage(format!("--listen {address}: {cause}")))?,
            output: output.clone(),
            pile: Pile::new(),
            viewing: self.viewing.clone(),
            date_order: self.date_order,
        };
        Ok((Some(Corrections::open(&path, schema)?), Some(review)))
    }
}
