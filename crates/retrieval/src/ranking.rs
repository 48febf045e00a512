//! Ranks passages for a query by BM25.

use std::collections::HashSet;

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};
use medialens_language::{Languages, Vocabulary, script};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_segmentation::UnicodeSegmentation;

/// How many passages, and how much of each, tell the language.
const SAMPLE_PASSAGES: usize = 40;
const SAMPLE_BYTES: usize = 500;

/// In a language with no stemmer, words that start with so many of the same letters are one.
const STEM_LETTERS: usize = 5;

/// The index and the score of each passage that has a word of the query, the best first.
pub fn rank(query: &str, passages: &[&str]) -> Vec<(usize, f32)> {
    let spread = passages.iter().step_by(passages.len().div_ceil(SAMPLE_PASSAGES).max(1));
    let sample = Vec::from_iter(spread.map(|it| &it[..it.floor_char_boundary(SAMPLE_BYTES)]));
    let vocabulary = Vocabulary::of(&sample.join("\n"), &Languages::built_in());
    let language = vocabulary.languages().next().map_or("en", |it| &it.code);

    // `What` is rare in a report, and would otherwise weigh more than what is asked about.
    let common = stop_words::lookup(language).unwrap_or_default();
    let telling = query.split_whitespace().filter(|word| {
        !common.contains(&&*word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
    });
    let query = Some(Vec::from_iter(telling).join(" "))
        .filter(|it| it.contains(char::is_alphanumeric))
        .unwrap_or(query.into());

    let terms = Terms { stemmer: algorithm(language).map(Stemmer::create) };
    let embedder: Embedder<u64, _> =
        EmbedderBuilder::with_tokenizer_and_fit_to_corpus(terms, passages).build();
    let (mut query, mut wanted) = (embedder.embed(&query), HashSet::new());
    query.0.retain(|term| wanted.insert(term.index));
    let mut scorer = Scorer::<usize, u64>::new();
    for (index, passage) in passages.iter().enumerate() {
        let mut embedding = embedder.embed(passage);
        embedding.0.retain(|term| wanted.contains(&term.index));
        scorer.upsert(&index, embedding);
    }
    let mut ranked = Vec::from_iter(scorer.matches(&query).into_iter().map(|it| (it.id, it.score)));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ranked
}

/// Words without their case, accents and endings. Where words have no spaces between them, each
/// character is a term, and each two.
struct Terms {
    stemmer: Option<Stemmer>,
}

impl Tokenizer for Terms {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        for word in text.unicode_words().filter(|word| !word.starts_with(is_syllabic)) {
            // As in `l'article` and `Nike's`.
            for part in
                word.split(['\'', '’', '_']).filter(|it| it.len() > 1 || it.len() == word.len())
            {
                terms.push(self.stem(part));
            }
        }
        for run in text.split(|c| !is_syllabic(c) || !c.is_alphanumeric()) {
            let pairs =
                run.chars().zip(run.chars().skip(1)).map(|(a, b)| String::from_iter([a, b]));
            terms.extend(run.chars().map(String::from).chain(pairs));
        }
        terms
    }
}

impl Terms {
    fn stem(&self, word: &str) -> String {
        match &self.stemmer {
            // So `1,250` finds `1250` and `1.250`, and `12.5` finds `12,5` but not `125`.
            _ if word.contains(char::is_numeric) => match word.rsplit_once([',', '.']) {
                Some((whole, last)) if last.len() != 3 => [whole, last].map(script::bare).join("."),
                _ => script::bare(word),
            },
            Some(stemmer) => script::bare(&stemmer.stem(&word.to_lowercase())),
            None => script::bare(word).chars().take(STEM_LETTERS).collect(),
        }
    }
}

/// Korean has spaces, but not between a word and its particles.
fn is_syllabic(character: char) -> bool {
    script::is_unspaced(character) || ('가'..='힣').contains(&character)
}

fn algorithm(language: &str) -> Option<Algorithm> {
    Some(match language {
        "da" => Algorithm::Danish,
        "de" => Algorithm::German,
        "el" => Algorithm::Greek,
        "en" | "ja" | "zh" => Algorithm::English,
        "es" => Algorithm::Spanish,
        "fi" => Algorithm::Finnish,
        "fr" => Algorithm::French,
        "hu" => Algorithm::Hungarian,
        "it" => Algorithm::Italian,
        "nl" => Algorithm::Dutch,
        "no" => Algorithm::Norwegian,
        "pt" => Algorithm::Portuguese,
        "ro" => Algorithm::Romanian,
        "ru" => Algorithm::Russian,
        "sv" => Algorithm::Swedish,
        "tr" => Algorithm::Turkish,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(query: &str, passages: &[&str]) -> Vec<usize> {
        rank(query, passages).into_iter().map(|(index, _)| index).collect()
    }

    #[test]
    fn a_question_finds_its_words_in_any_form_and_not_its_small_ones() {
        let passages = [
            "What was said at the meeting is in the minutes.",
            "The company repurchased 1,250 shares in March.",
            "Shares of the Café's profit go to the staff.",
        ];
        assert_eq!(order("What was the share repurchase?", &passages), [1, 2]);
        assert_eq!(order("1250", &passages), [1]);
        assert_eq!(order("CAFE", &passages), [2]);
        assert_eq!(order("what was", &passages), [0]);
        assert!(order("dividends", &passages).is_empty() && order("?", &passages).is_empty());
        assert!(order("shares", &[]).is_empty());
    }

    #[test]
    fn other_languages_and_scripts_are_searched_too() {
        let german = [
            "Die Rechnung ist im Januar fällig.",
            "Die Kündigungen gelten ab März, Betrag und Datum offen.",
        ];
        assert_eq!(order("Wann ist die Kündigung?", &german), [1]);
        let chinese = ["本公司的营业收入增长了百分之十。", "员工入职人数为三百，收到通知。"];
        assert_eq!(order("收入是多少", &chinese)[0], 0);
        assert_eq!(order("서울", &["부산은 항구입니다", "서울은 한국의 수도입니다"]), [1]);
        assert_eq!(order("12.5", &["125 pieces", "12,5 percent"]), [1]);
    }
}
