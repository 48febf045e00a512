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

#[cfg(test)]
mod tests {
    use super::*;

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
