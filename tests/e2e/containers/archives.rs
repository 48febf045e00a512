//! Archives as folders, and their limits.

use std::{
    fs,
    io::{self, Cursor, Read, Write},
    process::Command,
};

use flate2::{Compression, write::GzEncoder};
use futures_util::StreamExt;
use medialens::{Input, Job, Medialens};
use zip::{ZipWriter, unstable::write::FileOptionsExt, write::SimpleFileOptions};

use super::{BODY, attachment, mail, outcomes, saved, zip};
use crate::{
    providers::mock::{self, User},
    support::{Home, Run, pictures},
};

pub fn tar_gz(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn march() -> Vec<u8> {
    zip(&[
        ("invoices/a.txt", b"first"),
        ("__MACOSX/invoices/._a.txt", b"\0\0"),
        ("invoices/broken.pdf", b"%PDF-1.4 and no more"),
        (
            "old/more.tgz",
            &tar_gz(&[
                ("./b.txt", b"second"),
                (".hidden", b"x"),
                ("c.docx", &saved("letter.docx")),
            ]),
        ),
    ])
}

/// The program and each of its workers may take 400 MiB.
pub fn run_capped(home: &Home, args: &[&str]) -> Run {
    let program = home.command(args);
    let mut capped = Command::new("/bin/sh");
    capped
        .args(["-c", r#"ulimit -d 409600 && exec "$@""#, "sh"])
        .arg(program.get_program())
        .args(args);
    let environment = program.get_envs().filter_map(|(name, value)| Some((name, value?)));
    Run::of(capped.env_clear().envs(environment).current_dir(home.path("")))
}

#[test]
fn each_member_is_a_record_and_a_bad_one_fails_alone() {
    let home = Home::new();
    home.write("in/march.zip", march());
    home.write("in/z.txt", "last");
    let run = home.run(&["read", "in", "--json"]).exits(1);
    let expected = [
        "in/march.zip/invoices/a.txt",
        "in/march.zip/invoices/broken.pdf: corrupt",
        "in/march.zip/old/more.tgz/b.txt",
        "in/march.zip/old/more.tgz/c.docx",
        "in/z.txt",
    ];
    assert_eq!(outcomes(&run), expected);
    assert_eq!(run.records()[2]["text"], "second\n");
    assert_eq!(
        outcomes(&home.run_with_stdin(&["inspect", "-", "--json"], march()))[0],
        "-/invoices/a.txt"
    );
    home.install("medialens_plugin_echo");
    let piped = home.run_with_stdin(&["describe", "-", "-p", "echo"], march());
    assert!(piped.stdout.starts_with("==> -/invoices/a.txt <=="), "{piped:?}");
    assert!(
        home.run(&["read", "in/march.zip"])
            .stdout
            .starts_with("==> in/march.zip/invoices/a.txt <==")
    );
}

#[test]
fn globs_choose_among_members_as_among_files() {
    let home = Home::new();
    home.write("in/march.zip", march());
    let chosen =
        |globs: &[&str]| outcomes(&home.run(&[&["inspect", "in", "--json"], globs].concat()));
    assert_eq!(
        chosen(&["--include", "*.TXT"]),
        ["in/march.zip/invoices/a.txt", "in/march.zip/old/more.tgz/b.txt"]
    );
    assert_eq!(
        chosen(&["--exclude", "old", "--exclude", "*.pdf"]),
        ["in/march.zip/invoices/a.txt"]
    );
    assert_eq!(chosen(&["--include", "*.zip"]).len(), 4);

    home.install("medialens_plugin_echo");
    let together =
        home.run(&["describe", "in", "-p", "echo", "--together", "--exclude", "old"]).ok();
    assert!(
        together.stdout.contains("first") && !together.stdout.contains("second"),
        "{together:?}"
    );
}

#[test]
fn a_member_is_cached_by_its_content() {
    let server = mock::answering(&["a picture"]);
    let user = User::of("openai", &server);
    user.0.write("a.png", pictures::png(8, 8));
    user.0.write("b.zip", zip(&[("other.png", &pictures::png(8, 8))]));
    user.run(&["describe", "a.png", "-p", "p"]).ok();
    assert_eq!(user.run(&["describe", "b.zip", "-p", "p", "--json"]).ok().json()["cached"], true);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn no_name_leads_out_of_the_output_folder() {
    let home = Home::new();
    home.write("a.zip", zip(&[("../../escaped.txt", b"one"), ("/tmp\\escaped.txt", b"two")]));
    let run = home.run(&["read", "a.zip", "--out-dir", "out", "--json"]).ok();
    assert_eq!(outcomes(&run), ["a.zip/escaped.txt", "a.zip/tmp/escaped.txt"]);
    assert_eq!(fs::read_dir(home.path("out")).unwrap().count(), 2);
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 2);
}

#[test]
fn what_came_before_the_damage_is_read_and_the_rest_is_a_failure() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(1));
    let noise = Vec::from_iter((0..200_000).map(|_| random.alphanumeric() as u8));
    let whole = tar_gz(&[("a.txt", b"first"), ("b.txt", &noise), ("c.txt", b"third")]);
    home.write("a.tgz", &whole[..whole.len() / 2]);
    let expected = ["a.tgz/a.txt", "a.tgz/b.txt: corrupt", "a.tgz/(the rest): corrupt"];
    assert_eq!(outcomes(&home.run(&["read", "a.tgz", "--json"]).exits(1)), expected);
}

#[test]
fn an_encrypted_member_needs_the_password_and_is_not_cached() {
    let server = mock::answering(&["a secret"]);
    let user = User::of("openai", &server);
    let home = &user.0;
    let mut locked = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().with_deprecated_encryption(b"sesame").unwrap();
    locked.start_file("a.txt", options).unwrap();
    locked.write_all(b"secret").unwrap();
    home.write("a.zip", locked.finish().unwrap().into_inner());
    assert_eq!(
        outcomes(&home.run(&["read", "a.zip", "--json"])),
        ["a.zip/a.txt: password_required"]
    );
    for _ in 0..2 {
        user.run(&["describe", "a.zip", "-p", "p", "--password", "sesame"]).ok();
    }
    let sent = server.requests();
    assert!(sent.len() == 2 && mock::body(&sent[1]).contains("secret"));
}

#[test]
fn a_bomb_is_refused_under_a_memory_cap() {
    let home = Home::new();
    let mut bomb = ZipWriter::new(Cursor::new(Vec::new()));
    bomb.start_file("zeros", SimpleFileOptions::default().compression_level(Some(2))).unwrap();
    io::copy(&mut io::repeat(0).take(600 << 20), &mut bomb).unwrap();
    bomb.start_file("good.txt", SimpleFileOptions::default()).unwrap();
    bomb.write_all(b"good").unwrap();
    let bomb = bomb.finish().unwrap().into_inner();
    home.write("a.zip", &bomb);
    let run = run_capped(&home, &["read", "a.zip", "--json"]).exits(1);
    assert_eq!(outcomes(&run), ["a.zip/zeros: too_large", "a.zip/good.txt"]);

    // The same, claiming to hold ten bytes.
    let mut liar = bomb;
    let sizes = Vec::from_iter(
        (0..liar.len()).filter(|at| liar[*at..].starts_with(&(600_u32 << 20).to_le_bytes())),
    );
    sizes.into_iter().for_each(|at| liar[at..at + 4].copy_from_slice(&10_u32.to_le_bytes()));
    home.write("b.zip", liar);
    let run = run_capped(&home, &["read", "b.zip", "--json"]).exits(1);
    assert_eq!(outcomes(&run), ["b.zip/zeros: corrupt", "b.zip/good.txt"]);
}

#[test]
fn nested_archives_are_refused_by_depth_and_by_number_under_a_memory_cap() {
    let home = Home::new();
    home.write("deep.zip", (0..12).fold(b"core".to_vec(), |inner, _| zip(&[("z", &inner)])));
    let run = run_capped(&home, &["read", "deep.zip", "--json"]).exits(1);
    assert_eq!(outcomes(&run), ["deep.zip/z/z/z/z/z/z/z/z: too_large"]);

    // Ten million files, if it were all unpacked.
    let names = Vec::from_iter((0..10).map(|number| number.to_string()));
    let tenfold =
        |inner: Vec<u8>| zip(&Vec::from_iter(names.iter().map(|name| (name.as_str(), &inner[..]))));
    home.write("wide.zip", (0..7).fold(Vec::new(), |inner, _| tenfold(inner)));
    let run = run_capped(&home, &["inspect", "wide.zip", "--json"]).exits(1);
    assert!(run.records().len() < 25_000 && run.stdout.contains("far more than its size allows"));
}

#[test]
fn in_a_message_members_obey_the_sandbox() {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    let picture = pictures::png(500, 400);
    home.write(
        "a.zip",
        zip(&[("a.png", &picture), ("notes.txt", b"private"), ("id_rsa.png", &picture)]),
    );
    home.write("b.eml", mail("private", &[(BODY, b"private"), (&attachment("b.png"), &picture)]));
    home.write("c.eml", mail("private", &[(BODY, b"private")]));
    let understand = || {
        let message = "MEDIA:a.zip\nMEDIA:b.eml\nMEDIA:c.eml";
        home.run_with_stdin(&["understand", "-p", "echo", "--json"], message).json()
    };
    let strict = understand();
    let kinds = strict["records"].as_array().unwrap().iter().map(|it| it["error"]["kind"].as_str());
    assert_eq!(Vec::from_iter(kinds), [None, Some("denied"), Some("denied"), None, Some("denied")]);
    assert!(!strict.to_string().contains("private"), "{strict}");
    home.config("sandbox.allow_text = true");
    assert_eq!(understand()["text"].as_str().unwrap().matches("Error (denied)").count(), 1);
}

#[tokio::test]
async fn the_input_of_a_member_can_be_kept_or_named_and_fetched_again() {
    let (call, job) = (Medialens::builder().cache(false).build().unwrap().call(), Job::read());
    let archive = Input::bytes("march.zip", march());
    let kept =
        call.each(&job, [archive.clone()], async |_, _, input| input).collect::<Vec<_>>().await;
    let source = "march.zip/old/more.tgz/b.txt";
    for input in [&kept[2], &archive.within(source).unwrap()] {
        let record = call.run(&job, input).await;
        assert_eq!((&*record.source, record.text.as_deref()), (source, Some("second\n")));
    }
    assert!(archive.within("march.zip2").is_none());
}
