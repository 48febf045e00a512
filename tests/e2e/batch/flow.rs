//! How calls overlap, and when a run stops.

use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use super::{extract, reader, reading, sources};
use crate::{
    providers::mock::{self, User},
    support::{running::wait_until, server::Server},
};

#[test]
fn calls_overlap_up_to_the_lower_of_jobs_and_the_providers_limit() {
    for (jobs, limit, expected) in [("4", 64, 4), ("16", 3, 3)] {
        let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let (seen, full_house) = (most.clone(), Barrier::new(expected));
        let server = Server::start(move |request| {
            seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
            full_house.wait();
            open.fetch_sub(1, SeqCst);
            reading(request)
        });
        let limit = format!("[providers.p]\nmax_concurrency = {limit}");
        let user =
            User::with(&mock::provider("p", "openai", &server).replace("[providers.p]", &limit));
        user.many(24);
        user.run(&extract(&["--jobs", jobs])).ok();
        assert_eq!(most.load(SeqCst), expected);
    }
}

#[test]
fn a_slow_input_holds_up_neither_the_others_nor_their_order() {
    let answered = AtomicUsize::new(0);
    let server = Server::start(move |request| {
        if request.index == 0 {
            wait_until(|| answered.load(SeqCst) == 39);
        }
        answered.fetch_add(1, SeqCst);
        reading(request)
    });
    let user = User::of("openai", &server);
    user.many(40);
    let run = user.run(&extract(&["--jobs", "2", "--no-evidence"])).ok();
    assert!(sources(&run).is_sorted() && sources(&run).len() == 40);
    // No bar in a pipe.
    assert_eq!(run.stderr, "40 succeeded (0 cached), 0 failed; 400 tokens in, 80 out\n");
}

#[test]
fn requests_per_minute_spaces_calls_without_using_up_their_deadline() {
    let server = reader();
    let paced = "[providers.p]\nrequests_per_minute = 120\ntimeout_s = 2";
    let user = User::with(&mock::provider("p", "openai", &server).replace("[providers.p]", paced));
    user.many(7);
    let started = Instant::now();
    user.run(&extract(&[])).ok();
    // A lower bound, which no slow machine can break.
    assert!(started.elapsed() >= Duration::from_secs(3));
}

#[test]
fn a_route_that_is_out_stops_the_run_and_the_same_command_goes_on() {
    let server = Server::start(|request| match request.index {
        5 => mock::failure(401, "the key has expired"),
        _ => reading(request),
    });
    let user = User::of("openai", &server);
    user.many(30);
    let args = extract(&["--jobs", "1", "--output", "out.csv"]);
    let run = user.run(&args).exits(1).says(&["stopped", "TEST_KEY", "the same command again"]);
    assert_eq!(server.requests().len(), 6);
    assert!(!user.0.path("out.csv").exists() && run.stderr.lines().count() < 9, "{run:#?}");

    user.run(&args).ok().says(&["30 succeeded (5 cached)"]);
    assert_eq!(server.requests().len(), 31);
}

#[test]
fn a_stopped_stream_still_has_a_record_for_every_input() {
    let server = Server::start(|_| mock::failure(401, "no"));
    let user = User::of("openai", &server);
    user.many(50);
    let run = user.run(&extract(&["--jobs", "1"])).exits(1).says(&["50 auth"]);
    assert_eq!((run.records().len(), server.requests().len()), (50, 1));
    assert!(run.stderr.lines().count() < 9, "{run:#?}");
}
