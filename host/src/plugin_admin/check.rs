//! Runs the conformance checks on a library.

use std::{path::Path, sync::Arc, time::Duration};

use medialens_plugin_api::{
    Manifest,
    abi::{Services, wire},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::{runtime::Handle, task::spawn_blocking};

use super::Plugins;
use crate::{
    config::ProviderSettings,
    error::{self, ErrorKind, Result},
    plugin::{
        CallServices, PluginRequest,
        conformance::{CheckOutcome, CheckSetup, ConformanceCheck},
        exported_id,
    },
    run::{
        Deadline, Scope,
        worker::{Pool, Role},
    },
};

/// The time for a check that does no task, as for the same calls in a run.
const QUICK: Duration = Duration::from_secs(10);

/// How [`Plugins::check`] tries a library.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The plugin's own options, a JSON object.
    pub options: Option<Value>,
    /// In place of the plugin's default.
    pub model: Option<String>,
    /// Whether to make real calls, with the user's keys, the network and the plugin's programs.
    pub live: bool,
    /// The time for one check. Without it, 10 s, or for a task what the plugin declares.
    pub timeout: Option<Duration>,
}

/// How one check went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Its name, such as `abi`.
    pub check: String,
    /// Whether it could not be made. The outcome then says why.
    pub is_skipped: bool,
    /// What it saw, or how it failed.
    pub outcome: Result<String>,
}

impl Plugins<'_> {
    /// Runs each check on a library in a new worker, and hands its finding to `report`. An error
    /// from that ends the checks.
    pub async fn check<E: From<error::Error>>(
        self,
        library: &Path,
        options: &CheckOptions,
        mut report: impl FnMut(Finding) -> Result<(), E>,
    ) -> Result<(), E> {
        let id = match exported_id(library) {
            Ok(id) => id,
            Err(cause) => return report(self.finding(ConformanceCheck::Abi, Err(cause))),
        };
        let CheckOptions { options, model, live, timeout } = options.clone();
        let setup = CheckSetup { id, path: library.into(), options, model, live };
        let run_check = async |check, usual| {
            let request = PluginRequest::Check(check, setup.clone());
            self.finding(check, self.request(request, &setup, timeout.unwrap_or(usual)).await)
        };
        for check in ConformanceCheck::BASIC {
            let finding = run_check(check, QUICK).await;
            let has_passed = finding.outcome.is_ok() && !finding.is_skipped;
            report(finding)?;
            if !has_passed {
                return Ok(());
            }
        }
        let manifest: Manifest = self
            .request(PluginRequest::Manifest(setup.origin()), &setup, timeout.unwrap_or(QUICK))
            .await?;
        let declared = Duration::from_secs(manifest.timeout_s.into());
        for check in ConformanceCheck::of(&manifest) {
            let is_quick =
                matches!(check, ConformanceCheck::Limits | ConformanceCheck::Cancellation);
            report(run_check(check, if is_quick { QUICK } else { declared }).await)?;
        }
        Ok(())
    }

    fn finding(self, check: ConformanceCheck, result: Result<CheckOutcome>) -> Finding {
        let secrets = &self.0.env.shared.secrets;
        let is_skipped = matches!(result, Ok(CheckOutcome::Skipped(_)));
        let outcome = match result {
            Ok(CheckOutcome::Passed(detail) | CheckOutcome::Skipped(detail)) => {
                Ok(secrets.redact(&detail))
            }
            Err(error) if error.kind == ErrorKind::Timeout => {
                Err(secrets.redact_error(error).with_hint("if it is only slow, raise --timeout"))
            }
            Err(error) => Err(secrets.redact_error(error)),
        };
        Finding { check: check.to_string(), is_skipped, outcome }
    }

    async fn request<T: DeserializeOwned>(
        self,
        request: PluginRequest,
        setup: &CheckSetup,
        timeout: Duration,
    ) -> Result<T> {
        let env = &self.0.env;
        let program =
            env.worker.clone().ok_or_else(|| error::config("checks need a worker program"))?;
        let pool = Pool::new(program, Role::Plugin, ProviderSettings::default().max_memory_bytes);
        let scope = Scope::default();
        let _cancel_on_drop = scope.cancellation.clone().drop_guard();
        let deadline = Arc::new(Deadline::start(timeout, &scope));
        let (shared, runtime) = (env.shared.clone(), Some(Handle::current()));
        let services =
            setup.live.then(|| CallServices::new(shared, &setup.id, deadline.clone(), runtime));
        let call = move || {
            pool.call(&request, &[], &deadline, services.as_ref().map(|it| it as &dyn Services))
        };
        wire::decode(&spawn_blocking(call).await.map_err(error::plugin_failed)??.0)
    }
}
