//! Documents of hundreds of pages.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use medialens_fields::Extraction;

use super::*;

fn long_document() -> Document {
    let page = |number: u32| {
        let own = match number {
            1 => "Harbour Bakery Ltd\nInvoice number: HB-4711",
            97 => "Due date: 13 April 2026",
            183 => "Permit reference: ZX-9920",
            _ => "",
        };
        let prose = format!("The goods shall be delivered within {number} days of any notice.");
        Page::from_text(number, ReadBy::Text, &format!("{own}\n\n{prose}"))
    };
    Document::new((1..=300).map(page).collect())
}

fn schema() -> Value {
    let text = json!({"type": ["string", "null"]});
    let date = json!({"type": ["string", "null"], "format": "date"});
    json!({"properties": {"invoice_number": text, "due_date": date, "permit_reference": text}})
}

#[test]
fn the_shortlist_keeps_the_pages_of_the_values_and_few_others() {
    let (mut document, settings) = (long_document(), Default::default());
    let kept = Chooser::default().shortlist(&document, &schema(), &settings).unwrap();
    assert!(kept.len() < 100, "{kept:?}");
    let others = document.pages.iter_mut().enumerate().filter(|(at, _)| !kept.contains(at));
    others.for_each(|(_, page)| page.blocks.clear());
    assert_eq!(
        Extraction::of(&document, &schema(), &settings, Chooser::default()).unwrap().data(),
        json!({"invoice_number": "HB-4711", "due_date": "2026-04-13", "permit_reference": "ZX-9920"})
    );
}

#[test]
fn a_list_has_no_shortlist() {
    let schema = json!({"properties": {"dates": {"type": "array", "items": {"type": "string"}}}});
    assert_eq!(Chooser::default().shortlist(&long_document(), &schema, &Default::default()), None);
}

#[test]
fn a_cancelled_choice_gives_no_values() {
    let asked = AtomicUsize::new(0);
    let is_cancelled = &|| asked.fetch_add(1, Relaxed) > 0;
    let chooser = Chooser { is_cancelled, ..Chooser::default() };
    let extraction = Extraction::of(&long_document(), &schema(), &Default::default(), chooser);
    assert!(extraction.is_none_or(|it| !it.answers.iter().any(Answer::has_value)));
}
