//! Recordings: decoding, splitting and transcripts.

mod sound;
mod times;

use std::{f64::consts::TAU, fs};

use serde_json::{Value, json};

use crate::support::{
    Home,
    media::{error_of, expected, ffmpeg, kinds, prepared, sent, without_ffmpeg},
    server::{Server, response},
};

/// `ears` transcribes ten seconds at a time, and `reader` takes no sound.
const PROVIDERS: &str = "
    [providers.ears]
    plugin = 'echo'
    limits = { accepts = ['audio/wav'], pcm_audio_only = true, max_duration_s = 10 }
    options = { replies = ['one', '', 'three'] }
    [providers.reader]
    plugin = 'echo'
    limits = { accepts = ['image/png'] }
";

/// A tone that pauses in the last half second of every four.
fn wav(seconds: u32, rate: u32, channels: u16) -> Vec<u8> {
    let sample = |index| {
        let time = f64::from(index) / f64::from(rate);
        let level = if time % 4.0 < 3.5 { 10_000.0 } else { 0.0 };
        ((level * (TAU * 440.0 * time).sin()) as i16).to_le_bytes().repeat(channels.into())
    };
    let data: Vec<u8> = (0..seconds * rate).flat_map(sample).collect();
    let (len, frame) = (data.len() as u32, 2 * u32::from(channels));
    let format = [16, 1 | u32::from(channels) << 16, rate, rate * frame, frame | 16 << 16];
    let format = format.map(u32::to_le_bytes).concat();
    [
        b"RIFF",
        &(len + 36).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &len.to_le_bytes(),
        &data,
    ]
    .concat()
}

fn samples(home: &Home, part: &Value) -> Vec<i16> {
    let bytes = fs::read(home.path(part["path"].as_str().unwrap())).unwrap();
    assert_eq!(bytes[8..40], wav(0, 16_000, 1)[8..40], "not 16 kHz mono");
    bytes[44..].as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

#[track_caller]
fn assert_is_the_tone(samples: &[i16], name: &str) {
    let second = &samples[16_000..32_000];
    let cycles = second.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    let peak = *second.iter().max().unwrap();
    assert!(
        cycles.abs_diff(440) <= 2 && (6_000..14_000).contains(&peak),
        "{name}: {cycles} Hz, {peak}"
    );
}

#[test]
fn a_recording_passes_through_where_it_is_taken_and_is_converted_where_not() {
    let home = Home::new();
    let original = wav(3, 44_100, 2);
    home.config(PROVIDERS).write("a.wav", &original);
    for task in ["transcribe", "describe"] {
        assert_eq!(sent(&home, &[task, "a.wav", "-p", "echo"])[0]["bytes"], original.len());
    }
    for args in [&["a.wav"][..], &["a.wav", "-p", "ears"]] {
        let converted = samples(&home, &prepared(&home, args)["parts"][0]);
        assert_eq!(converted.len(), 3 * 16_000);
        assert_is_the_tone(&converted, "a.wav");
    }
    assert_eq!(home.run(&["inspect", "a.wav", "--json"]).ok().json()["duration_s"], 3.0);
}

#[test]
fn a_long_recording_is_split_at_pauses_and_joined_in_order() {
    let home = Home::new();
    let original = wav(23, 16_000, 1);
    home.config(PROVIDERS).write("a.wav", &original);
    let record = prepared(&home, &["a.wav", "-p", "ears"]);
    let pieces =
        Vec::from_iter(record["parts"].as_array().unwrap().iter().map(|part| samples(&home, part)));
    assert_eq!(
        Vec::from_iter(pieces.concat().into_iter().flat_map(i16::to_le_bytes)),
        original[44..]
    );
    for pair in pieces.windows(2) {
        assert!(pair[0].len() <= 10 * 16_000);
        assert!(pair[0].iter().rev().take(800).chain(&pair[1][..800]).all(|sample| *sample == 0));
    }
    assert_eq!(home.run(&["transcribe", "a.wav", "-p", "ears"]).ok().stdout, "one three\n");
    let plan = home.run(&["transcribe", "a.wav", "-p", "ears", "--dry-run", "--json"]).ok().json();
    assert_eq!(plan["estimate"]["requests"], 3);
    assert_eq!(plan["estimate"]["bytes"], original.len() + 2 * 44);
}

#[test]
fn a_byte_limit_splits_too() {
    let home = Home::new();
    home.config("[providers.small]\nplugin = 'echo'\nlimits = { max_file_bytes = 100000 }");
    home.write("a.wav", wav(8, 48_000, 1));
    let record = prepared(&home, &["a.wav", "-p", "small"]);
    let parts = record["parts"].as_array().unwrap();
    assert!(parts.iter().all(|part| part["bytes"].as_u64().unwrap() <= 100_000));
    assert_eq!(parts.iter().map(|part| samples(&home, part).len()).sum::<usize>(), 8 * 16_000);
}

#[test]
fn a_model_that_takes_no_sound_gets_the_transcript_from_the_audio_route() {
    let home = Home::new();
    home.config(format!("routes.audio = ['ears']\n{PROVIDERS}")).write("a.wav", wav(2, 8_000, 1));
    let extract = ["extract", "a.wav", "-p", "reader", "--prompt", "who", "--json"];
    let record = home.run(&extract).ok().json();
    assert_eq!(record["data"]["parts"], json!([{"kind": "text", "text": "[Transcript]\none"}]));
    assert_eq!(record["notes"], json!(["the sound went as a transcript made by `ears`"]));

    home.config(format!(
        "routes.audio = ['ears']\n{}",
        PROVIDERS.replace("replies =", "fail = 'quota', replies =")
    ));
    assert_eq!(error_of(&home, &extract[..6]), "quota");
    home.run(&[&extract[..], &["--dry-run"]].concat()).ok();
}

#[test]
fn a_transcript_is_kept_and_so_is_an_answer_until_its_transcriber_changes() {
    let server = Server::start(|request| {
        let usage = json!({"prompt_tokens": 5, "input_tokens": 5});
        let choices = json!([{"message": {"content": "A call."}, "finish_reason": "stop"}]);
        let reply = if request.path.ends_with("/transcriptions") {
            json!({"text": "Call me.", "usage": usage})
        } else {
            json!({"choices": choices, "usage": {"prompt_tokens": 7}})
        };
        response(200, &[("content-type", "application/json")], reply.to_string())
    });
    let home = Home::new();
    home.write("a.wav", wav(1, 8_000, 1));
    let describe = |transcriber: &str, prompt: &str| {
        home.config(format!(
            "routes.audio = ['work']\n[providers.work]\nplugin = 'openai'\nmodel = 'chat'\n\
             transcribe_model = '{transcriber}'\noptions.base_url = '{}'",
            server.url("/v1")
        ));
        let record =
            home.run(&["describe", "a.wav", "--prompt", prompt, "--json", "-j1"]).ok().json();
        (server.requests().len(), record["usage"]["input_tokens"].clone())
    };
    assert_eq!(describe("first", "Who?"), (2, json!(12)));
    assert_eq!(describe("first", "Who?").0, 2);
    assert_eq!(describe("first", "Why?"), (3, json!(7)));
    assert_eq!(describe("second", "Why?").0, 5);
}

#[test]
fn a_recording_that_is_cut_short_or_empty_is_refused_but_one_from_a_pipe_is_not() {
    let home = Home::new();
    let mut whole = wav(4, 16_000, 1);
    home.write("cut.wav", &whole[..50_000]);
    home.write("empty.wav", wav(0, 16_000, 1));
    for name in ["cut.wav", "empty.wav"] {
        assert_eq!(error_of(&home, &["transcribe", name, "-p", "echo"]), "corrupt", "{name}");
    }
    for length in [4..8, 40..44] {
        whole[length].fill(0xff);
    }
    let record = home.run_with_stdin(&["prepare", "-", "--json"], whole).ok().json();
    assert_eq!(record["parts"][0]["duration_s"], 4.0);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_usual_formats_decode_without_ffmpeg_and_show_when_they_are_cut() {
    let home = Home::new();
    home.write("in.wav", wav(6, 48_000, 2));
    let formats = [
        "a.mp3",
        "a.flac",
        "a.opus",
        "a.ogg",
        "a.m4a",
        "a.caf",
        "a.aiff",
        "a.webm",
        "-movflags +faststart b.m4a",
        "-c:a alac c.m4a",
        "-c:a libopus b.caf",
        "-ac 1 -b:a 16k -application voip b.opus",
    ];
    // These state no length, so only a listener could tell that they were cut.
    let open_ended = ["a.aac", "-q:a 4 -write_xing 0 b.mp3", "-live 1 b.webm"];
    for options in formats.into_iter().chain(open_ended) {
        ffmpeg(&home, &format!("-i in.wav {options}"));
        let name = options.rsplit(' ').next().unwrap();
        let record = without_ffmpeg(&home, &["prepare", name, "--json"]).ok().json();
        let decoded = samples(&home, &record["parts"][0]);
        assert_is_the_tone(&decoded, name);
        let stated = home.run(&["inspect", name, "--json"]).ok().json()["duration_s"].as_f64();
        for length in [stated.unwrap(), decoded.len() as f64 / 16e3] {
            assert!((length - 6.0).abs() < 0.1, "{name}: {length}");
        }
        assert_eq!(record["notes"], json!([]), "{name}");

        let bytes = fs::read(home.path(name)).unwrap();
        home.write("cut", &bytes[..bytes.len() * 3 / 5]);
        if !open_ended.contains(&options) {
            assert_eq!(error_of(&home, &["transcribe", "cut", "-p", "echo"]), "corrupt", "{name}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_reads_other_codecs_and_writes_for_a_model_that_takes_no_wav() {
    let home = Home::new();
    home.config("[providers.flac]\nplugin = 'echo'\nlimits = { accepts = ['audio/flac'] }");
    home.write("in.wav", wav(4, 32_000, 1));
    ffmpeg(&home, "-stream_loop 79 -i in.wav -c:a ac3 -f mp4 a.m4a");
    let decoded = samples(&home, &prepared(&home, &["a.m4a"])["parts"][0]);
    assert!(decoded.len().abs_diff(320 * 16_000) < 1600, "{}", decoded.len());
    assert_is_the_tone(&decoded[316 * 16_000..], "the end of a.m4a");
    without_ffmpeg(&home, &["prepare", "a.m4a"]).exits(1).says(&["install ffmpeg"]);

    let part = &prepared(&home, &["in.wav", "-p", "flac"])["parts"][0];
    assert!(fs::read(home.path(part["path"].as_str().unwrap())).unwrap().starts_with(b"fLaC"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_gives_its_facts() {
    let home = Home::new();
    for (path, facts) in expected("audio") {
        let found = without_ffmpeg(&home, &["inspect", &path, "--json"]).ok().json();
        assert_eq!(found["mime"], facts["mime"], "{path}");
        let record = without_ffmpeg(&home, &["prepare", &path, "--json"]).ok().json();
        assert_eq!(kinds(&record), ["audio"]);
        for length in [&found["duration_s"], &record["parts"][0]["duration_s"]] {
            let error = length.as_f64().unwrap() - facts["duration_s"].as_f64().unwrap();
            assert!(error.abs() < 0.05, "{path}: {length}");
        }
    }
}
