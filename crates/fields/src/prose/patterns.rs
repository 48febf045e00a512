//! The turns of phrase by which running text names a value, in the words of its languages.

use medialens_language::{Language, Words};
use regex::Regex;

use crate::vocabulary::Vocabulary;

pub(super) struct Patterns {
    /// `(the "Borrower")`, `(nachfolgend „Mieter“ genannt)`, `(the borrower)`.
    pub alias: Regex,
    /// `, as Administrative Agent`.
    pub role: Regex,
    /// `"Maturity Date" means`, and `Maturity Date:`.
    pub definition: Regex,
    /// What introduces the date of a document itself, in small letters.
    pub dated: Regex,
    /// What follows a party's name and describes it.
    pub apposition: Regex,
    /// What follows the number of a span of time, in small letters.
    pub duration: Regex,
    /// `governed by`, and `organized under`.
    pub governing: Regex,
    pub founded: Regex,
    /// What introduces the parties of a contract, and those for whom one acts.
    pub between: Regex,
    pub behalf: Regex,
}

impl Patterns {
    pub fn new(vocabulary: &Vocabulary) -> Option<Self> {
        // English has each of these lists, so none is empty.
        let any = |list: fn(&Language) -> &Words| {
            let words = vocabulary.words(list).map(|it| regex::escape(it).replace(' ', r"\ "));
            format!("(?:{})", Vec::from_iter(words).join("|"))
        };
        let (aliases, articles) = (any(|it| &it.prose.aliases), any(|it| &it.prose.articles));
        let (roles, means) = (any(|it| &it.prose.roles), any(|it| &it.prose.definitions));
        let (dated, units) = (any(|it| &it.prose.dated), any(|it| &it.prose.durations));
        let appositions = any(|it| &it.prose.appositions);
        let term = |name| format!(r#"["“„«]\ ?(?<{name}>[^"”“»()]{{2,40}}?)\ ?["”“»]"#);
        let (a, c) = (term("a"), term("c"));
        let pattern = |pattern: String| Regex::new(&format!("(?x){pattern}")).ok();
        let word = |list| pattern(format!(r"(?i)(?:^|\P{{L}}){}(?:\P{{L}}|$)", any(list)));
        Some(Self {
            governing: word(|it| &it.prose.governing)?,
            founded: word(|it| &it.prose.founded)?,
            between: word(|it| &it.prose.between)?,
            behalf: word(|it| &it.prose.behalf)?,
            alias: pattern(format!(
                r#"\([^()"“„«]{{0,70}}{a}[^()]{{0,90}}\)
                |\((?:the|{roles}|{aliases}(?:\ {articles})?)\ (?<b>[A-Za-z][A-Za-z\ ]{{2,30}})\)
                |{aliases}[a-zà-ž\ ]{{0,30}}{c}"#
            ))?,
            role: pattern(format!(
                r"[\ \n]{roles}\ (?:the\ )?(?<a>\p{{L}}+(?:\ \p{{Lu}}[a-z]+){{0,2}}|[a-z]+\ [a-z]+)"
            ))?,
            definition: pattern(format!(
                r#"^(?:\(?[0-9a-z.]{{1,5}}\)?\ )?(?:The\ )?["“]?(?<a>\p{{Lu}}[^"”:,.]{{2,40}}?)["”]?
                (?::|\ {means}(?:[\ \n,:]|$))"#
            ))?,
            dated: pattern(format!(r"(?:^|[^a-z]){dated}(?:[\ :][a-z\ :]{{0,31}})?$"))?,
            apposition: pattern(format!(r"^(?:,?\ {appositions}\ |\ \((?:company|reg|no))"))?,
            duration: pattern(format!(r"^\)?\ (?:[a-z]+\ )?{units}[sn]?(?:[^a-zà-ž]|$)"))?,
        })
    }
}
