//! Pictures as phones, scanners and editors really save them.

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, metadata::Orientation};

use super::{AFTER_IHDR, Prepared, assert_near, fixture, inserted, png_chunk};
use crate::support::{
    Home,
    pictures::{self, BLUE, GREEN, RED},
};

fn app1(body: &[u8]) -> Vec<u8> {
    [b"\xff\xe1", &(body.len() as u16 + 2).to_be_bytes(), body].concat()
}

/// A big-endian EXIF segment with an orientation, and a GPS directory that names a place.
fn exif(orientation: u8) -> Vec<u8> {
    let fields: [&[u8]; 5] = [
        b"Exif\0\0MM\0*\0\0\0\x08\0\x02\x01\x12\0\x03\0\0\0\x01",
        &[0, orientation, 0, 0],
        b"\x88\x25\0\x04\0\0\0\x01\0\0\0\x26\0\0\0\0",
        b"\0\x01\0\x1c\0\x07\0\0\0\x06\0\0\0\x38\0\0\0\0",
        b"secret",
    ];
    app1(&fields.concat())
}

fn xmp() -> Vec<u8> {
    app1(b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta>secret</x:xmpmeta>")
}

#[test]
fn a_small_jpeg_is_upright_in_every_orientation_even_behind_xmp() {
    for (orientation, inverse) in (1..=8).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let mut stored = DynamicImage::from(pictures::quadrants(64, 48));
        stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
        let jpeg = pictures::encode(stored, ImageFormat::Jpeg);
        Prepared::of(inserted(&jpeg, 2, &[xmp(), exif(orientation)].concat()), &[])
            .shows_quadrants(64, 48);
    }
}

#[test]
fn other_formats_are_turned_once_whatever_their_name() {
    for extension in ["png", "webp", "tif", "heic"] {
        let bytes = fixture(&format!("quadrants/sideways.{extension}"));
        Prepared::at(&Home::new(), "a.jpeg", bytes, &[]).shows_quadrants(64, 48);
    }
}

#[test]
fn jpeg_2000_old_style_jpeg_and_raw_photos_need_no_other_program() {
    let home = Home::new();
    home.config("image.backend = 'native'");
    for name in
        ["deep.jp2", "alpha.j2k", "old-whole.tif", "old-strips.tif", "plain.raw", "pointed.raw"]
    {
        let prepared = Prepared::at(&home, "input", fixture(&format!("quadrants/{name}")), &[]);
        prepared.shows_quadrants(64, 48);
        assert_eq!(prepared.has_note("only the preview"), name.ends_with(".raw"), "{name}");
    }
}

#[test]
fn four_inks_are_never_a_negative() {
    for name in ["cmyk", "cmyk-unmarked", "ycck", "ycck-unmarked"] {
        Prepared::of(fixture(&format!("quadrants/{name}.jpg")), &[]).shows_quadrants(64, 48);
    }
}

#[test]
fn display_p3_becomes_srgb() {
    let png = pictures::encode(RgbImage::from_pixel(8, 8, Rgb([200, 60, 60])), ImageFormat::Png);
    let tagged = inserted(&png, AFTER_IHDR, &png_chunk(b"cICP", &[12, 13, 0, 1]));
    assert_near(Prepared::of(tagged, &[]).picture(0)[(4, 4)].0, [218, 42, 52], 3);
}

#[test]
fn black_on_transparency_lands_on_white() {
    let ink = RgbaImage::from_fn(32, 32, |x, _| Rgba([0, 0, 0, if x < 16 { 255 } else { 0 }]));
    for format in ["auto", "jpeg"] {
        let png = pictures::encode(ink.clone(), ImageFormat::Png);
        let picture = Prepared::of(png, &["--format", format]).picture(0);
        assert_near(picture[(4, 4)].0, [0; 3], 2);
        assert_near(picture[(28, 4)].0, [255; 3], 2);
    }
}

#[test]
fn an_animation_gives_its_first_frame_and_a_note() {
    let prepared = Prepared::of(fixture("quadrants/two-frames.gif"), &[]);
    prepared.shows_quadrants(64, 48);
    assert!(prepared.files.len() == 1 && prepared.has_note("first frame of 2"));
}

#[test]
fn each_page_of_a_tiff_is_a_part() {
    let prepared = Prepared::of(fixture("pages.tif"), &[]);
    let colours: Vec<_> =
        (0..prepared.files.len()).map(|page| prepared.picture(page)[(9, 9)].0).collect();
    assert_eq!(colours, [RED, GREEN, BLUE]);
    assert_eq!(Prepared::of(fixture("pages.tif"), &["--pages", "2"]).picture(0)[(9, 9)].0, GREEN);
}

#[test]
fn a_file_that_fits_keeps_its_pixels_and_loses_everything_else() {
    let (jpeg, png) = (pictures::jpeg(64, 48), pictures::png(64, 48));
    let mut bad_checksum = png_chunk(b"tIME", b"secret!");
    *bad_checksum.last_mut().unwrap() ^= 1;
    let cases = [
        (&jpeg, inserted(&jpeg, 2, &[exif(1), xmp(), b"\xff\xfe\0\x08secret".into()].concat())),
        (&jpeg, inserted(&jpeg, 2, &[xmp(), b"stray secret".into()].concat())),
        (&jpeg, [jpeg.as_slice(), b"\0\0\0\x18ftypmp42 a secret motion clip"].concat()),
        (&jpeg, jpeg[..jpeg.len() - 2].to_vec()),
        (&png, inserted(&png, AFTER_IHDR, &png_chunk(b"tEXt", b"Author\0secret"))),
        (&png, inserted(&png, AFTER_IHDR, &bad_checksum)),
        (&png, [png.as_slice(), b"secret"].concat()),
    ];
    for (index, (clean, saved)) in cases.into_iter().enumerate() {
        let prepared = Prepared::of(saved, &[]);
        assert!(
            prepared.picture(0) == image::load_from_memory(clean).unwrap().into_rgb8(),
            "case {index}"
        );
        assert!(!prepared.files[0].windows(6).any(|bytes| bytes == b"secret"), "case {index}");
    }
}

#[test]
fn an_svg_draws_embedded_pictures_and_reads_no_file() {
    let (home, png) = (Home::new(), pictures::png(64, 48));
    let svg = |href: &str| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48"><image width="64" height="48" href="{href}"/></svg>"#
        )
    };
    let escaped: String = png.iter().map(|byte| format!("%{byte:02x}")).collect();
    Prepared::of(svg(&format!("data:image/png,{escaped}")), &[]).shows_quadrants(64, 48);

    let path = home.write("private.png", png).display().to_string();
    for href in ["private.png", &path, &format!("file://{path}")] {
        let picture = Prepared::at(&home, "a.svg", svg(href), &[]).picture(0);
        assert!(picture.iter().all(|level| *level == 255), "{href}");
    }
}

#[test]
#[ignore = "needs an installed font"]
fn an_svg_draws_text_whose_font_is_missing() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="60"><text y="45" font-size="40" font-family="No Such Font">Total 42</text></svg>"#;
    assert!(
        Prepared::of(svg, &[]).picture(0).pixels().filter(|pixel| pixel[0] < 128).count() > 300
    );
}
