//! Public files from many cameras and encoders, against facts that other decoders gave.

use std::fs;

use image::{RgbImage, imageops};
use serde_json::Value;

use super::Prepared;
use crate::support::{Home, Run, corpus};

/// The mean grey level in each cell of a 4 by 4 grid.
fn luma_4x4(picture: &RgbImage) -> impl Iterator<Item = f64> {
    let (width, height) = (picture.width() / 4, picture.height() / 4);
    (0..16).map(move |cell| {
        let cell = imageops::crop_imm(picture, cell % 4 * width, cell / 4 * height, width, height)
            .to_image();
        let luma = cell.pixels().flat_map(|pixel| pixel.0.into_iter().zip([0.299, 0.587, 0.114]));
        luma.map(|(level, share)| f64::from(level) * share).sum::<f64>() / f64::from(width * height)
    })
}

#[test]
#[ignore = "needs the corpus"]
fn every_image_has_its_type_size_frames_and_look() {
    let expected: Value =
        serde_json::from_slice(&fs::read(corpus("expected.json")).unwrap()).unwrap();
    let (home, images) = (Home::new(), expected["images"].as_object().unwrap());
    home.config("[image]\nbackend = 'native'");
    let run = |args: &[&str]| {
        Run::of(home.command(args).args(images.keys().map(|name| corpus(name)))).ok().records()
    };
    let inspected = run(&["inspect", "--json"]);
    let prepared =
        run(&["prepare", "--json", "--max-side", "256", "--no-tiles", "--timeout", "600"]);
    assert_eq!([inspected.len(), prepared.len()], [images.len(); 2]);

    for (((name, facts), found), record) in images.iter().zip(inspected).zip(prepared) {
        assert_eq!(
            [&found["mime"], &found["frames"]],
            [&facts["mime"], &facts["frames"]],
            "{name}"
        );
        for side in ["width", "height"] {
            let error = found[side].as_u64().unwrap().abs_diff(facts[side].as_u64().unwrap());
            assert!(error <= u64::from(facts["format"] == "svg"), "{name}: {found}");
        }
        let picture = Prepared::read(&home, record).picture(0);
        for (wanted, got) in
            facts["luma_4x4"].as_array().into_iter().flatten().zip(luma_4x4(&picture))
        {
            assert!(
                (wanted.as_f64().unwrap() - got).abs() <= 10.0,
                "{name}: {got} is not {wanted}"
            );
        }
    }
}
