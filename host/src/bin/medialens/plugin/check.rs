//! `plugin check` and `plugin install`.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use medialens::{CheckOptions, Error, Finding, Installed};
use medialens_text as text;
use serde_json::{Value, json};

use crate::{
    args,
    exit::{Exit, Result},
    session::Session,
};

#[derive(Args)]
pub struct CheckArgs {
    /// The plugin's library
    file: PathBuf,
    /// Open the plugin with these options, a JSON object
    #[arg(long, value_name = "JSON", value_parser = object)]
    options: Option<Value>,
    /// Use this model, in place of the plugin's default
    #[arg(short, long, value_name = "NAME")]
    model: Option<String>,
    /// Make real calls, with your keys, the network, downloads and the plugin's programs
    #[arg(long)]
    live: bool,
    /// The time for one check [default: 10, or for a task what the plugin declares]
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds)]
    timeout: Option<f64>,
}

impl CheckArgs {
    pub async fn check(self, session: &Session) -> Result<Exit> {
        let (host, mut failures) = (session.builder()?.build()?, 0);
        let report = |finding: Finding| {
            failures += usize::from(finding.outcome.is_err());
            print(session, &finding)
        };
        host.plugins().check(&self.file, &self.options(), report).await?;
        if failures > 0 {
            tracing::error!("{}: {} failed", self.file.display(), text::count(failures, "check"));
        }
        Ok(Exit::after(failures))
    }

    pub async fn install(self, session: &Session) -> Result<Exit> {
        let host = session.builder()?.build()?;
        let Installed { id, path, skipped, hidden_by, .. } =
            host.plugins().install(&self.file, &self.options()).await?;
        for Finding { check, outcome, .. } in skipped {
            tracing::info!("skipped the check `{check}`: {}", outcome.unwrap_or_default());
        }
        if let Some(winner) = hidden_by {
            tracing::warn!("{} has the same id and is used instead", winner.display());
        }
        let path = path.display().to_string();
        let record = json!({"id": id, "status": "ok", "path": path});
        session.show(&record, &format!("installed `{id}` as {path}")).map(|()| Exit::Success)
    }

    fn options(&self) -> CheckOptions {
        let mut options = CheckOptions::default();
        (options.options, options.model) = (self.options.clone(), self.model.clone());
        (options.live, options.timeout) = (self.live, self.timeout.map(Duration::from_secs_f64));
        options
    }
}

fn print(session: &Session, Finding { check, is_skipped, outcome, .. }: &Finding) -> Result<()> {
    let (status, detail) = match outcome {
        Ok(detail) => (if *is_skipped { "skipped" } else { "ok" }, detail.clone()),
        Err(Error { message, hint: Some(hint), .. }) => ("failed", format!("{message} ({hint})")),
        Err(error) => ("failed", error.to_string()),
    };
    let record = match outcome {
        Ok(_) => json!({"check": check, "status": status, "detail": detail}),
        Err(error) => json!({"check": check, "status": "error", "error": error}),
    };
    session.show(&record, format!("{check:15} {status:8} {detail}").trim_end())
}

fn object(json: &str) -> Result<Value, &'static str> {
    let object = serde_json::from_str(json).ok().filter(Value::is_object);
    object.ok_or(r#"expected a JSON object, such as '{"base_url": "http://127.0.0.1:8080/v1"}'"#)
}
