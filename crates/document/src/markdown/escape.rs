//! Keeps a page's text from becoming markup, with as few backslashes as will do.

pub(super) fn push_word(text: &mut String, word: &str) {
    let mut characters = word.chars().peekable();
    let mut before = ' ';
    while let Some(character) = characters.next() {
        let after = characters.peek().copied().unwrap_or(' ');
        let is_markup = match character {
            '`' | '|' => true,
            '\\' => after == ' ' || after.is_ascii_punctuation(),
            '*' | '~' => word.len() > 1,
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '<' => after.is_ascii_alphabetic() || "/!?".contains(after) || word.contains('@'),
            '&' => word.contains(';') && (after.is_ascii_alphabetic() || after == '#'),
            // Without this, brackets make no link, image or definition.
            '(' | '[' | ':' => before == ']',
            _ => false,
        };
        text.extend(is_markup.then_some('\\'));
        text.push(if character.is_control() { ' ' } else { character });
        before = character;
    }
}

/// Escapes what would start a block at the start of a line.
pub(super) fn line(mut text: String) -> String {
    let first = text.split(' ').next().unwrap_or("");
    let digits = first.bytes().take_while(u8::is_ascii_digit).count();
    let is_only = |signs: &str| !text.is_empty() && text.chars().all(|c| signs.contains(c));
    if (1..10).contains(&digits) && matches!(&first[digits..], "." | ")") {
        text.insert(digits, '\\');
    } else if matches!(first, "-" | "+" | "*")
        || first.starts_with('>')
        || (first.starts_with('#') && first.trim_start_matches('#').is_empty())
        || is_only("=")
        || is_only("-: ") && text.starts_with(['-', ':'])
    {
        text.insert(0, '\\');
    }
    text
}

/// Escapes the signs that would be taken for the end of a heading.
pub(super) fn heading(mut text: String) -> String {
    let end = text.trim_end_matches('#').len();
    if end < text.len() && text[..end].ends_with(' ') {
        text.insert(end, '\\');
    }
    text
}
