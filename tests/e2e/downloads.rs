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
    let home = Home::new();
    home.install("fixture_downloader");
    home.write("a.png", pictures::png(8, 8));
    home.config(format!(
        "[providers.downloader]\n{settings}\n[providers.downloader.options]\n\
         url = '{}'\nlabel = 'the weights'\nsha256 = '{}'\nbytes = {LENGTH}",
        server.url("/weights"),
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
        assert!(!has_the_file(home.run(&ASK)).stderr.contains("downloading"));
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
