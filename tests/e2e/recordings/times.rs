//! When things are said: segments, subtitles and evidence.

use std::fs;

use serde_json::{Value, json};

use super::wav;
use crate::support::{
    Home,
    server::{Server, response},
};

/// `timed` gives times of its own, and `plain` does not.
const PROVIDERS: &str = r#"
    routes.audio = ['timed']
    [providers.timed]
    plugin = 'echo'
    limits = { accepts = ['audio/wav'], max_duration_s = 10 }
    options.replies = ['Call Ann. It is 42 euros.']
    options.segments = [
        { start_s = 0.5, end_s = 1.25, text = ' Call Ann.' },
        { start_s = 2.0, end_s = 3.5, text = 'It is 42 euros.' },
    ]
    [providers.plain]
    plugin = 'echo'
    limits = { accepts = ['audio/wav'], max_duration_s = 10 }
    options.replies = ['one', '', 'three']
    [providers.reader]
    plugin = 'echo'
    limits = { accepts = ['image/png'] }
    options.replies = ['{"name": "Ann", "total": 42, "city": "Rome"}']
"#;

fn home(seconds: u32) -> Home {
    let home = Home::new();
    home.config(PROVIDERS).write("a.wav", wav(seconds, 16_000, 1));
    home
}

/// To a twentieth of a second.
fn spans(record: &Value) -> Vec<(f64, f64)> {
    let rounded = |time: &Value| (time.as_f64().unwrap() * 20.0).round() / 20.0;
    let span = |segment: &Value| (rounded(&segment["start_s"]), rounded(&segment["end_s"]));
    record["segments"].as_array().unwrap().iter().map(span).collect()
}

#[test]
fn the_times_of_each_piece_count_from_the_start_of_the_recording() {
    let record = home(12).run(&["transcribe", "a.wav", "--json"]).ok().json();
    // The cut is in the pause from 7.5 to 8 s.
    assert_eq!(spans(&record), [(0.5, 1.25), (2.0, 3.5), (8.35, 9.1), (9.85, 11.35)]);
    assert_eq!(record["segments"][2]["text"], "Call Ann.");
}

#[test]
fn without_times_from_the_model_each_piece_lasts_as_long_as_its_sound() {
    let home = home(23);
    let record = home.run(&["transcribe", "a.wav", "-p", "plain", "--json"]).ok().json();
    assert_eq!(spans(&record), [(0.0, 7.5), (16.0, 23.0)]);

    home.config(PROVIDERS.replace("text = 'It is 42 euros.'", "text = 'It is'"));
    let record = home.run(&["transcribe", "a.wav", "--json"]).ok().json();
    assert_eq!(record["segments"][0]["text"], "Call Ann. It is 42 euros.");
    assert!(record["notes"].to_string().contains("ignored times"), "{record}");
}

#[test]
fn subtitles_are_printed_or_written_one_file_for_each_input() {
    let home = home(4);
    let srt = "1\n00:00:00,500 --> 00:00:01,250\nCall Ann.\n\n\
               2\n00:00:02,000 --> 00:00:03,500\nIt is 42 euros.\n";
    assert_eq!(home.run(&["transcribe", "a.wav", "--format", "srt"]).ok().stdout, srt);

    home.write("more/a.wav", wav(5, 8_000, 1));
    let args =
        ["transcribe", "a.wav", "missing.wav", "more", "--format", "vtt", "--out-dir", "out"];
    assert_eq!(home.run(&args).exits(1).stdout, "out/a.vtt\nout/a-2.vtt\n");
    let vtt = format!("WEBVTT\n\n{}\n", srt.replace(',', "."));
    assert_eq!(fs::read_to_string(home.path("out/a-2.vtt")).unwrap(), vtt);

    home.run(&["transcribe", "a.wav", "--out-dir", "out"]).ok();
    assert_eq!(fs::read_to_string(home.path("out/a.txt")).unwrap(), "Call Ann. It is 42 euros.");
    home.run(&["read", "a.wav", "--format", "srt"]).exits(2);
}

#[test]
fn for_subtitles_a_model_without_times_is_asked_phrase_by_phrase_and_only_once() {
    let server = Server::start(|_| {
        response(200, &[("content-type", "application/json")], r#"{"text": "Hello."}"#)
    });
    let home = home(11);
    home.config(format!(
        "routes.audio = ['work']\n[providers.work]\nplugin = 'openai'\noptions.base_url = '{}'",
        server.url("/v1")
    ));
    let transcribe = |format| {
        let record = home.run(&["transcribe", "a.wav", "--json", "--format", format]).ok().json();
        (spans(&record), server.requests().len())
    };
    assert_eq!(transcribe("text"), (vec![(0.0, 11.0)], 1));
    let phrases = vec![(0.0, 3.5), (4.0, 7.5), (8.0, 11.0)];
    assert_eq!(transcribe("srt"), (phrases.clone(), 4));
    assert_eq!(transcribe("vtt"), (phrases, 4));
    assert_eq!(transcribe("text"), (vec![(0.0, 11.0)], 4));
}

#[test]
fn one_time_for_a_whole_long_piece_will_not_do_for_subtitles() {
    let home = home(32);
    home.config(
        "providers.echo.options = { replies = ['Hi'], segments = [{ start_s = 0, end_s = 32, text = 'Hi' }] }",
    );
    let count = |format| {
        let args = ["transcribe", "a.wav", "-p", "echo", "--json", "--format", format];
        spans(&home.run(&args).ok().json()).len()
    };
    assert_eq!((count("text"), count("srt")), (1, 8));
}

#[test]
fn evidence_cites_the_time_and_the_words_of_its_segment() {
    let home = home(4);
    home.write("b.txt", "Rome");
    let args = ["extract", "b.txt", "a.wav", "--together", "-p", "reader", "--evidence", "--json"];
    let schema = ["--schema", "name, total int, city"];
    let evidence = home.run(&[&args[..], &schema].concat()).ok().json()["evidence"].take();
    let cited = |pointer: &str| json!([evidence[pointer]["time_s"], evidence[pointer]["text"]]);
    assert_eq!(cited("/name"), json!([0.5, "Call Ann."]));
    assert_eq!(cited("/total"), json!([2.0, "It is 42 euros."]));
    assert_eq!(cited("/city"), json!([null, "Rome"]));
}

#[test]
fn a_loop_of_one_sentence_gives_no_words_unless_there_was_time_to_say_it() {
    let transcribe = |repeats: usize| {
        let (home, reply) = (Home::new(), "Thank you for watching. ".repeat(repeats));
        home.config(format!("providers.echo.options.replies = ['{reply}Thank you']"));
        home.write("a.wav", wav(8, 16_000, 1));
        home.run(&["transcribe", "a.wav", "-p", "echo", "--json"]).ok().json()
    };
    let (looped, spoken) = (transcribe(40), transcribe(4));
    assert_eq!((&looped["text"], looped.get("segments")), (&json!(""), None));
    assert!(looped["notes"].to_string().contains("41 times"), "{looped}");
    assert_eq!(spoken["text"].as_str().unwrap().matches("Thank").count(), 5);
    assert!(spoken["notes"].to_string().contains("5 times"), "{spoken}");
}
