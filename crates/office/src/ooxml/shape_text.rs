//! The paragraphs in a DrawingML shape, with their bullets and numbers.

use medialens_document::Block;
use medialens_language::symbols::SymbolFont;
use roxmltree::Node;

use super::{children, math, part::Part};
use crate::{
    numerals::numeral,
    runs::{Mark, Style},
    text::{self, add_address, lines},
    xml::Lookup,
};

const LEVELS: usize = 9;

/// What a list style says of each level, where it says anything.
#[derive(Clone, Default)]
pub(super) struct Bullets([Option<Bullet>; LEVELS]);

#[derive(Clone, PartialEq)]
enum Bullet {
    None,
    Sign,
    /// Such as `romanLcParenR`, and its first number.
    Number(String, u32),
}

impl Bullets {
    pub fn of(list_style: Option<Node>) -> Self {
        let level =
            |at: usize| list_style?.children().find(|it| it.is(&format!("lvl{}pPr", at + 1)));
        Self(std::array::from_fn(|at| Bullet::of(level(at)?)))
    }

    #[must_use]
    pub fn or(self, inherited: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].as_ref().or(inherited.0[at].as_ref()).cloned()))
    }
}

impl Bullet {
    fn of(properties: Node) -> Option<Self> {
        properties.children().find_map(|it| match it.tag_name().name() {
            "buNone" => Some(Self::None),
            "buChar" | "buBlip" => Some(Self::Sign),
            "buAutoNum" => {
                Some(Self::Number(it.value("type")?.into(), it.number("startAt").unwrap_or(1)))
            }
            _ => None,
        })
    }
}

pub(super) fn add(
    part: &Part<'_>,
    body: Node,
    inherited: &Bullets,
    is_title: bool,
    blocks: &mut Vec<Block>,
) {
    if is_title {
        return blocks.extend(text::heading(2, &of(part, body)));
    }
    let bullets = Bullets::of(body.at("lstStyle")).or(inherited);
    // The bullet of the last paragraph on each open level, and how many in a row have had it.
    let mut counts: [Option<(Bullet, u32)>; LEVELS] = Default::default();
    for paragraph in super::outermost(body, "p") {
        let (properties, lines) = (paragraph.at("pPr"), lines(&of(part, paragraph)));
        if lines.is_empty() {
            continue;
        }
        let level = properties.and_then(|it| it.number("lvl")).unwrap_or(0).min(LEVELS - 1);
        let bullet =
            properties.and_then(Bullet::of).or(bullets.0[level].clone()).unwrap_or(Bullet::None);
        let before = counts[level].take().filter(|(last, _)| *last == bullet).map_or(0, |it| it.1);
        counts[level..].fill(None);
        match &bullet {
            Bullet::None => blocks.push(Block::Paragraph(lines)),
            Bullet::Sign => text::push_item(blocks, "•", level as u16, lines),
            Bullet::Number(scheme, first) => {
                let mark = label(scheme, first.saturating_add(before));
                text::push_item(blocks, &mark, level as u16, lines);
            }
        }
        counts[level] = Some((bullet, before + 1));
    }
}

/// The text within an element, with a line for each paragraph.
pub(super) fn of(part: &Part<'_>, node: Node) -> String {
    let mut text = String::new();
    write(part, node, &mut text);
    text
}

fn write(part: &Part<'_>, node: Node, text: &mut String) {
    let address = |run: Node| part.address(run.at("rPr/hlinkClick")?);
    let mut link_start = text.len();
    for child in children(node) {
        match child.tag_name().name() {
            "t" => run(node, child.text().unwrap_or_default(), text),
            "br" => text.push('\n'),
            "oMath" | "oMathPara" => *text += &math::tex(child),
            name => {
                write(part, child, text);
                text.extend((name == "p").then_some('\n'));
            }
        }
        // One link may be cut into several runs.
        let own = address(child);
        if own.is_none() || own != child.next_sibling_element().and_then(address) {
            own.iter().for_each(|url| add_address(text, link_start, url));
            link_start = text.len();
        }
    }
}

fn run(run: Node, words: &str, text: &mut String) {
    let properties = run.at("rPr");
    let font = |script| SymbolFont::named(properties?.at(script)?.value("typeface")?);
    let style = Style {
        script: properties.and_then(|it| Mark::of_offset(it.value("baseline")?)),
        is_struck: properties.and_then(|it| it.value("strike")).is_some_and(|it| it != "noStrike"),
        ..Style::default()
    };
    // The font for symbols is only that of private characters.
    for piece in words.split_inclusive(is_private) {
        let letters = piece.trim_end_matches(is_private);
        Style { font: font("latin"), ..style }.write(letters, text);
        Style { font: font("sym").or(font("latin")), ..style }.write(&piece[letters.len()..], text);
    }
}

fn is_private(character: char) -> bool {
    ('\u{f000}'..='\u{f0ff}').contains(&character)
}

fn label(scheme: &str, number: u32) -> String {
    let formats = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
        ("circleNum", "decimalEnclosedCircle"),
        ("ea1", "chineseCounting"),
    ];
    let format = formats.iter().find(|(start, _)| scheme.starts_with(start));
    let number = numeral(number, format.map_or("decimal", |it| it.1));
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => format!("{number})"),
        _ if scheme.ends_with("Plain") => number,
        _ => format!("{number}."),
    }
}
