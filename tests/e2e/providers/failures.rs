//! Servers that fail: what is retried, what takes a provider out, and what falls back.

use std::{io::Write, sync::Mutex, time::Instant};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use super::mock::{APIS, User, answer, answering, failure, outcomes, provider};
use crate::support::{
    pictures,
    server::{Server, response},
};

/// A server whose first response is `first`, and which answers properly from then on.
fn failing_once(first: Vec<u8>) -> Server {
    Server::start(move |request| match request.index {
        0 => first.clone(),
        _ => answer(request, "fine"),
    })
}

/// A user whose route is `p`, then `q`.
fn routed(p: String, q: String) -> User {
    User::with(&format!("[routes]\nimage = ['p', 'q']\n{p}{q}"))
}

#[test]
fn each_status_has_its_kind_and_only_passing_faults_are_retried() {
    let rows: [(&[u16], &[&str]); 7] = [
        (&[400], &["unsupported"]),
        (&[401, 403], &["auth"]),
        (&[402], &["quota"]),
        (&[404], &["config"]),
        (&[413], &["too_large"]),
        (&[429], &["rate_limited", "ok"]),
        (&[408, 409, 500, 502, 503, 504, 529], &["unavailable", "ok"]),
    ];
    for api in APIS {
        for (statuses, expected) in rows {
            for &status in statuses {
                let record = User::of(api, &failing_once(failure(status, "the cause"))).describe();
                assert_eq!(outcomes(&record), expected, "{api} {status}");
                assert_eq!(record["attempts"][0]["message"], format!("HTTP {status}: the cause"));
            }
        }
    }
}

#[test]
fn retries_run_out() {
    let server = Server::start(|_| failure(503, "overloaded"));
    let config = provider("p", "gemini", &server).replace("plugin =", "retries = 2\nplugin =");
    assert_eq!(outcomes(&User::with(&config).describe()), ["unavailable"; 3]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_broken_response_is_retried() {
    let page = "<!DOCTYPE html>\n<html><title>502 Bad Gateway</title>\x1b[2J</html>";
    let html = [("content-type", "text/html"), ("retry-after", "0")];
    let mut cut_short = response(200, &[], r#"{"choices": [{"message": {"content": "half"}}]}"#);
    cut_short.truncate(cut_short.len() - 10);
    for first in [response(502, &html, page), response(200, &html, page), cut_short, Vec::new()] {
        let record = User::of("openai", &failing_once(first)).describe();
        assert_eq!(outcomes(&record), ["unavailable", "ok"]);
        assert_eq!(record["text"], "fine");
    }

    let server = Server::start(move |_| response(502, &html, page));
    let run = User::of("openai", &server).run(&["describe", "a.png", "--provider", "p"]);
    assert!(!run.exits(1).says(&["HTTP 502", "Bad Gateway"]).stderr.contains('\x1b'));
}

#[test]
fn a_reset_in_mid_body_is_retried() {
    let server = Server::raw(|request, stream| {
        let whole = answer(request, "fine");
        if request.index > 0 {
            return stream.write_all(&whole).unwrap();
        }
        stream.write_all(&whole[..whole.len() - 20]).unwrap();
        // Closing with no time to linger sends a reset in place of an orderly end.
        let socket = tokio::net::TcpSocket::from_std_stream(stream.try_clone().unwrap());
        socket.set_zero_linger().unwrap();
    });
    let record = User::of("anthropic", &server).describe();
    assert_eq!(outcomes(&record), ["unavailable", "ok"]);
    assert!(record["attempts"][0]["message"].as_str().unwrap().contains("reset"), "{record}");
}

#[test]
fn an_endless_or_inflating_response_is_too_large() {
    let endless = Server::raw(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(&[b' '; 1 << 16]).is_ok() {}
    });
    let mut bomb = GzEncoder::new(Vec::new(), Compression::fast());
    bomb.write_all(&vec![b' '; 64 << 20]).unwrap();
    let inflating =
        failing_once(response(200, &[("content-encoding", "gzip")], bomb.finish().unwrap()));
    for server in [endless, inflating] {
        assert_eq!(outcomes(&User::of("openai", &server).describe()), ["too_large"]);
    }
}

#[test]
fn a_silent_server_meets_the_deadline() {
    let server = Server::raw(|_, stream| drop(stream.peek(&mut [0])));
    let record = User::of("gemini", &server).record(&["describe", "a.png", "--timeout", "1"]);
    assert_eq!(outcomes(&record), ["timeout"]);
}

#[test]
fn retry_after_is_waited_out() {
    let arrivals = Mutex::new(Vec::new());
    let server = Server::start(move |request| {
        let mut arrivals = arrivals.lock().unwrap();
        arrivals.push(Instant::now());
        // A slow machine can only make the client later, and so cannot fail this.
        match arrivals[0].elapsed().as_secs() {
            0 => response(429, &[("retry-after", "1")], ""),
            _ => answer(request, "fine"),
        }
    });
    assert_eq!(outcomes(&User::of("anthropic", &server).describe()), ["rate_limited", "ok"]);
}

#[test]
fn a_rate_limit_holds_back_the_other_jobs_and_a_long_one_falls_back() {
    let (p, q) = (failing_once(response(429, &[("retry-after", "3600")], "")), answering(&["q"]));
    let user = routed(provider("p", "openai", &p), provider("q", "gemini", &q));
    user.many(3);
    for record in user.run(&["describe", "many", "--json", "--jobs", "1"]).ok().records() {
        assert_eq!(outcomes(&record), ["rate_limited", "ok"]);
    }
    assert_eq!((p.requests().len(), q.requests().len()), (1, 3));
}

#[test]
fn auth_and_quota_take_a_provider_out_of_the_run() {
    let stated = |error: Value| json!({"error": error}).to_string();
    let spent = json!({"details": {"error_code": "enforced_spend_limit_reached"}});
    for (api, status, body, kind) in [
        ("openai", 401, String::new(), "auth"),
        ("openai", 429, stated(json!({"type": "insufficient_quota"})), "quota"),
        ("anthropic", 429, stated(spent), "quota"),
        ("gemini", 400, stated(json!({"details": [{"reason": "API_KEY_INVALID"}]})), "auth"),
    ] {
        let (p, q) = (failing_once(response(status, &[], body)), answering(&["q"]));
        let user = routed(provider("p", api, &p), provider("q", "openai", &q));
        user.many(3);
        let records = user.run(&["describe", "many", "--json", "--jobs", "1"]).ok().records();
        assert!(records.iter().all(|record| record["provider"] == "q"), "{records:?}");
        assert!(records.iter().any(|record| outcomes(record) == [kind, "ok"]), "{records:?}");
        assert_eq!((p.requests().len(), q.requests().len()), (1, 3));
    }
}

#[test]
fn fallback_fits_the_original_afresh_and_adds_up_usage() {
    let (p, q) = (answering(&["no JSON"]), answering(&[r#"{"total": 3}"#]));
    let small = provider("p", "anthropic", &p) + "[providers.p.limits]\nmax_side = 400\n";
    let user = routed(small, provider("q", "gemini", &q));
    user.0.write("a.png", pictures::png(800, 600));
    let record = user.run(&["extract", "a.png", "--schema", "total int", "--json"]).ok().json();
    assert_eq!(outcomes(&record), ["invalid_reply", "invalid_reply", "invalid_reply", "ok"]);
    assert_eq!(record["usage"], json!({"input_tokens": 40, "output_tokens": 8}));
    assert_eq!((&record["provider"], record.get("raw_reply")), (&json!("q"), None));

    let width = |server: &Server, pointer: &str| {
        let sent = server.requests()[0].json();
        let bytes = STANDARD.decode(sent.pointer(pointer).unwrap().as_str().unwrap()).unwrap();
        image::load_from_memory(&bytes).unwrap().width()
    };
    assert_eq!(width(&p, "/messages/0/content/0/source/data"), 400);
    assert_eq!(width(&q, "/contents/0/parts/0/inlineData/data"), 800);
}

#[test]
fn one_flagged_input_does_not_take_a_router_out() {
    let flagged = json!({"error": {"message": "flagged", "metadata": {"reasons": ["violence"]}}});
    let server = failing_once(response(403, &[], flagged.to_string()));
    let user = User::of("openai", &server);
    user.many(3);
    let run = user.run(&["describe", "many", "--provider", "p", "--jobs", "1"]);
    run.exits(1).says(&["2 succeeded", "1 refused"]);
}
