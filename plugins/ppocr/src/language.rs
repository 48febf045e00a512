//! The languages that the recognizer has all the letters of, by tesseract's names for them.

use medialens_plugin_api::{Error, ErrorKind, Result};

/// Vietnamese and Yoruba lack vowels, and Greek its accents and final sigma.
const READABLE: &str = "afr aze bos bre cat ceb ces cos cym dan deu eng enm epo est eus fao fil \
    fin fra frm fry gla gle glg hat hrv hun ind isl ita jav kmr lat lav lit ltz mlt mri msa nld \
    nor oci pol por que ron slk slv spa sqi srp_latn sun swa swe tgl ton tur uzb Latin \
    chi_sim chi_tra jpn HanS HanT Japanese";

/// Declines if one of the languages in a list such as `deu+eng` cannot be read.
pub fn check(languages: &str) -> Result<()> {
    let is_readable = |name: &str| {
        let name = name.trim_start_matches("script/").trim_end_matches("_vert");
        READABLE.split(' ').any(|readable| readable == name)
    };
    match languages.split('+').find(|name| !name.is_empty() && !is_readable(name)) {
        Some(name) => {
            Err(Error::new(ErrorKind::Unsupported, format!("PP-OCRv6 cannot read `{name}`"))
                .with_hint("install tesseract and its data for that language"))
        }
        None => Ok(()),
    }
}

/// Warns of a language that shows in what was read, since the letters that the recognizer lacks are
/// skipped without a sign of doubt.
pub fn note_on_missing_letters<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    // A formula has Greek letters too, but not so many in one word.
    let is_greek = |word: &str| word.matches(|c| ('Α'..='ω').contains(&c)).count() >= 4;
    let is_vietnamese = |word: &str| word.contains(['ơ', 'ư', 'Ơ', 'Ư']);
    let shows =
        |is_typical: &dyn Fn(&str) -> bool| words.clone().filter(|it| is_typical(it)).count() > 1;
    let (name, code) = match (shows(&is_greek), shows(&is_vietnamese)) {
        (true, _) => ("Greek", "ell"),
        (_, true) => ("Vietnamese", "vie"),
        _ => return None,
    };
    Some(format!("OCR skipped the letters of {name} that it lacks; try --ocr-language {code}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_a_language_that_it_half_reads() {
        let note = |text: &str| note_on_missing_letters(text.split(' ')).unwrap_or_default();
        assert!(note("ιλγι πληση αγαν").ends_with("ell"));
        assert!(note("Cm ơn, chưa thanh toán").ends_with("vie"));
        assert_eq!(note("α = 2πλ, 5 μm, Größe"), "");
    }

    #[test]
    fn one_missing_script_is_enough_to_decline() {
        for readable in ["", "eng", "deu+fra", "jpn_vert+chi_sim", "script/Latin"] {
            assert_eq!(check(readable), Ok(()), "{readable}");
        }
        for (list, named) in [("eng+rus", "rus"), ("vie", "vie"), ("uzb_cyrl", "uzb_cyrl")] {
            let error = check(list).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Unsupported);
            assert!(error.message.contains(named), "{error}");
        }
    }
}
