//! What holds for any file.

use fastrand::Rng;
use medialens_containers::types;
use medialens_office::Cells;
use rust_decimal::{Decimal, RoundingStrategy};

use crate::{
    files::{FILES, fixture},
    markdown, read,
};

/// The words that a generator has numbered, in order.
fn numbered(text: &str) -> Vec<usize> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter_map(|word| word.strip_prefix("word")?.parse().ok()).collect()
}

/// How a format writes a word, and what may be around some. An element hides them, or does not.
struct Grammar {
    word: [&'static str; 2],
    around: &'static [(&'static str, &'static str, bool)],
}

impl Grammar {
    fn generate(
        &self,
        random: &mut Rng,
        depth: u8,
        is_shown: bool,
        words: &mut Vec<bool>,
    ) -> String {
        let item = |_| {
            if depth == 0 || random.u8(..3) == 0 {
                words.push(is_shown);
                return format!("{} word{} {}", self.word[0], words.len() - 1, self.word[1]);
            }
            let (open, close, hides) = self.around[random.usize(..self.around.len())];
            [open, &self.generate(random, depth - 1, is_shown && !hides, words), close].concat()
        };
        (0..3).map(item).collect()
    }

    fn check(&self, mime: &str, file: impl Fn(String) -> String) {
        for seed in 0..60 {
            let mut words = Vec::new();
            let text = file(self.generate(&mut Rng::with_seed(seed), 4, true, &mut words));
            let mut found = numbered(&markdown(&read(&text, mime).unwrap(), Cells::Shown).unwrap());
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((0..words.len()).filter(|it| words[*it])), "{text}");
        }
    }
}

#[test]
fn a_text_gives_each_word_that_it_shows_once_and_no_other() {
    let around = &[
        ("<unheardOf>", "</unheardOf>", false),
        ("<sdt><sdtPr/><sdtContent>", "</sdtContent></sdt>", false),
        ("<ins>", "</ins>", false),
        ("<tbl><sdt><tr><tc><p/></tc><customXml><tc>", "</tc></customXml></tr></sdt></tbl>", false),
        ("<tbl><tr><trPr><tblHeader/></trPr><tc>", "</tc></tr><tr><tc/></tr></tbl>", false),
        ("<p><r><drawing><txbxContent>", "</txbxContent></drawing></r></p>", false),
        (
            r#"<AlternateContent><Choice Requires="new"/><Fallback>"#,
            "</Fallback></AlternateContent>",
            false,
        ),
        (
            r#"<AlternateContent><Choice Requires="wps"/><Fallback>"#,
            "</Fallback></AlternateContent>",
            true,
        ),
        ("<del>", "</del>", true),
        ("<tbl><tr><trPr><del/></trPr><tc>", "</tc></tr></tbl>", true),
        ("<p><r><rPr><vanish/></rPr><drawing>", "</drawing></r></p>", true),
    ];
    let grammar = Grammar { word: ["<p><r><t>", "</t></r></p>"], around };
    grammar.check(types::DOCX, |body| format!("=== word/document.xml\n<body>{body}</body>"));
}

#[test]
fn a_slide_does_the_same() {
    let around = &[
        ("<grpSp>", "</grpSp>", false),
        ("<tbl><tr><tc/><tc>", "</tc></tr></tbl>", false),
        (r#"<grpSp><nvGrpSpPr><cNvPr hidden="1"/></nvGrpSpPr>"#, "</grpSp>", true),
    ];
    let grammar = Grammar { word: ["<sp><txBody><p><r><t>", "</t></r></p></txBody></sp>"], around };
    let show = fixture("show.pptx.txt").replace("=== ppt/slide.xml", "=== unused");
    grammar.check(types::PPTX, |body| format!("{show}=== ppt/slide.xml\n<sld>{body}</sld>"));
}

#[test]
fn rtf_does_the_same() {
    let around = &[
        (r"{\b ", r"\par}", false),
        (r"{\super ", "}", false),
        (r"{\uc2\u8364\'80\'80", r"\{}", false),
        (r"{\v ", "}", true),
        (r"{\deleted\revauth1 ", r"\par}", true),
    ];
    Grammar { word: ["", ""], around }.check(types::RTF, |body| format!(r"{{\rtf1 {body}}}"));
}

fn workbook(sheet: &str, format: &str) -> String {
    let book =
        fixture("book.xlsx.txt").replace("=== xl/a.xml", "=== unused").replace("xl/_rels/a", "a");
    format!(
        "{}=== xl/a.xml\n<worksheet>{sheet}</worksheet>",
        book.replace("#,##0;[Red]#,##0", format)
    )
}

#[test]
fn a_sheet_gives_each_cell_that_it_shows_once_however_they_are_laid_out() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let (hidden_column, mut shown, mut rows) = (random.usize(..12), Vec::new(), String::new());
        let is_used = [(); 12].map(|()| random.u8(..4) > 0);
        for row in 0..30 {
            let (is_hidden, share) = (random.u8(..8) == 0, random.u8(..5));
            rows += &format!(r#"<row hidden="{is_hidden}">"#);
            for (column, is_used) in is_used.into_iter().enumerate() {
                let word = row * 12 + column;
                rows += &match random.u8(..8) {
                    _ if !is_used || random.u8(..4) >= share => "<c/>".into(),
                    0..3 => "<c><v>2025</v></c>".into(),
                    _ => {
                        shown.extend((!is_hidden && column != hidden_column).then_some(word));
                        format!(r#"<c t="str"><v>word{word}</v></c>"#)
                    }
                };
            }
            rows += "</row>";
        }
        let hidden = format!(r#"<col min="{0}" max="{0}" hidden="1"/>"#, hidden_column + 1);
        let contents = read(&workbook(&(hidden + &rows), ""), types::XLSX).unwrap();
        let mut found = numbered(&markdown(&contents, Cells::Shown).unwrap());
        found.sort_unstable();
        assert_eq!(found, shown, "{seed}");
    }
}

#[test]
fn a_long_sheet_comes_in_several_pages_that_read_as_one() {
    let text = |text: &str| format!(r#"<c t="str"><v>{text}</v></c>"#);
    let mut sheet = format!(
        "<row>{}</row><row>{}</row>",
        text("Sales"),
        ["Region", "Shop", "Sum", "Note"].map(text).concat()
    );
    let mut merges = String::new();
    for row in 3..20_003 {
        let region = if row % 500 == 3 {
            text(&format!("North {}", char::from(b'a' + (row % 26) as u8)))
        } else {
            "<c/>".into()
        };
        merges.extend(
            (row % 500 == 3).then(|| format!(r#"<mergeCell ref="A{row}:A{}"/>"#, row + 499)),
        );
        sheet += &format!("<row>{region}{}<c><v>{row}</v></c></row>", text("Leeds"));
    }
    let contents = read(&workbook(&(sheet + &merges), ""), types::XLSX).unwrap();
    let mut pages = 0;
    let mut count = |_: &_| {
        pages += 1;
        Ok(())
    };
    contents.leaves[0].pages(Cells::Shown, &mut count).unwrap();
    assert!(pages > 1);
    assert!(
        markdown(&contents, Cells::Shown).unwrap() == markdown(&contents, Cells::Values).unwrap()
    );
}

#[test]
fn a_number_is_rounded_as_a_decimal_and_keeps_its_value() {
    let mut random = Rng::with_seed(28);
    for decimals in 1..5 {
        let numbers =
            [(); 200].map(|()| Decimal::new(random.i64(-99_999_999..99_999_999), random.u32(..6)));
        let rows = numbers.map(|it| format!(r#"<row><c s="2"><v>{it}</v></c></row>"#)).concat();
        let code = format!("#,##0.{}", "0".repeat(decimals as usize));
        let contents = read(&workbook(&rows, &format!("{code};[Red]{code}")), types::XLSX).unwrap();
        let numbers_in = |cells| {
            let text = markdown(&contents, cells).unwrap().replace(',', "");
            Vec::<Decimal>::from_iter(text.lines().filter_map(|line| line.trim().parse().ok()))
        };
        let rounded = numbers
            .map(|it| it.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero));
        assert_eq!(numbers_in(Cells::Shown), rounded);
        assert_eq!(numbers_in(Cells::Values), numbers);
    }
}

#[test]
fn any_number_format_shows_any_number() {
    let pieces = Vec::from_iter(
        "0 # ? . , % / E+ @ ; [h] [>1] yy m d h s A/P General 8 é _ * \\ &quot; [$-407]".split(' '),
    );
    let numbers = ["0", "-0.5", "0.999999", "1e-320", "46085.5", "2958465.999999", "-1e308"];
    let rows = numbers
        .map(|it| format!(r#"<row><c s="2"><v>{it}</v></c><c t="str"><v>word1</v></c></row>"#))
        .concat();
    let mut random = Rng::with_seed(28);
    for _ in 0..500 {
        let code =
            String::from_iter((0..random.u8(1..9)).map(|_| pieces[random.usize(..pieces.len())]));
        let text =
            markdown(&read(&workbook(&rows, &code), types::XLSX).unwrap(), Cells::Values).unwrap();
        assert_eq!(numbered(&text).len(), numbers.len(), "{code}");
    }
}

#[test]
fn a_file_with_other_values_or_without_some_tags_is_read_or_refused() {
    let values = [
        "",
        "0",
        "-1",
        "1",
        "8",
        "4294967295",
        "99999999999999999999",
        "A1:XFD1048576",
        "é",
        "restart",
    ];
    let mut random = Rng::with_seed(28);
    for (name, mime) in FILES {
        let (whole, mut read_ones) = (fixture(&format!("{name}.txt")), 0);
        for _ in 0..100 {
            let mut pieces = Vec::from_iter(whole.split('"'));
            for _ in 0..3 {
                let at = random.usize(..pieces.len() / 2) * 2 + 1;
                pieces[at] = values[random.usize(..values.len())];
            }
            let text = pieces.join("\"");
            let mut tags = Vec::from_iter(text.split_inclusive('>'));
            let at = random.usize(..tags.len());
            tags.drain(at..at + usize::from(tags[at].ends_with("/>")));
            let shown = read(&tags.concat(), mime).and_then(|it| markdown(&it, Cells::Shown));
            read_ones += usize::from(shown.is_ok_and(|text| !text.is_empty()));
        }
        assert!(read_ones > 20, "{name}");
    }
}
