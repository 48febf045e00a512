//! Files, pipes and URLs that the user names, and the types that are found in them.

use std::{
    ffi::OsStr,
    fs::File,
    io::{Read, Write},
    os::unix::ffi::OsStrExt,
    thread,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;

use crate::support::{
    Home, Run,
    pictures::{jpeg, png},
    server::{Server, response},
};

fn inspect(home: &Home, input: &str) -> Value {
    home.run(&["inspect", "--json", input]).json()
}

/// Asserts that a record is a failure of this kind, whose message holds each of `words`.
#[track_caller]
pub fn assert_fails(record: &Value, kind: &str, words: &[&str]) {
    assert_eq!(record["error"]["kind"], kind, "{record}");
    let message = record["error"]["message"].as_str().unwrap();
    assert!(words.iter().all(|word| message.contains(word)), "expected {words:?} in {record}");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_jpeg_named_or_served_as_png_is_sent_as_jpeg() {
    let home = Home::new();
    home.write("a.png", jpeg(8, 8));
    let server = Server::start(|_| response(200, &[("content-type", "image/png")], jpeg(8, 8)));
    for input in ["a.png", &server.url("/a.png")] {
        let report = home.run(&["describe", "--provider", "echo", input]).ok().json();
        assert_eq!(report["parts"][0]["mime"], "image/jpeg");
    }
}

#[test]
fn an_error_page_or_an_empty_file_reaches_no_provider() {
    let home = Home::new();
    let cases = [("<!DOCTYPE html><p>Sign in", "unsupported", "HTML"), ("", "corrupt", "empty")];
    for (content, kind, word) in cases {
        home.write("a.png", content);
        let record =
            home.run(&["describe", "--provider", "echo", "--json", "a.png"]).exits(1).json();
        assert_fails(&record, kind, &["a.png", word]);
        assert_eq!(record["attempts"], Value::Array(Vec::new()));
    }
}

#[test]
fn every_way_to_name_an_input_gives_the_same_picture() {
    let (home, picture) = (Home::new(), png(6, 4));
    let file_url =
        format!("FILE://{}", home.write("a b.png", &picture).display()).replace(' ', "%20");
    let data_url = format!("data:image/jpeg;base64,{}", STANDARD.encode(&picture));
    home.write("data:a", &picture);
    home.write("Shot 9.41\u{202f}PM.png", &picture);
    let odd_name = OsStr::from_bytes(b"caf\xe9.png");
    home.write(odd_name, &picture);

    let mut records = [&*file_url, &data_url, "data:a", "Shot 9.41 PM.png"]
        .map(|input| inspect(&home, input))
        .to_vec();
    records.push(Run::of(home.command(&["inspect", "--json"]).arg(odd_name)).json());
    records.extend(
        ["-", "/dev/stdin"]
            .map(|pipe| home.run_with_stdin(&["inspect", "--json", pipe], &picture).json()),
    );
    for record in &records {
        assert_eq!(
            (&record["mime"], &record["bytes"]),
            (&"image/png".into(), &picture.len().into()),
            "{record}"
        );
    }
    assert_eq!(records[1]["source"], "data:image/jpeg;base64,…");
}

#[test]
fn the_exact_name_wins_over_a_look_alike() {
    let home = Home::new();
    home.write("9\u{202f}PM.png", png(6, 4));
    home.write("9 PM.png", png(2, 2));
    assert_eq!(inspect(&home, "9 PM.png")["width"], 2);
}

#[test]
fn a_huge_file_is_refused_by_its_size() {
    let home = Home::new();
    let path = home.write("a.png", png(2, 2));
    File::options().write(true).open(path).unwrap().set_len(8 << 30).unwrap();
    assert_fails(
        &inspect(&home, "a.png"),
        "too_large",
        &["8 GiB", "100 MiB", "limits.max_image_bytes"],
    );
}

#[test]
fn a_server_needs_no_type_no_extension_and_no_length() {
    let server = Server::start(|request| match (request.header("user-agent"), &*request.path) {
        (None, _) => response(403, &[], ""),
        (_, "/img?id=4") => response(200, &[("content-type", "binary/octet-stream")], png(6, 4)),
        (_, "/packed") => response(200, &[("content-encoding", "gzip")], gzip(&png(6, 4))),
        _ => [&b"HTTP/1.1 200 OK\r\n\r\n"[..], &png(6, 4)].concat(),
    });
    let home = Home::new();
    for url in ["/img?id=4", "/packed", "/unmeasured"].map(|path| server.url(path)) {
        assert_eq!(inspect(&home, &url)["mime"], "image/png", "{url}");
    }
    inspect(home.config("fetch.user_agent = 'bot/2'"), &server.url("/"));
    assert_eq!(server.requests()[3].header("user-agent"), Some("bot/2"));
}

#[test]
fn no_response_gets_past_the_size_limit() {
    let server = Server::raw(|request, stream| match &*request.path {
        // No body follows, so only the header can have caused a refusal.
        "/declared" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 5000000\r\n\r\n").unwrap();
            drop(stream.read(&mut [0]));
        }
        "/bomb" => {
            let bomb = gzip(&vec![0; 64 << 20]);
            assert!(bomb.len() < 1 << 20);
            drop(stream.write_all(&response(200, &[("content-encoding", "gzip")], bomb)));
        }
        "/understated" => {
            let head =
                b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\ntransfer-encoding: chunked\r\n\r\n";
            stream.write_all(head).unwrap();
            while stream.write_all(&[b"1000\r\n", &[1; 4096][..], b"\r\n"].concat()).is_ok() {}
        }
        _ => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            while stream.write_all(&[1; 4096]).is_ok() {}
        }
    });
    let home = Home::new();
    home.config("fetch.max_bytes = 1048576");
    for path in ["/declared", "/bomb", "/understated", "/endless"] {
        assert_fails(
            &inspect(&home, &server.url(path)),
            "too_large",
            &["1 MiB", "fetch.max_bytes"],
        );
    }
}

#[test]
fn a_body_shorter_than_declared_is_an_error() {
    let server = Server::start(|_| {
        [&b"HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n"[..], &png(2, 2)].concat()
    });
    assert_fails(&inspect(&Home::new(), &server.url("/a.png")), "fetch_failed", &["broke off"]);
}

#[test]
fn the_deadline_covers_a_slow_drip() {
    let server = Server::raw(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(b"x").is_ok() {
            thread::sleep(Duration::from_millis(20));
        }
    });
    let record = inspect(Home::new().config("fetch.timeout_s = 0.3"), &server.url("/"));
    assert_fails(&record, "timeout", &["0.3 s", "fetch.timeout_s"]);
}

#[test]
fn five_redirects_are_followed_and_no_more() {
    let server = Server::start(|request| match request.path[1..].parse::<u8>() {
        Ok(0) => response(200, &[], png(2, 2)),
        Ok(left) => response(302, &[("location", &(left - 1).to_string())], ""),
        Err(_) => response(301, &[("location", &request.path)], ""),
    });
    let home = Home::new();
    assert_eq!(inspect(&home, &server.url("/5"))["status"], "ok");
    for path in ["/6", "/loop"] {
        assert_fails(&inspect(&home, &server.url(path)), "fetch_failed", &["too many redirects"]);
    }
}

#[test]
fn a_redirect_to_another_host_is_guarded_and_carries_no_credentials() {
    let home = Home::new();
    let file = format!("file://{}", home.write("a.png", png(2, 2)).display());
    let target = Server::start(|_| response(200, &[], png(2, 2)));
    let elsewhere = target.url("/").replace("127.0.0.1", "localhost");
    let server = Server::start(move |request| {
        response(302, &[("location", if request.path == "/file" { &file } else { &elsewhere })], "")
    });
    let url = server.url("/").replace("//", "//me:pw@");
    assert_fails(&inspect(&home, &url), "denied", &["localhost", "fetch.allowed_hosts"]);
    assert_fails(&inspect(&home, &server.url("/file")), "denied", &["only http and https"]);
    assert!(target.requests().is_empty());

    assert_eq!(inspect(home.config("fetch.allowed_hosts = ['localhost']"), &url)["status"], "ok");
    assert_eq!(server.requests()[0].header("authorization"), Some("Basic bWU6cHc="));
    assert_eq!(target.requests()[0].header("authorization"), None);
}

#[test]
fn an_http_error_gives_its_status_and_no_secret() {
    let server = Server::start(|_| response(404, &[], "gone"));
    let url = server.url("/a.png?id=private&token=hunter2").replace("//", "//me:hunter2@");
    let home = Home::new();
    for args in [&["describe", "--provider", "echo", "-vv"][..], &["inspect", "-vv"]] {
        let run = home.run(&[args, &[&url]].concat()).exits(1).says(&["/a.png", "404"]);
        assert!(!run.stderr.contains("private") && !run.stderr.contains("hunter2"), "{run:#?}");
    }
    let record = inspect(&home, &url);
    assert!(!record.to_string().contains("hunter2"), "{record}");
    assert!(!record["error"].to_string().contains("private"), "{record}");
}

#[test]
fn allowed_types_are_judged_on_the_bytes() {
    let server = Server::start(|_| response(200, &[("content-type", "image/png")], jpeg(8, 8)));
    let (home, url) = (Home::new(), server.url("/a.png"));
    let record = inspect(home.config("fetch.allowed_types = ['image/png']"), &url);
    assert_fails(&record, "denied", &["image/jpeg", "fetch.allowed_types"]);
    assert_eq!(inspect(home.config("fetch.allowed_types = ['image/*']"), &url)["status"], "ok");
}
