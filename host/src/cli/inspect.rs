//! `inspect`.

use clap::Args;
use medialens_plugin_api::MediaKind;
use serde::Serialize;

use super::{Exit, Session, args::Sources, report::Report};
use crate::{Job, Medialens, error::Result, fetch::Media, normalize::Facts, text};

#[derive(Args)]
pub(super) struct Inspect {
    #[command(flatten)]
    sources: Sources,
    /// The password of encrypted PDFs
    #[arg(long, env = "MEDIALENS_PASSWORD", hide_env_values = true)]
    password: Option<String>,
}

#[derive(Serialize)]
struct Finding {
    kind: MediaKind,
    mime: &'static str,
    bytes: u64,
    /// For a URL, the name that its server gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_name: Option<String>,
    #[serde(flatten)]
    facts: Facts,
}

impl Inspect {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = self.password.into_iter().fold(Job::describe(), Job::password);
        let host = session.host(session.builder()?, &job)?;
        let work = |host: Medialens, entry| {
            let job = job.clone();
            async move { Report::on(&host, entry, |media| inspect(&host, media, &job)).await }
        };
        let mut failures = 0;
        let print = |report: Report<Finding>| report.print(session, &mut failures, show);
        session.each(&host, &session.inputs(&self.sources, None)?, work, print).await?;
        Ok(Exit::after(failures))
    }
}

async fn inspect(host: &Medialens, media: Media, job: &Job) -> Result<Finding> {
    let facts = host.0.normalizer.inspect(&media, &job.preparation, &host.scope(job)).await?;
    Ok(Finding {
        kind: media.kind,
        mime: media.mime,
        bytes: media.content.len(),
        file_name: media.file_name,
        facts,
    })
}

fn show(source: &str, Finding { mime, bytes, facts, .. }: &Finding) -> String {
    let facts = [
        Some(mime.to_string()),
        facts.width.zip(facts.height).map(|(width, height)| format!("{width}x{height}")),
        facts
            .frames
            .filter(|frames| *frames > 1)
            .map(|frames| text::count(frames as usize, "frame")),
        facts.pages.map(|pages| text::count(pages as usize, "page")),
        facts.duration_s.map(|seconds| format!("{seconds:.1} s")),
        Some(text::size(*bytes)),
    ];
    format!("{source}: {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
