//! A request that is too long is asked again in pieces, whatever the server calls that.

use serde_json::{Value, json};

use super::mock::{self, User, outcomes, provider};
use crate::support::server::{Request, Server, response};

const ROWS: usize = 200;
pub const LIST: [&str; 4] = ["extract", "rows.txt", "--schema", "rows [str]"];

pub fn write_rows(user: &User) {
    let row = |number| format!("item-{number:03} is one of the goods that were sent\n");
    user.0.write("rows.txt", String::from_iter((0..ROWS).map(row)));
}

/// The JSON of the rows that a request has, and whether it has them all.
pub fn rows_in(request: &Request) -> (String, bool) {
    let (body, names) = (mock::body(request), (0..ROWS).map(|number| format!("item-{number:03}")));
    let rows = Vec::from_iter(names.filter(|name| body.contains(name)));
    (json!({"rows": rows}).to_string(), rows.len() == ROWS)
}

#[track_caller]
pub fn assert_has_all_rows(record: &Value) {
    assert_eq!(record["data"]["rows"].as_array().map(Vec::len), Some(ROWS), "{record}");
}

#[track_caller]
fn assert_is_split(name: &str, status: u16, body: Value) {
    let server = Server::start(move |request| match rows_in(request) {
        (_, true) => response(status, &[("retry-after", "0")], body.to_string()),
        (rows, false) => mock::answer(request, &rows),
    });
    let user = User::of(name, &server);
    write_rows(&user);
    let record = user.record(&LIST);
    assert_has_all_rows(&record);
    assert_eq!(outcomes(&record)[..2], ["too_large", "ok"], "{record}");
}

#[test]
fn lm_studios_words() {
    for message in [
        "Cannot truncate prompt with n_keep (8485) >= n_ctx (4096)",
        "Context size has been exceeded.",
        "Reached context length of 4096 tokens, but this model does not currently support \
         mid-generation context overflow",
        "The number of tokens to keep from the initial prompt is greater than the context length",
        "The model is loaded with context length of only 4096 tokens, which is not enough.",
    ] {
        assert_is_split("lmstudio", 400, json!({"error": message}));
    }
}

#[test]
fn other_servers_words() {
    for (status, message) in [
        (500, "Context size has been exceeded."),
        (500, "input (5000 tokens) is too large to process. increase the physical batch size"),
        (400, "prompt too long; exceeded max context length by 812 tokens"),
        (500, "input exceeds maximum context length and cannot be truncated further"),
        (400, "Input length (9000) exceeds model's maximum context length (8192)."),
        (400, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."),
        (
            400,
            "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
        ),
        (400, "Please reduce the length of the messages or completion."),
        (400, "Total image size is 50.56MB, which exceeds the allowed limit of 50MB."),
        (429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 34238."),
    ] {
        assert_is_split("openai", status, json!({"error": {"message": message}}));
    }
}

#[test]
fn openrouters_type_counts_whatever_the_words_and_wherever_it_stands() {
    let metadata = json!({"error_type": "context_length_exceeded", "raw": "no room"});
    let error = json!({"code": 400, "message": "Provider returned error", "metadata": metadata});
    assert_is_split("openrouter", 400, json!({"error": error}));
    assert_is_split("openrouter", 200, json!({"error": error}));
    let choice = json!({"finish_reason": "error", "error": error});
    assert_is_split("openrouter", 200, json!({"choices": [choice]}));

    let passed_on = json!({"raw": "prompt is too long: 250000 tokens > 200000 maximum"});
    assert_is_split("openrouter", 400, json!({"error": {"code": 400, "metadata": passed_on}}));
}

#[test]
fn a_failure_that_only_mentions_the_context_is_not_split() {
    let message = "Failed to load the model with a context length of 4096: out of memory";
    let server = Server::start(move |_| mock::failure(400, message));
    let user = User::of("lmstudio", &server);
    write_rows(&user);
    assert_eq!(outcomes(&user.record(&LIST)), ["unsupported"]);
}

#[test]
fn a_limit_on_media_shrinks_new_requests_and_keeps_what_is_cached() {
    let server = mock::answering(&["fine"]);
    let config = provider("p", "openai", &server) + "server = 'openai'\n";
    let user = User::with(&config);
    let mut random = fastrand::Rng::with_seed(1);
    let noise = image::RgbImage::from_fn(600, 600, |_, _| [0; 3].map(|_| random.u8(..)).into());
    noise.save(user.0.path("noise.png")).unwrap();
    user.record(&["describe", "noise.png"]);

    user.0.config(config + "[providers.p.limits]\nmax_media_bytes = 100000");
    assert_eq!(user.record(&["describe", "noise.png"])["cached"], true);
    user.record(&["describe", "noise.png", "--no-cache"]);
    let sizes = Vec::from_iter(server.requests().iter().map(|it| it.body.len() > 100_000));
    assert_eq!(sizes, [true, false]);
}
