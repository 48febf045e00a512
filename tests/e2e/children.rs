//! However the host ends, the programs that it started end, and the user's files leave `TMPDIR`.

use std::{
    env,
    fs::{self, File},
    io,
    os::unix::fs::PermissionsExt,
    process::Command,
};

use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use crate::support::{
    Home, Run, pictures,
    running::{Running, wait_until},
};

/// Stands in for any program. It and a child of its own hold a pipe open for as long as they live.
const STUCK: &str = r#"#!/bin/sh
case $1 in --list-langs) printf 'List of available languages (1):\neng\n'; exit ;; --version) exit; esac
trap '' HUP INT TERM
exec 3>"$HOME/fifo"
# The host tells its watchdog of a program only just after that has started.
(sleep 0.3; echo started >&3; sleep 100; echo alive >&3) &
wait
"#;

const PROVIDERS: &str = "[providers.command]\noptions.command = ['reader', '{file}']\n\
    [providers.apart]\nplugin = 'command'\nisolate = true\noptions.command = ['reader', '{file}']";

/// Each program, how it comes to run, and whether it gets a copy of the picture by name.
const CASES: [(&str, &str, bool); 5] = [
    ("reader", "describe a.png -p command", true),
    ("reader", "describe a.png -p apart", true),
    ("tesseract", "extract a.png -p echo --prompt total --ocr always", false),
    ("vips", "prepare a.png", true),
    ("ffprobe", "inspect a.mp4", false),
];

fn leaves_nothing_after(signal: Signal) {
    for (program, arguments, is_copied) in CASES {
        let home = Home::new();
        let backend = if program == "vips" { "vips" } else { "native" };
        home.config(format!("image.backend = '{backend}'\n{PROVIDERS}"));
        home.write("a.png", pictures::png(64, 64));
        home.write("a.mp4", b"\0\0\0\x10ftypisom\0\0\0\0");
        for name in [program, "ffmpeg"] {
            let path = home.write(format!("bin/{name}"), STUCK);
            fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let (fifo, temporary) = (home.root().join("fifo"), home.root().join("tmp"));
        Run::of(Command::new("mkfifo").arg(&fifo)).ok();
        fs::create_dir(&temporary).unwrap();
        let leftovers = || fs::read_dir(&temporary).unwrap().count();

        let path = format!("{}:{}", home.path("bin").display(), env::var("PATH").unwrap());
        let mut command = home.command(&Vec::from_iter(arguments.split(' ')));
        let mut running = Running::start(command.env("PATH", path).env("TMPDIR", &temporary));
        // Opening blocks until the program runs.
        let opening = std::thread::spawn(|| File::open(fifo).unwrap());
        wait_until(|| opening.is_finished() || running.0.try_wait().unwrap().is_some());
        assert!(opening.is_finished(), "{program} never ran: {:#?}", running.finish());
        let mut held = opening.join().unwrap();
        io::Read::read_exact(&mut held, &mut [0; b"started\n".len()]).unwrap();
        assert!(!is_copied || leftovers() > 0, "{arguments}");

        kill_process(Pid::from_child(&running.0), signal).unwrap();
        assert_eq!(io::read_to_string(held).unwrap(), "", "{arguments}");
        running.finish();
        wait_until(|| leftovers() == 0);
    }
}

#[tokio::test]
async fn a_hang_up_leaves_nothing() {
    // Under `nohup` the program would inherit that the signal is ignored. A handler is not inherited.
    let _handler = signal(SignalKind::hangup()).unwrap();
    leaves_nothing_after(Signal::HUP);
}

#[test]
fn a_host_killed_outright_leaves_nothing() {
    leaves_nothing_after(Signal::KILL);
}
