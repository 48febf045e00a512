use std::collections::BTreeSet;

use super::{languages::FILES, *};

/// What an invoice cannot be read without.
const CORE: &str = "invoice receipt number date due issue delivery total subtotal net gross tax amount \
    price quantity unit description discount paid payment currency supplier customer address phone \
    account order page including excluding";

/// What must be told from an invoice.
const TYPES: &str =
    "invoice credit_note quotation order pro_forma reminder delivery_note statement";

/// What a file lacks of all that a built-in language must have.
fn lacking(toml: &str) -> Vec<String> {
    let file = Language::parse(toml).unwrap();
    let keys = |table: &file::Table| {
        BTreeSet::from_iter(table.keys().flat_map(|key| key.get_ref().split(' ')).map(String::from))
    };
    let wanted = [
        (CORE, keys(&file.labels)),
        ("legal street", keys(&file.names)),
        (TYPES, keys(&file.documents)),
        ("1 2 3 4 5 6 7 8 9", keys(&file.numbers.words)),
        ("1000", keys(&file.numbers.scales)),
    ];
    let lacking =
        wanted.iter().flat_map(|(all, own)| all.split(' ').filter(|it| !own.contains(*it)));
    let others =
        [("months", file.dates.months.is_none()), ("decimal_mark", file.decimal_mark.is_none())];
    lacking.chain(others.into_iter().filter(|it| it.1).map(|it| it.0)).map(String::from).collect()
}

#[test]
fn each_built_in_file_is_well_formed_and_has_the_core() {
    let mut all = Languages::default();
    for toml in FILES {
        let code = toml.lines().next().unwrap_or_default();
        assert_eq!(all.add(toml), Ok(()), "{code}");
        assert_eq!(lacking(toml), [""; 0], "{code}");
    }
    assert_eq!(all.codes().count(), FILES.len(), "two files have one code");
    assert_eq!(lacking(&FILES[0].replace("\nsubtotal =", "\n\"total item\" =")), ["subtotal"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (rest, line, message) in [
        ("[labels]\ntotl = 'x'", 3, "`totl` is no concept; the nearest is `total`"),
        ("[labels]\ntotal = ['a']", 3, "in one string"),
        ("[labels]\ntotal = 'summa'\ntax = 'Súmma'", 4, "`Súmma` also stands under another key"),
        ("[labels]\ntotal = 'sum 2'", 3, "no digit"),
        ("[labels]\ntotal = 'a b c d e f'", 3, "more than 5 words"),
        ("[label]", 2, "unknown field `label`"),
        ("decimal_mark = ';'", 2, "a decimal mark is"),
        ("date_order = 'ydm'", 2, "`dmy`"),
        ("[dates]\nmonths = ['jan']", 3, "twelve"),
        ("[currencies]\nEURO = 'e'", 3, "`EURO` is no currency"),
        ("[documents]\n'Fee note' = 'fee'", 3, "`Fee note` is no name such as `credit_note`"),
        ("[numbers.scales]\n0 = 'none'", 3, "`0` is no scale"),
    ] {
        let (file, mistake) = Languages::with(&[format!("code = 'xx'\n{rest}")]).unwrap_err();
        assert!(
            (file, mistake.line) == (0, line) && mistake.message.contains(message),
            "{mistake}"
        );
    }
}

fn concepts(all: &std::sync::Arc<Languages>, page: &str, label: &str) -> String {
    let terms = Vocabulary::of(page, all).terms(label);
    Vec::from_iter(terms.iter().map(|(_, term)| term.concept().unwrap_or("?"))).join(" ")
}

#[test]
fn a_word_means_what_the_language_of_its_page_says() {
    let all = Languages::built_in();
    assert_eq!(concepts(&all, "Arve number, maksetähtaeg, kokku", "KM"), "tax");
    assert_eq!(concepts(&all, "Invoice number, amount due", "km"), "measure");
    // A long word is known on any page.
    assert_eq!(concepts(&all, "Invoice number, amount due", "Do zapłaty"), "due");
    assert_eq!(concepts(&all, "Fakturanummer, Betalningsdatum", "Fakturanummer"), "invoice number");
    assert_eq!(concepts(&all, "請求書", "甲乙丙の合計"), "? total");
}

#[test]
fn a_user_adds_words_and_languages() {
    let more = "code = 'en'\n[labels]\n'grand total' = 'damage, check'".into();
    let basque =
        "code = 'eu'\nendings = 'ren'\n[labels]\ninvoice = 'faktura'\nnumber = 'zenbakia'".into();
    let all = Languages::with(&[more, basque]).unwrap();
    assert_eq!(concepts(&all, "The damage", "Damage, check"), "grand total grand total");
    assert_eq!(concepts(&all, "Zenbakia", "Fakturaren zenbakia"), "invoice number");
    assert_eq!(concepts(&Languages::built_in(), "The damage", "Damage, check"), "? receipt");
}

#[test]
fn a_later_file_overrules_a_built_in_one() {
    let all =
        Languages::with(&["code = 'en'\ndecimal_mark = ','\nnumbers.scales.1000 = 'm'".into()]);
    let vocabulary = Vocabulary::of("Invoice", &all.unwrap());
    assert!(vocabulary.languages().all(|it| it.decimal_mark == Some(',')));
    assert_eq!(vocabulary.scale_at_start("m"), Some((1000, 1)));
}

#[test]
fn a_field_may_say_what_it_counts_in() {
    let vocabulary = Vocabulary::of("", &Languages::built_in());
    let wordings =
        ["revenue_in_millions", "cost_k", "series_b_amount", "B2B sales", "such as 2 million"];
    assert_eq!(
        wordings.map(|it| vocabulary.unit_of(it)),
        [Some(1_000_000), Some(1000), None, None, None]
    );
}
