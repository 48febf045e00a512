//! Runs of text that are raised, lowered, struck out or in a symbol font, as plain text.
//!
//! A program cuts a word into runs wherever it likes, and how a raised digit is written depends on
//! its neighbours. So a run is first put between two marks, which [`resolve`] takes out of the line.

use std::{borrow::Cow, iter};

use medialens_document::Remark;
use medialens_language::{
    script::is_currency_sign,
    symbols::{self, SymbolFont},
};

/// What is special about a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Prompt,
    Struck,
    Raised,
    Lowered,
}

/// All that changes what a run says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Style {
    /// Raised or lowered.
    pub script: Option<Mark>,
    pub is_struck: bool,
    pub is_prompt: bool,
    pub font: Option<SymbolFont>,
}

const LEVEL: &str = "0123456789+-−=()";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";

/// The longest power, index or mark of a note. Longer text is only raised to move it.
const MAX_SCRIPT: usize = 4;

/// What may be raised after a number without being a power.
const ORDINALS: [&str; 11] = ["st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "de", "o"];

impl Mark {
    /// From the outermost.
    const ALL: [Self; 4] = [Self::Prompt, Self::Struck, Self::Raised, Self::Lowered];

    /// It both opens and closes. Unicode keeps these for use within a program.
    pub fn character(self) -> char {
        match self {
            Self::Prompt => '\u{fdd0}',
            Self::Struck => '\u{fdd1}',
            Self::Raised => '\u{fdd2}',
            Self::Lowered => '\u{fdd3}',
        }
    }

    /// By the name that the formats have for a raised or a lowered position.
    pub fn of_position(name: &str) -> Option<Self> {
        match name {
            "sup" | "super" | "superscript" => Some(Self::Raised),
            "sub" | "subscript" => Some(Self::Lowered),
            _ => None,
        }
    }

    /// By how far it is above the line, in any unit.
    pub fn of_offset(offset: &str) -> Option<Self> {
        let offset: f32 = offset.trim_end_matches('%').parse().ok()?;
        (offset != 0.0).then_some(if offset > 0.0 { Self::Raised } else { Self::Lowered })
    }
}

impl Style {
    /// Adds a run to the text of a paragraph.
    pub fn write(self, run: &str, text: &mut String) {
        let marks = [
            self.is_prompt.then_some(Mark::Prompt),
            self.is_struck.then_some(Mark::Struck),
            self.script,
        ];
        let marks = marks.into_iter().flatten().map(Mark::character);
        for (at, line) in run.split('\n').enumerate() {
            text.extend((at > 0).then_some('\n'));
            text.extend(marks.clone());
            text.extend(line.chars().filter_map(visible).map(|it| symbols::typed(self.font, it)));
            text.extend(marks.clone().rev());
        }
    }
}

/// A style and those that it inherits from, the nearest first.
pub(crate) fn style_chain<T: Clone>(
    style: Option<T>,
    parent: impl FnMut(&T) -> Option<T> + Clone,
) -> impl Iterator<Item = T> + Clone {
    /// A longer chain is a circle.
    const MAX_ANCESTORS: usize = 32;

    iter::successors(style, parent).take(MAX_ANCESTORS)
}

/// Nothing, if it only guides the breaking of lines or has no width.
pub(crate) fn visible(character: char) -> Option<char> {
    match character {
        '\u{a0}' | '\u{2002}' => Some(' '),
        '\u{ad}' | '\u{34f}' | '\u{200b}' | '\u{feff}' => None,
        '\t' | '\n' => Some(character),
        _ => Some(character).filter(|it| !it.is_ascii_control()),
    }
}

pub(crate) fn is_mark(character: char) -> bool {
    Mark::ALL.iter().any(|mark| mark.character() == character)
}

/// A line without its marks.
pub(crate) fn resolve(line: &str) -> Cow<'_, str> {
    if line.is_ascii() || !line.contains(is_mark) {
        return line.into();
    }
    let mut text = String::new();
    write(line, &Mark::ALL, &mut text);
    text.into()
}

fn write(marked: &str, marks: &[Mark], text: &mut String) {
    let [mark, inner @ ..] = marks else { return push_apart(marked, text) };
    let sign = mark.character();
    // One run that ends where the next begins is one with it.
    let marked = marked.replace(&String::from_iter([sign; 2]), "");
    let mut pieces = marked.split(sign).zip([false, true].into_iter().cycle()).peekable();
    while let Some((piece, is_marked)) = pieces.next() {
        if !is_marked {
            write(piece, inner, text);
            continue;
        }
        let mut own = String::new();
        write(piece, inner, &mut own);
        let next = pieces.peek().and_then(|(piece, _)| piece.chars().next());
        match mark {
            _ if own.trim().is_empty() => *text += &own,
            Mark::Prompt => push_remark(Remark::Prompt, &own, next, text),
            // A price that is struck out must not pass for the price.
            Mark::Struck => push_remark(Remark::StruckOut, &own, next, text),
            Mark::Raised => push_raised(&own, next, text),
            Mark::Lowered => *text += &small(&own, *mark, text, next),
        }
    }
}

/// A digit must not join the power before it.
fn push_apart(piece: &str, text: &mut String) {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_after_power =
        || text.ends_with(is_digit) && text.trim_end_matches(is_digit).ends_with('^');
    text.extend((piece.starts_with(is_digit) && is_after_power()).then_some(' '));
    *text += piece;
}

fn push_remark(remark: Remark, words: &str, next: Option<char>, text: &mut String) {
    text.extend((!text.ends_with(' ')).then_some(' '));
    *text += &remark.around(words);
    text.extend((next != Some(' ')).then_some(' '));
}

fn push_raised(raised: &str, next: Option<char>, text: &mut String) {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_power = text.ends_with(is_digit)
        && raised.starts_with(|c: char| c.is_alphanumeric() || LEVEL.contains(c))
        && !ORDINALS.contains(&&*raised.trim_end().to_lowercase());
    if !is_power {
        return text.push_str(&small(raised, Mark::Raised, text, next));
    }
    // Two digits after a price without cents are those.
    let before = text.trim_end_matches(is_digit).trim_end();
    let is_cents = before.ends_with(is_currency_sign)
        && raised.trim_end().len() == 2
        && raised.trim_end().chars().all(is_digit);
    text.push(if is_cents { '.' } else { '^' });
    *text += raised;
}

/// In the raised or lowered forms of its characters, if it has them and touches a word.
pub(crate) fn small<'a>(
    run: &'a str,
    mark: Mark,
    before: &str,
    next: Option<char>,
) -> Cow<'a, str> {
    let forms = match mark {
        Mark::Raised => RAISED,
        _ if before.ends_with(|c: char| c.is_ascii_digit()) => LOWERED,
        // `CO2` is how people type it, and look for it.
        _ => return run.into(),
    };
    let touches = |c: char| !c.is_whitespace();
    let own = run.trim_end();
    let form = |c| forms.chars().nth(LEVEL.chars().position(|it| it == c)?);
    let is_script = own.chars().count() <= MAX_SCRIPT
        && (before.ends_with(touches) || (own == run && next.is_some_and(touches)));
    let small = Option::<String>::from_iter(own.chars().map(form)).filter(|_| is_script);
    small.map_or(run.into(), |small| (small + &run[own.len()..]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs are parted by `|`, and `^`, `_` or `~` opens one that is raised, lowered or struck out.
    fn read(runs: &str) -> String {
        let mut text = String::new();
        for run in runs.split('|') {
            let script = [('^', Mark::Raised), ('_', Mark::Lowered)];
            let script = script.into_iter().find(|(sign, _)| run.contains(*sign)).map(|it| it.1);
            let style = Style { script, is_struck: run.contains('~'), ..Style::default() };
            style.write(run.trim_start_matches(['^', '_', '~']), &mut text);
        }
        resolve(&text).trim().into()
    }

    #[test]
    fn raised_and_lowered_text_stays_apart_from_a_number() {
        for (runs, expected) in [
            ("4 x 10|^6| per ml", "4 x 10^6 per ml"),
            ("10|^-|^1|^2", "10^-12"),
            ("2|^n", "2^n"),
            ("1,250|^2|300", "1,250^2 300"),
            ("45 m|^2", "45 m²"),
            ("H|_2|O and 101|_2", "H2O and 101₂"),
            ("^14|C", "¹⁴C"),
            ("the 21|^st| of May", "the 21st of May"),
            ("$19|^99", "$19.99"),
            ("$19.50|^12", "$19.50^12"),
            ("Total |^1,250.00", "Total 1,250.00"),
        ] {
            assert_eq!(read(runs), expected);
        }
    }

    #[test]
    fn struck_runs_are_one_remark_that_ends_with_them() {
        assert_eq!(read("was |~8|~00 m|~^2| now 950"), "was (struck out: 800 m²) now 950");
        assert_eq!(read("~a) 800|950"), "(struck out: a] 800) 950");
    }
}
