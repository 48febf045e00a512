//! `vips` for real, and a stand-in for `sips`.

use std::{fs, os::unix::fs::PermissionsExt};

use super::{Prepared, fixture};
use crate::support::{Home, Run, pictures};

/// Answers the one call that is made of `sips`, with `decoded.png`.
const SIPS: &str = r#"#!/bin/sh
[ "$1 $2 $3 $5" = "-s format png --out" ] && [ -s "$4" ] && /bin/cp "${0%/*}/../decoded.png" "$6"
"#;

/// Prepares `input`, with only the programs of `bin/` installed.
fn prepare(home: &Home, backend: &str) -> Run {
    let mut command = home.command(&["prepare", "--json", "input"]);
    Run::of(command.env("PATH", home.path("bin")).env("MEDIALENS_IMAGE_BACKEND", backend))
}

#[test]
fn sips_decodes_when_named_or_when_nothing_else_can() {
    let home = Home::new();
    // The variable wins.
    home.config("[image]\nbackend = 'vips'");
    home.write("input", fixture("zstd.tif"));
    assert_eq!(prepare(&home, "auto").exits(1).json()["error"]["kind"], "unsupported");

    home.write("decoded.png", pictures::png(64, 48));
    fs::set_permissions(home.write("bin/sips", SIPS), fs::Permissions::from_mode(0o755)).unwrap();
    for backend in ["sips", "auto"] {
        let prepared = Prepared::read(&home, prepare(&home, backend).ok().json());
        prepared.shows_quadrants(64, 48);
        assert!(prepared.has_note("decoded by sips"));
    }
    assert_eq!(prepare(&home, "native").exits(1).json()["error"]["kind"], "unsupported");
}

#[test]
fn a_back_end_that_is_unknown_or_not_installed_is_named() {
    let home = Home::new();
    home.write("input", pictures::png(8, 8));
    prepare(&home, "vpis").exits(2).says(&["unknown back end `vpis`"]);
    prepare(&home, "vips").says(&["`vips`", "not installed"]);
}

#[test]
#[ignore = "needs vips"]
fn vips_decodes_what_the_built_in_decoders_cannot() {
    let prepared = Prepared::of(fixture("zstd.tif"), &[]);
    prepared.shows_quadrants(64, 48);
    assert!(prepared.has_note("decoded by vips"));
}

#[test]
#[ignore = "needs vips"]
fn vips_turns_reads_pages_and_refuses_half_a_picture() {
    let home = Home::new();
    home.config("[image]\nbackend = 'vips'");
    for extension in ["webp", "tif", "heic"] {
        let prepared =
            Prepared::at(&home, "a[1]", fixture(&format!("quadrants/sideways.{extension}")), &[]);
        prepared.shows_quadrants(64, 48);
        assert!(prepared.has_note("decoded by vips"));
    }
    assert_eq!(
        Prepared::at(&home, "a.tif", fixture("pages.tif"), &[]).picture(2)[(9, 9)].0,
        pictures::BLUE
    );

    let jpeg = pictures::jpeg(256, 256);
    let half = &jpeg[..jpeg.len() * 3 / 4];
    for bytes in [half, &[half, b"\xff\xd9"].concat()] {
        home.write("half.jpg", bytes);
        assert_eq!(
            home.run(&["prepare", "--json", "half.jpg"]).exits(1).json()["error"]["kind"],
            "corrupt"
        );
    }
}
