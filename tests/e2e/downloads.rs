//! The download service, as a plugin uses it.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    sync::{Arc, Barrier},
    thread,
    time::Duration,
};

use sha2::{Digest, Sha256};

use crate::support::{
    Home, Run, pictures,
    running::{Running, wait_until},
    server::{Request, Server, response},
};

const ASK: [&str; 4] = ["describe", "a.png", "--provider", "downloader"];
const LENGTH: usize = 300_000;

fn weights() -> Vec<u8> {
    (0..LENGTH).map(|at| (at % 251) as u8).collect()
}

fn sha256() -> String {
    Sha256::digest(weights()).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn home(server: &Server, settings: &str) -> Home {
    home_for(&server.url("/weights"), settings)
}

fn home_for(url: &str, settings: &str) -> Home {
    let home = Home::new();
    home.install("fixture_downloader");
    home.write("a.png", pictures::png(8, 8));
    home.config(format!(
        "[providers.downloader]\n{settings}\n[providers.downloader.options]\n\
         url = '{url}'\nlabel = 'the weights'\nsha256 = '{}'\nbytes = {LENGTH}",
        sha256(),
    ));
    home
}

fn part_file(home: &Home) -> PathBuf {
    home.root().join(format!(".cache/medialens/models/{}.part", sha256()))
}

/// The file, or the range of it that was asked for.
fn serve(request: &Request) -> Vec<u8> {
    let Some(range) = request.header("range") else { return response(200, &[], weights()) };
    let start: usize = range["bytes=".len()..range.len() - 1].parse().unwrap();
    let range = format!("bytes {start}-{}/{LENGTH}", LENGTH - 1);
    response(206, &[("content-range", &range)], &weights()[start..])
}

fn cut(mut response: Vec<u8>, missing: usize) -> Vec<u8> {
    response.truncate(response.len() - missing);
    response
}

fn ranges(server: &Server) -> Vec<String> {
    server
        .requests()
        .iter()
        .map(|request| request.header("range").unwrap_or("all").into())
        .collect()
}

#[track_caller]
fn has_the_file(run: Run) -> Run {
    let run = run.ok();
    assert!(fs::read(run.stdout.trim()).unwrap() == weights());
    run
}

#[test]
fn a_file_is_announced_and_fetched_once() {
    for settings in ["", "isolate = true"] {
        let server = Server::start(serve);
        let home = home(&server, settings);
        has_the_file(home.run(&ASK)).says(&["downloading the weights (293.0 KiB)"]);
        assert!(!has_the_file(home.run(&ASK)).stderr.contains("downloading the weights"));
        assert_eq!(ranges(&server), ["all"]);
    }
}

#[test]
fn a_broken_transfer_resumes_through_a_redirect_to_a_cdn() {
    let cdn = Server::start(|request| cut(serve(request), 200_000 - request.index * 100_000));
    let location = cdn.url("/signed");
    let hub = Server::start(move |_| response(302, &[("location", &location)], ""));
    has_the_file(home(&hub, "").run(&ASK));
    assert_eq!(ranges(&cdn), ["all", "bytes=100000-", "bytes=200000-"]);
}

#[test]
fn a_killed_download_goes_on_where_it_was() {
    let server = Server::raw(|request, stream| {
        let missing = if request.index == 0 { 50_000 } else { 0 };
        stream.write_all(&cut(serve(request), missing)).unwrap();
        // Keeps the connection open until the other side closes it.
        let _ = stream.peek(&mut [0]);
    });
    let home = home(&server, "");
    let running = Running::start(&mut home.command(&ASK));
    wait_until(|| fs::metadata(part_file(&home)).is_ok_and(|part| part.len() == 250_000));
    running.kill();
    has_the_file(home.run(&ASK));
    assert_eq!(ranges(&server), ["all", "bytes=250000-"]);
}

#[test]
fn a_damaged_part_or_a_server_without_ranges_means_starting_over() {
    let whole = |_: &Request| response(200, &[], weights());
    for (server, requests) in [(Server::start(serve), 2), (Server::start(whole), 1)] {
        let home = home(&server, "");
        home.write(part_file(&home), [0xff; 1000]);
        has_the_file(home.run(&ASK));
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn a_bad_download_is_never_used_and_not_fetched_again_for_every_input() {
    let cases = [
        (response(200, &[], vec![0; LENGTH]), "SHA-256"),
        (response(200, &[], vec![0; LENGTH + 1]), "longer than"),
        (response(404, &[], ""), "404"),
    ];
    for (bad, cause) in cases {
        let server = Server::start(
            move |request| if request.index == 0 { bad.clone() } else { serve(request) },
        );
        let home = home(&server, "");
        let run = home.run(&[&ASK[..], &["a.png", "a.png"]].concat()).exits(1);
        run.says(&["the weights", cause, "3 unavailable"]);
        has_the_file(home.run(&ASK));
        assert_eq!(ranges(&server), ["all", "all"]);
    }
}

#[test]
fn two_processes_share_one_download() {
    let gate = Arc::new(Barrier::new(2));
    let held = gate.clone();
    let server = Server::start(move |request| {
        held.wait();
        serve(request)
    });
    let home = home(&server, "");
    let first = Running::start(&mut home.command(&ASK));
    wait_until(|| server.requests().len() == 1);
    let mut second = Running::start(&mut home.command(&ASK));
    second.wait_for_line("waiting for another download");
    gate.wait();
    has_the_file(first.finish());
    has_the_file(second.finish());
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn the_deadline_waits_for_a_download() {
    let server = Server::start(|request| {
        thread::sleep(Duration::from_secs(3));
        serve(request)
    });
    has_the_file(home(&server, "timeout_s = 2").run(&ASK));
}

#[test]
fn ctrl_c_ends_a_download() {
    let server = Server::raw(|_, stream| drop(stream.peek(&mut [0])));
    let home = home(&server, "");
    let running = Running::start(&mut home.command(&ASK));
    wait_until(|| server.requests().len() == 1);
    assert!(!running.interrupt().exits(130).stderr.contains("abandoning"));
}

const COMMIT: &str = "/team/model/resolve/0123456789012345678901234567890123456789/weights";
const MAIN: &str = "/team/model/resolve/main/weights";

/// Asks `server` for a pinned file, as a user who has a token for `hub`.
fn from_hub(server: &Server, hub: &str) -> Run {
    let home = home_for(&server.url(COMMIT), "");
    let mut command = home.command(&ASK);
    Run::of(command.env_remove("HF_HUB_OFFLINE").env("HF_ENDPOINT", hub).env("HF_TOKEN", "hf_abc"))
}

#[test]
fn main_stands_in_for_a_missing_commit_only_while_its_hash_is_the_same() {
    for (on_main, status) in [(weights(), 0), (vec![0; LENGTH], 1)] {
        let hub = Server::start(move |request| match &*request.path {
            MAIN => response(200, &[], &on_main),
            _ => response(404, &[], ""),
        });
        let run = from_hub(&hub, &hub.url("")).exits(status);
        assert_eq!(run.stderr.contains("on `main`: its SHA-256 is not"), status == 1, "{run:?}");
        assert_eq!(Vec::from_iter(hub.requests().into_iter().map(|it| it.path)), [COMMIT, MAIN]);
    }
}

#[test]
fn the_token_goes_to_the_hub_and_nowhere_else() {
    let cdn = Server::start(serve);
    let location = cdn.url("/signed");
    let hub = Server::start(move |_| response(302, &[("location", &location)], ""));
    from_hub(&hub, &hub.url("/")).ok();
    from_hub(&cdn, &hub.url("/")).ok();
    assert_eq!(hub.requests()[0].header("authorization"), Some("Bearer hf_abc"));
    assert!(cdn.requests().iter().all(|request| request.header("authorization").is_none()));
}

#[test]
fn the_saved_token_is_sent_unless_it_is_switched_off_and_an_expired_one_is_done_without() {
    let hub = Server::start(|request| match request.header("authorization") {
        Some("Bearer hf_expired") => response(401, &[], ""),
        _ => serve(request),
    });
    let usual = ".cache/huggingface/token";
    for (file, token, variable, sent) in [
        (usual, "hf_saved", ("UNRELATED", ""), Some("Bearer hf_saved")),
        ("hf/token", "hf_saved", ("HF_HOME", "~/hf"), Some("Bearer hf_saved")),
        ("mine", "hf_saved", ("HF_TOKEN_PATH", "~/mine"), Some("Bearer hf_saved")),
        (usual, "hf_saved", ("HF_TOKEN", "hf_set"), Some("Bearer hf_set")),
        (usual, "hf_saved", ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), None),
        (usual, "hf_saved", ("HF_ENDPOINT", &*hub.url("/another")), None),
        (usual, "hf_expired", ("UNRELATED", ""), None),
    ] {
        let home = home_for(&hub.url(COMMIT), "");
        home.write(home.root().join(file), format!("{token}\n"));
        let mut command = home.command(&ASK);
        command.env_remove("HF_HUB_OFFLINE").env("HF_ENDPOINT", hub.url("")).envs([variable]);
        Run::of(&mut command).ok();
        assert_eq!(hub.requests().pop().unwrap().header("authorization"), sent, "{variable:?}");
    }
}

#[test]
fn the_hubs_rate_limit_is_waited_for_unless_that_would_take_too_long() {
    let limited = |header: (&'static str, &'static str)| {
        let hub = Server::start(move |request| match request.index {
            0 => response(429, &[header], ""),
            _ => serve(request),
        });
        from_hub(&hub, &hub.url(""))
    };
    limited(("ratelimit", "\"resolvers\";r=0;t=1")).ok().says(&["waiting 1 s"]);
    limited(("retry-after", "3600")).exits(1).says(&["429", "try again in 3600 s"]);
}
