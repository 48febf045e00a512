//! The checks that call an open instance.

use std::{
    sync::Barrier,
    thread,
    time::{Duration, Instant},
};

use medialens_plugin_api::{
    Limits, Manifest, MediaKind, Reply, Task,
    abi::{
        Instance, Services,
        wire::{self, Subject, method},
    },
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    CheckOutcome::{self, Passed, Skipped},
    CheckSetup, known_tasks,
    sample::Sample,
    stub::StubServices,
};
use crate::{
    error::{self, Error, ErrorKind, Result},
    text::shorten,
};

/// How soon a cancelled call must return, or the host would abandon it.
const GRACE: Duration = Duration::from_secs(3);

/// Enough to show a race, and few enough to pay for.
const MAX_CONCURRENT_CALLS: u32 = 4;

const NOT_HERMETIC: &str = "the plugin may act by itself, so this needs --live";

pub(super) struct PluginUnderTest<'a> {
    setup: &'a CheckSetup,
    manifest: Manifest,
    instance: Instance,
    host: &'a dyn Services,
}

impl<'a> PluginUnderTest<'a> {
    pub fn open(setup: &'a CheckSetup, host: &'a dyn Services) -> Result<Self> {
        let (plugin, manifest) = setup.origin().load(&[])?;
        Ok(Self { setup, manifest, instance: plugin.open(&setup.open_options())?, host })
    }

    pub fn limits(&self) -> Result<CheckOutcome> {
        let offered = self.offered()?;
        for (task, limits) in &offered {
            let is_idle =
                limits.accepts.is_empty() && !self.kinds(*task).contains(&MediaKind::Text);
            let fingerprint =
                || self.ask::<String>(method::FINGERPRINT, &json!(self.subject(*task)));
            let flaw = if is_idle {
                "it accepts no type of media"
            } else if limits.max_side == 0 {
                "its `max_side` is 0"
            } else if fingerprint()? != fingerprint()? {
                "its fingerprint differs from one call to the next"
            } else {
                continue;
            };
            return Err(error::plugin_failed(flaw).context(task));
        }
        let tasks: Vec<String> = offered.iter().map(|(task, _)| task.to_string()).collect();
        Ok(Passed(format!("given for {}", tasks.join(", "))))
    }

    pub fn ready(&self) -> Result<CheckOutcome> {
        if !self.may_call() {
            return Ok(Skipped(NOT_HERMETIC.into()));
        }
        let subject = json!(self.subject(self.offered()?[0].0));
        self.try_call(|services| self.call(method::READY, &subject, None, services))
    }

    pub fn task(&self, task: Task) -> Result<CheckOutcome> {
        match self.offered()?.into_iter().find(|(offered, _)| *offered == task) {
            Some(offer) => self.with_sample(offer, |sample| self.answer(&sample)),
            None => Ok(Skipped("not offered with these options and this model".into())),
        }
    }

    /// A later host may send fields and call methods that this plugin has never heard of.
    pub fn unknown_fields(&self) -> Result<CheckOutcome> {
        let (task, limits) = self.offered()?.remove(0);
        let mut subject = json!(self.subject(task));
        subject["from_the_future"] = json!({"a": [1]});
        if self.ask::<Limits>(method::LIMITS, &subject)? != limits {
            return Err(error::plugin_failed("an unknown field changes its limits"));
        }
        match self.ask::<Value>("from_the_future", &subject) {
            Err(Error { kind: ErrorKind::Unsupported, .. }) => {}
            _ => return Err(error::plugin_failed("an unknown method is not `unsupported`")),
        }
        let in_request = self.with_sample((task, limits), |mut sample| {
            sample.request["from_the_future"] = json!({"a": [1]});
            self.answer(&sample)
        })?;
        Ok(Passed(match in_request {
            Passed(_) => "ignored in a question and in a request".into(),
            Skipped(_) => "ignored in a question; no request was sent".into(),
        }))
    }

    pub fn cancellation(&self) -> Result<CheckOutcome> {
        self.with_sample(self.offered()?.remove(0), |sample| {
            let (services, started) = (StubServices::cancelled(), Instant::now());
            let (outcome, took) = (self.run(&sample, &services), started.elapsed());
            match (outcome, services.told_to_stop.get()) {
                (Err(error), _) if error.kind == ErrorKind::PluginFailed => Err(error),
                _ if took > GRACE => Err(error::plugin_failed(format!(
                    "a cancelled call went on for {:.1} s, over the limit of {} s",
                    took.as_secs_f64(),
                    GRACE.as_secs(),
                ))
                .with_hint("call `Host::check` several times a second")),
                (Err(error), Some(())) if error.kind != ErrorKind::Cancelled => {
                    let kind = error.kind;
                    Err(error::plugin_failed(format!("it reports a cancelled call as `{kind}`"))
                        .with_hint("return the host's error unchanged"))
                }
                (_, Some(())) => Ok(Passed("it stops when told to".into())),
                (_, None) => Ok(Passed("the call ended before it had to be stopped".into())),
            }
        })
    }

    pub fn overlap(&self) -> Result<CheckOutcome> {
        let calls = self.manifest.max_concurrency.min(MAX_CONCURRENT_CALLS) as usize;
        if calls < 2 {
            return Ok(Skipped("the plugin takes one call at a time".into()));
        }
        self.with_sample(self.offered()?.remove(0), |sample| {
            let start = Barrier::new(calls);
            let call = || {
                start.wait();
                self.answer(&sample)
            };
            thread::scope(|scope| {
                let threads: Vec<_> = (0..calls).map(|_| scope.spawn(call)).collect();
                let panicked = |_| Err(error::plugin_failed("a call's thread panicked"));
                threads.into_iter().try_for_each(|it| it.join().unwrap_or_else(panicked).map(drop))
            })?;
            Ok(Passed(format!("{calls} calls at once")))
        })
    }

    /// Without `live`, only a hermetic plugin is called: any other could get past the stub.
    fn may_call(&self) -> bool {
        self.setup.live || self.manifest.hermetic
    }

    fn with_sample(
        &self,
        (task, limits): (Task, Limits),
        check: impl FnOnce(Sample) -> Result<CheckOutcome>,
    ) -> Result<CheckOutcome> {
        if !self.may_call() {
            return Ok(Skipped(NOT_HERMETIC.into()));
        }
        match Sample::new(&self.subject(task), self.kinds(task), &limits)? {
            Some(sample) => check(sample),
            None => Ok(Skipped("it takes no JPEG, PNG, WAV or text to try it on".into())),
        }
    }

    fn answer(&self, sample: &Sample) -> Result<CheckOutcome> {
        self.try_call(|services| {
            let text = self.run(sample, services)?.text;
            Ok(format!("answered {:?}", shorten(&text, 48)))
        })
    }

    /// A call may fail because the stub refused it a service, but not with `plugin_failed`.
    fn try_call(&self, call: impl FnOnce(&dyn Services) -> Result<String>) -> Result<CheckOutcome> {
        let stub = StubServices::default();
        let outcome = call(if self.setup.live { self.host } else { &stub });
        match (outcome, stub.withheld.get()) {
            (Err(error), Some(what)) if error.kind != ErrorKind::PluginFailed => {
                Ok(Passed(format!("stopped cleanly without {what}; --live goes on")))
            }
            (outcome, _) => outcome.map(Passed),
        }
    }

    /// The tasks that this instance does not decline, at least one, with their limits.
    fn offered(&self) -> Result<Vec<(Task, Limits)>> {
        let (mut offered, mut refusal) = (Vec::new(), error::plugin_failed("it offers no task"));
        for task in known_tasks(&self.manifest) {
            match self.ask(method::LIMITS, &json!(self.subject(task))) {
                Ok(limits) => offered.push((task, limits)),
                Err(error) if error.kind == ErrorKind::Unsupported => refusal = error,
                Err(error) => return Err(error),
            }
        }
        if offered.is_empty() { Err(refusal) } else { Ok(offered) }
    }

    fn kinds(&self, task: Task) -> &[MediaKind] {
        self.manifest.capability(task).map_or(&[], |offer| &offer.kinds)
    }

    fn subject(&self, task: Task) -> Subject {
        let default = || self.manifest.capability(task)?.default_model.clone();
        Subject { task, model: self.setup.model.clone().or_else(default) }
    }

    fn run(&self, sample: &Sample, services: &dyn Services) -> Result<Reply> {
        self.call(method::RUN, &sample.request, sample.media.as_deref(), services)
    }

    /// Calls a method that must start nothing.
    fn ask<T: DeserializeOwned>(&self, method: &str, message: &Value) -> Result<T> {
        self.call(method, message, None, &StubServices::default())
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        message: &Value,
        media: Option<&[u8]>,
        services: &dyn Services,
    ) -> Result<T> {
        let json = self.instance.call(method, &message.to_string(), media.as_slice(), services)?;
        wire::decode(&json)
    }
}
