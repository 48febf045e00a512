use std::{fs, path::Path};

use super::remove;
use crate::fetch::{self, Content};

/// What every tag of the fixtures says.
const MARK: &[u8] = b"SECRET";

fn fixtures() -> Vec<(Vec<u8>, &'static str)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/tagged");
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    paths.retain(|path| path.extension().unwrap() != "py");
    paths.sort();
    let with_type = |bytes: Vec<u8>| {
        let mime = fetch::sniff(&Content::Memory(bytes.clone().into()), None, None).unwrap().1;
        (bytes, mime)
    };
    paths.iter().map(|path| with_type(fs::read(path).unwrap())).collect()
}

fn is_marked(bytes: &[u8]) -> bool {
    bytes.windows(MARK.len()).any(|window| window == MARK)
}

#[test]
fn whatever_is_appended_to_a_file_is_taken_out_or_stops_it() {
    for (seed, (file, mime)) in fixtures().into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        for _ in 0..20 {
            let mut longer = file.clone();
            longer.extend((0..random.usize(..40)).map(|_| random.alphanumeric() as u8));
            longer.extend(MARK);
            assert!(remove(longer, mime).is_none_or(|(bare, _)| !is_marked(&bare)), "{mime}");
        }
    }
}

#[test]
fn a_damaged_file_never_grows_and_what_is_left_of_it_has_nothing_to_take_out() {
    for (seed, (file, mime)) in fixtures().into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        for round in 0..300 {
            let mut damaged = file.clone();
            for _ in 0..random.usize(..4) {
                damaged[random.usize(..file.len())] = [0, 1, 0xff, random.u8(..)][round % 4];
            }
            if round % 5 == 0 {
                damaged.truncate(random.usize(..file.len()));
            }
            let Some((bare, _)) = remove(damaged, mime) else { continue };
            assert!(bare.len() <= file.len(), "{mime}, round {round}");
            let again = remove(bare.clone(), mime);
            assert!(again.is_none_or(|(again, _)| again == bare), "{mime}, round {round}");
        }
    }
}
