//! `plugin check`.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::Args;
use medialens_plugin_api::{
    Manifest,
    abi::{Services, wire},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::{runtime::Handle, task};

use crate::{
    cli::{Exit, Session, args},
    config::ProviderSettings,
    error::{self, Error, ErrorKind, Result},
    plugin::Order,
    plugin::{
        CallServices, SharedServices,
        conformance::{Check, Trial, Verdict},
        exported_id,
    },
    run::Deadline,
    run::worker::Pool,
    text,
};

/// The time for a check that does no task, as for the same calls in a run.
const QUICK: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(in crate::cli) struct Checking {
    /// The plugin's library
    pub(super) file: PathBuf,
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
    timeout: Option<Duration>,
}

impl Checking {
    pub(super) fn run(&self, session: &Session) -> Result<Exit> {
        let mut failures = 0;
        self.examine(&self.file, session, |check, outcome| {
            failures += usize::from(outcome.is_err());
            print(session, check, &outcome)
        })?;
        if failures > 0 {
            tracing::error!("{}: {} failed", self.file.display(), text::count(failures, "check"));
        }
        Ok(Exit::after(failures))
    }

    /// Runs the checks on `library`, and hands each outcome to `report` as it arrives.
    pub(super) fn examine(
        &self,
        library: &Path,
        session: &Session,
        mut report: impl FnMut(Check, Result<Verdict>) -> Result<()>,
    ) -> Result<()> {
        let id = match exported_id(library) {
            Ok(id) => id,
            Err(cause) => return report(Check::Abi, Err(cause)),
        };
        let (options, model) = (self.options.clone(), self.model.clone());
        let examiner = Examiner {
            trial: Trial { id, path: library.into(), options, model, live: self.live },
            shared: Arc::new(SharedServices::new(session.console.progress.clone())),
            timeout: self.timeout,
        };
        for check in Check::BASIC {
            let outcome = examiner.check(check, QUICK);
            let has_passed = matches!(outcome, Ok(Verdict::Passed(_)));
            report(check, outcome)?;
            if !has_passed {
                return Ok(());
            }
        }
        let manifest: Manifest =
            examiner.order(&Order::Manifest(examiner.trial.origin()), QUICK)?;
        let declared = Duration::from_secs(manifest.timeout_s.into());
        Check::of(&manifest).try_for_each(|check| {
            let is_quick = matches!(check, Check::Limits | Check::Cancellation);
            report(check, examiner.check(check, if is_quick { QUICK } else { declared }))
        })
    }
}

/// Sends each check to a new worker.
struct Examiner {
    trial: Trial,
    shared: Arc<SharedServices>,
    timeout: Option<Duration>,
}

impl Examiner {
    fn check(&self, check: Check, usual_timeout: Duration) -> Result<Verdict> {
        let secrets = &self.shared.secrets;
        match self.order(&Order::Check(check, self.trial.clone()), usual_timeout) {
            Ok(Verdict::Passed(detail)) => Ok(Verdict::Passed(secrets.redact(&detail))),
            Ok(Verdict::Skipped(reason)) => Ok(Verdict::Skipped(secrets.redact(&reason))),
            Err(error) if error.kind == ErrorKind::Timeout => {
                Err(secrets.redact_error(error).with_hint("if it is only slow, raise --timeout"))
            }
            Err(error) => Err(secrets.redact_error(error)),
        }
    }

    fn order<T: DeserializeOwned>(&self, order: &Order, usual_timeout: Duration) -> Result<T> {
        let program = env::current_exe().map_err(error::io)?;
        let pool = Pool::new(
            program,
            crate::run::worker::Role::Plugin,
            ProviderSettings::default().max_memory_bytes,
        );
        let timeout = self.timeout.unwrap_or(usual_timeout);
        let deadline = Arc::new(Deadline::start(timeout, &Default::default()));
        let services = self.trial.live.then(|| {
            CallServices::new(
                self.shared.clone(),
                &self.trial.id,
                deadline.clone(),
                Some(Handle::current()),
            )
        });
        let services = services.as_ref().map(|services| services as &dyn Services);
        wire::decode(&task::block_in_place(|| pool.fill(order, &[], &deadline, services))?.0)
    }
}

fn print(session: &Session, check: Check, outcome: &Result<Verdict>) -> Result<()> {
    let (console, check) = (&session.console, check.to_string());
    let (status, detail) = match outcome {
        Ok(Verdict::Passed(detail)) => ("ok", detail.clone()),
        Ok(Verdict::Skipped(reason)) => ("skipped", reason.clone()),
        Err(error) if session.json => {
            return console.print_json(&json!({"check": check, "status": "error", "error": error}));
        }
        Err(Error { message, hint: Some(hint), .. }) => ("failed", format!("{message} ({hint})")),
        Err(error) => ("failed", error.to_string()),
    };
    if session.json {
        console.print_json(&json!({"check": check, "status": status, "detail": detail}))
    } else {
        console.print(format!("{check:15} {status:8} {detail}").trim_end())
    }
}

fn object(json: &str) -> Result<Value, &'static str> {
    let object = serde_json::from_str(json).ok().filter(Value::is_object);
    object.ok_or(r#"expected a JSON object, such as '{"base_url": "http://127.0.0.1:8080/v1"}'"#)
}
