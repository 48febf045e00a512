//! Which files are inputs, and in what order.

use std::{fs::File, os::unix::fs::symlink};

use super::sources;
use crate::support::{
    Home, Run, pictures,
    server::{Server, response},
};

const DESCRIBE: [&str; 4] = ["describe", "--provider", "echo", "--json"];

fn home(names: &[&str]) -> Home {
    let home = Home::new();
    for name in names {
        home.write(name, pictures::png(8, 8));
    }
    home
}

fn describe(home: &Home, args: &[&str]) -> Run {
    home.run(&[&DESCRIBE, args].concat())
}

#[test]
fn a_folder_is_walked_by_name_without_hidden_and_system_files() {
    let litter = [".DS_Store", "._b.png", ".git/x.png", "Thumbs.db", "__MACOSX/b.png", "~$a.docx"];
    let home = home(&["in/b.png", "in/a/z.png", "in/a/y/x.png", "in/c", ".named/.a.png"]);
    litter.iter().for_each(|name| drop(home.write(format!("in/{name}"), "litter")));
    home.write("in/bb.png", [0, 1, 2, 3, 0xff, 0xfe, 0, 0]);
    let _socket = std::os::unix::net::UnixListener::bind(home.path("in/socket")).unwrap();

    let run = describe(&home, &[".named/.a.png", "in", "gone.png"]).exits(1);
    let run = run.says(&["5 succeeded", "2 failed (1 not_found, 1 unsupported)"]);
    let expected = "in/a/y/x.png in/a/z.png in/b.png in/bb.png in/c gone.png";
    assert_eq!(sources(&run).join(" "), format!(".named/.a.png {expected}"));
}

#[test]
fn links_are_followed_but_loops_are_not() {
    let home = home(&["in/a/1.png", "in/b/2.png", "elsewhere/3.png", "unrelated.png"]);
    let links = [
        ("in/a/up", ".."),
        ("in/above", ".."),
        ("in/b/to-a", "../a"),
        ("in/c", "../elsewhere"),
        ("in/d.png", "a/1.png"),
        ("in/dangling.png", "nowhere"),
        ("in/self.lnk", "self.lnk"),
    ];
    links.iter().for_each(|(link, target)| symlink(target, home.path(link)).unwrap());
    let run = describe(&home, &["in", "--include", "*.png"]).exits(1).says(&["1 not_found"]);
    let expected = ["in/a/1.png", "in/b/2.png", "in/c/3.png", "in/d.png", "in/dangling.png"];
    assert_eq!(sources(&run), expected);
}

#[test]
fn globs_match_names_or_paths_in_any_case() {
    let home = home(&["scans/A.JPG", "scans/b.png", "scans/old/scan.png", "scans/2024/c.png"]);
    let old = home.path("scans/old").display().to_string();
    let cases: [(&[&str], &str); 8] = [
        (&["--exclude", &old], "2024/c.png A.JPG b.png"),
        (&["--include", "*.jpg"], "A.JPG"),
        (&["--include", "*.{jpg,png}", "--exclude", "old/"], "2024/c.png A.JPG b.png"),
        (&["--include", "*scan*"], "old/scan.png"),
        (&["--exclude", "scan*"], "2024/c.png A.JPG b.png"),
        (&["--include", "2024/*"], "2024/c.png"),
        (&["--include", "./scans/old/**"], "old/scan.png"),
        (&["--include", "**/c.png", "--include", "b.*"], "2024/c.png b.png"),
    ];
    for (globs, expected) in cases {
        let found = sources(&describe(&home, &[&["scans"], globs].concat()).ok());
        assert_eq!(found.join(" ").replace("scans/", ""), expected, "{globs:?}");
    }
    describe(&home, &["scans", "--include", "*.pdf"]).exits(2).says(&["no input"]);
    describe(&home, &["scans", "--include", "[a"]).exits(2).says(&["'[a'"]);
}

#[test]
fn a_list_names_files_folders_and_urls_however_it_was_saved() {
    let server = Server::start(|_| response(200, &[], pictures::png(8, 8)));
    let home = home(&["café 1.png", "in/a.png", "#2.png"]);
    let (first, second) = (server.url("/get?id=1"), server.url("/get?id=2"));
    let list =
        format!("\"café 1.png\"\n\n# a comment\n  in \n{first}\n{second}\n#2.png\nin\\a.png");
    let windows = format!("\u{feff}{}\r\n", list.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = ["café 1.png", "in/a.png", &first, &second, "#2.png", "in/a.png"];

    for saved in [list.into_bytes(), windows.into_bytes(), utf16] {
        home.write("list.txt", &saved);
        assert_eq!(sources(&describe(&home, &["--from", "list.txt"]).ok()), expected);
        let piped = home.run_with_stdin(&[&DESCRIBE[..], &["--from", "-"]].concat(), saved);
        assert_eq!(sources(&piped.ok()), expected);
    }
    describe(&home, &["--from", "gone.txt"]).exits(2).says(&["--from gone.txt: no such file"]);
    describe(&home, &["--from", "in"]).exits(2).says(&["folder"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_work() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let (home, name) = (Home::new(), OsStr::from_bytes(b"in/caf\xe9.png"));
    home.write(name, pictures::png(8, 8));
    home.write("list.txt", [name.as_bytes(), b"\r\n"].concat());
    let run = Run::of(home.command(&DESCRIBE).args(["in", "--from", "list.txt"]).arg(name)).ok();
    assert_eq!(sources(&run), ["in/caf\u{fffd}.png"; 3]);
}

#[test]
fn what_the_run_writes_is_never_an_input() {
    let home = home(&["a.png"]);
    for _ in 0..2 {
        describe(&home, &[".", "--output", "out.jsonl"]).ok().says(&["1 succeeded"]);
    }
    describe(&home, &["a.png", "out.jsonl", "-o", "./out.jsonl"]).ok().says(&["1 succeeded"]);

    let redirected = File::create(home.path("out.jsonl")).unwrap();
    Run::of(home.command(&DESCRIBE).arg(".").stdout(redirected)).ok().says(&["1 succeeded"]);
}
