//! The plugin with the real networks, on a small bill that is turned, shadowed and repeated.
#![allow(clippy::unwrap_used)]

use std::{env, fs, io::Cursor, path::Path, sync::LazyLock};

use image::{GrayImage, ImageFormat, Luma, imageops};
use medialens_plugin_api::{
    ErrorKind, Media, MediaKind, OcrPage, Part, Provider, Reply, Request, Result, Task, json,
    testing::Harness,
};
use medialens_plugin_ppocr::PpOcr;

const WORDS: [&str; 10] = [
    "Bäckerei",
    "Müller",
    "&",
    "Söhne",
    "Invoice",
    "4711",
    "of",
    "14.03.2026",
    "Total",
    "1,280.95",
];

/// The left, top, right and bottom of the ink of the last word.
const TOTAL: [f32; 4] = [332.0, 125.0, 444.0, 148.0];

/// Those of all the words, as this revision gives them.
const BOXES: [[f32; 4]; 10] = [
    [0.067, 0.137, 0.289, 0.263],
    [0.317, 0.137, 0.479, 0.263],
    [0.500, 0.137, 0.536, 0.263],
    [0.560, 0.137, 0.722, 0.263],
    [0.067, 0.331, 0.254, 0.450],
    [0.275, 0.331, 0.407, 0.450],
    [0.432, 0.331, 0.482, 0.450],
    [0.504, 0.331, 0.804, 0.450],
    [0.062, 0.687, 0.183, 0.824],
    [0.693, 0.694, 0.923, 0.824],
];

static PLUGIN: LazyLock<Harness> = LazyLock::new(open);

fn open() -> Harness {
    Harness::open::<PpOcr>(json!({})).unwrap()
}

fn model() -> String {
    env::var("MEDIALENS_TEST_OCR_MODEL").expect("MEDIALENS_TEST_OCR_MODEL names a model folder")
}

fn fixture(name: &str) -> GrayImage {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/ocr");
    image::open(folder.join(name)).unwrap().into_luma8()
}

fn ask(plugin: &Harness, model: &str, picture: &GrayImage) -> Result<Reply> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).unwrap();
    let media = Media::new(MediaKind::Image, "image/png", "part-1.png", png.get_ref());
    let mut request = Request::new(Task::Ocr, "", vec![Part::Media(media)]);
    request.model = Some(model.into());
    plugin.run(&request)
}

/// Reads a picture that holds so many copies of the bill, and nothing else.
fn read_bills(picture: &GrayImage, copies: usize) -> OcrPage {
    let reply = ask(&PLUGIN, &model(), picture).unwrap();
    let page = reply.ocr.unwrap();
    let mut found: Vec<&str> = page.words.iter().map(|word| word.text.as_str()).collect();
    let mut expected = WORDS.repeat(copies);
    found.sort_unstable();
    expected.sort_unstable();
    assert_eq!((found, reply.notes), (expected, vec![]));
    page
}

fn assert_total_at(page: &OcrPage, size: (u32, u32), expected: [f32; 4]) {
    let total = page.words.iter().find(|word| word.text == "1,280.95").unwrap();
    let sides = [size.0, size.1, size.0, size.1];
    let found = [0, 1, 2, 3].map(|side| total.bounds[side] * sides[side] as f32);
    assert!((0..4).all(|side| (found[side] - expected[side]).abs() < 6.0), "{found:?}");
    assert!(total.confidence > 0.8, "{total:?}");
}

#[test]
#[ignore = "needs PP-OCR"]
fn a_page_gives_the_same_words_and_boxes_whichever_way_it_lies() {
    let mut picture = fixture("bill.png");
    let upright = picture.dimensions();
    for turns in 0..4 {
        let page = read_bills(&picture, 1);
        assert!(page.turns == turns && page.skew.abs() < 0.01, "{page:?}");
        assert_total_at(&page, upright, TOTAL);
        picture = imageops::rotate270(&picture);
    }
}

#[test]
#[ignore = "needs PP-OCR"]
fn reads_a_skewed_page_under_a_hard_shadow() {
    let (bill, angle) = (fixture("bill.png"), 0.2_f32);
    let (sin, cos) = angle.sin_cos();
    let photo = GrayImage::from_fn(560, 320, |x, y| {
        let (right, down) = (x as f32 - 50.0, y as f32 - 20.0);
        let [u, v] = [right * cos + down * sin, down * cos - right * sin];
        let level = imageops::interpolate_bilinear(&bill, u, v).map_or(255, |Luma([it])| it);
        Luma([if x + y < 330 { level / 3 } else { level }])
    });
    let page = read_bills(&photo, 1);
    assert!((page.skew - angle).abs() < 0.02, "{}", page.skew);

    let [left, top, right, bottom] = TOTAL;
    let (u, v) = (left.midpoint(right), top.midpoint(bottom));
    let (x, y) = (50.0 + u * cos - v * sin - u, 20.0 + u * sin + v * cos - v);
    assert_total_at(&page, photo.dimensions(), [left + x, top + y, right + x, bottom + y]);
}

#[test]
#[ignore = "needs PP-OCR"]
fn reads_lines_that_run_down_a_margin() {
    let (bill, mut page) = (fixture("bill.png"), GrayImage::from_pixel(660, 480, Luma([255])));
    imageops::replace(&mut page, &bill, 0, 0);
    imageops::replace(&mut page, &bill, 0, 200);
    imageops::replace(&mut page, &imageops::rotate90(&bill), 480, 0);
    for word in read_bills(&page, 3).words {
        assert_eq!(word.turns, u8::from(word.bounds[0] > 480.0 / 660.0), "{word:?}");
    }
}

#[test]
#[ignore = "needs PP-OCR"]
fn reads_a_long_roll_with_no_line_lost_or_doubled() {
    let mut roll = GrayImage::new(480, 180 * 18);
    imageops::tile(&mut roll, &fixture("bill.png"));
    read_bills(&roll, 18);
}

#[test]
#[ignore = "needs PP-OCR"]
fn reads_five_point_print_on_a4() {
    let small = imageops::resize(&fixture("bill.png"), 360, 135, imageops::Triangle);
    let mut page = GrayImage::from_pixel(2480, 3508, Luma([255]));
    for at in 0..6 {
        imageops::replace(&mut page, &small, 100 + 380 * at, 100 + 640 * at);
    }
    read_bills(&page, 6);
}

#[test]
#[ignore = "needs PP-OCR"]
fn finds_no_words_where_there_are_none() {
    let mut random = fastrand::Rng::with_seed(1);
    read_bills(&GrayImage::from_fn(300, 200, |_, _| Luma([random.u8(..)])), 0);
    read_bills(&GrayImage::new(1, 1), 0);
    read_bills(&GrayImage::new(3000, 2), 0);
}

#[test]
#[ignore = "needs PP-OCR"]
fn says_so_when_a_line_is_in_a_script_that_it_lacks() {
    let reply = ask(&PLUGIN, &model(), &fixture("russian.png")).unwrap();
    let page = reply.ocr.unwrap();
    assert!(page.words.iter().any(|word| word.text == "4711"));
    assert!(matches!(page.unread[..], [[_, 0.4..0.6, _, 0.7..0.9]]), "{:?}", page.unread);
    assert!(reply.notes.concat().contains("could not read 1 of 2 lines"), "{:?}", reply.notes);
}

#[test]
#[ignore = "needs PP-OCR"]
fn stops_when_it_is_cancelled() {
    let plugin = open();
    plugin.cancel();
    let error = ask(&plugin, &model(), &fixture("bill.png")).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Cancelled);
}

/// The makers' recognizer has its dictionary beside it, and another export has it inside.
#[test]
#[ignore = "needs PP-OCR"]
fn takes_a_dictionary_from_either_place_and_declines_one_that_reads_wrongly() {
    let source = env::var("MEDIALENS_TEST_OCR_EXPORT").expect("it names a model folder");
    let page = ask(&open(), &source, &fixture("bill.png")).unwrap().ocr.unwrap();
    assert_eq!(page.words.len(), WORDS.len());

    let folder = tempfile::tempdir().unwrap();
    let (source, name) = (Path::new(&source), folder.path().to_str().unwrap());
    let mut recognizer = fs::read(source.join("rec.onnx")).unwrap();
    let metadata = rten_onnx::onnx::ModelProto::parse_buf(&recognizer).unwrap().metadata_props;
    let dictionary = metadata.iter().find(|it| it.key.as_deref() == Some("character")).unwrap();
    let mut characters: Vec<_> = dictionary.value.as_ref().unwrap().lines().collect();
    let key = recognizer.windows(9).rposition(|bytes| bytes == b"character").unwrap();
    recognizer[key] = b'_';
    fs::write(folder.path().join("rec.onnx"), recognizer).unwrap();
    fs::copy(source.join("det.onnx"), folder.path().join("det.onnx")).unwrap();
    let with = |characters: &[&str]| {
        let entries = characters.iter().map(|it| format!("  - '{}'\n", it.replace('\'', "''")));
        let yaml = format!("PostProcess:\n  character_dict:\n{}", entries.collect::<String>());
        fs::write(folder.path().join("inference.yml"), yaml).unwrap();
        ask(&open(), name, &fixture("bill.png"))
    };

    assert_eq!(with(&characters).unwrap().ocr.unwrap().words.len(), WORDS.len());
    characters.rotate_left(1);
    let error = with(&characters).unwrap_err();
    assert!(error.kind == ErrorKind::Unsupported && error.message.contains("it reads"), "{error}");
}

/// Cached words are kept apart by `REVISION`. Other words or boxes here need a new one.
#[test]
#[ignore = "needs PP-OCR"]
fn the_words_and_boxes_are_those_of_this_revision() {
    let page = read_bills(&fixture("bill.png"), 1);
    let revision = PpOcr::default().fingerprint(Task::Ocr, Some(&model()));
    let boxes = Vec::from_iter(page.words.iter().map(|word| word.bounds));
    // Processors round differently, which moves an edge by up to a pixel.
    let is_same =
        boxes.as_flattened().iter().zip(BOXES.as_flattened()).all(|(a, b)| (a - b).abs() < 0.007);
    assert!(is_same && revision == "3 ", "raise `REVISION`, and pin it here with {boxes:.3?}");
}
