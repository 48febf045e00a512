//! Laying out words and rules, wherever they lie: each character comes out once.
#![no_main]

use medialens_document::{Bounds, Graphic, GraphicKind, Page, Sheet, Word};

const TEXTS: [&str; 11] = ["Fig.", "the", "Total:", "12.50", "7", "•", "1.", "$", "exam-", "שלום", "合計"];
const KINDS: [GraphicKind; 3] = [GraphicKind::Lines, GraphicKind::Image, GraphicKind::Chart];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sheet = Sheet { size: [600.0, 800.0], ..Sheet::default() };
    for &[kind, left, top, width, height] in bytes.as_chunks().0 {
        let [left, top, width, height] = [left, top, width, height].map(|it| f32::from(it) / 255.0);
        let at = Bounds::from([left, top, left + width * width, top + height.powi(4)]);
        match TEXTS.get(usize::from(kind % 16)) {
            Some(text) => sheet.words.push(Word::new(*text, Some(at), f32::from(kind / 128))),
            None if kind % 16 == 11 => sheet.graphics.push(Graphic { bounds: at, kind: KINDS[usize::from(kind % 3)] }),
            None if kind % 16 == 12 => sheet.dividers.push(Bounds { right: left, ..at }),
            None => sheet.rules.push(at),
        }
    }
    // Characters in a row of boxes become one word.
    let length = |word: &Word| word.text.len();
    let count: usize = sheet.words.iter().map(length).sum();
    for page in [Page::lay_out(sheet.clone()), Page::lay_out_with_figures(sheet)] {
        assert_eq!(page.words().map(length).sum::<usize>(), count);
        page.markdown();
    }
});
