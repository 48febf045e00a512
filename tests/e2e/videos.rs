//! Videos: whole, or as frames and a transcript.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Home,
    media::{error_of, expected, ffmpeg, kinds, prepared, sent, without_ffmpeg},
    pictures::{self, BLUE, GREEN, RED},
};

/// `eyes` takes no video, and `ears` transcribes.
const PROVIDERS: &str = "
    routes.audio = ['ears']
    [providers.eyes]
    plugin = 'echo'
    limits = { accepts = ['image/jpeg', 'image/png'], max_images = 3 }
    [providers.ears]
    plugin = 'echo'
    options = { replies = ['Hello there.'] }
";

const PLACE: &[u8] = b"+48.8584+002.2945/";

fn boxed(name: &[u8], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), name, body].concat()
}

/// The boxes of a film, around data that is no film.
fn shell() -> Vec<u8> {
    let handler = boxed(b"hdlr", &[&[0; 8][..], b"vide", &[0; 13]].concat());
    let movie = boxed(b"moov", &boxed(b"trak", &boxed(b"mdia", &handler)));
    [boxed(b"ftyp", b"isom\0\0\0\0"), movie, boxed(b"mdat", &[7; 900])].concat()
}

/// Two seconds each of red, green and blue, with a tone.
fn film(home: &Home, output: &str) {
    let colours = [RED, GREEN, BLUE]
        .map(|[r, g, b]| format!("-f lavfi -i color=0x{r:02x}{g:02x}{b:02x}:s=64x48:r=25:d=2"));
    let inputs = colours.join(" ");
    ffmpeg(home, &format!("{inputs} -f lavfi -i sine=d=6 -filter_complex concat=n=3 {output}"));
}

fn bytes_of(home: &Home, part: &Value) -> Vec<u8> {
    fs::read(home.path(part["path"].as_str().unwrap())).unwrap()
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

#[track_caller]
fn assert_starts_with(home: &Home, part: &Value, colour: [u8; 3]) {
    let corner = image::load_from_memory(&bytes_of(home, part)).unwrap().to_rgb8()[(4, 4)].0;
    assert!(corner.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 40), "{corner:?} in {part}");
}

#[test]
fn without_ffmpeg_the_type_is_known_and_the_error_says_what_to_install() {
    let home = Home::new();
    home.write("a.mp4", shell());
    let found = without_ffmpeg(&home, &["inspect", "a.mp4", "--json"]).ok().json();
    assert_eq!((&found["kind"], &found["mime"]), (&json!("video"), &json!("video/mp4")));
    without_ffmpeg(&home, &["prepare", "a.mp4"]).exits(1).says(&["install ffmpeg"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn frames_are_spread_over_the_length_and_go_with_the_transcript() {
    let home = Home::new();
    home.config(PROVIDERS);
    for output in ["a.mp4", "a.mov", "a.mkv", "a.avi", "a.ts", "a.mpg", "a.flv", "-live 1 a.webm"] {
        film(&home, output);
        let name = output.rsplit(' ').next().unwrap();
        let record = prepared(&home, &[name, "-p", "eyes"]);
        assert_eq!(kinds(&record), ["image"; 3], "{name}");
        for (index, colour) in [RED, GREEN, BLUE].into_iter().enumerate() {
            assert_starts_with(&home, &record["parts"][index], colour);
        }
        let parts = sent(&home, &["describe", name, "-p", "eyes"]);
        assert!(parts[2]["text"].as_str().unwrap().starts_with("[Frame at 0:03"), "{parts}");
        assert_eq!(parts[6]["text"], "[Transcript]\nHello there.", "{name}");
    }
    assert_eq!(sent(&home, &["transcribe", "a.mp4", "-p", "echo"])[0]["mime"], "audio/wav");
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_frames_go_even_if_the_sound_cannot() {
    let home = Home::new();
    home.config(PROVIDERS.replace("replies =", "fail = 'quota', replies ="));
    film(&home, "a.mp4");
    let record = home.run(&["describe", "a.mp4", "-p", "eyes", "--json"]).ok().json();
    assert!(record["notes"][1].as_str().unwrap().starts_with("left out the sound"), "{record}");

    ffmpeg(&home, "-i a.mp4 -an silent.mp4");
    home.run(&["transcribe", "silent.mp4", "-p", "echo"]).exits(1).says(&["no sound track"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_turned_video_is_upright() {
    let home = Home::new();
    home.write("in.png", pictures::png(96, 64));
    ffmpeg(&home, "-i in.png -pix_fmt yuv420p a.mp4");
    let mut bytes = fs::read(home.path("a.mp4")).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let clockwise = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).concat();
    bytes[matrix..][..20].copy_from_slice(&clockwise);
    home.write("a.mp4", bytes);

    let found = home.run(&["inspect", "a.mp4", "--json"]).ok().json();
    let frame = &prepared(&home, &["a.mp4"])["parts"][0];
    for sized in [&found, frame] {
        assert_eq!([&sized["width"], &sized["height"]], [64, 96]);
    }
    assert_starts_with(&home, frame, BLUE);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_that_goes_whole_loses_its_location_and_still_plays() {
    let home = Home::new();
    let place = format!("-metadata location={}", str::from_utf8(PLACE).unwrap());
    for output in
        ["a.mov", "-movflags use_metadata_tags a.mp4", "-timecode 01:00:00:00 b.mov", "a.webm"]
    {
        film(&home, &format!("{place} {output}"));
        let name = output.rsplit(' ').next().unwrap();
        assert!(holds(&fs::read(home.path(name)).unwrap(), PLACE), "{name}");
        let record = prepared(&home, &[name, "-p", "echo"]);
        let part = &record["parts"][0];
        assert!(part["kind"] == "video" && !holds(&bytes_of(&home, part), PLACE), "{name}");
        assert_starts_with(
            &home,
            &prepared(&home, &[part["path"].as_str().unwrap()])["parts"][5],
            BLUE,
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_playlist_in_disguise_reads_nothing_else() {
    let home = Home::new();
    film(&home, "other.ts");
    let other = home.path("other.ts").display().to_string();
    let playlist =
        format!("#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{other}\n#EXT-X-ENDLIST\n");
    home.write("plain.mp4", &playlist);
    home.write("boxed.mp4", [&boxed(b"ftyp", b"isom\0\0\0\0"), playlist.as_bytes()].concat());
    assert_eq!(error_of(&home, &["prepare", "plain.mp4"]), "unsupported");
    assert_eq!(error_of(&home, &["prepare", "boxed.mp4"]), "corrupt");
}

#[test]
#[ignore = "needs the corpus and ffmpeg"]
fn the_corpus_gives_its_facts() {
    let home = Home::new();
    for (path, facts) in expected("video") {
        let found = home.run(&["inspect", &path, "--json"]).ok().json();
        for fact in ["mime", "width", "height", "duration_s"] {
            assert_eq!(found[fact], facts[fact], "{path}");
        }
        let record = prepared(&home, &[&path, "--max-side", "256"]);
        let is_tall = |sized: &Value| sized["height"].as_u64() > sized["width"].as_u64();
        assert_eq!(is_tall(&record["parts"][0]), is_tall(&facts), "{path}");
        assert_eq!(record["notes"].to_string().contains("the sound"), facts["has_audio"], "{path}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_screen_recording_gives_the_frame_that_shows_at_each_time() {
    let home = Home::new();
    film(&home, "whole.mp4");
    ffmpeg(&home, "-i whole.mp4 -an -vf select=not(mod(n\\,50))+eq(n\\,149) -fps_mode vfr a.mp4");
    let record = prepared(&home, &["a.mp4"]);
    assert_starts_with(&home, &record["parts"][0], RED);
    assert_starts_with(&home, &record["parts"][2], GREEN);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_key_frame_that_is_decoded_long_before_it_shows_does_not_stand_in_for_a_still_screen() {
    let home = Home::new();
    home.config(PROVIDERS);
    film(&home, "whole.mp4");
    let bursts = "-vf select=lt(mod(n\\,50)\\,8)+gt(n\\,144) -fps_mode vfr";
    ffmpeg(&home, &format!("-i whole.mp4 -an {bursts} -bf 3 -force_key_frames 2,4 a.mp4"));
    let record = prepared(&home, &["a.mp4", "-p", "eyes"]);
    for (index, colour) in [RED, GREEN, BLUE].into_iter().enumerate() {
        assert_starts_with(&home, &record["parts"][index], colour);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_browser_recording_lasts_as_long_as_its_longest_stream() {
    let home = Home::new();
    for (picture_s, sound_s) in [(20, 2), (2, 20)] {
        let streams =
            format!("-f lavfi -i color=s=32x32:r=5:d={picture_s} -f lavfi -i sine=d={sound_s}");
        ffmpeg(&home, &format!("{streams} -c:v libvpx -live 1 a.webm"));
        let found = home.run(&["inspect", "a.webm", "--json"]).ok().json();
        assert!((found["duration_s"].as_f64().unwrap() - 20.0).abs() < 0.1, "{found}");
        assert_eq!(kinds(&prepared(&home, &["a.webm"])), ["image"; 12]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn what_only_ffmpeg_reads_gives_its_frames() {
    let home = Home::new();
    home.config(PROVIDERS);
    film(&home, "in.mkv");
    for output in ["a.wmv", "a.nut", "a.rm", "-ar 48000 a.mxf", "a.wtv", "a.ivf", "a.m2v", "a.h264"]
    {
        ffmpeg(&home, &format!("-i in.mkv {output}"));
        let record = prepared(&home, &[output.rsplit(' ').next().unwrap(), "-p", "eyes"]);
        for (index, colour) in [RED, GREEN, BLUE].into_iter().enumerate() {
            assert_starts_with(&home, &record["parts"][index], colour);
        }
    }
}
