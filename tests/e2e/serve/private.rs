//! `serve --private`, the Python package's child. `python/tests` has it from that side.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    os::unix::{fs::PermissionsExt, net::UnixStream},
    path::{Path, PathBuf},
    process::{Child, Stdio},
};

use serde_json::Value;

use super::{ECHO, Served, client::Upload};
use crate::support::{Home, pictures::png};

/// The child, and the line that it greets with.
fn start(home: &Home, config: &str) -> (Child, Value) {
    let mut command = home.config(config).command(&["serve", "--private", "1"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (child, serde_json::from_str(&line).unwrap())
}

fn describe(socket: &Path, upload: Upload) -> Value {
    let (body, (_, kind)) = (upload.bytes(), Upload::TYPE);
    let head = format!(
        "POST /v1/describe HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\
         content-type: {kind}\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let (mut stream, mut reply) = (UnixStream::connect(socket).unwrap(), String::new());
    stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn it_takes_the_users_paths_and_providers_on_a_socket_of_that_user_alone() {
    let home = Home::new();
    let picture = home.root().join("a.png");
    fs::write(&picture, png(48, 32)).unwrap();
    let (mut child, greeting) = start(&home, "");
    let socket = PathBuf::from(greeting["socket"].as_str().unwrap());
    let folder = socket.parent().unwrap();
    assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);

    let upload = Upload::default().with("path", picture.to_str().unwrap());
    let record = describe(&socket, upload.with("provider", "echo"));
    assert_eq!(record["status"], "ok", "{record}");

    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
    assert!(!folder.exists());
}

#[test]
fn it_greets_with_the_error_that_keeps_it_from_starting() {
    let home = Home::new();
    let (mut child, greeting) = start(&home, "ruotes = 1");
    assert_eq!(greeting["error"]["kind"], "config");
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_server_on_a_port_has_no_field_for_a_path() {
    let reply = Served::start(ECHO).post("describe", Upload::default().with("path", "a.png"));
    assert_eq!(reply.status, 400);
    assert!(reply.body.contains("unknown field `path`"), "{}", reply.body);
}
