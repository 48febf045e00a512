//! Chunks of seeded random documents, and of a few that show the rules.
#![allow(clippy::unwrap_used)]

use std::collections::HashSet;

use fastrand::Rng;
use medialens_document::{Block, Line, Markdown, Marked, Page, Table};
use medialens_retrieval::{Chunk, Chunking};

fn written(pages: &[Page]) -> Marked {
    let (mut markdown, mut all) = (Markdown::default(), Marked::default());
    pages.iter().for_each(|page| all.append(markdown.push(page)));
    all.append(markdown.close());
    all
}

fn cut(text: &Marked, max_chars: usize) -> Vec<Chunk> {
    Chunking { max_chars: max_chars.try_into().unwrap(), per_page: false }.cut(text).unwrap()
}

fn plain(text: &str, max_chars: usize) -> Vec<Chunk> {
    cut(&Marked::new(text.into(), 1, None), max_chars)
}

fn texts(chunks: &[Chunk]) -> Vec<&str> {
    chunks.iter().map(|chunk| &*chunk.text).collect()
}

#[track_caller]
fn assert_covered(text: &str, chunks: &[Chunk], max_chars: usize) {
    let mut end = 0;
    for Chunk { text: own, range, .. } in chunks {
        assert!(text[end..range.start].trim().is_empty(), "lost before {own:?}");
        assert!(!own.trim().is_empty() && own.chars().count() <= max_chars, "{own:?}");
        let header = own.strip_suffix(&text[range.clone()]).unwrap();
        assert!(
            header.is_empty() || (header.contains('|') && text[..range.start].contains(header))
        );
        end = range.end;
    }
    assert!(text[end..].trim().is_empty());
}

/// Each word names its page.
fn random_page(number: u32, random: &mut Rng) -> Page {
    let line = |random: &mut Rng, most: usize| {
        let word = |_| {
            format!(
                "{}p{number}p{}",
                ["", "é", "收入", "🙂"][random.usize(..4)],
                ["", "", ".", ","][random.usize(..4)]
            )
        };
        Line::of(&Vec::from_iter((0..1 + fastrand::usize(..most)).map(word)).join(" "))
    };
    let block = |random: &mut Rng| match random.u8(..5) {
        0 => Block::Heading { level: random.u8(1..4), lines: vec![line(random, 4)] },
        1 => Block::List((0..random.usize(1..9)).map(|_| vec![line(random, 30)]).collect()),
        2 => {
            let rows =
                (0..random.usize(1..30)).map(|_| (0..3).map(|_| vec![line(random, 3)]).collect());
            Block::Table(Table::new(fastrand::usize(..3), rows.collect()))
        }
        3 => Block::Code((0..random.usize(1..9)).map(|_| line(random, 6)).collect()),
        _ => Block::Paragraph(vec![line(random, 200)]),
    };
    Page::authored(number, (0..random.usize(..7)).map(|_| block(random)).collect())
}

#[test]
fn chunks_cover_the_text_once_keep_their_size_and_know_their_pages() {
    for seed in 0..300 {
        fastrand::seed(seed);
        let random = &mut Rng::with_seed(seed);
        let text = written(&Vec::from_iter((1..6).map(|number| random_page(number, random))));
        let max_chars = [1, 7, 40, 200, 1000, 100_000][seed as usize % 6];
        let chunks = cut(&text, max_chars);
        assert_covered(&text.text, &chunks, max_chars);
        for chunk in chunks.iter().filter(|_| max_chars >= 200) {
            let named = (1..6).filter(|page| chunk.text.contains(&format!("p{page}p")));
            let pages = HashSet::<u32>::from_iter(chunk.places.iter().map(|place| place.page));
            let is_fence = |it: &str| it.starts_with("```") || it.ends_with("```");
            assert!(pages == named.collect() || is_fence(&chunk.text), "seed {seed}: {chunk:?}");
        }
    }
}

#[test]
fn any_text_at_all_is_covered_once() {
    let bits = [
        "# ", "a", "word ", "é", "。", "\n", "\n\n", "\r\n", "\r", "| x ", "|\n", "|-|\n", "- ",
        "> ", "```", "---", "    ", "\t", "[a]: b", "<p>", "1. ", "\u{a0}",
    ];
    for seed in 0..20_000 {
        let mut random = Rng::with_seed(seed);
        let text =
            String::from_iter((0..random.usize(..50)).map(|_| bits[random.usize(..bits.len())]));
        let max_chars = random.usize(1..60);
        assert_covered(&text, &plain(&text, max_chars), max_chars);
    }
}

#[test]
fn per_page_a_list_ends_with_its_page() {
    let page = |number| Page::authored(number, vec![Block::List(vec![vec![Line::of("- Tea")]])]);
    let chunking = Chunking { max_chars: 99.try_into().unwrap(), per_page: true };
    assert_eq!(texts(&chunking.cut(&written(&[page(1), page(2)])).unwrap()), ["- Tea", "- Tea"]);
}

#[test]
fn chunks_that_would_fill_the_memory_are_refused() {
    let headings = String::from_iter(
        (1..7).map(|level| format!("{} {}\n", "#".repeat(level), "a".repeat(300))),
    );
    let text = Marked::new(headings + &"x ".repeat(30_000), 1, None);
    assert_eq!(Chunking { max_chars: 1.try_into().unwrap(), per_page: false }.cut(&text), None);
}

#[test]
fn blocks_stay_whole_under_their_headings() {
    let chunks = plain(
        "# A\n\n## B\n\nOne.\n\nTwo.\n\nThree is longer.\n\n## C \\| D\n\nFour.\n\n# E\n\nFive.",
        25,
    );
    assert_eq!(
        texts(&chunks),
        ["# A\n\n## B\n\nOne.\n\nTwo.", "Three is longer.", "## C \\| D\n\nFour.", "# E\n\nFive."]
    );
    let headings = Vec::from_iter(chunks.iter().map(|chunk| chunk.headings.join("/")));
    assert_eq!(headings, ["A/B", "A/B", "A/C | D", "E"]);
}

#[test]
fn a_long_paragraph_is_cut_after_a_sentence() {
    let chunks = plain("# A\n\nIt rained all day. We stayed in, and read. Then it cleared.", 30);
    assert_eq!(
        texts(&chunks),
        ["# A\n\nIt rained all day.", "We stayed in, and read.", "Then it cleared."]
    );
}

#[test]
fn a_cut_table_repeats_every_row_of_its_header() {
    let rows = ["Sales Sales", "2024 2025", "1 2", "3 4", "5 6"];
    let rows = rows.map(|row| Vec::from_iter(row.split(' ').map(|cell| vec![Line::of(cell)])));
    let text = written(&[Page::authored(1, vec![Block::Table(Table::new(2, rows.into()))])]);
    let header = "| Sales | Sales |\n| --- | --- |\n| 2024 | 2025 |\n";
    assert_eq!(
        texts(&cut(&text, 70)),
        [format!("{header}| 1 | 2 |\n| 3 | 4 |"), format!("{header}| 5 | 6 |")]
    );
}
