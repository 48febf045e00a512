//! Kills, Ctrl-C, closed pipes and full disks.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    sync::{Arc, Once},
    thread,
    time::Duration,
};

use super::{extract, question, reader, reading};
use crate::{
    providers::mock::User,
    support::{
        Run,
        running::{Running, wait_until},
        server::Server,
    },
};

#[test]
fn a_run_killed_at_random_moments_ends_like_one_that_was_not() {
    const FILES: usize = 150;
    const JOBS: usize = 4;
    let server = Server::start(|request| {
        thread::sleep(Duration::from_millis(request.index as u64 * 7 % 11));
        reading(request)
    });
    let args = extract(&["--jobs", "4", "--output", "out.csv", "--no-evidence"]);
    let undisturbed = User::of("openai", &server);
    undisturbed.many(FILES as u32);
    undisturbed.run(&args).ok();
    let expected = fs::read_to_string(undisturbed.0.path("out.csv")).unwrap();

    for seed in [1, 2] {
        let (user, mut random) = (User::of("openai", &server), fastrand::Rng::with_seed(seed));
        user.many(FILES as u32);
        let (output, earlier) = (user.0.write("out.csv", "old"), server.requests().len());
        for run in 0..8 {
            let goal = server.requests().len() + random.usize(..16);
            // The key tells the runs apart.
            let mut running =
                Running::start(user.command(&args).env("TEST_KEY", format!("run-{run}")));
            wait_until(|| {
                server.requests().len() >= goal || running.0.try_wait().unwrap().is_some()
            });
            thread::sleep(Duration::from_micros(random.u64(..10_000)));
            let stderr = running.kill().stderr;
            assert!(stderr.lines().all(|it| !it.contains("warning") || it.contains("kept-1.csv")));
            let now = fs::read_to_string(&output).unwrap();
            assert!(now == "old" || now == expected, "seed {seed}: {now}");
        }
        user.run(&args).ok();
        assert_eq!(fs::read_to_string(&output).unwrap(), expected, "seed {seed}");

        let (mut asked_later, mut wasted) = (HashSet::new(), HashMap::<_, usize>::new());
        for request in server.requests()[earlier..].iter().rev() {
            let run = request.header("authorization").unwrap().to_owned();
            *wasted.entry(run).or_default() += usize::from(!asked_later.insert(question(request)));
        }
        assert_eq!(asked_later.len(), FILES);
        assert!(wasted.values().all(|&calls| calls <= JOBS), "seed {seed}: {wasted:?}");
    }
}

#[test]
fn ctrl_c_keeps_what_is_done_and_leaves_the_output_alone() {
    let server = Server::raw(|request, stream| match request.index {
        5 | 6 => drop(stream.peek(&mut [0])),
        _ => drop(stream.write_all(&reading(request))),
    });
    let user = User::of("openai", &server);
    user.many(20);
    let (args, output) = (extract(&["-j", "2", "-o", "out.csv"]), user.0.write("out.csv", "old"));
    let running = Running::start(&mut user.command(&args));
    wait_until(|| server.requests().len() == 7);
    running.interrupt().exits(130).says(&["the same command again"]);
    assert_eq!(fs::read_to_string(output).unwrap(), "old");
    assert_eq!(fs::read_dir(user.0.path("")).unwrap().count(), 3, "nothing is left behind");

    user.run(&args).ok().says(&["20 succeeded (5 cached)"]);
}

#[test]
fn ctrl_c_ends_a_wait_for_more_of_the_list() {
    let server = reader();
    let user = User::of("openai", &server);
    let mut command = user.command(&["describe", "--from", "-", "-p", "p"]);
    let mut running = Running::start(command.stdin(Stdio::piped()));
    let mut list = running.0.stdin.take().unwrap();
    list.write_all(b"a.png\n").unwrap();
    wait_until(|| server.requests().len() == 1);
    running.interrupt().exits(130);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let closed = Arc::new(Once::new());
    let gate = closed.clone();
    let server = Server::start(move |request| {
        if request.index >= 20 {
            gate.wait();
        }
        reading(request)
    });
    let user = User::of("openai", &server);
    user.many(200);
    let mut running =
        Running::start(&mut user.command(&extract(&["--jobs", "1", "--no-evidence"])));
    BufReader::new(running.0.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    closed.call_once(|| {});
    assert_eq!(running.finish().ok().stderr, "");
    assert!(server.requests().len() < 200);
}

#[test]
fn a_disk_that_fills_loses_no_answer_even_if_the_cache_is_on_it() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(100);
    let output = user.0.write("out.csv", "old");
    // No file may grow past a few blocks, and trying is an error and not a signal.
    let plain = user.command(&extract(&["--jobs", "2", "--output", "out.csv"]));
    let mut cramped = Command::new("sh");
    cramped.args(["-c", r#"trap '' XFSZ; ulimit -f 4; exec "$@""#, "sh"]);
    cramped.arg(plain.get_program()).args(plain.get_args()).current_dir(user.0.path(""));
    cramped.env_clear().envs(plain.get_envs().map(|(name, value)| (name, value.unwrap())));

    let run = Run::of(&mut cramped).exits(1).says(&["not being cached", "cannot write", "out.csv"]);
    let answers = run.records().iter().filter(|record| record["status"] == "ok").count();
    assert_eq!((run.records().len(), answers), (100, server.requests().len()));
    assert!(answers < 100);
    assert_eq!(fs::read_to_string(output).unwrap(), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_at_the_very_end_or_under_stdout_is_an_error() {
    let server = reader();
    let user = User::of("openai", &server);
    user.many(3);
    std::os::unix::fs::symlink("/dev/full", user.0.path("out.csv")).unwrap();
    let run = user.run(&extract(&["--output", "out.csv"])).exits(1).says(&["No space left"]);
    assert_eq!(run.records().len(), 3);

    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(user.command(&extract(&[])).stdout(full)).exits(1).says(&["No space left"]);
    assert_eq!(server.requests().len(), 3);
}
