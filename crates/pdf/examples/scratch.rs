//! Scratch.
use medialens_document::*;
use medialens_pdf::*;
fn main() {
    let a: Vec<String> = std::env::args().collect();
    for p in &a[2..] {
        let d = if p.ends_with(".json") {
            Document::from_pages([Page::lay_out(
                serde_json::from_slice(&std::fs::read(p).unwrap()).unwrap(),
            )])
        } else {
            let f = File::open(std::fs::read(p).unwrap(), None).unwrap();
            let mut r = Reader::new(&f);
            Document::from_pages(
                (1..=f.page_count()).map(|n| Page::lay_out(r.read(n).unwrap().sheet)),
            )
        };
        let out =
            format!("{}/{}", a[1], std::path::Path::new(p).file_stem().unwrap().to_str().unwrap());
        std::fs::write(format!("{out}.doc"), serde_json::to_vec(&d).unwrap()).unwrap();
        std::fs::write(format!("{out}.md"), d.markdown()).unwrap();
        std::fs::write(
            format!("{out}.text"),
            d.pages.iter().map(|p| p.aligned_text()).collect::<Vec<_>>().join("\n\x0c"),
        )
        .unwrap();
    }
}
