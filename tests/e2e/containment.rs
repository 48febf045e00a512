//! What a misbehaving plugin costs, in process and isolated.

use image::{ImageFormat, RgbImage};
use serde_json::Value;

use crate::support::{Home, Run, pictures, running::Running};

const BATCH: [&str; 7] = ["describe", "in", "--provider", "unruly", "--json", "--jobs", "1"];

/// Three inputs, of which only the second is large enough to set the fault off.
fn home(fault: &str, settings: &str) -> Home {
    let home = Home::new();
    home.install("fixture_unruly");
    home.config(format!(
        "[providers.unruly]\noptions.fault = '{fault}'\noptions.min_bytes = 5000\n{settings}"
    ));
    let mut random = fastrand::Rng::with_seed(1);
    let noise = RgbImage::from_fn(200, 200, |_, _| [0; 3].map(|_| random.u8(..)).into());
    home.write("in/1.png", pictures::png(8, 8));
    home.write("in/2.png", pictures::encode(noise, ImageFormat::Png));
    // A larger picture is ready later, so this one is asked for after the fault.
    home.write("in/3.png", pictures::encode(RgbImage::new(300, 300), ImageFormat::Png));
    home
}

fn outcome(record: &Value) -> &str {
    record["error"]["kind"].as_str().or(record["text"].as_str()).unwrap()
}

#[track_caller]
fn costs_one_record(fault: &str, settings: &str, kind: &str) -> Run {
    let run = home(fault, settings).run(&BATCH).exits(1);
    let records = run.records();
    assert_eq!(
        Vec::from_iter(records.iter().map(outcome)),
        ["behaved", kind, "behaved"],
        "{run:#?}"
    );
    run
}

#[test]
fn a_panic_or_garbage_costs_one_record_anywhere() {
    for settings in ["", "isolate = true"] {
        let run =
            costs_one_record("panic", settings, "plugin_failed").says(&["panicked: on request"]);
        assert_eq!(run.stderr.matches("panicked").count(), 1);
        costs_one_record("garbage", settings, "plugin_failed").says(&["malformed message"]);
    }
}

#[test]
fn an_isolated_crash_costs_one_record() {
    for (fault, ending) in [("segfault", "SIGSEGV"), ("abort", "SIGABRT"), ("exit", "status: 0")] {
        costs_one_record(fault, "isolate = true", "plugin_failed").says(&["in/2.png", ending]);
    }
}

#[test]
fn isolated_runaway_memory_costs_one_record() {
    let settings = "isolate = true\nmax_memory_bytes = 134217728";
    costs_one_record("eat_memory", settings, "plugin_failed").says(&["128 MiB"]);
}

#[test]
fn an_isolated_endless_loop_costs_one_record() {
    costs_one_record("spin", "isolate = true\ntimeout_s = 3", "timeout");
}

#[test]
fn a_call_that_ignores_its_deadline_is_abandoned() {
    costs_one_record("ignore_deadline", "timeout_s = 3", "timeout").says(&["abandoning"]);
}

#[test]
fn a_plugin_that_hangs_before_its_first_call_is_abandoned_once() {
    let run = home("ignore_deadline", "options.during = 'limits'").run(&BATCH).exits(1);
    let records = run.says(&["`limits` did not end"]).records();
    assert_eq!(Vec::from_iter(records.iter().map(outcome)), ["timeout"; 3]);
}

#[test]
fn a_plugin_that_fails_to_close_costs_nothing() {
    for (fault, isolate) in
        [("panic", false), ("ignore_deadline", false), ("abort", true), ("spin", true)]
    {
        let home = home(fault, &format!("isolate = {isolate}\noptions.during = 'close'"));
        assert_eq!(home.run(&BATCH).ok().records().len(), 3);
    }
}

#[test]
fn what_a_plugin_prints_stays_out_of_the_results() {
    for settings in ["", "options.during = 'open'", "isolate = true"] {
        let run = home("print", settings).run(&BATCH).ok().says(&["unruly was here"]);
        assert_eq!(Vec::from_iter(run.records().iter().map(outcome)), ["behaved"; 3]);
    }
    home("read_stdin", "isolate = true").run(&BATCH).ok();
}

#[test]
fn options_that_a_plugin_refuses_are_a_mistake_isolated_or_not() {
    for isolate in [false, true] {
        let home = home("typo", &format!("isolate = {isolate}\noptions.during = 'open'"));
        let run = home.run(&BATCH).exits(2).says(&["plugins.toml:2", "no fault is called `typo`"]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_crash_while_loading_takes_down_no_command_that_does_not_name_the_plugin() {
    let home = home("print", "");
    home.install("fixture_load_crash");
    home.config(
        "routes.image = ['load_crash', 'unruly']\nroutes.audio = ['load_crash']\n\
         [providers.load_crash.options]\nanything = 1",
    );
    let record = home.run(&["describe", "in/1.png", "--json"]).ok().json();
    assert_eq!(
        (outcome(&record), &record["attempts"][0]["outcome"]),
        ("behaved", &"plugin_failed".into())
    );
    for args in [&BATCH[..], &["inspect", "in"], &["prepare", "in"], &["plugin", "list"]] {
        home.run(args).ok();
    }
    assert!(home.run(&["doctor", "-p", "load_crash"]).exits(1).stdout.contains("SIGABRT"));
    home.run(&["transcribe", "in/1.png", "-p", "unruly"]).exits(1).says(&["cannot transcribe"]);
}

#[test]
fn a_stuck_worker_does_not_outlive_a_killed_host() {
    let home = home("spin", "isolate = true");
    let mut running = Running::start(&mut home.command(&BATCH));
    running.wait_for_line("spinning");
    // The worker holds the host's stderr, so this returns only once it has gone.
    assert_eq!(running.kill().status, None);
}

#[test]
fn ctrl_c_ends_a_run_whose_plugin_is_stuck() {
    for settings in ["", "options.during = 'open'", "isolate = true"] {
        let home = home("spin", settings);
        let mut running = Running::start(&mut home.command(&BATCH));
        running.wait_for_line("spinning");
        running.interrupt().exits(130);
    }
}

#[test]
fn a_file_that_hangs_its_decoder_costs_one_record() {
    let home = home("print", "");
    let svg = |content: &str| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='900' height='900'>{content}</svg>")
    };
    let filter = "<filter id='f'><feTurbulence baseFrequency='0.1' numOctaves='8'/></filter>";
    let layers = "<rect width='900' height='900' filter='url(#f)'/>".repeat(5000);
    home.write("a.svg", svg(&format!("{filter}{layers}")));
    home.write("b.svg", svg("<rect width='9' height='9'/>"));
    let run = home.run(&["prepare", "a.svg", "b.svg", "--jobs", "1", "--timeout", "5", "--json"]);
    let records = run.exits(1).says(&["a.svg: not decoded within 5 s"]).records();
    assert_eq!((outcome(&records[0]), &records[1]["status"]), ("timeout", &"ok".into()));
}
