//! The embedded provider, from its library file: without a model, and with the real small ones.

use std::{env, path::PathBuf, process::Command};

use serde_json::json;

use crate::support::{
    Home, Run, corpus,
    media::expected,
    pictures, project,
    server::{Server, response},
};

/// Runs on a real model, which is downloaded once for all tests.
fn with_model(home: &Home, model: &str, args: &[&str]) -> Command {
    let shared = env::var_os("MEDIALENS_TEST_CACHE")
        .map_or(PathBuf::from(env!("CARGO_TARGET_TMPDIR")), PathBuf::from);
    let (models, cache) = (shared.join("medialens/models"), home.root().join(".cache/medialens"));
    if !cache.exists() {
        [&models, &cache].iter().try_for_each(std::fs::create_dir_all).unwrap();
        std::os::unix::fs::symlink(models, cache.join("models")).unwrap();
    }
    let reaches_the_hub = |name: &str| {
        ["HF_", "SSL_CERT_"].iter().any(|start| name.starts_with(start))
            || name.to_lowercase().ends_with("_proxy")
    };
    let mut command = home.command(&[args, &["--model", model, "--json"]].concat());
    command
        .env_remove("HF_HUB_OFFLINE")
        .envs(env::vars().filter(|(name, _)| reaches_the_hub(name)));
    command
}

/// What to raise when a model says something else to the same question.
const REVISION: &str = "the version in `local`'s `answers_as`";

#[test]
fn downloads_from_hf_endpoint_and_says_what_to_do_when_that_fails() {
    let (home, hub) = (Home::with_local(), Server::start(|_| response(404, &[], "")));
    home.write("a.png", pictures::png(8, 8));
    let run = Run::of(
        home.command(&["describe", "a.png"])
            .env_remove("HF_HUB_OFFLINE")
            .env("HF_ENDPOINT", hub.url("/mirror/")),
    );
    run.exits(1).says(&["404", "HF_ENDPOINT", "folder"]);
    assert_eq!(
        hub.requests()[0].path,
        "/mirror/HuggingFaceTB/SmolVLM-500M-Instruct/resolve/\
         753c1752602b5e739af7a7fa6947a635051897a3/config.json"
    );
}

#[test]
fn names_what_is_wrong_with_a_model() {
    let home = Home::with_local();
    home.write("a.png", pictures::png(8, 8));
    let describe =
        |model| home.run(&["describe", "a.png", "--provider", "local", "--model", model]);
    describe("smolvlm-9000").exits(2).says(&["neither a known model nor a folder", "SmolVLM-256M"]);
    home.write("half/config.json", r#"{"model_type": "idefics3"}"#);
    describe("half").exits(2).says(&["has no tokenizer.json"]);
    home.write("half/tokenizer.json", "{}");
    home.write("half/model.safetensors", "junk");
    describe("half").exits(1).says(&["loading half"]);
}

mod vision {
    use super::*;

    const MODEL: &str = "HuggingFaceTB/SmolVLM-256M-Instruct";

    fn extract_receipt(model: &str, ocr: &str) -> serde_json::Value {
        let example = |name| project().join("examples").join(name).display().to_string();
        let (receipt, schema) = (example("receipt.jpg"), example("receipt.schema.json"));
        let args = ["extract", &receipt, "--schema", &schema, "--ocr", ocr];
        let record = Run::of(&mut with_model(&Home::with_local(), model, &args)).ok().json();
        let data = &record["data"];
        let merchant = data["merchant"].as_str().unwrap().to_uppercase();
        assert!(merchant.starts_with("BLUE HERON"), "{data}");
        assert_eq!([&data["date"], &data["total"]], [&json!("2026-03-14"), &json!(18.09)]);
        record
    }

    #[test]
    #[ignore = "needs the default SmolVLM"]
    fn the_default_model_reads_the_sideways_example_from_the_picture_alone() {
        let record = extract_receipt("HuggingFaceTB/SmolVLM-500M-Instruct", "never");
        let total = &record["evidence"]["/total"];
        assert_eq!(total["status"], "unchecked");
        assert!(total["review"].as_str().unwrap().contains("a guess"), "{total}");
    }

    #[test]
    #[ignore = "needs SmolVLM"]
    fn its_replies_are_kept_and_the_layouts_answer_is_made_anew() {
        let home = Home::with_local();
        home.write("a.png", pictures::png(64, 64));
        let run = |args: &[&str]| Run::of(&mut with_model(&home, MODEL, args)).ok().json();
        let extract = |schema| run(&["extract", "a.png", "--schema", schema, "--ocr", "never"]);
        let first = extract("is_dog bool");
        assert!(first["usage"]["input_tokens"].as_u64() > Some(0) && first["cached"].is_null());
        // Another schema, and so another answer, but the same question.
        let second = extract(
            r#"{"title": "Pet", "required": ["is_dog"], "properties": {"is_dog": {"type": "boolean"}}}"#,
        );
        assert_eq!((&second["data"], &second["cached"]), (&first["data"], &json!(true)));
        assert!(second["usage"].is_null());

        // Without OCR, whose keys would differ from one machine to the next.
        home.config("providers.ppocr.model = 'no-such-folder'");
        let ask = ["describe", "a.png", "--prompt", "How many colours are there? Give a number."];
        Run::of(with_model(&home, MODEL, &ask).env("PATH", "")).ok();
        // With `bf16` products, a sum of log-probabilities moves by 0.14.
        crate::revisions::assert_pinned(&home, "smolvlm", 0.2, REVISION);
    }

    #[test]
    #[ignore = "needs tesseract"]
    fn reads_the_example_with_evidence() {
        let total = &extract_receipt(MODEL, "auto")["evidence"]["/total"];
        assert_eq!(total["status"], "found");
        assert!(total["text"].as_str().unwrap().starts_with("TOTAL"));
    }

    #[test]
    #[ignore = "needs SmolVLM and the corpus"]
    fn describes_a_photo() {
        let photo = corpus("images/heic/pug.heic");
        let record = Run::of(&mut with_model(
            &Home::with_local(),
            MODEL,
            &["describe", photo.to_str().unwrap()],
        ))
        .ok()
        .json();
        let text = record["text"].as_str().unwrap().to_lowercase();
        assert!(text.contains("dog") || text.contains("pug"), "{text}");
    }

    #[test]
    #[ignore = "needs SmolVLM, tesseract and the corpus"]
    fn a_photo_without_text_is_never_a_receipt_without_a_warning() {
        let photo = corpus("images/heic/pug.heic");
        for ocr in ["auto", "never"] {
            let args = [
                "extract",
                photo.to_str().unwrap(),
                "--schema",
                "vendor?, total? float",
                "--ocr",
                ocr,
            ];
            let record = Run::of(&mut with_model(&Home::with_local(), MODEL, &args)).ok().json();
            assert_eq!(record["data"], json!({"vendor": null, "total": null}), "{record}");
            assert!(record["evidence"]["/total"]["review"].is_string(), "{record}");
            assert!(record["notes"].to_string().contains("no text"), "{record}");
        }
    }

    #[test]
    #[ignore = "needs SmolVLM"]
    fn holds_lists_and_choices_to_the_schema_and_reports_a_cut() {
        let home = Home::with_local();
        home.write("order.txt", "Order 5512\nStatus: shipped\n2 x Desk lamp\n1 x Oak shelf\n");
        let schema = r#"{"type": "object", "required": ["order", "status", "items"], "properties": {
            "order": {"type": "integer"}, "status": {"enum": ["open", "shipped"]},
            "items": {"type": "array", "minItems": 1, "maxItems": 2, "items": {"type": "string", "maxLength": 20}}}}"#;
        let record =
            Run::of(&mut with_model(&home, MODEL, &["extract", "order.txt", "--schema", schema]))
                .ok()
                .json();
        assert_eq!(record["data"]["order"], 5512);
        assert_eq!(record["attempts"].as_array().unwrap().len(), 1);

        let cut =
            Run::of(&mut with_model(&home, MODEL, &["describe", "order.txt", "--max-tokens", "2"]));
        assert_eq!(cut.exits(1).json()["error"]["kind"], "truncated");
    }
}

mod speech {
    use super::*;

    fn transcribe(home: &Home, args: &[&str]) -> String {
        let run = Run::of(&mut with_model(
            home,
            "openai/whisper-tiny",
            &[&["transcribe"], args].concat(),
        ));
        run.ok().json()["text"].as_str().unwrap().to_lowercase()
    }

    #[test]
    #[ignore = "needs Whisper and the corpus"]
    fn a_transcript_is_pinned_to_its_revision() {
        let home = Home::with_local();
        transcribe(&home, &[corpus("audio/jfk.wav").to_str().unwrap()]);
        crate::revisions::assert_pinned(&home, "whisper", 0.05, "`whisper::REVISION`");
    }

    fn ffmpeg(home: &Home, args: &[&str]) {
        assert!(
            Command::new("ffmpeg")
                .args(["-v", "error"])
                .args(args)
                .current_dir(home.path(""))
                .status()
                .unwrap()
                .success()
        );
    }

    #[test]
    #[ignore = "needs Whisper, ffmpeg and the corpus"]
    fn hears_every_speaker_of_a_recording_longer_than_a_window() {
        let home = Home::with_local();
        let clips = ["LJ001-0006.ogg", "jfk.wav", "LJ001-0001.flac", "LJ001-0003.mp3"]
            .map(|clip| corpus("audio").join(clip));
        let inputs = clips.iter().flat_map(|clip| ["-i", clip.to_str().unwrap()]);
        ffmpeg(
            &home,
            &inputs
                .chain(["-filter_complex", "concat=n=4:v=0:a=1", "talk.ogg"])
                .collect::<Vec<_>>(),
        );
        let text = transcribe(&home, &["talk.ogg"]);
        let places = ["worth mention", "your country", "arts and crafts", "wood blocks"]
            .map(|words| text.find(words));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
    }

    #[test]
    #[ignore = "needs Whisper, ffmpeg and the corpus"]
    fn subtitles_start_and_end_within_half_a_second_of_each_clip() {
        let words = |text: &str| {
            let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(str::to_lowercase))
        };
        let (home, clips) = (Home::with_local(), expected("audio"));
        let (mut args, mut filter, mut truth) = (Vec::new(), String::new(), Vec::new());
        let pauses_s = [1.5, 0.8, 3.0, 1.0, 2.2].into_iter().cycle();
        for (at, ((path, facts), pause_s)) in clips.iter().zip(pauses_s).enumerate() {
            args.extend(["-i", path]);
            filter = format!("[{at}]adelay={}[{at}late];{filter}[{at}late]", pause_s * 1e3);
            let start_s = truth.last().map_or(0.0, |(_, end_s, _)| *end_s) + pause_s;
            let end_s = start_s + facts["duration_s"].as_f64().unwrap();
            truth.push((start_s, end_s, words(facts["transcript"].as_str().unwrap())));
        }
        filter += &format!("concat=n={}:v=0:a=1", clips.len());
        ffmpeg(&home, &[&args[..], &["-filter_complex", &filter, "talk.flac"]].concat());

        let srt = transcribe(&home, &["talk.flac", "--format", "srt"]);
        let seconds = |time: &str| {
            let fields = time.split(':').map(|field| field.replace(',', ".").parse::<f64>());
            fields.fold(0.0, |all, field| all * 60.0 + field.unwrap())
        };
        let cues = Vec::from_iter(srt.split_terminator("\n\n").map(|cue| {
            let (times, text) = cue.split_once('\n').unwrap().1.split_once('\n').unwrap();
            let (start, end) = times.split_once(" --> ").unwrap();
            (seconds(start), seconds(end), words(text))
        }));
        assert!(cues.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{srt}");
        let mut errors_s = Vec::new();
        for (start_s, end_s, said) in &truth {
            let own = Vec::from_iter(cues.iter().filter(|cue| cue.1 > *start_s && cue.0 < *end_s));
            let (first, last) = (own[0], own[own.len() - 1]);
            // A cue may run on from one clip into the next, where a sentence does.
            errors_s.extend((first.2.first() == said.first()).then(|| (first.0 - start_s).abs()));
            errors_s.extend((last.2.last() == said.last()).then(|| (last.1 - end_s).abs()));
        }
        println!("{errors_s:.2?}");
        assert!(errors_s.len() >= 2 * truth.len() - 2, "{srt}");
        assert!(errors_s.iter().all(|error_s| *error_s <= 0.5), "{errors_s:.2?} in {srt}");
    }

    #[test]
    #[ignore = "needs Whisper, ffmpeg and the corpus"]
    fn a_prompt_spells_a_name_and_adds_no_words() {
        let (home, clip) = (Home::with_local(), corpus("audio/LJ001-0003.mp3"));
        let clip = clip.to_str().unwrap();
        assert!(!transcribe(&home, &[clip]).contains("woodcutters"));
        let terms =
            "<|endoftext|>Gutenberg, woodblocks and woodcutters. Woodblocks and woodcutters.";
        let text = transcribe(&home, &[clip, "--prompt", terms]);
        assert!(text.contains("woodcutters") && !text.contains("gutenberg"), "{text}");
    }

    #[test]
    #[ignore = "needs Whisper, ffmpeg and the corpus"]
    fn tones_give_no_words_and_speech_after_them_does() {
        let home = Home::with_local();
        let sine = |hertz: &str| format!("0.2*sin(2*PI*{hertz}*t)");
        for tone in [
            sine("1000"),
            format!("{}+{}", sine("350"), sine("440")),
            format!("{}*lt(mod(t,5),1)", sine("425")),
            format!("({}+{})*lt(mod(t,6),2)", sine("440"), sine("480")),
        ] {
            let source = format!("aevalsrc='{tone}':s=16000:d=14");
            ffmpeg(&home, &["-y", "-f", "lavfi", "-i", &source, "tone.flac"]);
            assert_eq!(transcribe(&home, &["tone.flac"]), "", "{tone}");
            assert_eq!(transcribe(&home, &["tone.flac", "--prompt", "Ms Okafor."]), "", "{tone}");
        }
        let (speech, join) = (corpus("audio/jfk.wav"), "concat=n=2:v=0:a=1");
        ffmpeg(
            &home,
            &["-i", "tone.flac", "-i", speech.to_str().unwrap(), "-lavfi", join, "call.flac"],
        );
        assert!(transcribe(&home, &["call.flac"]).contains("what you can do for your country"));
    }

    #[test]
    #[ignore = "needs Whisper and ffmpeg"]
    fn invents_no_words_for_silence_or_noise() {
        let home = Home::with_local();
        for source in
            ["anullsrc", "anoisesrc=a=0.01:seed=1", "anoisesrc=a=0.2:c=brown:seed=1", "sine=f=50"]
        {
            ffmpeg(&home, &["-y", "-f", "lavfi", "-i", source, "-t", "6", "quiet.wav"]);
            assert_eq!(transcribe(&home, &["quiet.wav"]), "", "{source}");
            assert_eq!(transcribe(&home, &["quiet.wav", "--language", "en"]), "", "{source}");
        }
    }
}
