//! Symbol fonts, whose glyphs are mapped to private characters or to letters that they are not.

/// The private character that stands for the code 0 of a symbol font.
const PRIVATE: u32 = 0xf000;

/// A font that draws other characters than its codes stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolFont {
    /// Greek letters and the signs of mathematics.
    Symbol,
    /// Bullets, boxes and arrows.
    Wingdings,
    /// More boxes and ticks.
    Wingdings2,
    /// Pictures for which no characters are known.
    Pictures,
}

impl SymbolFont {
    /// The one of this name, which may have the prefix of a subset or be the first of a list.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace([' ', '-', '_', '\''], "");
        Some(match name.split([',', ';']).next()?.rsplit('+').next()? {
            name if name.contains("wingdings2") => Self::Wingdings2,
            name if name.contains("wingdings3") || name.contains("webdings") => Self::Pictures,
            name if name.contains("wingdings") => Self::Wingdings,
            // `Segoe UI Symbol` and `Symbola` are fonts like any other.
            "symbol" | "symbolmt" | "symbolps" | "standardsymbolsps" => Self::Symbol,
            _ => return None,
        })
    }

    /// What it draws for a code. That is `U+FFFD` if it is not known.
    pub fn character(self, code: u8) -> char {
        let known = match self {
            _ if code <= b' ' => Some(code.into()),
            Self::Symbol => symbol(code),
            Self::Wingdings => wingdings(code),
            Self::Wingdings2 => wingdings_2(code),
            Self::Pictures => None,
        };
        known.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

/// What a word processor shows for a character in a font.
pub fn typed(font: Option<SymbolFont>, character: char) -> char {
    match (font, private_code(character)) {
        (Some(font), code) => {
            code.or(character.try_into().ok()).map_or(character, |it| font.character(it))
        }
        (None, code) => code.map_or(character, in_other_font),
    }
}

/// The character that a PDF's glyph shows, if its font is one of symbols.
pub fn shown(font_name: &str, claimed: char) -> Option<char> {
    let name = font_name.to_ascii_lowercase();
    let is_symbol = name.contains("symbol") && !name.contains("opensymbol");
    let font = SymbolFont::named(&name).or(is_symbol.then_some(SymbolFont::Symbol));
    // Symbol's own glyphs have names, so a letter that is claimed for one is right.
    let is_letter = ('!'..='ÿ').contains(&claimed);
    let is_mapped = is_letter && font.is_some_and(|it| it != SymbolFont::Symbol);
    (is_mapped || private_code(claimed).is_some()).then(|| typed(font, claimed))
}

fn private_code(character: char) -> Option<u8> {
    u32::from(character).checked_sub(PRIVATE)?.try_into().ok().filter(|code| *code >= b' ')
}

/// Word's bullets and boxes keep their codes in a font that stands in for their own.
fn in_other_font(code: u8) -> char {
    match code {
        0xb7 => '•',
        b' ' | 0x80.. => SymbolFont::Wingdings.character(code),
        _ => char::REPLACEMENT_CHARACTER,
    }
}

fn wingdings(code: u8) -> Option<char> {
    match code {
        0x28 | 0x29 => Some('☎'),
        0x2a | 0x2b => Some('✉'),
        0x4a => Some('☺'),
        0x4c => Some('☹'),
        0x6c | 0x6e | 0x75..=0x77 | 0x9f | 0xa7 | 0xd8 => Some('•'),
        0x6f..=0x72 | 0xa8 => Some('☐'),
        0x78 | 0xfd => Some('☒'),
        0xab => Some('★'),
        0xdf | 0xe7 | 0xef => Some('←'),
        0xe0 | 0xe8 | 0xf0 => Some('→'),
        0xe1 | 0xe9 | 0xf1 => Some('↑'),
        0xe2 | 0xea | 0xf2 => Some('↓'),
        0xfb => Some('✗'),
        0xfc => Some('✓'),
        0xfe => Some('☑'),
        _ => None,
    }
}

fn wingdings_2(code: u8) -> Option<char> {
    match code {
        0x2a | 0xa3 => Some('☐'),
        0x4f => Some('✗'),
        0x50 => Some('✓'),
        0x52 => Some('☑'),
        0x51 | 0x53 | 0x54 => Some('☒'),
        _ => None,
    }
}

fn symbol(code: u8) -> Option<char> {
    const FROM_20: &str = " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_\
        ‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
    const FROM_A0: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";

    match code {
        0x20..0x7f => FROM_20.chars().nth((code - 0x20).into()),
        0xf1 => Some('⟩'),
        0xf2 => Some('∫'),
        _ => FROM_A0.chars().nth(code.checked_sub(0xa0)?.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_symbol_fonts_change_a_letter() {
        assert_eq!(shown("ABCDEF+Wingdings-Regular", 'þ'), Some('☑'));
        assert_eq!(shown("Wingdings 2", '\u{f0a3}'), Some('☐'));
        assert_eq!(shown("Wingdings", 'M'), Some('\u{fffd}'));
        assert_eq!(shown("SymbolMT", '\u{f06d}'), Some('μ'));
        assert_eq!(shown("", '\u{f0b7}'), Some('•'));
        assert_eq!(shown("Arial", 'þ'), None);
    }

    #[test]
    fn a_typed_letter_is_the_symbol_at_its_code() {
        let typed = |font, text: &str| {
            String::from_iter(text.chars().map(|it| typed(SymbolFont::named(font), it)))
        };
        assert_eq!(typed("Symbol", "75 m\u{f0b3}£W~å\u{f0d6}μ"), "75 μ≥≤Ω∼∑√μ");
        assert_eq!(typed("Segoe UI Symbol", "75 mg"), "75 mg");
    }
}
