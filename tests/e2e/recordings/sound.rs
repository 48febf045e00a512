//! No sound is lost, and all of it keeps its time.

use std::fs;

use serde_json::json;

use super::{assert_is_the_tone, samples, wav};
use crate::support::{
    Home, Run,
    media::{error_of, ffmpeg, prepared, sent, without_ffmpeg},
};

/// The WAV that a file becomes.
fn heard(home: &Home, name: &str) -> Vec<i16> {
    samples(home, &prepared(home, &[name])["parts"][0])
}

/// For each second, whether there is sound in the middle of it.
fn pattern(samples: &[i16]) -> String {
    let is_loud = |second: &[i16]| second[6_000..10_000].iter().any(|sample| *sample > 500);
    let seconds = samples.chunks(16_000).filter(|second| second.len() > 10_000);
    seconds.map(|second| if is_loud(second) { '#' } else { '.' }).collect()
}

fn in_opposite_phase(mut stereo: Vec<u8>) -> Vec<u8> {
    for [_, _, low, high] in stereo[44..].as_chunks_mut().0 {
        [*low, *high] = (-i16::from_le_bytes([*low, *high])).to_le_bytes();
    }
    stereo
}

#[test]
fn channels_in_opposite_phase_are_mixed_even_for_a_model_that_takes_the_file() {
    let home = Home::new();
    home.write("a.wav", in_opposite_phase(wav(3, 16_000, 2)));
    for args in [&["a.wav"][..], &["a.wav", "-p", "echo"]] {
        assert_is_the_tone(&samples(&home, &prepared(&home, args)["parts"][0]), "a.wav");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn channels_in_opposite_phase_are_heard_in_any_codec() {
    let home = Home::new();
    home.write("in.wav", in_opposite_phase(wav(3, 48_000, 2)));
    for options in ["a.opus", "a.webm", "a.mp3", "a.m4a", "-c:a ac3 a.mka", "a.wma"] {
        ffmpeg(&home, &format!("-i in.wav {options}"));
        let name = options.rsplit(' ').next().unwrap();
        assert_is_the_tone(&heard(&home, name), name);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_track_is_heard() {
    let home = Home::new();
    let tracks = "-f lavfi -i sine=d=1 -f lavfi -i sine=d=1,adelay=2000 -map 0 -map 1";
    for options in ["a.m4a", "a.webm", "-c:a:1 ac3 a.mka"] {
        ffmpeg(&home, &format!("{tracks} {options}"));
        let name = options.rsplit(' ').next().unwrap();
        let args = ["prepare", name, "-p", "echo", "--json"];
        let mixed = |run: Run| {
            let record = run.ok().json();
            assert_eq!(record["notes"], json!(["mixed 2 sound tracks into one"]), "{name}");
            assert_eq!(pattern(&samples(&home, &record["parts"][0])), "#.#", "{name}");
        };
        mixed(home.run(&args));
        if name != "a.mka" {
            mixed(without_ffmpeg(&home, &args));
        }
    }
    let record =
        without_ffmpeg(&home, &["transcribe", "a.mka", "-p", "echo", "--json"]).ok().json();
    assert_eq!(
        record["left_out"],
        json!(["left out 1 of its 2 sound tracks, for want of a decoder"])
    );

    ffmpeg(&home, &format!("-f lavfi -i sine=d=0.1 {} many.mka", "-map 0 ".repeat(17)));
    assert_eq!(error_of(&home, &["transcribe", "many.mka", "-p", "echo"]), "too_large");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_that_goes_whole_is_followed_by_what_its_other_track_says() {
    let home = Home::new();
    home.config(
        "routes.audio = ['ears']\nproviders.ears = { plugin = 'echo', options.replies = ['Hi.'] }",
    );
    ffmpeg(&home, "-f lavfi -i color=s=32x32:d=1 -f lavfi -i sine=d=1 -map 0 -map 1 -map 1 a.mp4");
    let parts = sent(&home, &["describe", "a.mp4", "-p", "echo"]);
    assert_eq!([&parts[0]["kind"], &parts[1]["text"]], ["video", "[Transcript]\nHi."]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn sound_that_starts_late_or_has_a_gap_keeps_its_time() {
    let home = Home::new();
    let late = "-f lavfi -i color=s=32x32:d=4 -itsoffset 2 -f lavfi -i sine=d=2";
    for name in ["late.mp4", "late.mkv"] {
        ffmpeg(&home, &format!("{late} {name}"));
        home.config("[providers.wav]\nplugin = 'echo'\nlimits = { accepts = ['audio/wav'] }");
        let wav = ["transcribe", name, "-p", "wav", "--json"];
        let record = home.run(&wav).ok().json();
        let start_s = record["segments"][0]["start_s"].as_f64().unwrap();
        assert!((start_s - 2.0).abs() < 0.1 && record["notes"] == json!([]), "{record}");
    }
    for codec in ["libopus", "ac3"] {
        let gap = "-f lavfi -i sine=d=5:r=48000 -af aselect=not(between(t\\,1\\,3))";
        ffmpeg(&home, &format!("{gap} -c:a {codec} gap.mka"));
        let record = prepared(&home, &["gap.mka"]);
        assert_eq!(pattern(&samples(&home, &record["parts"][0])), "#..##", "{codec}");
        assert!(record["notes"][0].as_str().unwrap().starts_with("skipped about 2."), "{record}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn what_only_ffmpeg_reads_is_taken_by_its_bytes() {
    let home = Home::new();
    home.write("in.wav", wav(3, 48_000, 2));
    for extension in "wma au ac3 eac3 dts wv tta w64 voc sox rm nut".split(' ') {
        let name = format!("a.{extension}");
        ffmpeg(&home, &format!("-i in.wav -strict experimental {name}"));
        fs::rename(home.path(&name), home.path("input")).unwrap();
        let parts = &prepared(&home, &["input", "-p", "echo"])["parts"];
        assert_is_the_tone(&samples(&home, &parts[0]), &name);
    }
    for name in ["a.wma", "a.au"] {
        ffmpeg(&home, &format!("-i in.wav {name}"));
        assert_eq!(home.run(&["inspect", name, "--json"]).ok().json()["kind"], "audio");
        without_ffmpeg(&home, &["prepare", name]).exits(1).says(&["install ffmpeg"]);
        let whole = fs::read(home.path(name)).unwrap();
        home.write("cut", &whole[..whole.len() / 2]);
        home.run(&["prepare", "cut"]).exits(1).says(&["cut short"]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn no_sound_falls_between_two_runs_of_ffmpeg() {
    let home = Home::new();
    ffmpeg(&home, "-f lavfi -i sine=d=304:r=8000 -b:a 32k a.wma");
    let samples = heard(&home, "a.wma");
    assert!(samples.len().abs_diff(304 * 16_000) < 3200, "{}", samples.len());
    let is_silent = |stretch: &[i16]| stretch.iter().all(|sample| sample.abs() < 500);
    assert!(!samples[299 * 16_000..301 * 16_000].chunks(160).any(is_silent));
}
