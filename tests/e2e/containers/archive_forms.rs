//! Archives as different programs write them: 7z, repeated names, legacy names and missing ends.
//!
//! 7-Zip has written the 7z files, and `py7zr` the one whose names repeat.

use std::{fs, io::Write};

use encoding_rs::{BIG5, GBK, IBM866, SHIFT_JIS};
use flate2::{Compression, write::GzEncoder};

use super::{
    archives::{run_capped, tar_gz},
    outcomes, zip,
};
use crate::support::{Home, Run, case};

fn home_with(names: &[&str]) -> Home {
    let home = Home::new();
    for name in names {
        home.write(name, fs::read(case("mail", name)).unwrap());
    }
    home
}

fn texts(run: &Run) -> Vec<String> {
    run.records().iter().map(|it| it["text"].as_str().unwrap().trim().into()).collect()
}

/// The writer takes only UTF-8, so the names replace stand-ins of their length.
fn zip_with_names(names: &[Vec<u8>]) -> Vec<u8> {
    let stand_ins =
        Vec::from_iter(names.iter().zip('P'..).map(|(name, c)| c.to_string().repeat(name.len())));
    let bytes = zip(&Vec::from_iter(stand_ins.iter().map(|name| (name.as_str(), &b"words"[..]))));
    names.iter().zip(&stand_ins).fold(bytes, |bytes, (name, stand_in)| {
        let stand_in = regex::bytes::Regex::new(stand_in).unwrap();
        stand_in.replace_all(&bytes, regex::bytes::NoExpand(name)).into_owned()
    })
}

#[test]
fn a_7z_file_is_a_folder() {
    for name in ["solid.7z", "loose.7z", "locked.7z", "locked-names.7z"] {
        let run = home_with(&[name]).run(&["read", name, "--json", "--password", "sesame"]).ok();
        assert_eq!(
            outcomes(&run),
            ["a.txt", "sub/請求書.txt", "z.txt"].map(|it| format!("{name}/{it}"))
        );
        assert_eq!(texts(&run), ["Total 11.00", "Total 22.00", "Total 33.00"]);
    }
}

#[test]
fn a_7z_file_that_cannot_be_opened_says_why() {
    let home = home_with(&["locked.7z", "locked-names.7z"]);
    for password in [&[][..], &["--password", "wrong"]] {
        let run =
            home.run(&[&["read", "locked.7z", "locked-names.7z", "--json"], password].concat());
        let locked = outcomes(&run).into_iter().filter(|it| it.ends_with(": password_required"));
        assert_eq!(locked.count(), 4, "{run:?}");
    }
    home.write("cut.7z", &fs::read(case("mail", "solid.7z")).unwrap()[..150]);
    home.run(&["read", "cut.7z"]).says(&["cut off"]);
}

#[test]
fn a_7z_bomb_is_refused_with_all_that_is_packed_behind_it() {
    let run = run_capped(&home_with(&["bomb.7z"]), &["read", "bomb.7z", "--json"]).exits(1);
    let expected = ["a.txt", "m.txt: too_large", "sub/請求書.txt: too_large", "z.txt: too_large"];
    assert_eq!(outcomes(&run), expected.map(|it| format!("bomb.7z/{it}")));
}

#[test]
fn members_of_one_name_each_get_a_record() {
    let home = home_with(&["same-name.zip", "same-name.7z"]);
    let read = |name| home.run(&["read", name, "--json"]).ok();
    super::assert_in_order(&texts(&read("same-name.zip")).concat(), &["11.00", "22.00", "33.00"]);
    assert_eq!(texts(&read("same-name.7z")), ["Total 1", "Total 2", "Total 3"]);
    home.write("a.tgz", tar_gz(&[("a.txt", b"1"), ("a.txt", b"2"), ("a (2).txt", b"3")]));
    assert_eq!(outcomes(&read("a.tgz")), ["a.tgz/a.txt", "a.tgz/a (2) (2).txt", "a.tgz/a (2).txt"]);
}

#[test]
fn legacy_names_can_be_read() {
    let home = home_with(&["legacy-names.zip"]);
    let run = home.run(&["read", "legacy-names.zip", "--json"]).ok();
    assert!(run.records().len() == 3 && run.stdout.contains("Total 12.00"), "{run:?}");
    assert!(run.stdout.contains("/三月の請求書.txt") && run.stdout.contains("/新しい料金表.txt"));

    let names_in = |archive: &str, bytes: Vec<u8>| {
        home.write(archive, bytes);
        let sources = outcomes(&home.run(&["read", archive, "--json"]).ok());
        Vec::from_iter(sources.iter().map(|source| source[archive.len() + 1..].to_owned()))
    };
    for (encoding, names) in [
        (SHIFT_JIS, ["三月の請求書.txt", "料金表"]),
        (GBK, ["三月份的发票.txt", "财务报表.txt"]),
        (BIG5, ["三月份的發票.txt", "會議記錄許.txt"]),
        (IBM866, ["Счет на оплату.txt", "Акт.txt"]),
    ] {
        let saved = names.map(|name| encoding.encode(name).0.into_owned());
        assert_eq!(names_in("a.zip", zip_with_names(&saved)), names);
        let mut tar = tar::Builder::new(Vec::new());
        for name in saved {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(&name);
            header.set_size(5);
            header.set_cksum();
            tar.append(&header, &b"words"[..]).unwrap();
        }
        assert_eq!(names_in("a.tar", tar.into_inner().unwrap()), names);
    }
    let cp437 = [&b"Gro\xe1handel.txt"[..], b"re\x87u \x82t\x82.txt"].map(Vec::from);
    assert_eq!(names_in("a.zip", zip_with_names(&cp437)), ["Großhandel.txt", "reçu été.txt"]);
    // This is too short to show its encoding, but is no hidden file.
    assert_eq!(names_in("a.zip", zip_with_names(&[b"\x95\x5c.txt".into()])).len(), 1);
}

#[test]
fn a_tar_without_its_end_says_so() {
    let home = home_with(&["cut-off.tar"]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&fs::read(home.path("cut-off.tar")).unwrap()).unwrap();
    home.write("cut-off.tgz", packed.finish().unwrap());
    for name in ["cut-off.tar", "cut-off.tgz"] {
        let outcomes = outcomes(&home.run(&["read", name, "--json"]).exits(1).says(&["cut off"]));
        assert_eq!(outcomes[3..], [format!("{name}/(the rest): corrupt")]);
        assert!(outcomes[..3].iter().all(|it| !it.contains(':')), "{outcomes:?}");
    }
}
