//! `--review`: a page on which a person checks the records of a run.
//!
//! The [`Desk`] holds the answers and takes decisions. The server only carries requests to it, and
//! the page shows the forms that it gives: every value is read, validated and saved on this side.

mod assets;
mod desk;
mod documents;
mod form;
mod pile;
mod plan;
mod server;
mod summary;
mod typed;

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use medialens::{Call, DateOrder, Job};
use serde_json::json;
use tokio::{net::TcpListener, task, time};

use self::{desk::Desk, documents::Documents, server::Shared};
pub use self::{
    pile::Pile,
    plan::{Correcting, Plan},
};
use crate::{
    corrections::Corrections,
    exit::{self, Exit, Result},
    output::Target,
    session::Session,
};

/// Decisions that follow each other this closely are written to the output in one go.
const PAUSE: Duration = Duration::from_millis(200);

/// How long the last replies get to reach the page.
const FAREWELL: Duration = Duration::from_secs(1);

/// A review that has its port, and waits for the answers.
pub struct Review {
    listener: TcpListener,
    output: Target,
    pile: Pile,
    viewing: Job,
    date_order: Option<DateOrder>,
}

impl Review {
    pub fn pile(&mut self) -> &mut Pile {
        &mut self.pile
    }

    /// Serves the page until the person finishes there, or presses Ctrl-C.
    pub async fn serve(
        self,
        corrections: Corrections,
        call: Call,
        session: &Session,
    ) -> Result<Exit> {
        let Self { listener, output, pile, viewing, date_order } = self;
        let desk = Desk::new(pile, corrections, date_order);
        let shared = Arc::new(Shared::new(desk, Documents { call, viewing }, &output.path)?);
        announce(&listener, &shared.token, session)?;
        let server = axum::serve(listener, server::router(shared.clone()));
        let server = server.with_graceful_shutdown(shared.finished.clone().cancelled_owned());
        let server = tokio::spawn(server.into_future());

        let (written, ()) =
            tokio::join!(follow(&output, &shared, session), heed_ctrl_c(&shared, session));
        let _ = time::timeout(FAREWELL, server).await;
        written?;
        let (records, _) = shared.desk().records();
        tracing::info!("the review is over: {}", summary::closing(&records));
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

async fn heed_ctrl_c(shared: &Shared, session: &Session) {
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
async fn follow(output: &Target, shared: &Shared, session: &Session) -> medialens::Result<()> {
    while shared.finished.run_until_cancelled(shared.decided.notified()).await.is_some() {
        time::sleep(PAUSE).await;
        write(output, shared).await.unwrap_or_else(|cause| session.console.error(&cause));
    }
    if shared.output().is_behind { write(output, shared).await } else { Ok(()) }
}

/// Also lets the page know how that went.
async fn write(output: &Target, shared: &Shared) -> medialens::Result<()> {
    let ((records, revision), mut target) = (shared.desk().records(), output.clone());
    let written = task::spawn_blocking(move || {
        records.iter().for_each(|record| target.format.make_room_for(record));
        target.replace(|new| target.format.write(records.into_iter().map(Ok), new))
    });
    let written = written.await.map_err(Into::into).flatten().map_err(|cause| {
        let error = exit::io(cause).context(format!("cannot write {}", output.path.display()));
        error.with_hint("the decisions are saved, and the same command again applies them")
    });
    shared.note_written(revision, written.as_ref().err());
    written
}
