//! Printed numbers, currencies, dates and times: each lies on whole characters of its text.
#![no_main]

use medialens_document::printed::{Conventions, Settings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reader = Conventions::of_text(text, &Settings::default());
    let ranges = (reader.numbers(text).into_iter().flat_map(|it| [it.range, it.extent]))
        .chain(reader.currencies(text).into_iter().map(|it| it.range))
        .chain(reader.dates(text).into_iter().map(|it| it.range))
        .chain(reader.times(text).into_iter().map(|it| it.range));
    for range in ranges {
        assert!(text.get(range.clone()).is_some_and(|it| !it.is_empty()), "{range:?}");
    }
    reader.vocabulary().terms(text);
    reader.vocabulary().name_words(text);
});
