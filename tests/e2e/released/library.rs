//! A program that uses every public item of the first release's library, as it was.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf, time::Duration};

use medialens::{
    Attempt, Builder, Config, DateOrder, Error, ErrorKind, Evidence, EvidenceStatus, Input, Job,
    MediaKind, Medialens, Message, Ocr, Pages, Record, Result, Schema, Status, UnderstandOptions,
    Understanding, Usage,
};
use serde_json::{Value, json};

use super::fixture;

const ANSWER: &str = r#"providers.echo.options.replies = ['{"vendor": "Kiosk", "total": 7}']"#;

fn sendable<F: Future + Send>(future: F) -> F {
    future
}

fn host() -> Result<Medialens> {
    Config::from_file(fixture("plugins.toml"))?;
    let builder: Builder = Medialens::builder()
        .config(Config::from_toml(ANSWER, fixture(""))?)
        .plugin(&medialens_plugin_echo::ENTRY)
        .worker(PathBuf::from(env!("CARGO_BIN_EXE_medialens")))
        .jobs(NonZeroUsize::MIN)
        .cache(false);
    builder.build()
}

#[tokio::test(flavor = "multi_thread")]
async fn an_extraction_with_every_setting_gives_every_field() -> Result<()> {
    Schema::new(json!({"type": "object"}))?;
    assert_eq!(Schema::from_file("missing.json").unwrap_err().kind, ErrorKind::Config);
    let job = Job::extract("vendor, total float".parse::<Schema>()?.named("bill"))
        .prompt("Read it.")
        .provider("echo")
        .model("echo")
        .timeout(Duration::from_secs(60))
        .max_tokens(9)
        .language("de")
        .pages("1-3".parse::<Pages>()?)
        .password("secret")
        .no_tiles()
        .evidence()
        .ocr(Ocr::Never)
        .ocr_language("deu")
        .date_order("dmy".parse::<DateOrder>()?);
    let (host, input) = (host()?, Input::path(fixture("bill.txt")));
    let record: Record = sendable(host.run(&job, &input)).await;

    let doubts: Vec<(&str, &Evidence)> = record.doubts().collect();
    assert_eq!((doubts.len(), doubts[0].0), (1, "/total"));
    assert!(doubts[0].1.is_doubtful() && doubts[0].1.status == EvidenceStatus::NotFound);
    let Record { source, sources, page, status, kind, provider, model, text, data, .. } =
        record.clone();
    assert!(source.ends_with("bill.txt"));
    assert_eq!((sources, page, text), (Vec::<String>::new(), None::<u32>, None::<String>));
    assert_eq!((status, kind), (Status::Ok, Some(MediaKind::Text)));
    assert_eq!((provider.as_deref(), model.as_deref()), (Some("echo"), Some("echo")));
    assert_eq!(data, Some::<Value>(json!({"vendor": "Kiosk", "total": 7})));

    let Record { evidence, error, raw_reply, usage, notes, attempts, cached, .. } = record;
    assert_eq!((error, raw_reply, usage), (None::<Error>, None::<String>, None::<Usage>));
    let (notes, evidence): (Vec<String>, Option<BTreeMap<String, Evidence>>) = (notes, evidence);
    assert!(notes[0].contains("ignored") && !cached);
    let Attempt { provider, outcome, message, .. } = attempts[0].clone();
    assert_eq!((provider, outcome, message), ("echo".to_owned(), "ok".to_owned(), None::<String>));
    let Evidence { status, page, line, text, review, .. } = evidence.unwrap()["/vendor"].clone();
    assert_eq!((status, page, line), (EvidenceStatus::Found, Some(1_u32), Some(1_u32)));
    assert_eq!((text.as_deref(), review), (Some("Kiosk"), None::<String>));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_other_jobs_messages_and_cancelling_work() -> Result<()> {
    let host = host()?;
    let inputs = [Input::bytes("a.txt", "one"), Input::url("data:text/plain,two")];
    for job in [Job::describe(), Job::extract_text("Who?"), Job::extract_json("Who?")] {
        let record = sendable(host.run_together(&job.provider("echo"), &inputs)).await;
        assert_eq!((record.status, record.sources.len()), (Status::Ok, 2));
    }
    let (transcribe, sound) = (Job::transcribe().provider("echo"), Input::path(fixture("a.wav")));
    assert!(host.run(&transcribe, &sound).await.text.is_some());

    let Message { text, media, audio_as_voice, .. } = medialens::parse("Hi MEDIA:/a.png")?;
    assert_eq!((text, media, audio_as_voice), ("Hi".into(), vec!["/a.png".to_owned()], false));
    let options = UnderstandOptions::default()
        .job(Job::describe().provider("echo"))
        .max_chars(NonZeroUsize::MAX);
    let Understanding { text, audio_as_voice, records, .. } =
        sendable(host.understand("Hi MEDIA:/a.png", &options)).await?;
    assert!(text.starts_with("Hi") && !audio_as_voice && records[0].status == Status::Error);

    // It ends all later work too, on every clone.
    host.clone().cancel();
    let Error { kind, .. } = host.run(&transcribe, &sound).await.error.unwrap();
    assert_eq!(kind, ErrorKind::Cancelled);
    Ok(())
}
