//! Printed numbers, currencies, dates and times: each lies on whole characters of its text.
#![no_main]

use medialens_document::printed::{currencies, dates, numbers, times};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ranges = (numbers(text).into_iter().map(|it| it.range))
        .chain(currencies(text).into_iter().map(|it| it.range))
        .chain(dates(text).into_iter().map(|it| it.range))
        .chain(times(text).into_iter().map(|it| it.range));
    for range in ranges {
        assert!(text.get(range.clone()).is_some_and(|it| !it.is_empty()), "{range:?}");
    }
});
