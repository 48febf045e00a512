//! The sizes that the makers publish, from a file to what `prepare` says a model would get.

use super::mock::User;
use crate::support::pictures;

type Size = (u32, u32);

/// Preparing calls no server, so the providers keep their default settings.
#[track_caller]
fn check(provider: &str, vectors: &[(&str, Size, Size)]) {
    let user = User::with("");
    for (model, (width, height), expected) in vectors {
        user.0.write("a.jpg", pictures::jpeg(*width, *height));
        let args = ["prepare", "a.jpg", "--data-url", "--no-tiles", "--json", "--provider"];
        let record = user.run(&[&args[..], &[provider, "--model", model]].concat()).ok().json();
        let side = |name: &str| u32::try_from(record["parts"][0][name].as_u64().unwrap()).unwrap();
        assert_eq!((side("width"), side("height")), *expected, "{model}, {width}x{height}");
    }
}

#[test]
fn images_fit_openais_patches_and_tiles() {
    check(
        "openai",
        &[
            ("gpt-5.5", (1024, 1024), (1024, 1024)),
            ("gpt-5.5", (2048, 2048), (1600, 1600)),
            ("gpt-5.5", (3024, 4032), (1368, 1824)),
            ("gpt-6-astra", (4096, 512), (4096, 512)),
            ("gpt-4o", (2048, 4096), (768, 1536)),
        ],
    );
}

#[test]
fn images_fit_anthropics_two_tiers() {
    let (standard, high) = ("claude-haiku-4-5", "claude-opus-4-7");
    check(
        "anthropic",
        &[
            (standard, (1000, 1000), (1000, 1000)),
            (standard, (1920, 1080), (1456, 819)),
            (standard, (3840, 2160), (1456, 819)),
            (standard, (1075, 1520), (924, 1307)),
            (high, (1920, 1080), (1920, 1080)),
            (high, (3840, 2160), (2576, 1449)),
            (high, (1075, 1520), (1075, 1520)),
        ],
    );
}
