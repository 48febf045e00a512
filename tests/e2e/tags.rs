//! A recording leaves the machine without its tags, and a video never with its location.

use std::{fs, process::Command};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use crate::{
    providers::mock::{User, answering, provider},
    support::{
        Home, Run,
        media::{ffmpeg, kinds, prepared, without_ffmpeg},
        project,
    },
};

/// Every tag of `tests/fixtures/tagged` has the first. The others are a place and a day, as text
/// and as MP4 and Matroska write them.
const MARKS: [&[u8]; 5] =
    [b"SECRET", b"+48.8584", b"loci", b"2020-02-02", &3_663_453_722_u32.to_be_bytes()];

const FILES: [(&str, &str); 16] = [
    ("a.mp3", "audio/mpeg"),
    ("joined.mp3", "audio/mpeg"),
    ("a.aac", "audio/aac"),
    ("a.flac", "audio/flac"),
    ("a.opus", "audio/ogg"),
    ("a.ogg", "audio/ogg"),
    ("a.wav", "audio/wav"),
    ("a.aiff", "audio/aiff"),
    ("a.m4a", "audio/mp4"),
    ("a.weba", "audio/webm"),
    ("a.webm", "video/webm"),
    ("a.mkv", "video/x-matroska"),
    ("a.mov", "video/quicktime"),
    ("apple.mov", "video/quicktime"),
    ("fragments.mp4", "video/mp4"),
    ("route.mp4", "video/mp4"),
];

/// Its `echo` takes every type here as it is.
fn home() -> Home {
    let home = Home::new();
    let others = ["image/jpeg", "image/png", "video/x-msvideo"];
    let accepts = Vec::from_iter(FILES.map(|(_, mime)| mime).into_iter().chain(others));
    home.config(format!("providers.echo.limits.accepts = {accepts:?}"));
    home
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(project().join("tests/fixtures/tagged").join(name)).unwrap()
}

fn is_tagged(bytes: &[u8]) -> bool {
    MARKS.iter().any(|mark| bytes.windows(mark.len()).any(|window| window == *mark))
}

fn first_part(home: &Home, record: &Value) -> Vec<u8> {
    fs::read(home.path(record["parts"][0]["path"].as_str().unwrap())).unwrap()
}

/// A hash of each decoded frame of the picture and the sound. Any complaint fails the test.
fn frames(home: &Home, name: &str) -> Vec<String> {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-i"]).arg(home.path(name));
    let run = Run::of(command.args("-map 0:V? -map 0:a -f framemd5 -".split(' '))).ok();
    assert!(run.stderr.is_empty() || name == "joined.mp3", "{name}: {}", run.stderr);
    run.stdout.lines().filter(|line| !line.starts_with('#')).map(String::from).collect()
}

#[test]
fn without_ffmpeg_each_format_goes_whole_and_without_its_tags() {
    let home = home();
    for (name, mime) in FILES {
        assert!(is_tagged(&fixture(name)), "{name}");
        home.write(name, fixture(name));
        let record = without_ffmpeg(&home, &["prepare", name, "-p", "echo", "--json"]).ok().json();
        assert_eq!(record["parts"][0]["mime"], mime, "{name}");
        let sent = first_part(&home, &record);
        assert!(!is_tagged(&sent) && sent.len() <= fixture(name).len(), "{name}");

        home.write("sent", sent);
        let length = |name| without_ffmpeg(&home, &["inspect", name, "--json"]).ok().json();
        assert_eq!(length("sent")["duration_s"], length(name)["duration_s"], "{name}");
    }
}

#[test]
fn no_server_is_sent_a_tag() {
    let server = answering(&["words"]);
    let user = User::with(&(provider("p", "gemini", &server) + &provider("q", "openai", &server)));
    for (name, mime) in FILES {
        user.0.write(name, fixture(name));
        if mime != "video/x-matroska" {
            user.run(&["describe", name, "-p", "p"]).ok();
            let body = server.requests().pop().unwrap().json();
            let data = body["contents"][0]["parts"][0]["inlineData"]["data"].as_str().unwrap();
            assert!(!is_tagged(&STANDARD.decode(data).unwrap()), "{name}");
        }
        user.run(&["transcribe", name, "-p", "q"]).ok();
        assert!(!is_tagged(&server.requests().pop().unwrap().body), "{name}");
    }
}

#[test]
fn a_flac_with_a_tag_at_its_end_is_decoded_whole() {
    let home = Home::new();
    home.write("a.flac", fixture("a.flac"));
    let record = without_ffmpeg(&home, &["prepare", "a.flac", "--json"]).ok().json();
    assert_eq!(record["parts"][0]["duration_s"], 0.5);
}

#[test]
fn a_recording_with_a_part_that_is_not_understood_goes_as_wav() {
    let home = home();
    for name in ["a.mp3", "a.aac", "a.opus"] {
        home.write(name, [&fixture(name)[..], b"a recorder's own SECRET"].concat());
        let record = prepared(&home, &[name, "-p", "echo"]);
        assert_eq!(record["parts"][0]["mime"], "audio/wav", "{name}");
        assert!(!is_tagged(&first_part(&home, &record)), "{name}");
    }
}

#[test]
fn without_ffmpeg_a_video_that_may_keep_its_location_is_not_sent() {
    let home = home();
    home.write("a.avi", b"RIFF\x16\0\0\0AVI JUNK\x0a\0\0\0GPS SECRET");
    let run = without_ffmpeg(&home, &["describe", "a.avi", "-p", "echo"]);
    run.exits(1).says(&["where it was filmed", "install ffmpeg"]);

    home.write("a.mov", fixture("a.mov"));
    let record = without_ffmpeg(&home, &["prepare", "a.mov", "-p", "echo", "--json"]).ok().json();
    assert_eq!(record["notes"][0], "removed the location from its metadata");
    home.write("cut.mp4", &fixture("route.mp4")[..3000]);
    without_ffmpeg(&home, &["prepare", "cut.mp4", "-p", "echo"]).exits(1).says(&["cut short"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn what_is_sent_decodes_to_the_same_frames() {
    let home = home();
    let film = "-f lavfi -i testsrc=s=64x48:d=3 -f lavfi -i sine=d=3 -metadata comment=SECRET";
    let made = [
        "-ac 2 -c:a pcm_s16le stereo.mov",
        "-c:a pcm_s24le deep.mov",
        "-c:a adpcm_ima_qt packed.mov",
        "-c:a pcm_mulaw phone.mov",
        "-live 1 live.webm",
        "-vn -q:a 4 high.mp3",
        "-vn -ar 22050 low.mp3",
        "-vn -c:a mp2 -f mp2 layer2.mp3",
        &format!("-vn -metadata lyrics={} pages.ogg", "SECRET".repeat(15_000)),
    ]
    .map(|output| {
        ffmpeg(&home, &format!("{film} {output}"));
        output.rsplit(' ').next().unwrap().to_owned()
    });
    for (name, _) in FILES {
        home.write(name, fixture(name));
    }
    for name in made.iter().map(String::as_str).chain(FILES.map(|(name, _)| name)) {
        let record = prepared(&home, &[name, "-p", "echo"]);
        let (sent, copy) = (first_part(&home, &record), format!("sent-{name}"));
        assert!(!is_tagged(&sent), "{name}");
        home.write(&copy, sent);
        let (ours, theirs) = (frames(&home, &copy), frames(&home, name));
        // In the originals of these two, ffmpeg itself is misled by the tags after the frames.
        let sure = if matches!(name, "a.mp3" | "joined.mp3") { 6 } else { theirs.len() };
        assert!(ours.len() >= theirs.len() && ours[..sure] == theirs[..sure], "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_copies_the_picture_and_sound_of_other_videos() {
    let home = home();
    home.write("in.mov", fixture("apple.mov"));
    home.write("route.srt", "1\n00:00:00,000 --> 00:00:00,400\nGPS SECRET\n");
    for (output, loses_subtitles) in [
        ("-c:a mp2 -ar 32000 a.avi", false),
        ("-i route.srt a.webm", true),
        ("-i route.srt -c:s mov_text -movflags frag_keyframe+empty_moov a.mp4", true),
    ] {
        ffmpeg(&home, &format!("-i in.mov {output}"));
        let name = output.rsplit(' ').next().unwrap();
        assert!(is_tagged(&fs::read(home.path(name)).unwrap()), "{name}");
        let record = prepared(&home, &[name, "-p", "echo"]);
        assert!(kinds(&record) == ["video"] && !is_tagged(&first_part(&home, &record)), "{name}");
        assert_eq!(record["notes"].to_string().contains("subtitles"), loses_subtitles, "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_with_a_cameras_data_in_its_frames_goes_as_frames() {
    let home = home();
    home.write("in.mov", fixture("apple.mov"));
    let data = "h264_metadata=sei_user_data=17ee8c60-f84d-11d9-8cd6-0800200c9a66+MDPMSECRET";
    ffmpeg(&home, &format!("-i in.mov -c copy -bsf:v {data} a.mp4"));
    let record = prepared(&home, &["a.mp4", "-p", "echo"]);
    assert_eq!(kinds(&record), ["image"]);
    assert!(record["notes"].to_string().contains("where it was filmed"), "{record}");
    without_ffmpeg(&home, &["prepare", "a.mp4", "-p", "echo"]).exits(1);
}
