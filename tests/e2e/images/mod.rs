//! Images, through `prepare`. Each format's decoder is tested in the imaging crate.

mod backends;
mod corpus;
mod fitting;
mod ordinary;
mod refusals;

use std::fs;

use image::RgbImage;
use serde_json::Value;

use crate::support::{
    Home,
    pictures::{BLUE, GREEN, RED, YELLOW},
    project,
};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(project().join("tests/fixtures/images").join(name)).unwrap()
}

/// What `prepare` made of one input.
struct Prepared {
    record: Value,
    files: Vec<Vec<u8>>,
}

impl Prepared {
    #[track_caller]
    fn of(bytes: impl AsRef<[u8]>, flags: &[&str]) -> Self {
        Self::at(&Home::new(), "input", bytes, flags)
    }

    #[track_caller]
    fn at(home: &Home, name: &str, bytes: impl AsRef<[u8]>, flags: &[&str]) -> Self {
        home.write(name, bytes);
        Self::read(home, home.run(&[&["prepare", "--json", name], flags].concat()).ok().json())
    }

    fn read(home: &Home, record: Value) -> Self {
        let parts = record["parts"].as_array().unwrap_or_else(|| panic!("{record}"));
        let files =
            parts.iter().map(|part| fs::read(home.path(part["path"].as_str().unwrap())).unwrap());
        Self { files: files.collect(), record }
    }

    fn picture(&self, index: usize) -> RgbImage {
        image::load_from_memory(&self.files[index]).unwrap().into_rgb8()
    }

    fn has_note(&self, text: &str) -> bool {
        self.record["notes"].to_string().contains(text)
    }

    #[track_caller]
    fn shows_quadrants(&self, width: u32, height: u32) {
        let picture = self.picture(0);
        assert_eq!(picture.dimensions(), (width, height), "{}", self.record);
        for (x, y, colour) in [(1, 1, RED), (3, 1, GREEN), (1, 3, BLUE), (3, 3, YELLOW)] {
            assert_near(picture[(width * x / 4, height * y / 4)].0, colour, 12);
        }
    }
}

#[track_caller]
fn assert_near(got: [u8; 3], wanted: [u8; 3], tolerance: u8) {
    let is_near = got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= tolerance);
    assert!(is_near, "{got:?} is not {wanted:?}");
}

fn png_chunk(name: &[u8], data: &[u8]) -> Vec<u8> {
    let (body, mut checksum) = ([name, data].concat(), flate2::Crc::new());
    checksum.update(&body);
    [&(data.len() as u32).to_be_bytes(), body.as_slice(), &checksum.sum().to_be_bytes()].concat()
}

/// Where a PNG's signature and header end.
const AFTER_IHDR: usize = 33;

fn inserted(file: &[u8], at: usize, extra: &[u8]) -> Vec<u8> {
    [&file[..at], extra, &file[at..]].concat()
}
