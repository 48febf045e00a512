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

/// A language that the recognizer has most letters of. It skips the others without a sign of doubt.
struct PartlyRead {
    name: &'static str,
    code: &'static str,
    is_typical: fn(&str) -> bool,
}

const PARTLY_READ: [PartlyRead; 2] = [
    PartlyRead {
        name: "Greek",
        code: "ell",
        // A formula has Greek letters too, but not so many in one word.
        is_typical: |word| word.matches(|c| ('Α'..='ω').contains(&c)).count() >= 4,
    },
    PartlyRead {
        name: "Vietnamese",
        code: "vie",
        is_typical: |word| word.contains(['ơ', 'ư', 'Ơ', 'Ư']),
    },
];

/// If such a language shows in these lines: a note, and the indices of the lines that show it.
pub fn missing_letters(lines: &[String]) -> Option<(String, Vec<usize>)> {
    PARTLY_READ.iter().find_map(|PartlyRead { name, code, is_typical }| {
        let typical = |line: &String| line.split(' ').filter(|word| is_typical(word)).count();
        (lines.iter().map(typical).sum::<usize>() > 1).then(|| {
            let note = format!(
                "OCR skipped the letters of {name} that it lacks; install tesseract and its data \
                 for `{code}`"
            );
            (note, (0..lines.len()).filter(|at| typical(&lines[*at]) > 0).collect())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_a_language_that_it_half_reads() {
        let found = |text: &str| missing_letters(&Vec::from_iter(text.lines().map(String::from)));
        let (note, lines) = found("Total\nιλγι πληση αγαν").unwrap();
        assert!(note.ends_with("`ell`") && lines == [1]);
        assert!(found("Cm ơn, chưa thanh toán").unwrap().0.ends_with("`vie`"));
        assert_eq!(found("α = 2πλ, 5 μm, Größe"), None);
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
