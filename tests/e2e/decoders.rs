//! Where decoders run, and what they keep from one order to the next.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Home,
    media::{sent, without_ffmpeg},
    pdf::{Pdf, text_at},
    project,
};

#[test]
fn a_worker_that_keeps_a_file_open_answers_from_the_right_one() {
    let home = Home::new();
    for name in ["a", "b", "c"] {
        let page = |pdf: Pdf, number| pdf.page(&text_at(72, 700, &format!("Mark {name}{number}")));
        home.write(format!("in/{name}.pdf"), (1..=4).fold(Pdf::default(), page).bytes());
    }
    home.write("in/b.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    for jobs in ["1", "4"] {
        let args = ["describe", "in", "-p", "echo", "--per-page", "--json", "--no-cache", "--jobs"];
        let mut records = home.run(&[&args[..], &[jobs]].concat()).ok().records();
        records.retain(|record| record["kind"] == "document");
        assert_eq!(records.len(), 12);
        for record in records {
            let name = &record["source"].as_str().unwrap()["in/".len()..][..1];
            let mark = format!("Mark {name}{}", record["page"]);
            assert!(record["text"].as_str().unwrap().contains(&mark), "{record}");
        }
    }
}

#[test]
fn one_opus_track_leaves_no_trace_in_the_next() {
    let home = Home::new();
    home.config("[providers.wav]\nplugin = 'echo'\nlimits = { accepts = ['audio/wav'] }");
    let tone = fs::read(project().join("tests/fixtures/tone.opus")).unwrap();
    home.write("a.opus", &tone);
    home.write("b.opus", &tone);
    let args =
        ["prepare", "a.opus", "b.opus", "-p", "wav", "--jobs", "1", "--out-dir", "out", "--json"];
    let wav =
        |record: &Value| fs::read(home.path(record["parts"][0]["path"].as_str().unwrap())).unwrap();
    let wavs = Vec::from_iter(without_ffmpeg(&home, &args).ok().records().iter().map(wav));
    assert_eq!(wavs[0], wavs[1]);
    // Two seconds at 440 Hz.
    let samples =
        Vec::from_iter(wavs[0][44..].as_chunks().0.iter().copied().map(i16::from_le_bytes));
    let rises = samples.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    assert!((870..920).contains(&rises), "{rises}");
}

#[test]
fn a_polish_name_survives_its_code_page() {
    let home = Home::new();
    home.write("a.txt", encoding_rs::WINDOWS_1250.encode("Paid by Łukasz Nowak").0);
    let parts = sent(&home, &["describe", "a.txt", "-p", "echo"]);
    assert_eq!(parts, json!([{"kind": "text", "text": "Paid by Łukasz Nowak"}]));
}
