//! `schema`.

use clap::Args;
use medialens::{Command, Job};
use medialens_text as text;
use serde::Serialize;

use crate::{
    args::{self, Asking, InputFlags, OcrFlags, Sources},
    exit::{Exit, Result},
    session::{self, Session},
};

#[derive(Args, Serialize)]
#[command(mut_arg("provider", |it| it.help("Have this provider's model propose the fields [default: no model]")))]
pub struct Propose {
    #[command(flatten)]
    #[serde(flatten)]
    ocr: OcrFlags,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
    #[command(flatten)]
    #[serde(flatten)]
    asking: Asking,
}

impl Propose {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Extract, &self)?;
        let inputs = session.inputs(&self.sources, None)?;
        let call = session.call(session.asking_builder(&self.asking)?, &Job::read(), None).await?;
        let proposal = call.propose_schema(&job, session::list(&inputs)?).await?;
        session.show(&proposal, &proposal.text)?;
        proposal.errors.iter().for_each(|cause| session.console.error(cause));
        if !session.json {
            proposal.notes.iter().for_each(|note| tracing::warn!("{note}"));
            let samples = text::count(proposal.sources.len(), "sample");
            tracing::info!(
                "proposed from {samples}; save it, edit it, and give the file to `extract --schema`"
            );
            if let Some(name) = &proposal.preset {
                tracing::info!(
                    "hint: `extract --preset {name}` is made for these, and checks their sums"
                );
            }
        }
        Ok(Exit::after(proposal.errors.len()))
    }
}
