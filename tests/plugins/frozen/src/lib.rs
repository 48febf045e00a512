//! A plugin as it was written for the first API. Never edit it: every later host must run it.
//!
//! It uses each method and each service but `download`, and answers with what reached it.

use fixture_api_v1::{
    Download, Error, ErrorKind, Host, HttpRequest, Limits, LogLevel, Manifest, MediaKind, Options,
    Provider, Reply, Request, Result, Task, Usage, Value, json,
};

fixture_api_v1::export!("frozen", Frozen);

struct Frozen(Value);

impl Provider for Frozen {
    fn manifest() -> Manifest {
        Manifest::new("frozen", "1.0.0")
            .task(Task::Describe, &[MediaKind::Image], Some("first"))
            .task(Task::Extract, &[MediaKind::Image], Some("first"))
            .hermetic()
            .options_schema(json!({"type": "object", "properties": {"url": {"type": "string"}}}))
    }

    fn open(options: &Options) -> Result<Self> {
        options.parse().map(Self)
    }

    fn limits(&self, _: Task, _: Option<&str>) -> Result<Limits> {
        let mut limits = Limits::default();
        limits.accepts = vec!["image/jpeg".into()];
        Ok(limits)
    }

    fn ready(&self, _: Option<&str>, _: &Host) -> Result<String> {
        Ok("thawed".into())
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        host.check()?;
        host.log(LogLevel::Warn, "a line from the past");
        host.progress("thawing", 1, 1);
        let key = host.secret("FROZEN_KEY")?.ok_or_else(|| {
            Error::new(ErrorKind::Auth, "there is no key").with_hint("set FROZEN_KEY")
        })?;
        let image = request.media().next().map_or(&[][..], |media| media.bytes);
        let url = self.0["url"].as_str().unwrap_or_default();
        let post = HttpRequest::post(url, "image/jpeg", image.into()).header("x-key", &key);
        let seen = json!({
            "model": request.model,
            "schema": request.schema.as_ref().map(|schema| &schema.value["required"]),
            "instructions": request.instructions,
            "kept": host.downloaded(&Download::new(url, "nothing", &"0".repeat(64), 1))?,
            "server": host.http(&post)?.json::<Value>()?,
        });
        let mut reply = Reply::new(seen.to_string());
        reply.usage = Some(Usage::new(3, 4));
        Ok(reply)
    }
}
