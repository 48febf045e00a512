//! Who is asked, what is asked, and what is refused before anyone is.

use serde_json::{Value, json};

use crate::support::{Home, pictures};

fn home(config: &str) -> Home {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    home.install("fixture_unruly");
    home.config(config).write("a.png", pictures::png(16, 16));
    home.write("b.png", pictures::png(48, 32));
    home
}

fn echoed(home: &Home, args: &[&str]) -> Value {
    home.run(&[args, &["--provider", "echo"]].concat()).ok().json()
}

fn prompt(home: &Home, args: &[&str]) -> String {
    echoed(home, args)["prompt"].as_str().unwrap().into()
}

#[test]
fn describe_has_a_default_prompt_and_sends_several_images_in_order() {
    let home = home("");
    let (a, b) = (echoed(&home, &["describe", "a.png"]), echoed(&home, &["describe", "b.png"]));
    assert_eq!(a["prompt"], "Describe the image.");
    assert_eq!(prompt(&home, &["describe", "a.png", "--prompt", "- Count them"]), "- Count them");

    let both = echoed(&home, &["describe", "b.png", "a.png", "--together"]);
    assert!(both["prompt"].as_str().unwrap().contains("all 2 images together"));
    let images = both["parts"].as_array().unwrap().iter().filter(|part| part["kind"] == "image");
    assert_eq!(Vec::from_iter(images), [&b["parts"][0], &a["parts"][0]]);

    let record = echoed(&home, &["describe", "b.png", "a.png", "--together", "--json"]);
    assert_eq!((&record["sources"], &record["source"]), (&json!(["b.png", "a.png"]), &Value::Null));
}

#[test]
fn extract_asks_with_the_instructions_then_the_schema_then_the_form() {
    let home = home("");
    let schema = r#"{"type":"object","title":"Marker"}"#;
    let asked = prompt(
        &home,
        &["extract", "a.png", "--prompt", "Read it.", "-s", schema, "--schema-name", "bill"],
    );
    let places = ["Read it.", "bill", r#""type":"object""#, "without Markdown fences"]
        .map(|words| asked.find(words).unwrap_or_else(|| panic!("no {words} in {asked}")));
    assert!(places.is_sorted(), "{asked}");

    let asked = prompt(&home, &["extract", "a.png", "--prompt", "Read it.", "--as-text"]);
    assert!(asked.contains("concise text") && !asked.contains("JSON"), "{asked}");
}

#[test]
fn a_job_that_makes_no_sense_is_refused_before_any_call() {
    let home = home("[providers.unruly.options]\nfault = 'abort'");
    std::fs::create_dir(home.path("empty")).unwrap();
    let refusals: [(&[&str], &str); 8] = [
        (&["extract", "a.png", "--prompt", " "], "nothing to extract"),
        (&["extract", "a.png", "--schema", r#"{"type": "objet"}"#], "objet"),
        (&["describe", "a.png", "--model", " "], "blank"),
        (&["describe", "a.png", "--max-tokens", "0"], "above zero"),
        (&["describe", "a.png", "--timeout", "0"], "above zero"),
        (&["describe"], "INPUT"),
        (&["describe", "empty"], "no input"),
        (&["describe", "-", "-"], "only once"),
    ];
    for (args, cause) in refusals {
        home.run(&[args, &["--provider", "unruly"]].concat()).exits(2).says(&[cause]);
    }
    home.run(&["describe", "a.png", "-p", "Ehco"]).exits(2).says(&["did you mean `echo`"]);
}

#[test]
fn a_provider_without_the_task_is_passed_over_or_told_who_has_it() {
    let home = home("routes.audio = ['unruly', 'echo']");
    let format = b"fmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0";
    home.write(
        "a.wav",
        [&b"RIFF\x24\x7d\0\0WAVE"[..], format, b"data\0\x7d\0\0", &[7; 32_000]].concat(),
    );

    let record = home.run(&["transcribe", "a.wav", "--json"]).json();
    let asked =
        Vec::from_iter(record["attempts"].as_array().unwrap().iter().map(|it| &it["provider"]));
    assert_eq!(asked, ["echo"]);

    let run = home.run(&["transcribe", "a.wav", "-p", "unruly", "--json"]).exits(1);
    let run = run.says(&["`unruly` cannot transcribe audio", "`echo`", "`openai`"]);
    assert_eq!(run.json()["error"]["kind"], "unsupported");
    assert!(!run.stderr.contains("anthropic"));
}

#[test]
fn a_route_is_tried_in_order_and_the_flag_replaces_it() {
    let home = home(
        "routes.image = ['first', 'unruly', 'echo']\n\
         [providers.first]\nplugin = 'echo'\noptions.fail = 'refused'",
    );
    let record = home.run(&["describe", "a.png", "--json"]).ok().json();
    assert_eq!((&record["provider"], &record["text"]), (&json!("unruly"), &json!("behaved")));
    assert_eq!(record["attempts"][0]["outcome"], "refused");

    let record = home.run(&["describe", "a.png", "--json", "-p", "first"]).exits(1).json();
    assert_eq!(record["attempts"].as_array().unwrap().len(), 1);
}

#[test]
fn flags_win_over_the_providers_settings() {
    let home = home("[providers.echo]\nmodel = 'filed'\ntimeout_s = 0.05\noptions.delay_ms = 500");
    let run = home.run(&["describe", "a.png", "-p", "echo", "--json"]).exits(1);
    assert_eq!(run.says(&["a.png", "0.05 s", "--timeout"]).json()["error"]["kind"], "timeout");

    let patient = ["describe", "a.png", "--json", "--timeout", "60"];
    assert_eq!(echoed(&home, &patient)["model"], "filed");
    assert_eq!(
        echoed(&home, &[&patient[..], &["--model", "flagged"]].concat())["model"],
        "flagged"
    );
}

#[test]
fn a_value_that_fails_validation_is_never_printed_as_a_result() {
    for (reply, kind) in [(r#"{"total": "9"}"#, "schema_mismatch"), ("Nine.", "invalid_reply")] {
        let home = home(&format!("[providers.echo.options]\nreplies = ['{reply}']"));
        let args = ["extract", "a.png", "-p", "echo", "-s", "total float", "--json"];
        assert_eq!(home.run(&args[..6]).exits(1).stdout, "");
        let record = home.run(&args).exits(1).json();
        assert_eq!((&record["error"]["kind"], record.get("data")), (&json!(kind), None));
    }
}

#[test]
fn several_answers_are_printed_under_their_sources_and_cannot_steer_a_terminal() {
    let home = home("[providers.echo.options]\nreplies = [\"a\\u001b[2Jb\"]");
    let run = home.run(&["describe", "b.png", "a.png", "-p", "echo"]).ok();
    assert_eq!(run.stdout, "==> b.png <==\nab\n\n==> a.png <==\nab\n\n");
}
