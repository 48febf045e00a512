//! The file of one language. `docs/languages.md` describes it for those who write one.

use std::{collections::BTreeMap, error, fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

/// Spellings, by what they mean.
pub(crate) type Table = BTreeMap<Spanned<String>, Words>;

/// What a language's file says, but for the words that are looked up in a [`Vocabulary`].
///
/// [`Vocabulary`]: crate::Vocabulary
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Language {
    /// Such as `pl`. Files with one code are one language.
    pub code: String,
    /// In English.
    #[serde(default)]
    pub name: String,
    /// The usual one.
    #[serde(default, deserialize_with = "decimal_mark")]
    pub decimal_mark: Option<char>,
    /// The usual orders of a date in digits. There are none if only the country tells.
    #[serde(default, deserialize_with = "orders")]
    pub date_order: Vec<Order>,
    /// That of nearly all who write it.
    #[serde(default, deserialize_with = "currency")]
    pub currency: Option<crate::Currency>,
    /// What plurals add to a word, and what joins the parts of a compound.
    #[serde(default)]
    pub(crate) endings: Words,
    /// The endings that take each other's place.
    #[serde(default)]
    pub(crate) inflections: Words,
    /// The words of dates and times.
    #[serde(default)]
    pub dates: DateWords,
    /// The words of numbers.
    #[serde(default)]
    pub numbers: NumberWords,
    /// The small words of running text.
    #[serde(default)]
    pub prose: ProseWords,
    #[serde(default)]
    pub(crate) currencies: Table,
    #[serde(default)]
    pub(crate) places: Table,
    #[serde(default)]
    pub(crate) labels: Table,
    #[serde(default)]
    pub(crate) names: Table,
    #[serde(default)]
    pub(crate) documents: Table,
}

/// The table `[dates]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DateWords {
    pub(crate) months: Option<Spanned<Vec<Words>>>,
    pub(crate) fillers: Words,
    pub(crate) morning: Words,
    pub(crate) afternoon: Words,
    pub(crate) eras: Table,
    pub(crate) zones: Table,
}

/// The table `[numbers]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NumberWords {
    /// What stands within a number, or before its cents.
    pub joiners: Words,
    /// What stands before a negative number.
    pub minus: Words,
    /// What follows an amount that is credited to an account.
    pub credit: Words,
    /// What follows one that is debited.
    pub debit: Words,
    /// The codes of currencies that are more often words, such as `ALL`.
    pub not_currencies: Words,
    pub(crate) point: Words,
    pub(crate) half: Words,
    pub(crate) units_first: bool,
    pub(crate) words: Table,
    pub(crate) scales: Table,
    pub(crate) fractions: Table,
}

/// The table `[prose]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProseWords {
    /// Before a defined term: `hereinafter`.
    pub aliases: Words,
    /// Before a party's role: `as`.
    pub roles: Words,
    /// After a defined term: `means`.
    pub definitions: Words,
    /// Before a document's own date: `dated`.
    pub dated: Words,
    /// Of the law that applies to a contract: `governed`.
    pub governing: Words,
    /// Of the law under which a party exists: `incorporated`.
    pub founded: Words,
    /// Before the parties of a contract: `between`.
    pub between: Words,
    /// Before those for whom a party acts: `on behalf of`.
    pub behalf: Words,
    /// What a list of those is called: `parties`.
    pub parties: Words,
    /// After a party's name, describing it: `residing`.
    pub appositions: Words,
    /// Before a number that only says where to look: `section`.
    pub pointers: Words,
    /// Their full stop ends no sentence.
    pub abbreviations: Words,
    /// A line that ends in one goes on.
    pub joints: Words,
    /// Before a term, and no name: `the`.
    pub articles: Words,
    /// Inside names: `von`.
    pub particles: Words,
    /// Units of time: `days`.
    pub durations: Words,
    /// Before the number of a picture or a chart, in its caption: `figure`.
    pub figures: Words,
}

/// How to read a date in digits, such as `03/06/18`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Day, month, year: 3 June 2018.
    Dmy,
    /// Month, day, year: 6 March 2018.
    Mdy,
    /// Year, month, day: 18 June 2003.
    Ymd,
}

/// What a word shows a name to be: the keys of the table `[names]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameSort {
    /// `GmbH`.
    Legal,
    /// `Bakery`.
    Trade,
    /// `Mrs`.
    Honorific,
    /// `Road`.
    Street,
    /// The `gatan` of `Storgatan`.
    StreetEnding,
    /// `Suite`.
    Premises,
    /// `France`.
    Country,
    /// `Texas`.
    Region,
    /// The title of what a buyer writes to a supplier.
    OrderTitle,
}

/// Spellings, written with commas between them.
#[derive(Debug, Default)]
pub struct Words(String);

/// What is wrong with a language's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// From 1.
    pub line: usize,
    /// The fault.
    pub message: String,
}

impl Language {
    pub(crate) fn parse(toml: &str) -> Result<Self, Mistake> {
        let mistake = |it: toml::de::Error| Mistake::at(toml, it.span(), it.message().trim());
        toml::from_str(toml).map_err(mistake)
    }
}

impl Words {
    /// Each as it is written.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split([',', '\n', '、', '，']).map(str::trim).filter(|word| !word.is_empty())
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mistake = |_| de::Error::custom("expected \"words, in one string, parted by commas\"");
        String::deserialize(from).map(Self).map_err(mistake)
    }
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            "ymd" => Ok(Self::Ymd),
            _ => Err("a date order is `dmy`, `mdy` or `ymd`"),
        }
    }
}

fn orders<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Order>, D::Error> {
    Words::deserialize(from)?.iter().map(|name| name.parse().map_err(de::Error::custom)).collect()
}

fn decimal_mark<'de, D: Deserializer<'de>>(from: D) -> Result<Option<char>, D::Error> {
    match String::deserialize(from)?.parse() {
        Ok(mark @ ('.' | ',')) => Ok(Some(mark)),
        _ => Err(de::Error::custom("a decimal mark is \".\" or \",\"")),
    }
}

fn currency<'de, D: Deserializer<'de>>(from: D) -> Result<Option<crate::Currency>, D::Error> {
    let code = String::deserialize(from)?;
    let mistake = |_| de::Error::custom(format!("`{code}` is no code of ISO 4217"));
    code.parse().map(Some).map_err(mistake)
}

impl Mistake {
    pub(crate) fn at(toml: &str, span: Option<Range<usize>>, message: impl fmt::Display) -> Self {
        let before = span.and_then(|span| toml.get(..span.start)).unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, message: message.to_string() }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl error::Error for Mistake {}
