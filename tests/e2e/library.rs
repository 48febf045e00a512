//! The library as a program uses it: callers side by side, streams, and trust.

use std::{
    sync::{
        Arc, Barrier, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures_util::StreamExt;
use medialens::{
    Builder, Config, ErrorKind, Input, Job, Medialens, PrepareOptions, Progress, Record, Schema,
};
use serde_json::json;
use tokio::{task::spawn_blocking, time::timeout};

use self::gate::Gate;
use crate::support::{
    pdf::{Pdf, text_at},
    pictures, project,
    running::wait_until,
};

/// A plugin that a test holds inside its call, by the prompt that it is given.
mod gate {
    use std::{
        collections::BTreeMap,
        sync::{
            Arc, Mutex,
            atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        },
    };

    use medialens_plugin_api::{
        Error, ErrorKind, Host, Manifest, MediaKind, Options, Provider, Reply, Request, Result,
        Task,
    };

    use crate::support::running::wait_until;

    static GATES: Mutex<BTreeMap<String, Arc<Gate>>> = Mutex::new(BTreeMap::new());

    #[derive(Default)]
    pub struct Gate {
        pub entered: AtomicUsize,
        pub is_open: AtomicBool,
        pub was_cancelled: AtomicBool,
        /// It goes on although it has been cancelled.
        pub is_stubborn: AtomicBool,
    }

    impl Gate {
        pub fn named(name: &str) -> Arc<Self> {
            GATES.lock().unwrap().entry(name.into()).or_default().clone()
        }
    }

    struct Gated;

    impl Provider for Gated {
        fn manifest() -> Manifest {
            let manifest =
                Manifest::new("gated", "0").task(Task::Describe, &[MediaKind::Text], None);
            manifest.max_concurrency(8).timeout_s(600).options_schema(serde_json::json!({}))
        }

        /// Fails until the gate that its options name is open.
        fn open(options: &Options) -> Result<Self> {
            let gate =
                options.parse::<serde_json::Value>()?["opens_with"].as_str().map(Gate::named);
            let is_up = gate.is_none_or(|gate| gate.is_open.load(SeqCst));
            is_up.then_some(Self).ok_or_else(|| Error::new(ErrorKind::Unavailable, "not up yet"))
        }

        fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
            let gate = Gate::named(&request.prompt);
            host.progress(&request.prompt, 1, 2);
            gate.entered.fetch_add(1, SeqCst);
            wait_until(|| {
                gate.was_cancelled.fetch_or(host.check().is_err(), SeqCst);
                gate.is_open.load(SeqCst)
                    || (gate.was_cancelled.load(SeqCst) && !gate.is_stubborn.load(SeqCst))
            });
            host.check().map(|_| Reply::new("through"))
        }
    }

    medialens_plugin_api::export!("gated", Gated);
}

fn builder(config: &str) -> Builder {
    let builder = Medialens::builder().config(Config::from_toml(config, "/").unwrap());
    builder.plugin(&gate::ENTRY).plugin(&medialens_plugin_echo::ENTRY)
}

fn gated(name: &str) -> (Job, Arc<Gate>) {
    (Job::describe().provider("gated").prompt(name), Gate::named(name))
}

fn note() -> Input {
    Input::bytes("note.txt", "Milk")
}

fn kind(record: Record) -> Option<ErrorKind> {
    record.error.map(|error| error.kind)
}

fn start(call: medialens::Call, job: Job) -> tokio::task::JoinHandle<Record> {
    tokio::spawn(async move { call.run(&job, &note()).await })
}

async fn until(has_happened: impl Fn(&Gate) -> bool + Send + 'static, gate: &Arc<Gate>) {
    let gate = gate.clone();
    spawn_blocking(move || wait_until(|| has_happened(&gate))).await.unwrap();
}

async fn entered(gate: &Arc<Gate>) {
    until(|gate| gate.entered.load(SeqCst) > 0, gate).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn of_three_callers_one_cancels_and_one_goes_away_and_the_third_gets_its_answer() {
    let host = builder("").build().unwrap();
    let [(cancelling, first), (leaving, second), (staying, third)] =
        ["cancels", "leaves", "stays"].map(gated);
    let call = host.call();
    let running = [
        start(call.clone(), cancelling),
        start(host.call(), leaving),
        start(host.call(), staying.clone()),
    ];
    for gate in [&first, &second, &third] {
        entered(gate).await;
    }
    let [cancelled, dropped, patient] = running;
    call.cancel();
    dropped.abort();
    assert_eq!(kind(cancelled.await.unwrap()), Some(ErrorKind::Cancelled));
    until(|gate| gate.was_cancelled.load(SeqCst), &second).await;

    third.is_open.store(true, SeqCst);
    assert_eq!(patient.await.unwrap().text.as_deref(), Some("through"));
    assert!(!third.was_cancelled.load(SeqCst));
    assert_eq!(kind(host.run(&staying, &note()).await), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slot_is_free_only_when_the_plugin_has_returned() {
    let host = builder("providers.gated.max_concurrency = 1").build().unwrap();
    let [(stubborn, first), (next, second)] = ["stubborn", "next"].map(gated);
    first.is_stubborn.store(true, SeqCst);
    second.is_open.store(true, SeqCst);
    let call = host.call();
    let held = start(call.clone(), stubborn);
    entered(&first).await;
    let mut waiting = start(host.call(), next);

    // The caller is let go after a while, though the plugin is still at work.
    call.cancel();
    assert_eq!(kind(held.await.unwrap()), Some(ErrorKind::Cancelled));
    assert!(timeout(Duration::from_millis(200), &mut waiting).await.is_err());
    assert_eq!(second.entered.load(SeqCst), 0);
    first.is_open.store(true, SeqCst);
    assert_eq!(kind(waiting.await.unwrap()), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deadline_and_progress_belong_to_one_call() {
    let host = builder("").build().unwrap();
    let [(late, _), (other, gate)] = ["late", "other"].map(gated);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let listening = host.call().on_progress(move |progress| {
        if let Progress::Step { label, done, total, .. } = progress {
            log.lock().unwrap().push(format!("{label} {done}/{total}"));
        }
    });
    let patient = start(listening, other);
    let hurried = host.call().deadline(Duration::from_millis(300));
    assert_eq!(kind(hurried.run(&late, &note()).await), Some(ErrorKind::Timeout));

    gate.is_open.store(true, SeqCst);
    assert_eq!(kind(patient.await.unwrap()), None);
    assert_eq!(*heard.lock().unwrap(), ["gated: other 1/2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_to_open_is_forgotten() {
    for (memory, name, later) in
        [(Duration::MAX, "kept", Some(ErrorKind::Unavailable)), (Duration::ZERO, "forgot", None)]
    {
        let config = format!("providers.gated.options.opens_with = '{name}'");
        let (host, (job, gate)) =
            (builder(&config).failure_memory(memory).build().unwrap(), gated(name));
        assert_eq!(kind(host.run(&job, &note()).await), Some(ErrorKind::Unavailable));
        gate.is_open.store(true, SeqCst);
        assert_eq!(kind(host.run(&job, &note()).await), later);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_of_records_is_in_order_and_takes_inputs_only_as_it_is_read() {
    let host = builder("").decoders(1.try_into().unwrap()).build().unwrap();
    let (taken, released) = (Arc::new(AtomicUsize::new(0)), Arc::new(Barrier::new(2)));
    let (count, on_drop) = (taken.clone(), Rendezvous(released.clone()));
    let endless = (0..).map(move |number: u32| {
        let _ = (&on_drop, count.fetch_add(1, SeqCst));
        Input::bytes(&format!("{number}.txt"), "Milk")
    });
    let mut records = host.call().run_each(&Job::describe().provider("echo"), endless);
    for number in 0..40 {
        assert_eq!(records.next().await.unwrap().source, format!("{number}.txt"));
    }
    drop(records);
    // The iterator is let go once nobody reads, so the count is final.
    spawn_blocking(move || released.wait()).await.unwrap();
    assert!(taken.load(SeqCst) < 600, "{taken:?}");
}

struct Rendezvous(Arc<Barrier>);

impl Drop for Rendezvous {
    fn drop(&mut self) {
        self.0.wait();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_ends_early_says_why() {
    let call = builder("").build().unwrap().call();
    let mut records =
        call.run_each(&Job::describe().provider("echo"), std::iter::repeat_with(note));
    assert_eq!(kind(records.next().await.unwrap()), None);
    call.cancel();
    while records.next().await.is_some() {}
    assert_eq!(records.stopped_by().map(|cause| cause.kind), Some(ErrorKind::Cancelled));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_untrusted_call_names_no_file_outside_the_sandbox() {
    let (inside, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [allowed, secret] = [&inside, &outside].map(|folder| folder.path().join("a.png"));
    [&allowed, &secret].into_iter().for_each(|it| std::fs::write(it, pictures::png(8, 8)).unwrap());
    let host = builder(&format!("sandbox.allowed_dirs = [{:?}]", inside.path())).build().unwrap();
    let (stranger, job) = (host.call().untrusted(), Job::describe().provider("echo"));

    assert_eq!(kind(stranger.run(&job, &Input::path(&allowed)).await), None);
    for input in [Input::path(&secret), Input::url(&format!("file://{}", secret.display()))] {
        assert_eq!(kind(stranger.run(&job, &input).await), Some(ErrorKind::Denied));
        assert_eq!(stranger.inspect(&job, &input).await.unwrap_err().kind, ErrorKind::Denied);
        assert_eq!(kind(host.run(&job, &input).await), None);
    }
    let in_folder = job.model(outside.path().to_str().unwrap());
    assert_eq!(kind(stranger.run(&in_folder, &note()).await), Some(ErrorKind::Denied));
}

#[tokio::test(flavor = "multi_thread")]
async fn estimates_inspections_parts_pages_and_readiness_are_the_librarys() {
    let call = builder("").build().unwrap().call();
    let pdf =
        ["One", "Two"].iter().fold(Pdf::default(), |pdf, word| pdf.page(&text_at(72, 400, word)));
    let (job, pdf) = (Job::describe().provider("echo"), Input::bytes("a.pdf", pdf.bytes()));

    assert_eq!(call.inspect(&job, &pdf).await.unwrap().pages, Some(2));
    let estimate =
        call.estimate(&job.clone().per_page(), std::slice::from_ref(&pdf)).await.unwrap();
    assert_eq!((estimate.provider.as_str(), estimate.cost.requests), ("echo", 2));
    let parts = call.prepare(&Job::describe(), &pdf, PrepareOptions::default()).await.unwrap();
    assert_eq!(Vec::from_iter(parts.map(|part| part.unwrap().content)), [b"One", b"Two"]);
    let pages = call.run_each(&job.per_page(), [pdf.clone()]).map(|record| record.page);
    assert_eq!(pages.collect::<Vec<_>>().await, [Some(1), Some(2)]);
    let stretches =
        call.read(&Job::read(), &pdf).map(|it| it.text.unwrap()).collect::<String>().await;
    assert_eq!(Some(stretches), call.run(&Job::read(), &pdf).await.text);
    assert!(call.readiness(Some("echo")).await.unwrap()[0].outcome.is_ok());
}

#[test]
fn a_job_comes_back_from_json_whole_but_for_its_password() {
    let schema = "net float, total float".parse::<Schema>().unwrap().check("net <= total").unwrap();
    let job = Job::extract(schema.named("bill")).provider("p").pages("1-3,7,9-".parse().unwrap());
    let job = job.password("hunter2").timeout(Duration::from_millis(1500)).evidence().per_page();
    let json = json!(job.date_order("dmy".parse().unwrap()));
    assert_eq!(
        (&json["pages"], &json["timeout"], &json["date_order"]),
        (&json!("1-3,7,9-"), &json!(1.5), &json!("dmy"))
    );
    assert!(json.to_string().contains("net <= total") && !json.to_string().contains("hunter2"));
    assert_eq!(json!(serde_json::from_value::<Job>(json.clone()).unwrap()), json);

    let mistake = serde_json::from_value::<Job>(json!({"task": "read", "page": 1})).unwrap_err();
    assert!(mistake.to_string().contains("unknown field `page`"), "{mistake}");
}

#[tokio::test(flavor = "multi_thread")]
async fn recordings_of_the_same_name_each_get_their_own_transcript() {
    let config = "routes.audio = 'ear'\nproviders.ear = { plugin = 'echo', options.replies = ['one', 'two'] }\n\
        providers.echo.limits.accepts = []";
    let sound = std::fs::read(project().join("tests/fixtures/released/a.wav")).unwrap();
    let other = [&sound[..999], &vec![0; sound.len() - 999]].concat();
    let (host, inputs) =
        (builder(config).build().unwrap(), [sound, other].map(|it| Input::bytes("a.wav", it)));
    let sent = host.run_together(&Job::describe().provider("echo"), &inputs).await.text.unwrap();
    assert!(sent.contains("\\none") && sent.contains("\\ntwo"), "{sent}");
}
