//! A mock provider: it reports what it received, or plays back what it was given.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use medialens_plugin_api::{
    Error, ErrorKind, Host, Limits, Manifest, MediaKind, Options, Part, Provider, Reply, Request,
    Result, Segment, Task, Value, json,
};
use serde::Deserialize;
use sha2::{Digest, Sha256};

medialens_plugin_api::export!("echo", Echo);

const KINDS: &[MediaKind] =
    &[MediaKind::Image, MediaKind::Document, MediaKind::Audio, MediaKind::Video, MediaKind::Text];

const TYPES: &str = "image/jpeg image/png application/pdf audio/wav audio/mpeg audio/flac \
    audio/ogg audio/mp4 audio/aac audio/webm video/mp4 video/quicktime video/webm";

const FAILURES: &str = "not_found denied too_large unsupported corrupt password_required \
    fetch_failed auth quota rate_limited unavailable timeout refused truncated invalid_reply \
    schema_mismatch plugin_failed config cancelled";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Echo {
    replies: Vec<String>,
    segments: Vec<Segment>,
    delay_ms: u64,
    fail: Option<ErrorKind>,
    fail_times: Option<usize>,
    #[serde(skip)]
    calls: AtomicUsize,
}

impl Provider for Echo {
    fn manifest() -> Manifest {
        Manifest::new("echo", env!("CARGO_PKG_VERSION"))
            .description("a mock that reports what it received, for testing pipelines")
            .hermetic()
            .task(Task::Describe, KINDS, Some("echo"))
            .task(Task::Extract, KINDS, Some("echo"))
            .task(Task::Transcribe, KINDS, Some("echo"))
            .max_concurrency(256)
            .never_cached()
            .options_schema(json!({
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "replies": {
                        "description": "returned in turn; the last one repeats",
                        "type": "array",
                        "items": {"type": "string"},
                    },
                    "segments": {
                        "description": "given with every reply, each with start_s, end_s and text",
                        "type": "array",
                        "items": {"type": "object", "required": ["start_s", "end_s", "text"]},
                    },
                    "delay_ms": {
                        "description": "how long each call takes",
                        "type": "integer",
                        "minimum": 0,
                    },
                    "fail": {
                        "description": "fail with this kind of error",
                        "enum": FAILURES.split_whitespace().collect::<Vec<_>>(),
                    },
                    "fail_times": {
                        "description": "fail only this many calls, then answer",
                        "type": "integer",
                        "minimum": 0,
                    },
                },
            }))
    }

    fn open(options: &Options) -> Result<Self> {
        options.parse()
    }

    fn limits(&self, _: Task, _: Option<&str>) -> Result<Limits> {
        let mut limits = Limits::default();
        limits.accepts = TYPES.split_whitespace().map(String::from).collect();
        limits.max_images = 100;
        Ok(limits)
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let call = self.calls.fetch_add(1, Ordering::Relaxed);
        self.delay(host)?;
        let failures = self.fail.map_or(0, |_| self.fail_times.unwrap_or(usize::MAX));
        if let Some(kind) = self.fail.filter(|_| call < failures) {
            return Err(Error::new(kind, format!("echo was told to fail with `{kind}`")));
        }
        let scripted = self.replies.get(call - failures).or(self.replies.last());
        let mut reply =
            Reply::new(scripted.cloned().unwrap_or_else(|| report(request).to_string()));
        reply.segments.clone_from(&self.segments);
        if request.max_tokens.is_some() {
            reply.notes.push("echo has no tokens, so --max-tokens was ignored".into());
        }
        Ok(reply)
    }
}

impl Echo {
    fn delay(&self, host: &Host) -> Result<()> {
        let started = Instant::now();
        while let Some(left) = Duration::from_millis(self.delay_ms).checked_sub(started.elapsed()) {
            host.check()?;
            thread::sleep(left.min(Duration::from_millis(20)));
        }
        Ok(())
    }
}

fn report(request: &Request) -> Value {
    let describe = |part: &Part| match part {
        Part::Text(text) => json!({"kind": "text", "text": text}),
        Part::Media(media) => {
            let digest = Sha256::digest(media.bytes);
            let sha256: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
            json!({"kind": media.kind, "mime": media.mime, "bytes": media.bytes.len(), "sha256": sha256})
        }
    };
    let parts: Vec<Value> = request.parts.iter().map(describe).collect();
    json!({"task": request.task, "prompt": request.prompt, "parts": parts})
}
