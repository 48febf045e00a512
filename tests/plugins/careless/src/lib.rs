//! Answers every ordinary call, but has the flaw that the variable `CARELESS` names. A variable
//! and not an option, because a manifest is read before there are options.

use std::{env, sync::Mutex, thread, time::Duration};

use medialens_plugin_api::{
    Download, Error, ErrorKind, Host, HttpRequest, Limits, Manifest, MediaKind, Options, Provider,
    Reply, Request, Result, Task, Value, json,
};

medialens_plugin_api::export!("careless", Careless);

struct Careless {
    options: Value,
    busy: Mutex<()>,
}

fn has(flaw: &str) -> bool {
    env::var("CARELESS").is_ok_and(|named| named == flaw)
}

impl Provider for Careless {
    fn manifest() -> Manifest {
        let kinds: &[_] = if has("no_kinds") { &[] } else { &[MediaKind::Image] };
        let schema = json!({"type": if has("bad_schema") { "table" } else { "object" }});
        let manifest = Manifest::new("careless", "0.0.0").task(Task::Describe, kinds, None);
        manifest.hermetic().max_concurrency(4).options_schema(schema)
    }

    fn open(options: &Options) -> Result<Self> {
        Ok(Self { options: options.parse()?, busy: Mutex::default() })
    }

    fn limits(&self, _: Task, _: Option<&str>) -> Result<Limits> {
        let mut limits = Limits::default();
        limits.accepts.retain(|_| !has("accepts_nothing"));
        Ok(limits)
    }

    fn run(&self, _: &Request, host: &Host) -> Result<Reply> {
        if has("hides_cancellation") {
            host.check().map_err(|cause| Error::new(ErrorKind::Unavailable, cause))?;
        }
        if has("one_at_a_time") {
            let _alone = self.busy.try_lock().expect("calls never overlap");
            thread::sleep(Duration::from_millis(500));
        }
        // With a `url`, it tries every service that could reach the outside.
        if let Some(url) = self.options["url"].as_str() {
            let key = host.secret("CARELESS_KEY")?;
            let _ = host.download(&Download::new(url, "weights", &"0".repeat(64), 1));
            host.http(&HttpRequest::get(url).header("x-key", &key.unwrap_or_default()))?;
        }
        Ok(Reply::new("fine"))
    }
}
