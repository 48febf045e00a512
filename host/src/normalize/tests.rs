//! Which decoders need a worker, and which notes mean a loss.

use std::{fs, path::Path};

use super::*;
use crate::note::NoteKind;

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(name)).unwrap()
}

async fn prepare(bytes: Vec<u8>, worker: Option<&str>) -> Result<Prepared> {
    let media = Media::identify(Content::Memory(bytes.into()), None, None)?;
    let normalizer = Normalizer::new(1, Backend::Native, worker.map(Into::into));
    normalizer.prepare(&media, &Target::general(Preparation::default()), &Scope::default()).await
}

#[tokio::test]
#[cfg(feature = "audio")]
async fn young_decoders_run_in_the_worker_if_there_is_one_and_the_usual_jpeg_needs_none() {
    const MISSING: Option<&str> = Some("/no/such/worker");
    for name in ["images/quadrants/thirds.jpg", "tone.opus"] {
        let error = prepare(fixture(name), MISSING).await.unwrap_err();
        assert!(error.message.starts_with("cannot start the worker"), "{name}: {error}");
        prepare(fixture(name), None).await.unwrap();
    }
    prepare(fixture("images/quadrants/progressive.jpg"), MISSING).await.unwrap();
}

#[tokio::test]
#[cfg(feature = "svg")]
async fn a_note_says_by_its_kind_whether_content_is_missing() {
    let svg = |content| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{content}</svg>")
            .into()
    };
    for (bytes, kind) in [
        (fixture("images/quadrants/two-frames.gif"), NoteKind::LeftOut),
        (svg("<foreignObject/>"), NoteKind::LeftOut),
        (svg("<image href='a.png'/>"), NoteKind::LeftOut),
        (svg("<rect fill='var(--ink)'/>"), NoteKind::Remark),
    ] {
        let notes = prepare(bytes, None).await.unwrap().notes;
        assert_eq!(Vec::from_iter(notes.iter().map(|note| note.kind)), [kind], "{notes:?}");
    }
}
