//! Tells a client that asked for it how its call gets on.

use std::{convert::Infallible, future, time::Duration};

use medialens::{Call, Progress};
use medialens_text as text;
use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

const SHORTEST_GAP: Duration = Duration::from_millis(100);

/// A client may give up on a call that it hears nothing of.
const LONGEST_GAP: Duration = Duration::from_secs(10);

/// The call with a listener, and what passes its news on for as long as it is polled.
pub fn reported(
    call: Call,
    context: &RequestContext<RoleServer>,
) -> (Call, impl Future<Output = Infallible>) {
    let (latest, mut news) = watch::channel(String::from("working"));
    let listener = latest.clone();
    let call = call.on_progress(move |progress| {
        if let Progress::Step { label, done, total, in_bytes, .. } = progress {
            let amount = |amount| if in_bytes { text::size(amount) } else { amount.to_string() };
            let label = text::printable(label);
            listener.send_replace(format!("{label}: {} of {}", amount(done), amount(total)));
        }
    });
    let reports = async move {
        let Some(token) = context.meta.get_progress_token() else { return future::pending().await };
        // Without a sender, `changed` would not wait.
        let _latest = latest;
        // The number must rise, and steps come and go, so it counts the reports.
        let mut number = 0.0;
        loop {
            number += 1.0;
            let message = news.borrow_and_update().clone();
            let report =
                ProgressNotificationParam::new(token.clone(), number).with_message(message);
            let _ = context.peer.notify_progress(report).await;
            sleep(SHORTEST_GAP).await;
            let _ = timeout(LONGEST_GAP, news.changed()).await;
        }
    };
    (call, reports)
}
