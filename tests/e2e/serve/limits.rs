//! What the server takes on, and how requests and the server itself end.

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use super::{ECHO, Held, Reply, Served, Upload, picture};
use crate::support::running::wait_until;

const CHUNKED: [(&str, &str); 3] =
    [Upload::TYPE, ("content-length", ""), ("transfer-encoding", "chunked")];

#[test]
fn an_upload_over_the_limit_is_refused_whether_or_not_it_says_its_size() {
    let served = Served::start(&format!("{ECHO}server.max_upload_bytes = 4096"));
    served.post("inspect", picture(32)).ok();
    for route in ["/v1/read", "/v1/understand", "/mcp"] {
        let unsent = [Upload::TYPE, ("content-length", "4097")];
        served.send(&format!("POST {route}"), &unsent, b"").fails(413, "too_large", &["4 KiB"]);
    }
    let body = Upload::default().file("a.txt", [b'a'; 4096]).bytes();
    let chunk = [format!("{:x}\r\n", body.len()).as_bytes(), &body].concat();
    served.send("POST /v1/read", &CHUNKED, &chunk).fails(413, "too_large", &["4 KiB"]);
    // A caller that reads only when it has sent all still gets the answer.
    let large = Upload::default().file("a.txt", vec![b'a'; 32 << 20]);
    served.post("read", large).fails(413, "too_large", &["4 KiB"]);
}

#[test]
fn what_a_form_would_keep_in_memory_is_bounded() {
    let served = Served::start(ECHO);
    let many = (0..257).fold(Upload::default(), |upload, _| upload.file("a.txt", "a"));
    served.post("read", many).fails(413, "too_large", &["256 inputs"]);
    let wordy = picture(32).with("prompt", &"a".repeat(33 << 20));
    served.post("describe", wordy).fails(413, "too_large", &["32 MiB"]);
    let endless = [Upload::TYPE, ("content-length", "500000000")];
    served.send("POST /v1/read", &endless, &vec![b'a'; 3 << 20]).fails(400, "config", &["no part"]);
}

#[test]
fn beyond_the_queue_the_answer_is_503_and_those_in_it_are_served() {
    let held = Held::new();
    let served = Served::start(&held.config("server = {max_requests = 1, max_queue = 1}"));
    // Lines are sent after their route has returned, and must keep their place meanwhile.
    let in_work = served.begin("describe", picture(32).with("per_page", "true"));
    held.wait_for_calls(1);
    let queued = served.begin("describe", picture(33));
    served.wait_for_metric("requests_waiting 1");

    for route in ["/v1/describe", "/v1/understand", "/mcp"] {
        let reply = served.send(&format!("POST {route}"), &[("content-length", "9")], b"");
        reply.fails(503, "unavailable", &["busy"]);
        assert_eq!(reply.header("retry-after"), Some("1"));
    }
    served.get("/healthz").ok();
    assert_eq!(held.server.requests().len(), 1);
    held.answer();
    assert_eq!(Reply::read(in_work).lines()[0]["text"], "HELD");
    assert_eq!(Reply::read(queued).ok()["text"], "HELD");
    served.post("describe", picture(34)).ok();
}

#[test]
fn a_slow_sender_times_out() {
    let served = Served::start(&format!("{ECHO}server.idle_timeout_s = 1"));
    let mut in_its_head = TcpStream::connect(&served.address).unwrap();
    in_its_head.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    in_its_head.write_all(b"POST /v1/read HTTP/1.1\r\n").unwrap();
    let promise = [Upload::TYPE, ("content-length", "100000")];
    let stalled = ["/v1/read", "/v1/understand", "/mcp"]
        .map(|route| served.open(&format!("POST {route}"), &promise, b"-"));
    let dripping = served.open("POST /v1/read", &promise, b"");
    let mut tap = dripping.try_clone().unwrap();
    thread::spawn(move || {
        while tap.write_all(b"-").is_ok() {
            thread::sleep(Duration::from_millis(100));
        }
    });

    for stream in stalled.into_iter().chain([dripping]) {
        Reply::read(stream).fails(408, "timeout", &["body"]);
    }
    assert_eq!(in_its_head.read(&mut [0]).unwrap(), 0);
    served.wait_for_metric("requests_waiting 0");
}

#[test]
fn a_caller_that_takes_no_answer_loses_its_place() {
    let reply = "a".repeat(200_000);
    let config =
        format!("{ECHO}server.idle_timeout_s = 1\nproviders.echo.options.replies = ['{reply}']");
    let served = Served::start(&config);
    // Far more than the buffers of a connection hold.
    let many = (0..200).fold(Upload::default(), |upload, _| upload.file("a.txt", "a"));
    let mut unread = served.begin("describe", many);
    unread.read_exact(&mut [0]).unwrap();
    served.wait_for_metric("requests_in_work 0");
    let mut rest = Vec::new();
    let _ = unread.read_to_end(&mut rest);
    assert!(!rest.ends_with(b"\r\n0\r\n\r\n"), "a part of the answer must not pass for all of it");
}

#[test]
fn a_caller_who_hangs_up_cancels_its_own_work_and_no_other() {
    let held = Held::new();
    let served = Served::start(&held.config(""));
    let leaving =
        [picture(32), picture(33).with("per_page", "true")].map(|it| served.begin("describe", it));
    let staying = served.begin("describe", picture(34));
    held.wait_for_calls(3);
    // This one waits for the answer to the same question of one who leaves.
    let twin = served.begin("describe", picture(32));
    served.wait_for_metric("requests_in_work 4");

    drop(leaving);
    held.wait_for_abandoned(2);
    served.wait_for_metric("requests_in_work 2");
    served.wait_for_metric(r#"requests_total{route="/v1/describe",status="499"} 1"#);
    held.answer();
    for stream in [staying, twin] {
        assert_eq!(Reply::read(stream).ok()["text"], "HELD");
    }
}

#[test]
fn sigterm_finishes_what_has_started() {
    let held = Held::new();
    let mut served =
        Served::start(&held.config("server = {max_requests = 1, idle_timeout_s = 999}"));
    let _idle = TcpStream::connect(&served.address).unwrap();
    let started = [32, 33].map(|width| served.begin("describe", picture(width)));
    held.wait_for_calls(1);
    served.wait_for_metric("requests_waiting 1");

    served.terminate();
    wait_until(|| served.log().contains("finishing"));
    held.answer();
    for stream in started {
        assert_eq!(Reply::read(stream).ok()["text"], "HELD");
    }
    wait_until(|| served.process.try_wait().unwrap().is_some());
    assert_eq!(served.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_second_signal_ends_it_at_once() {
    let held = Held::new();
    let mut served = Served::start(&held.config(""));
    let _never_answered = served.begin("describe", picture(32));
    held.wait_for_calls(1);
    served.terminate();
    wait_until(|| served.log().contains("finishing"));
    served.terminate();
    assert_eq!(served.process.wait().unwrap().code(), Some(130));
}
