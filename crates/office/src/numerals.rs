//! The numbers of a list's items, in the systems that Word names (ECMA-376, part 1, 17.18.59).

/// Word writes larger numbers in digits, whatever the system.
const MAX_SPELLED: u32 = 780;

const LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
const CYRILLIC: &str = "абвгдежзиклмнопрстуфхцчшщыэюя";
const AIUEO: &str =
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン";
const IROHA: &str = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン";
const HAN_DIGITS: &str = "〇一二三四五六七八九";

/// A system that is not known gives digits.
pub(crate) fn numeral(number: u32, system: &str) -> String {
    let nth = |signs: &str| Some(signs.chars().nth(number as usize - 1)?.to_string());
    let spelled = match system {
        "none" => Some(String::new()),
        "decimalZero" => Some(format!("{number:02}")),
        _ if !(1..=MAX_SPELLED).contains(&number) => None,
        "lowerLetter" => Some(repeated(number, LATIN)),
        "upperLetter" => Some(repeated(number, LATIN).to_uppercase()),
        "russianLower" => Some(repeated(number, CYRILLIC)),
        "russianUpper" => Some(repeated(number, CYRILLIC).to_uppercase()),
        "lowerRoman" => Some(roman(number).to_lowercase()),
        "upperRoman" => Some(roman(number)),
        "ordinal" => Some(format!("{number}{}", ordinal_ending(number))),
        "decimalEnclosedParen" => Some(format!("({number})")),
        "decimalEnclosedFullstop" => Some(format!("{number}.")),
        "aiueo" | "aiueoFullWidth" => nth(AIUEO),
        "iroha" | "irohaFullWidth" => nth(IROHA),
        "ganada" => nth("가나다라마바사아자차카타파하"),
        "ideographTraditional" => nth("甲乙丙丁戊己庚辛壬癸"),
        _ if system.starts_with("decimalEnclosedCircle") => nth("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
        "chineseCounting"
        | "chineseCountingThousand"
        | "japaneseCounting"
        | "taiwaneseCounting"
        | "taiwaneseCountingThousand" => han(number),
        _ => None,
    };
    spelled.unwrap_or_else(|| number.to_string())
}

/// After `z` come `aa` and `bb`.
fn repeated(number: u32, alphabet: &str) -> String {
    let (at, length) = (number as usize - 1, alphabet.chars().count());
    String::from_iter(alphabet.chars().nth(at % length)).repeat(at / length + 1)
}

fn roman(number: u32) -> String {
    let place = |digit: u32, [one, five, ten]: [&str; 3]| match digit as usize {
        4 => [one, five].concat(),
        9 => [one, ten].concat(),
        digit => five.repeat(digit / 5) + &one.repeat(digit % 5),
    };
    let places = [(100, ["C", "D", "M"]), (10, ["X", "L", "C"]), (1, ["I", "V", "X"])];
    places.map(|(unit, signs)| place(number / unit % 10, signs)).concat()
}

fn ordinal_ending(number: u32) -> &'static str {
    match (number / 10 % 10, number % 10) {
        (1, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

/// Up to 99.
fn han(number: u32) -> Option<String> {
    let digit =
        |digit: u32, least| HAN_DIGITS.chars().nth(digit as usize).filter(|_| digit >= least);
    let signs = [digit(number / 10, 2), (number >= 10).then_some('十'), digit(number % 10, 1)];
    (number < 100).then(|| signs.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_a_number_in_each_system() {
        for (number, system, expected) in [
            (28, "lowerLetter", "bb"),
            (449, "upperRoman", "CDXLIX"),
            (18, "lowerRoman", "xviii"),
            (112, "ordinal", "112th"),
            (21, "chineseCounting", "二十一"),
            (10, "japaneseCounting", "十"),
            (3, "decimalEnclosedCircle", "③"),
            (0, "upperLetter", "0"),
            (7, "unheardOf", "7"),
        ] {
            assert_eq!(numeral(number, system), expected);
        }
    }
}
