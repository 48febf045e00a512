//! Symbol fonts, whose glyphs are mapped to private characters or to letters that they are not.

/// The character that a glyph shows, if its font is one of symbols. It is `U+FFFD` if not known.
pub(crate) fn shown(font_name: &str, claimed: char) -> Option<char> {
    let name = font_name.to_ascii_lowercase().replace([' ', '-', '_'], "");
    let is_private = ('\u{f021}'..='\u{f0ff}').contains(&claimed);
    if !is_private && !('!'..='ÿ').contains(&claimed) {
        return None;
    }
    let code = claimed as u8;
    let symbol = match name {
        _ if name.contains("wingdings2") => wingdings_2(code),
        _ if name.contains("wingdings3") || name.contains("webdings") => None,
        _ if name.contains("wingdings") => wingdings(code),
        _ if !is_private => return None,
        _ if name.contains("symbol") && !name.contains("opensymbol") => symbol(code),
        // Word's bullets and boxes keep their codes in a font that stands in for their own.
        _ if code == 0xb7 => Some('•'),
        _ => wingdings(code).filter(|_| code > 0x7f),
    };
    Some(symbol.unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn wingdings(code: u8) -> Option<char> {
    match code {
        0x6c | 0x6e | 0x75..=0x77 | 0x9f | 0xa7 | 0xd8 => Some('•'),
        0x6f..=0x72 | 0xa8 => Some('☐'),
        0x78 | 0xfd => Some('☒'),
        0xe0 | 0xe8 => Some('→'),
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
    const CAPITALS: &str = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
    const SMALL: &str = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
    const SIGNS: &str = "°±″≥×∝∂•÷≠≡≈…";

    match code {
        b'A'..=b'Z' => CAPITALS.chars().nth((code - b'A').into()),
        b'a'..=b'z' => SMALL.chars().nth((code - b'a').into()),
        b'-' => Some('−'),
        b'!' | b'%' | b'(' | b')' | b'*'..=b'?' | b'[' | b']' => Some(code.into()),
        0xa3 => Some('≤'),
        0xa5 => Some('∞'),
        0xae => Some('→'),
        0xb0..=0xbc => SIGNS.chars().nth((code - 0xb0).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_symbol_fonts_change_a_letter() {
        assert_eq!(shown("ABCDEF+Wingdings-Regular", 'þ'), Some('☑'));
        assert_eq!(shown("Wingdings 2", '\u{f0a3}'), Some('☐'));
        assert_eq!(shown("Wingdings", 'J'), Some('\u{fffd}'));
        assert_eq!(shown("SymbolMT", '\u{f06d}'), Some('μ'));
        assert_eq!(shown("", '\u{f0b7}'), Some('•'));
        assert_eq!(shown("Arial", 'þ'), None);
    }
}
