//! `inspect`.

use clap::Args;
use medialens::{Call, Command, Inspection};
use medialens_text as text;
use serde::Serialize;

use crate::{
    args::{self, Sources},
    exit::{Exit, Result},
    report::Reports,
    session::Session,
};

#[derive(Args, Serialize)]
pub struct Inspect {
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
    /// The password of encrypted PDFs, zip and 7z files
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    password: Option<String>,
}

impl Inspect {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Inspect, &self)?;
        let call = session.call(session.builder()?, &job, None).await?;
        let work = async |call: Call, job, input| call.inspect(&job, &input).await;
        let (inputs, mut reports) = (session.inputs(&self.sources, None)?, Reports::new(session));
        reports
            .each(&call, &job, &inputs, work, |all, source, it| all.print(source, it, show))
            .await?;
        Ok(Exit::after(reports.failures))
    }
}

fn show(source: &str, facts: &Inspection) -> String {
    let facts = [
        Some(facts.mime.clone()),
        facts.width.zip(facts.height).map(|(width, height)| format!("{width}x{height}")),
        facts
            .frames
            .filter(|frames| *frames > 1)
            .map(|frames| text::count(frames as usize, "frame")),
        facts.pages.map(|pages| text::count(pages as usize, "page")),
        facts.duration_s.map(|seconds| format!("{seconds:.1} s")),
        Some(text::size(facts.bytes)),
    ];
    format!("{source}: {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
