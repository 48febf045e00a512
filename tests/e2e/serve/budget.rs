//! What one request may take from the others: memory, time and the disk.

use super::{Held, Reply, Served, Upload, picture};
use crate::support::server::{Server, response};

/// A text that is more than a small server's memory has room for beside another.
fn large(word: &str) -> Upload {
    Upload::default().file("a.txt", format!("{word} ").repeat(1_000_000))
}

#[test]
fn a_large_input_waits_for_memory_and_a_small_one_passes_it() {
    let held = Held::new();
    let settings = "routes.document = 'p'\nserver.max_memory_bytes = 67108864";
    let limits = "[providers.p.limits]\nmax_text_chars = 9000000";
    let served = Served::start(&format!("{}{limits}", held.config(settings)));
    let first = served.begin("describe", large("one"));
    held.wait_for_calls(1);
    let second = served.begin("describe", large("two"));
    let small = served.begin("describe", picture(32));
    held.wait_for_calls(2);
    assert!(held.server.requests()[1].body.len() < 100_000);

    held.answer();
    for stream in [first, second, small] {
        assert_eq!(Reply::read(stream).ok()["text"], "HELD");
    }
}

#[test]
fn too_many_words_are_refused_with_the_setting_that_raises_the_limit() {
    let settings =
        [("server.max_memory_bytes", 67_108_864), ("limits.max_words", 1000)].into_iter();
    for (setting, value) in settings {
        let served = Served::start(&format!("{setting} = {value}"));
        let reply = served.post("extract", large("one").with("schema", "total float"));
        let error = reply.fails(413, "too_large", &["words"]);
        assert!(error["hint"].as_str().unwrap().contains(setting), "{error}");
    }
}

#[test]
fn a_request_ends_at_its_deadline() {
    let held = Held::new();
    let served = Served::start(&held.config("server.request_timeout_s = 1"));
    served.post("describe", picture(32).with("timeout", "999")).fails(504, "timeout", &[]);
    served.wait_for_metric("requests_in_work 0");
}

#[test]
fn only_a_model_of_the_configuration_is_downloaded() {
    let hub = Server::start(|_| response(404, &[], ""));
    let served = Served::with("", |command| {
        command.env("HF_ENDPOINT", hub.url("/")).env_remove("HF_HUB_OFFLINE")
    });
    let with_model = |model| served.post("describe", picture(32).with("model", model));
    with_model("SmolVLM-256M-Instruct").fails(403, "denied", &["may not have one downloaded"]);
    assert!(hub.requests().is_empty());
    with_model("HuggingFaceTB/SmolVLM-500M-Instruct");
    assert!(hub.requests()[0].path.contains("500M"));
}
