//! The numbers and bullets of paragraphs (ECMA-376, part 1, 17.9).

use std::collections::HashMap;

use medialens_document::{TICKED, UNTICKED};
use medialens_language::symbols;
use regex::{Captures, regex};
use roxmltree::Node;

use super::styles::{RunProperties, Styles, is_on};
use crate::{numerals::numeral, xml::Lookup};

const LEVELS: usize = 9;

/// Word takes no longer pattern.
const MAX_PATTERN_BYTES: usize = 255;

#[derive(Default)]
pub(super) struct Numbering {
    lists: HashMap<u32, List>,
    /// The last number on each level. Lists of one definition count together.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
}

struct List {
    definition: u32,
    levels: [Level; LEVELS],
    /// Where each level starts again at its first paragraph in this list.
    restarts: [Option<u32>; LEVELS],
}

#[derive(Clone, Default)]
struct Level {
    start: u32,
    system: String,
    /// Such as `%1.%2`, or a bullet.
    pattern: String,
    /// It starts again only after so many of the outermost levels.
    restarted_by: Option<usize>,
    /// All its numbers are in digits.
    is_legal: bool,
    /// The id of the style whose paragraphs are on this level.
    style: String,
}

impl Numbering {
    pub fn of(root: Node, styles: &Styles) -> Self {
        let by_id = |name, id| {
            HashMap::<u32, _>::from_iter(root.all(name).filter_map(|it| Some((it.number(id)?, it))))
        };
        let (definitions, lists) = (by_id("abstractNum", "abstractNumId"), by_id("num", "numId"));
        let definition_of = |list: Node| list.at("abstractNumId")?.number::<u32>("val");
        let list = |(id, list): (&u32, &Node)| {
            let own = definition_of(*list)?;
            // A definition may only point to that of a list style.
            let style =
                definitions.get(&own)?.setting("numStyleLink").and_then(|it| styles.get(it));
            let definition =
                style.and_then(|it| definition_of(*lists.get(&it.list?)?)).unwrap_or(own);
            let (mut levels, mut restarts) = <([Level; LEVELS], [Option<u32>; LEVELS])>::default();
            for node in definitions.get(&definition)?.all("lvl").chain(list.each("lvlOverride")) {
                let Some(at) = node.number::<usize>("ilvl").filter(|at| *at < LEVELS) else {
                    continue;
                };
                if let Some(level) = node.all("lvl").next() {
                    levels[at] = Level::of(level);
                }
                restarts[at] = node.at("startOverride").and_then(|it| it.number("val"));
                levels[at].start = restarts[at].unwrap_or(levels[at].start);
            }
            Some((*id, List { definition, levels, restarts }))
        };
        Self { lists: lists.iter().filter_map(list).collect(), counts: HashMap::new() }
    }

    /// Counts a paragraph, and gives its mark and its level. The mark may be empty.
    pub fn next(
        &mut self,
        list: u32,
        level: Option<usize>,
        style: Option<&str>,
    ) -> Option<(String, u16)> {
        let List { definition, levels, restarts } = self.lists.get_mut(&list)?;
        let of_style = || levels.iter().position(|it| Some(it.style.as_str()) == style);
        let at = level.or_else(of_style).unwrap_or(0).min(LEVELS - 1);
        let (own, counts) = (&levels[at], self.counts.entry(*definition).or_default());
        counts[at] =
            restarts[at].take().or(counts[at].map(|it| it.saturating_add(1))).or(Some(own.start));
        for (other, (count, level)) in counts.iter_mut().zip(&*levels).enumerate() {
            if other < at {
                count.get_or_insert(level.start);
            } else if other > at && level.restarted_by.is_none_or(|outermost| at < outermost) {
                *count = None;
            }
        }
        let number = |place: &Captures| {
            let at = usize::from(place[1].as_bytes()[0] - b'1');
            let system = levels[at].system.as_str();
            let system = if own.is_legal && system != "decimalZero" { "decimal" } else { system };
            numeral(counts[at].unwrap_or(levels[at].start), system)
        };
        Some((regex!("%([1-9])").replace_all(&own.pattern, number).trim().into(), at as u16))
    }
}

impl Level {
    fn of(level: Node) -> Self {
        // A system that only newer programs know is one of several alternatives.
        let system = level.all("numFmt").last().and_then(|it| it.value("val")).unwrap_or("decimal");
        let font = RunProperties::of(level.at("rPr")).font.flatten();
        let pattern = level.setting("lvlText").unwrap_or_default();
        let pattern = &pattern[..pattern.floor_char_boundary(MAX_PATTERN_BYTES)];
        let bullet = String::from_iter(pattern.chars().map(|it| symbols::typed(font, it)));
        let pattern = match (system, bullet.as_str()) {
            // In Wingdings, an empty box is just one of the bullets that Word offers.
            ("bullet", TICKED | "☑") => &bullet,
            ("bullet", UNTICKED) if font.is_none() => &bullet,
            ("bullet", _) => "•",
            _ => pattern,
        };
        Self {
            start: level.at("start").and_then(|it| it.number("val")).unwrap_or(0),
            system: system.into(),
            pattern: pattern.into(),
            restarted_by: level.at("lvlRestart").and_then(|it| it.number("val")),
            is_legal: level.at("isLgl").is_some_and(is_on),
            style: level.setting("pStyle").unwrap_or_default().into(),
        }
    }
}
