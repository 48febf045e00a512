//! `--review`: a page on which a person checks the records of a run.

mod assets;
mod server;

use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::Args;
use medialens::{
    Call, Job, Record,
    output::{self, OutputTarget},
    review::{Review, Viewer},
};
use medialens_text as text;
use serde_json::json;
use tokio::{net::TcpListener, task, time};

use self::server::PageState;
use crate::{
    args::Sources,
    exit::{self, Exit, Result},
    session::Session,
};

/// Decisions that follow each other this closely are written to the output in one go.
const PAUSE: Duration = Duration::from_millis(200);

/// How often new decisions are learned from.
const TEACHING_PAUSE: Duration = Duration::from_secs(1);

/// How long the last replies get to reach the page.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(next_help_heading = "Review")]
pub struct ReviewFlags {
    /// After the run, check and correct its values on a page in the browser.
    #[arg(long, conflicts_with = "evidence", requires = "output", conflicts_with_all = ["as_text", "dry_run"])]
    pub review: bool,
    /// Where the page is served [default: 127.0.0.1, on a free port]
    #[arg(long, value_name = "ADDRESS", requires = "review")]
    listen: Option<String>,
    /// The decisions of a review, which every run applies [default: NAME.corrections.jsonl, beside the output]
    #[arg(long, value_name = "FILE", conflicts_with = "as_text")]
    corrections: Option<PathBuf>,
}

impl ReviewFlags {
    /// The corrections file of a run, if it has one.
    pub fn corrections(&self, output: Option<&Path>) -> Option<PathBuf> {
        let by_default = output.map(output::corrections_of).filter(|it| self.review || it.exists());
        self.corrections.clone().or(by_default)
    }
}

/// A review that has its port, and waits for the answers.
pub struct ReviewPage {
    pub review: Review,
    listener: TcpListener,
    output: OutputTarget,
}

impl ReviewPage {
    /// Fails now, before anything is paid for, if the corrections or the port cannot be had.
    pub async fn open(
        flags: &ReviewFlags,
        corrections: &Path,
        job: &Job,
        output: Option<&OutputTarget>,
        sources: &Sources,
    ) -> medialens::Result<Self> {
        let output =
            output.ok_or_else(|| exit::usage("--review needs an --output that is a file"))?;
        if sources.inputs.iter().any(|input| input == "-") {
            return Err(exit::usage("--review cannot show stdin again; save it to a file first"));
        }
        let address = flags.listen.as_deref().unwrap_or("127.0.0.1:0");
        let listener = TcpListener::bind(address).await;
        let listener =
            listener.map_err(|cause| exit::usage(format!("--listen {address}: {cause}")))?;
        Ok(Self { review: Review::open(corrections, job)?, listener, output: output.clone() })
    }

    /// Serves the page until the person finishes there, or presses Ctrl-C. `job` has the corrections.
    pub async fn serve(self, call: Call, job: &Job, session: &Session) -> Result<Exit> {
        let Self { review, listener, output } = self;
        let shared =
            Arc::new(PageState::new(review, Viewer::new(call.clone(), job), output.path())?);
        announce(&listener, &shared.token, session)?;
        let server = axum::serve(listener, server::router(shared.clone()));
        let server = server.with_graceful_shutdown(shared.finished.clone().cancelled_owned());
        let server = tokio::spawn(server.into_future());

        let (written, (), ()) = tokio::join!(
            follow(&output, &shared, session),
            teach(&call, job, &shared, session),
            finish_on_ctrl_c(&shared, session)
        );
        let _ = time::timeout(SHUTDOWN_GRACE, server).await;
        written?;
        let (records, _) = shared.review().records();
        tracing::info!("the review is over: {}", closing(&records));
        Ok(Exit::after(records.iter().filter(|record| record.error.is_some()).count()))
    }
}

fn announce(listener: &TcpListener, token: &str, session: &Session) -> Result<()> {
    let mut address = listener.local_addr().map_err(exit::io)?;
    if !address.ip().is_loopback() {
        tracing::warn!("other machines can reach the review, and it is not encrypted");
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let address = format!("http://{address}/{token}/");
    tracing::info!("the review is at this address until you finish it there, or press Ctrl-C:");
    session.show(&json!({"review": address}), &address)?;
    if let Err(cause) = open::that_detached(&address) {
        tracing::debug!("no browser was opened: {cause}");
    }
    Ok(())
}

async fn finish_on_ctrl_c(shared: &PageState, session: &Session) {
    shared.finished.run_until_cancelled(session.interrupted()).await;
    shared.finished.cancel();
    // A signal leaves only a few seconds, which a very large output may outlast.
    if shared.output().is_behind {
        tracing::info!(
            "writing the last decisions; if that is cut short, run the same command again"
        );
    }
}

/// Writes the output after each decision, until the review is finished.
async fn follow(
    output: &OutputTarget,
    shared: &PageState,
    session: &Session,
) -> medialens::Result<()> {
    while shared.finished.run_until_cancelled(shared.decided.notified()).await.is_some() {
        time::sleep(PAUSE).await;
        write(output, shared).await.unwrap_or_else(|cause| session.console.error(&cause));
    }
    if shared.output().is_behind { write(output, shared).await } else { Ok(()) }
}

/// Learns from the decisions as they are made. What a kill leaves unlearned, the next run learns.
async fn teach(call: &Call, job: &Job, shared: &PageState, session: &Session) {
    let mut taught = 0;
    loop {
        let is_last =
            shared.finished.run_until_cancelled(time::sleep(TEACHING_PAUSE)).await.is_none();
        let (inputs, revision) = {
            let review = shared.review();
            (review.inputs_changed_since(taught), review.revision())
        };
        if revision > taught && session.check_not_interrupted().is_ok() {
            call.learn(job, inputs).await.unwrap_or_else(|cause| session.console.error(&cause));
        }
        if is_last {
            return;
        }
        taught = revision;
    }
}

/// Also lets the page know how that went.
async fn write(output: &OutputTarget, shared: &PageState) -> medialens::Result<()> {
    let ((records, revision), mut target) = (shared.review().records(), output.clone());
    let written = task::spawn_blocking(move || target.write(&records)).await;
    let written = written.map_err(exit::io).flatten().map_err(|error| {
        error.with_hint("the decisions are saved, and the same command again applies them")
    });
    shared.note_written(revision, written.as_ref().err());
    written
}

/// What is left to do, for the terminal.
fn closing(records: &[Arc<Record>]) -> String {
    let sum = |count: fn(&Record) -> usize| records.iter().map(|it| count(it)).sum::<usize>();
    format!(
        "{} decided, {} still to review; {} failed",
        text::count(sum(|record| record.corrected.len()), "value"),
        sum(|record| record.doubts().count()),
        text::count(sum(|record| record.error.iter().count()), "record"),
    )
}
