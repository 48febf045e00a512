use std::{fs, path::Path, time::Duration};

use medialens_plugin_api::{
    ErrorKind::*,
    Part, Schema, Value,
    testing::{Harness, image},
};

use super::*;

/// Prints each argument on a line of its own.
const LIST: &str = r#"printf '<%s>\n' "$@""#;

fn script(text: &str, arguments: &[&str]) -> Value {
    json!({"command": ([&["sh", "-c", text, "sh"], arguments].concat())})
}

fn open(options: Value) -> Harness {
    Harness::open::<Command>(options).unwrap()
}

fn describe(prompt: &str) -> Request<'static> {
    Request::new(Task::Describe, prompt, vec![image()])
}

/// Fails if a process that `run` started lives to write to the pipe that it is given.
fn leaves_no_process(run: impl FnOnce(&Path) + Send) {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    thread::scope(|scope| {
        scope.spawn(|| run(&fifo));
        assert_eq!(fs::read_to_string(&fifo).unwrap(), "", "a process was left running");
    });
}

#[test]
fn fills_each_placeholder_once_and_leaves_other_braces() {
    let arguments = ["{prompt}", "--s={schema}", "{model}:{language}", "{print} ${file}", ""];
    let mut request = describe("say {schema}\0 $(id)");
    request.model = Some("{prompt}".into());
    request.schema = Some(Schema::new("s", json!({"title": "{file}"})));
    assert_eq!(
        open(script(LIST, &arguments)).run(&request).unwrap().text,
        "<say {schema} $(id)>\n<--s={\"title\":\"{file}\"}>\n<{prompt}:auto>\n<{print} ${file}>\n<>"
    );
}

#[test]
fn text_never_starts_an_option() {
    let harness = open(script(LIST, &["{prompt}", "--say={prompt}"]));
    assert_eq!(harness.run(&describe("--help")).unwrap().text, "< --help>\n<--say=--help>");
    assert_eq!(harness.run(&describe("@args")).unwrap().text, "< @args>\n<--say=@args>");
}

#[test]
fn refuses_templates_that_text_could_subvert() {
    for command in [
        json!(["{model}"]),
        json!(["/bin/bash", "-ec", "echo '{prompt}'"]),
        json!(["env", "A=1", "sh", "-c", "--", "echo {schema}"]),
        json!(["tool", "--in={files}"]),
        json!([]),
    ] {
        let error = Harness::open::<Command>(json!({"command": command})).err();
        assert_eq!(error.map(|error| error.kind), Some(Config), "{command}");
    }
}

#[test]
fn gives_the_media_as_files_and_removes_them() {
    let harness =
        open(script(r#"touch "$TMPDIR/own"; echo "$TMPDIR"; cat "$@" | wc -c"#, &["{files}"]));
    let request = Request::new(Task::Describe, "", vec![image(), image()]);
    let text = harness.run(&request).unwrap().text;
    let (folder, bytes) = text.split_once('\n').unwrap();
    assert_eq!(bytes.trim().parse(), Ok(request.media().map(|m| m.bytes.len()).sum::<usize>()));
    assert!(folder.contains("medialens-") && !Path::new(folder).exists(), "{folder}");
    assert_eq!(open(script("", &["{file}"])).run(&request).unwrap_err().kind, Unsupported);
}

#[test]
fn text_parts_reach_the_program() {
    let request = Request::new(Task::Describe, "Sum up.", vec![Part::Text("a page".into())]);
    let mut reads_text = script(r#"cat "$1""#, &["{file}"]);
    assert_eq!(open(reads_text.clone()).run(&request).unwrap_err().kind, Unsupported);
    reads_text["accepts"] = json!(["text/plain"]);
    assert_eq!(open(reads_text).run(&request).unwrap().text, "a page");
    for options in [
        script("cat", &[]),
        script(r#"cat - "$1""#, &["{prompt_file}"]),
        script(r#"printf %s "$2""#, &["{file}", "{prompt}"]),
    ] {
        assert_eq!(open(options).run(&request).unwrap().text, "a page\n\nSum up.");
    }
}

#[test]
fn reports_how_a_program_failed() {
    for (text, kind, expected) in [
        ("echo half; printf '1\n2\n3\n4\n' >&2; exit 3", PluginFailed, "status 3: 2; 3; 4"),
        ("exit 75", Unavailable, "`sh` is busy"),
        ("kill -9 $$", PluginFailed, "SIGKILL"),
        ("printf '%200000s\\n' cut >&2; echo last >&2; false", PluginFailed, "status 1: last"),
        ("while :; do printf '%65536s' x; done", TooLarge, "the limit is 16777216"),
    ] {
        let error = open(script(text, &[])).run(&describe("")).unwrap_err();
        assert!(error.kind == kind && error.message.contains(expected), "{text}: {error:?}");
    }
    let error = open(script("", &["{prompt}"])).run(&describe(&"a".repeat(4 << 20))).unwrap_err();
    assert!(error.hint.unwrap().contains("{prompt_file}"));
}

#[test]
fn no_process_outlives_the_answer_the_deadline_or_a_cancel() {
    let leaving_one = |fifo: &Path, then: &str| {
        let text = format!(r#"exec 3>"$1"; (sleep 30; echo alive >&3) & {then}"#);
        open(script(&text, &[fifo.to_str().unwrap()]))
    };
    leaves_no_process(|fifo| {
        assert_eq!(leaving_one(fifo, "echo done").run(&describe("")).unwrap().text, "done");
    });
    leaves_no_process(|fifo| {
        let harness = leaving_one(fifo, "wait").timeout(Duration::from_secs(2));
        assert_eq!(harness.run(&describe("")).unwrap_err().kind, Timeout);
    });
    leaves_no_process(|fifo| {
        let harness = leaving_one(fifo, r#": >"$1.started"; wait"#);
        thread::scope(|scope| {
            let call = scope.spawn(|| harness.run(&describe("")));
            while !fifo.with_extension("started").exists() {
                thread::sleep(Duration::from_millis(5));
            }
            harness.cancel();
            assert_eq!(call.join().unwrap().unwrap_err().kind, Cancelled);
        });
    });
}

#[test]
fn options_decide_the_limits() {
    let whisper = open(json!({"command": ["w", "{file}"], "tasks": ["transcribe"]}));
    assert_eq!(whisper.limits(Task::Describe, None).unwrap_err().kind, Unsupported);
    let limits = whisper.limits(Task::Transcribe, None).unwrap();
    assert!(limits.pcm_audio_only && limits.accepts == ["audio/wav"]);

    let reader = open(json!({"command": ["r", "{file}"], "accepts": ["Image/PNG"]}));
    assert_eq!(reader.limits(Task::Transcribe, None).unwrap_err().kind, Unsupported);
    let limits = reader.limits(Task::Extract, None).unwrap();
    assert!(limits.max_images == 1 && limits.accepts == ["image/png"]);
    assert_eq!(limits.max_text_chars, Some(0));
}

#[test]
fn says_what_to_configure_or_install() {
    let unconfigured = open(json!({})).run(&describe("")).unwrap_err();
    assert!(unconfigured.hint.unwrap().contains("[providers.command.options]"));
    let missing = open(json!({"command": ["no-such-program"]})).ready(None).unwrap_err();
    assert_eq!(missing.message, "`no-such-program` is not on PATH");
    assert!(open(script("", &[])).ready(None).unwrap().ends_with("/sh"));
}
