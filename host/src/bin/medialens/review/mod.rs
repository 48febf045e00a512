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
    Call, Job,
    output::{self, OutputTarget},
    review::{LiveReview, Report, Review, Viewer},
};
use medialens_text as text;
use serde_json::json;
use tokio::{net::TcpListener, time};

use self::server::PageState;
use crate::{
    args::Sources,
    exit::{self, Exit, Result},
    session::Session,
};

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

    /// Serves the page until the person finishes there, or presses Ctrl-C.
    pub async fn serve(self, call: Call, session: &Session) -> Result<Exit> {
        let Self { review, listener, output } = self;
        let viewer = Viewer::new(call.clone(), review.job());
        let review = LiveReview::new(review, call, output);
        let shared = Arc::new(PageState::new(review.clone(), viewer)?);
        announce(&listener, &shared.token, session)?;
        let server = axum::serve(listener, server::router(shared.clone()));
        let server = server.with_graceful_shutdown(shared.finished.clone().cancelled_owned());
        let server = tokio::spawn(server.into_future());

        tokio::select! {
            () = review.follow() => {}
            () = shared.finished.cancelled() => {}
            () = session.interrupted() => {
                // A signal leaves only a few seconds, which a very large output may outlast.
                tracing::info!("finishing; if that is cut short, run the same command again");
                shared.finished.cancel();
            }
        }
        let (written, _) = tokio::join!(review.write(), time::timeout(SHUTDOWN_GRACE, server));
        written?;
        let Report { missing, decided, open, failed, .. } = review.report().await;
        missing.iter().for_each(|it| tracing::warn!("{it}"));
        let [decided, records] = [text::count(decided, "value"), text::count(failed, "record")];
        tracing::info!(
            "the review is over: {decided} decided, {open} still to review; {records} failed"
        );
        Ok(Exit::after(failed))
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
