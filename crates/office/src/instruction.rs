//! What a field of Word shows where its result is not saved (ECMA-376, part 1, 17.16).

use medialens_language::symbols::{self, SymbolFont};
use regex::regex;

/// Where a `HYPERLINK` leads, unless that is within the file.
pub(crate) fn address(instruction: &str) -> Option<String> {
    let link = regex!(r#"(?i)^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]\S*))(?:.*?\\l\s*"([^"]+)")?"#);
    let link = link.captures(instruction)?;
    Some(Vec::from_iter(link.iter().skip(1).flatten().map(|it| it.as_str())).join("#"))
}

/// The character of a `SYMBOL`.
pub(crate) fn symbol(instruction: &str) -> Option<char> {
    let field = regex!(r#"(?i)^\s*SYMBOL\s+(0x)?([0-9a-f]+)(?:.*?\\f\s*"?([^"\\]+))?"#)
        .captures(instruction)?;
    let code = u32::from_str_radix(&field[2], if field.get(1).is_some() { 16 } else { 10 }).ok()?;
    let font = field.get(3).and_then(|name| SymbolFont::named(name.as_str()));
    Some(symbols::typed(font, char::from_u32(code)?))
}

/// The prompt of a `MACROBUTTON`.
pub(crate) fn button(instruction: &str) -> Option<&str> {
    Some(regex!(r"(?i)^\s*MACROBUTTON\s+\S+\s+(.+)").captures(instruction)?.get(1)?.as_str())
}

/// The base and the guide of the `EQ` by which older versions wrote ruby.
pub(crate) fn ruby(instruction: &str) -> Option<(&str, &str)> {
    let field =
        regex!(r"(?i)^\s*EQ\s.*\\s\\up\s*[0-9]+\(([^)]*)\)[,;](.*)\)\s*$").captures(instruction)?;
    Some((field.get(2)?.as_str(), field.get(1)?.as_str()))
}

/// What any other `EQ` sets, in its own notation.
pub(crate) fn equation(instruction: &str) -> Option<&str> {
    Some(regex!(r"(?i)^\s*EQ\s+(.+)").captures(instruction)?.get(1)?.as_str().trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_gives_what_its_field_shows() {
        let link = r#" HYPERLINK "https://example.com/a b" \o "tip" \l "c""#;
        assert_eq!(address(link).as_deref(), Some("https://example.com/a b#c"));
        assert_eq!(address(r#" HYPERLINK \l "_Toc1""#), None);
        assert_eq!(symbol(r#" SYMBOL 109 \f "Symbol" \s 10"#), Some('μ'));
        assert_eq!(symbol("symbol 0xA9"), Some('©'));
        assert_eq!(button("MACROBUTTON NoMacro [Your name]"), Some("[Your name]"));
        assert_eq!(ruby(r"EQ \* jc2 \* hps10 \o\ad(\s\up 9(やま),山)"), Some(("山", "やま")));
    }
}
