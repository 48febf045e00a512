//! Pages that are drawn in characters, and the Markdown that they give.

use medialens_document::{
    Block, Bounds, Document, Graphic, GraphicKind, Link, Page, ReadBy, Sheet, Word,
};
use pulldown_cmark::{Event, Options, Parser, Tag};

const SIZE: [f32; 2] = [600.0, 800.0];

/// Each character is 5 by 10 points, and lines are 12 apart. A `|` or a run of `_` is a rule, and
/// a word that starts with `^` is bold.
fn draw(picture: &str) -> Sheet {
    let mut sheet = Sheet { number: 1, size: SIZE, ..Sheet::default() };
    for (line, row) in picture.lines().zip(0_u8..) {
        let (top, mut left) = (20.0 + 12.0 * f32::from(row), 50.0);
        for text in line.split(' ') {
            let right = left + 5.0 * text.chars().count() as f32;
            match text {
                "" => {}
                "|" => sheet.rules.push(at([left, top - 7.0, left, top + 17.0])),
                _ if text.starts_with("__") => {
                    sheet.rules.push(at([left, top + 5.0, right, top + 5.0]))
                }
                _ => {
                    let bounds = Some(at([left, top, right, top + 10.0]));
                    let mut word = Word::new(text.trim_start_matches('^'), bounds, 1.0);
                    word.bold = text.starts_with('^');
                    sheet.words.push(word);
                }
            }
            left = right + 5.0;
        }
    }
    sheet
}

fn at([left, top, right, bottom]: [f32; 4]) -> Bounds {
    [left / SIZE[0], top / SIZE[1], right / SIZE[0], bottom / SIZE[1]].into()
}

/// Drawn well below the page's top margin.
fn body(picture: &str) -> Sheet {
    draw(&format!("{}{picture}", "\n".repeat(12)))
}

fn markdown(picture: &str) -> String {
    Page::lay_out(body(picture)).markdown()
}

const COLUMNS: &str = "
^Two ^columns

The harbour was rebuilt in the    that the ferry could land at low
spring, when the storms had at    water, and the town paid for it
last given way to a long and un-  out of the dues on salt fish and
usually quiet spell of weather.   timber, as it had always done.
  A second pier was added, so       Nobody thought to ask the well-
far out into the bay and so high  known engineer of the first pier,
above the rocks and the shallows  who had moved to another coast.";

const COLUMNS_READ: &str = "# Two columns

The harbour was rebuilt in the spring, when the storms had at last given way to a long and \
unusually quiet spell of weather.

A second pier was added, so far out into the bay and so high above the rocks and the shallows \
that the ferry could land at low water, and the town paid for it out of the dues on salt fish and \
timber, as it had always done.

Nobody thought to ask the well-known engineer of the first pier, who had moved to another coast.
";

#[test]
fn columns_are_read_in_turn_and_lines_are_joined() {
    assert_eq!(markdown(COLUMNS), COLUMNS_READ);
}

#[test]
fn a_skewed_page_in_any_order_reads_the_same() {
    for (skew, is_told) in [(0.04, true), (-0.03, false)] {
        let mut sheet = body(COLUMNS);
        for bounds in sheet.words.iter_mut().filter_map(|word| word.bounds.as_mut()) {
            let (x, y) = (bounds.left.midpoint(bounds.right), bounds.top);
            let (fall, shift) = (x * skew * SIZE[0] / SIZE[1], -y * skew * SIZE[1] / SIZE[0]);
            let Bounds { left, top, right, bottom } = *bounds;
            *bounds = [left + shift, top + fall, right + shift, bottom + fall].into();
        }
        if is_told {
            sheet.skew = skew;
            fastrand::Rng::with_seed(1).shuffle(&mut sheet.words);
        }
        assert_eq!(Page::lay_out(sheet).markdown(), COLUMNS_READ, "{skew}");
    }
}

#[test]
fn a_borderless_table_keeps_empty_cells_and_joins_wrapped_ones() {
    let picture = "
Item                  Debit    Credit
Rent for the office  950.00
and the yard
Pay                          1,200.00
Fuel                  41.50      3.00";
    let table = "| Item | Debit | Credit |\n| --- | --- | --- |\n\
        | Rent for the office and the yard | 950.00 |  |\n| Pay |  | 1,200.00 |\n| Fuel | 41.50 | 3.00 |\n";
    assert_eq!(markdown(picture), table);
    let page = Page::lay_out(body(picture));
    assert!(matches!(&page.blocks[..], [Block::Table(table)] if table.header_rows == 1));
    assert_eq!(page.aligned_text().lines().nth(3), Some("Pay                          1,200.00"));
}

#[test]
fn rules_part_the_cells_of_a_table() {
    let picture = "
__________________________
| Name  | Duty           |
__________________________
| Ann   | Keeps the      |
| Lee   | Harbour Books  |
__________________________
| Bo    | Rows           |
__________________________";
    let table =
        "| Name | Duty |\n| --- | --- |\n| Ann Lee | Keeps the Harbour Books |\n| Bo | Rows |\n";
    assert_eq!(markdown(picture), table);
}

#[test]
fn an_address_keeps_its_lines_and_a_label_its_value() {
    let picture = "
Example Joinery            Invoice:    20417
12 Mill Road               Issued:     14 March
Porthaven                  Due:        13 April";
    let lines = "Example Joinery  \n12 Mill Road  \nPorthaven\n\n\
        Invoice:  20417  \nIssued:  14 March  \nDue:  13 April\n";
    assert_eq!(markdown(picture), lines);
}

#[test]
fn lists_are_nested_by_their_indent() {
    let picture = "
1.  Lay the keel on level ground and
    check it twice
    • Oak
    • Larch
2.  Raise the stem";
    let list = "1. Lay the keel on level ground and check it twice\n   - Oak\n   - Larch\n2. Raise the stem\n";
    assert_eq!(markdown(picture), list);
}

#[test]
fn right_to_left_lines_keep_latin_and_telephone_numbers_forward() {
    assert_eq!(markdown("Acme Ltd גדול עולם שלום"), "שלום עולם גדול Acme Ltd\n");
    assert_eq!(markdown("+972 3 555 0142 טלפון"), "טלפון +972 3 555 0142\n");
    assert_eq!(markdown("we say עולם שלום to them"), "we say שלום עולם to them\n");
}

#[test]
fn furniture_is_kept_in_the_document_and_text_goes_on_over_it() {
    let page = |number: u32, text: &str| {
        let picture = format!(
            "Harbour Report, sheet {number}{}{text}{}- {number} -",
            "\n".repeat(14),
            "\n".repeat(48)
        );
        Page::lay_out(Sheet { number, ..draw(&picture) })
    };
    let rows = "Year     Boats    Crew\n1901        12      40\n1902        14      45";
    let document = Document::from_pages([
        page(1, "The fleet grew from year to year, and\nthe quay was soon much too short for"),
        page(2, &format!("all of its boats.\n\n\n{rows}")),
        page(3, rows),
    ]);
    let years = "| 1901 | 12 | 40 |\n| 1902 | 14 | 45 |\n";
    let text = format!(
        "Harbour Report, sheet 1\n\n\
        The fleet grew from year to year, and the quay was soon much too short for all of its boats.\n\n\
        | Year | Boats | Crew |\n| --- | --- | --- |\n{years}{years}"
    );
    assert_eq!(document.markdown(), text);
    assert!(document.pages[1].text().starts_with("Harbour Report, sheet 2\n"));
}

#[test]
fn pages_that_are_all_alike_keep_their_text() {
    let page = |number| Page::lay_out(Sheet { number, ..draw(&format!("This is sheet {number}")) });
    let text = "This is sheet 1\n\nThis is sheet 2\n";
    assert_eq!(Document::from_pages([page(1), page(2)]).markdown(), text);
}

#[test]
fn the_margins_of_an_invoice_stay() {
    let picture = format!(
        "Harbour Stationers{}Total 9.50{}IBAN DE02120300000000202051",
        "\n".repeat(20),
        "\n".repeat(42)
    );
    let text = Page::lay_out(draw(&picture)).markdown();
    assert!(text.contains("Harbour Stationers") && text.contains("IBAN"), "{text}");
}

#[test]
fn plain_text_comes_out_as_it_went_in() {
    let text = "# Title\n\n  - a *b*   c\n\n\n| x | y |\n";
    assert_eq!(Page::from_text(1, ReadBy::Text, text).markdown(), text);
}

#[test]
fn no_text_becomes_markup() {
    let pieces = [
        "*", "_", "`", "~", "<b>", "<", "&amp;", "[", "]", "(", ")", ":", "#", ">", "-", "+", "=",
        "1.", "\\", "!", "a", "b", " ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let text = String::from_iter(
            (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]),
        );
        let words = Vec::from_iter(text.split_whitespace().map(|it| Word::new(it, None, 1.0)));
        let mut page = Page::lay_out(draw(""));
        page.blocks = vec![Block::Paragraph(vec![medialens_document::Line { words }])];
        let (markdown, mut shown) = (page.markdown(), String::new());
        for event in
            Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        {
            match event {
                Event::Text(text) => shown += &text,
                Event::Start(Tag::Paragraph) | Event::End(_) => {}
                other => panic!("{text:?} became {other:?}"),
            }
        }
        assert_eq!(shown, page.text());
    }
}

#[test]
fn every_word_of_any_sheet_is_laid_out_once() {
    let texts =
        ["the", "Total:", "12.50", "7", "•", "1.", "$", "exam-", "שלום", "合計", "Page", "="];
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let steps = [8_u8, 30, 200][seed as usize % 3];
        let place = |random: &mut fastrand::Rng, [width, height]: [f32; 2]| {
            let [x, y] = [(); 2].map(|()| f32::from(random.u8(..steps)) / f32::from(steps));
            Bounds::from([x, y, x + width * random.f32(), y + height])
        };
        let mut sheet = Sheet { size: SIZE, skew: (seed % 2) as f32 * 0.02, ..Sheet::default() };
        for _ in 0..random.usize(..250) {
            let height = [0.012, 0.012, 0.012, 0.03, 0.0][random.usize(..5)];
            let bounds = Some(place(&mut random, [0.08, height]));
            sheet.words.push(Word::new(texts[random.usize(..texts.len())], bounds, random.f32()));
        }
        for _ in 0..random.usize(..30) {
            sheet.rules.extend([[0.8, 0.0], [0.0, 0.4]].map(|size| place(&mut random, size)));
        }
        let count = sheet.words.len();
        let page = Page::lay_out(sheet);
        assert_eq!(page.words().count(), count, "{seed}");
        assert_eq!(page.aligned_text().split_whitespace().count(), count, "{seed}");
        assert!(page.markdown().len() < 100 * count + 1, "{seed}");
    }
}

#[test]
fn a_row_that_stands_alone_at_the_top_of_a_full_page_is_no_header() {
    let rows = "52     Crate of apples     2     4.00     8.00\n".repeat(50);
    let page = Page::lay_out(draw(&format!(
        "\n51     Cable drum          3     1.50     4.50\n\n\n{rows}"
    )));
    assert!(
        page.blocks.iter().all(|block| !matches!(block, Block::Furniture(_))),
        "{:?}",
        page.blocks[0]
    );
}

#[test]
fn a_column_of_long_descriptions_is_no_column_of_prose() {
    let row = "\
K-1055    annual maintenance of the two lifts    Turin
          under the framework agreement with
K-1056    installation of the ventilation        Graz
          unit on the second floor, with all
";
    let text = markdown(&format!(
        "Code      Product                                Store\n{}",
        row.repeat(4)
    ));
    assert_eq!(text.matches("agreement with | Turin |").count(), 4, "{text}");
}

#[test]
fn figures_and_panes_lose_no_word_wherever_they_lie() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut area = |most: f32| {
            let (left, top) = (random.f32() * 400.0, random.f32() * 500.0);
            at([left, top, left + 8.0 + random.f32() * most, top + 8.0 + random.f32() * most / 4.0])
        };
        let texts = ["Figure 1:", "0", "10", "20", "30", "North", "the"].into_iter().cycle();
        let words =
            Vec::from_iter(texts.take(60).map(|text| Word::new(text, Some(area(20.0)), 1.0)));
        let graphics = [GraphicKind::Lines, GraphicKind::Image, GraphicKind::Chart]
            .map(|kind| Graphic { bounds: area(600.0), kind });
        let dividers = [area(900.0)].map(|it| Bounds { right: it.left, ..it }).into();
        let letters = |page: Page| page.words().map(|word| word.text.len()).sum::<usize>();
        let sheet =
            Sheet { size: SIZE, words, graphics: graphics.into(), dividers, ..Sheet::default() };
        assert_eq!(
            letters(Page::lay_out_with_figures(sheet.clone())),
            letters(Page::lay_out(sheet))
        );
    }
}

#[test]
fn a_link_keeps_its_address_on_a_page_with_pictures_side_by_side() {
    let mut sheet = body(&format!("Harbour{:53}Lighthouse", ""));
    let picture =
        |left| Graphic { bounds: at([left, 40.0, left + 200.0, 160.0]), kind: GraphicKind::Image };
    sheet.graphics = vec![picture(50.0), picture(340.0)];
    sheet.links.push(Link {
        bounds: at([45.0, 160.0, 90.0, 178.0]),
        address: "https://example.com/a".into(),
    });
    let text = Page::lay_out_with_figures(sheet).markdown();
    assert_eq!(text, "Harbour (https://example.com/a)\n\nLighthouse\n");
}
