//! `doctor`.

use clap::Args;
use medialens::{ErrorKind, Job, OptionalProgram, Readiness};
use serde_json::json;

use crate::{
    args::Address,
    exit::{Exit, Result},
    session::Session,
};

#[derive(Args)]
pub struct Doctor {
    /// Check only this provider
    #[arg(short, long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    address: Address,
}

impl Doctor {
    /// Fails only for a provider that the user has named, by the flag or in the configuration.
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let config = self.address.apply(session.config()?, self.provider.as_deref());
        let file = config.path().map_or("none".into(), |path| path.display().to_string());
        // The job names no provider, so that every library is tried in a worker first.
        let call = session.call(session.builder_with(config)?, &Job::describe(), None).await?;
        let providers = call.readiness(self.provider.as_deref()).await?;
        let heading = |text: &str| if session.json { Ok(()) } else { session.console.print(text) };

        heading(&format!("configuration: {file}\n\nproviders:"))?;
        let mut failures = 0;
        for Readiness { provider, is_configured, outcome, .. } in providers {
            let is_named = is_configured || self.provider.is_some();
            failures += usize::from(outcome.is_err() && is_named);
            let (record, state) = match outcome {
                Ok(detail) => {
                    let record = json!({"provider": provider, "status": "ok", "detail": detail});
                    (record, format!("ready      {detail}"))
                }
                Err(error) => {
                    let hint = error.hint.as_ref().map(|hint| format!("\n{:26}{hint}", ""));
                    let record = json!({"provider": provider, "status": "error", "error": error});
                    let state = match error.kind {
                        ErrorKind::Denied if !is_named => {
                            format!("not asked  `medialens doctor -p {provider}` asks it")
                        }
                        _ => format!("not ready  {error}"),
                    };
                    (record, state + &hint.unwrap_or_default())
                }
            };
            session.show(&record, format!("  {provider:12} {state}").trim_end())?;
        }

        heading("\noptional programs:")?;
        for optional in OptionalProgram::all() {
            let state = match &optional.path {
                Some(path) => format!("found      {}", path.display()),
                None => format!("not found  it would add {}", optional.purpose),
            };
            session.show(&optional, &format!("  {:12} {state}", optional.program))?;
        }
        session.check_not_interrupted()?;
        Ok(Exit::after(failures))
    }
}
