//! What OCR made of a picture, and where its readings were at odds.

use serde_json::Value;

use super::vote::AgreedLine;

/// A gap of this many line heights parts columns.
const COLUMN_GAP: f64 = 1.8;

#[derive(Default)]
pub(crate) struct OcrText {
    /// A wide gap in a line is two spaces.
    pub text: String,
    /// Words of the text that the readings never agreed on.
    pub(super) disputed: Vec<String>,
}

impl OcrText {
    pub(super) fn of(lines: &[AgreedLine]) -> Self {
        let text = |line: &AgreedLine| {
            let (mut text, mut end) = (String::new(), 0.0);
            for word in line.places.iter().flat_map(|place| &place.words) {
                if !text.is_empty() {
                    text += if word.left - end > COLUMN_GAP * line.height { "  " } else { " " };
                }
                text += &word.text;
                end = word.right;
            }
            text
        };
        let disputed = lines.iter().flat_map(|line| &line.places).filter(|it| it.is_disputed);
        Self {
            text: lines.iter().map(text).collect::<Vec<_>>().join("\n"),
            disputed: disputed.map(|place| place.text.clone()).collect(),
        }
    }

    pub fn append(&mut self, other: Self) {
        self.text.extend(other.text.lines().flat_map(|line| [line, "\n"]));
        self.disputed.extend(other.disputed);
    }

    /// A disputed word that a value was copied from, as text, as a number or as a date.
    pub fn dispute_in(&self, value: &Value) -> Option<&str> {
        let copied = value.as_str().map_or_else(|| value.to_string(), String::from);
        let is_source = |word: &&str| match (value, numerals(word), numerals(&copied)) {
            (Value::Number(_), word, number) => {
                word.concat().trim_end_matches('0') == number.concat().trim_end_matches('0')
                    && !word.is_empty()
            }
            // A date changes its order, and may gain a century.
            (_, word, date) if word.len() == 3 && date.len() == 3 && copied.len() == 10 => {
                word.iter().all(|part| date.iter().any(|other| other.ends_with(part)))
            }
            _ => format!(" {} ", words_of(&copied)).contains(&format!(" {} ", words_of(word))),
        };
        self.disputed.iter().map(String::as_str).find(is_source)
    }
}

fn numerals(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect()
}

fn words_of(text: &str) -> String {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_the_disputed_word_behind_a_value() {
        let text = OcrText {
            text: String::new(),
            disputed: ["$13.80", "20/03/46", "Rood,"].map(String::from).into(),
        };
        assert_eq!(text.dispute_in(&json!(13.8)), Some("$13.80"));
        assert_eq!(text.dispute_in(&json!("2046-03-20")), Some("20/03/46"));
        assert_eq!(text.dispute_in(&json!("7 Quay Rood, Cork")), Some("Rood,"));
        for sound in [json!(13.86), json!(0), json!("2018-03-20"), json!("Holyrood")] {
            assert_eq!(text.dispute_in(&sound), None, "{sound}");
        }
    }
}
