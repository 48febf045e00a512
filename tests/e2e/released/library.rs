//! A program that uses what the releases' docs show of the library, and nothing else. Its types are
//! those of the second release, so it must compile unchanged.

use std::{num::NonZeroU32, time::Duration};

use futures_util::StreamExt;
use medialens::{
    AnswerCache, Config, ErrorKind, FieldKind, Input, Inputs, Job, MediaKind, Medialens,
    PrepareOptions, Record, Result, Schema, UnderstandOptions,
};
use serde_json::json;

use super::fixture;

const ANSWER: &str = r#"providers.echo.options.replies = ['{"vendor": "Kiosk", "total": 7}']"#;

fn host() -> Result<Medialens> {
    let _: fn() -> Result<Config> = Config::load;
    let _ = (medialens::serve_as_worker, AnswerCache::stats, AnswerCache::clear);
    Medialens::builder()
        .config(Config::from_toml(ANSWER, fixture(""))?)
        .plugin(&medialens_plugin_echo::ENTRY)
        .worker(env!("CARGO_BIN_EXE_medialens"))
        .cache(false)
        .failure_memory(Duration::from_secs(1))
        .shared_among(NonZeroU32::MIN)
        .build()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_record_is_extracted_and_corrected() -> Result<()> {
    let schema = "vendor, total float".parse::<Schema>()?.check("total > 7")?;
    let job = Job::extract(schema.clone()).provider("echo").timeout(Duration::from_secs(60));
    let job = Job::from_json(json!(job.evidence()))?;
    let call = host()?.call().deadline(Duration::from_secs(600)).on_progress(|_| {});
    call.check(&job).await?;
    let mut records = call.run_each(&job, Inputs::new([fixture("bill.txt")]).list()?);
    let mut record: Record = records.next().await.unwrap();
    assert!(record.source.ends_with("bill.txt") && records.stopped_by().is_none());
    assert_eq!(record.data, Some(json!({"vendor": "Kiosk", "total": 7})));
    let doubts = Vec::from_iter(record.doubts().map(|(at, it)| (at, it.review.is_some())));
    assert_eq!(doubts, [("/total", true)]);

    assert_eq!(schema.field("/total").map(|field| field.kind), Some(FieldKind::Number));
    assert_eq!(schema.mismatches(&json!({"vendor": 1, "total": 1}))[0].0, "/vendor");
    record.revise(&schema, |record| record.data = Some(json!({"vendor": "Kiosk", "total": 8})));
    assert_eq!(json!(record.checks), json!([{"rule": "total > 7", "status": "passed"}]));
    let bytes = std::fs::read(fixture("bill.txt")).unwrap();
    assert_eq!(record.digest(), Some(blake3::hash(&bytes).to_string()));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_other_calls_work() -> Result<()> {
    let (host, input) = (host()?, Input::path(fixture("a.png")));
    let (call, job) = (host.call(), Job::describe().provider("echo"));
    let both = [input.clone(), Input::bytes("a.txt", "one")];
    assert_eq!(host.run_together(&job, &both).await.sources.len(), 2);
    assert_eq!(call.estimate(&job, &both).await?.provider, "echo");
    assert_eq!(call.inspect(&job, &input).await?.mime, "image/png");
    let mut options = PrepareOptions::default();
    options.prefer = Some(MediaKind::Image);
    assert_eq!(call.prepare(&job, &input, options).await?.len(), 1);
    let pages: Vec<Record> = call.read(&Job::read(), &both[1]).collect().await;
    assert_eq!(String::from_iter(pages.into_iter().flat_map(|page| page.text)), "one\n");
    let mut names = call.each(&job, both, async |_, _, input: Input| input.source());
    assert!(input.within(&names.next().await.unwrap()).is_some());
    assert!(call.readiness(Some("echo")).await?[0].outcome.is_ok());
    assert!(host.plugins().list().await.iter().any(|plugin| plugin.id == "echo"));
    let options = UnderstandOptions::default().job(job.clone());
    assert!(host.understand("Hi MEDIA:/a.png", &options).await?.text.starts_with("Hi"));
    assert_eq!(medialens::parse("Hi MEDIA:/a.png")?.media, ["/a.png"]);

    let kind = |record: Record| record.error.map(|error| error.kind);
    let stranger = host.call().untrusted().without_files();
    assert_eq!(kind(stranger.run(&job, &input).await), Some(ErrorKind::Denied));
    call.cancel();
    assert_eq!(kind(call.run(&job, &input).await), Some(ErrorKind::Cancelled));
    host.cancel();
    assert_eq!(kind(host.run(&job, &input).await), Some(ErrorKind::Cancelled));
    Ok(())
}
