//! Cuts text into runs of digits and of letters, and tells which three are laid out as a date.

use std::{mem, ops::Range};

use medialens_language::{
    Vocabulary,
    script::{fold, is_unspaced},
};

/// They follow the year and the month in Chinese, Japanese and Korean, as a slash would.
const UNITS: [char; 4] = ['年', '月', '년', '월'];
const MARKS: [&str; 3] = ["/", "-", "."];

/// A run of digits or of letters, bare.
pub(super) struct Token {
    text: String,
    range: Range<usize>,
    /// What stands between it and the one before.
    gap: String,
    /// Whether a word such as `de` stood before it.
    follows_filler: bool,
    /// Whether it is tied to a number before it by the same mark that follows it.
    is_mid_chain: bool,
}

/// Three parts that may be a date.
pub(super) struct Layout<'a> {
    pub parts: [&'a str; 3],
    pub range: Range<usize>,
    /// What stands between them, if they are all digits.
    pub mark: Option<char>,
    /// Whether one mark and no space joins them.
    pub is_tied: bool,
}

pub(super) fn is_digits(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_digit())
}

pub(super) fn tokens(text: &str, vocabulary: &Vocabulary) -> Vec<Token> {
    let (mut tokens, mut follows_filler) = (Vec::<Token>::new(), false);
    for mut token in runs(text) {
        if !is_digits(&token.text) && vocabulary.is_date_filler(&token.text) {
            follows_filler = true;
            continue;
        }
        token.follows_filler = mem::take(&mut follows_filler);
        if is_digits(&token.text) && token.text.len() < 4 {
            in_western_years(&mut token, text, vocabulary);
        }
        match tokens.last_mut() {
            // Irish has `Meán Fómhair`.
            Some(last)
                if token.gap == " "
                    && vocabulary.is_month_of_two_words(&last.text, &token.text) =>
            {
                last.text.push_str(&token.text);
                last.range.end = token.range.end;
            }
            _ => tokens.push(token),
        }
    }
    for at in 2..tokens.len() {
        let [before, token, after] = &mut tokens[at - 2..=at] else { continue };
        token.is_mid_chain = is_digits(&before.text)
            && is_digits(&after.text)
            && token.gap == after.gap
            // The `R` of `2026-02-09  R-17` is taken for Polish, but it still parts the two.
            && !after.follows_filler
            && MARKS.contains(&token.gap.as_str());
    }
    tokens
}

fn runs(text: &str) -> Vec<Token> {
    let (mut tokens, mut gap) = (Vec::<Token>::new(), String::new());
    let mut end = 0;
    for (at, printed) in text.char_indices() {
        if at < end {
            continue;
        }
        let in_characters = in_characters(&text[at..]);
        end = at + in_characters.as_ref().map_or(printed.len_utf8(), |(_, length)| *length);
        let range = at..end;
        let mut push = |c: char| match tokens.last_mut() {
            _ if !c.is_ascii_digit() && (!c.is_alphabetic() || is_syllable(printed)) => gap.push(c),
            Some(last) if gap.is_empty() && is_digits(&last.text) == c.is_ascii_digit() => {
                last.text.push(c);
                last.range.end = range.end;
            }
            _ => tokens.push(Token {
                text: c.into(),
                range: range.clone(),
                gap: mem::take(&mut gap),
                follows_filler: false,
                is_mid_chain: false,
            }),
        };
        match printed {
            _ if let Some((digits, _)) = in_characters => digits.chars().for_each(push),
            _ if printed.is_ascii() => push(printed.to_ascii_lowercase()),
            _ if UNITS.contains(&printed) => push('/'),
            _ => fold(printed).for_each(push),
        }
    }
    tokens
}

/// The digits of a year, a month or a day that a text starts with in Chinese characters, as in
/// `二〇二六年` and `十四日`, and its bytes. An era's first year is `元年`.
fn in_characters(text: &str) -> Option<(String, usize)> {
    let digit = |c: char| {
        "〇一二三四五六七八九".chars().position(|it| it == c).or((c == '元').then_some(1))
    };
    let first = text.chars().next().filter(|c| is_unspaced(*c))?;
    let run = text.chars().take(5).take_while(|c| digit(*c).is_some() || *c == '十');
    let (run, rest) = text.split_at(run.map(char::len_utf8).sum());
    let digits =
        |run: &str| String::from_iter(run.chars().flat_map(digit).map(|it| it.to_string()));
    let digits = match run.split_once('十') {
        Some((tens, units)) => format!("{:1>1}{:0>1}", digits(tens), digits(units)),
        None => digits(run),
    };
    (run.starts_with(first) && rest.starts_with(['年', '月', '日'])).then_some((digits, run.len()))
}

/// Scripts in which a date is glued to the words around it, and no month has a name.
fn is_syllable(c: char) -> bool {
    is_unspaced(c) || ('가'..='힣').contains(&c)
}

/// Turns the `8` of `令和8年` into 2026.
fn in_western_years(token: &mut Token, text: &str, vocabulary: &Vocabulary) {
    let before = text[..token.range.start].trim_end_matches(' ');
    if let Some(((length, first), year)) =
        vocabulary.era_at_end(before).zip(token.text.parse::<i16>().ok())
    {
        token.text = (first + year - 1).to_string();
        token.range.start = before.len() - length;
    }
}

impl<'a> Layout<'a> {
    /// What is laid out as a date at the start of some tokens.
    pub fn of(tokens: &'a [Token]) -> Option<Self> {
        let Token { text: compact, range, .. } = tokens.first()?;
        if is_digits(compact) && compact.len() == 8 {
            let parts = [&compact[..4], &compact[4..6], &compact[6..]];
            return Some(Self { parts, range: range.clone(), mark: Some(' '), is_tied: true });
        }
        let [a, b, c] = tokens.first_chunk()?;
        let marks = [b.gap.trim(), c.gap.trim()];
        let is_tied = b.gap == c.gap && MARKS.contains(&b.gap.as_str());
        let goes_on = |marks: &[&str]| {
            tokens.get(3).is_some_and(|it| is_digits(&it.text) && marks.contains(&it.gap.as_str()))
        };
        let (mut last, mut mark) = (c.text.as_str(), None);
        let is_date = match [a, b, c].map(|token| is_digits(&token.text)) {
            [true, true, true] => {
                let is_marked = marks[0] == marks[1] && MARKS.contains(&marks[0]);
                let is_spaced = marks == ["", ""]
                    && !(b.gap.contains('\n') || c.gap.contains('\n'))
                    && a.text.len() + c.text.len() == 6;
                // OCR glues an hour to the date before it, as in `22-05-201819:54`.
                let has_hour =
                    matches!(last.len(), 4 | 6) && last.len() == c.range.len() && goes_on(&[":"]);
                if is_marked && has_hour {
                    last = &last[..last.len() - 2];
                }
                mark = marks[0].chars().next().or(Some(' '));
                // Not three groups out of a longer number, such as a telephone's.
                let is_whole = !a.is_mid_chain && !c.is_mid_chain;
                (is_marked || is_spaced) && is_whole && !b.follows_filler && !c.follows_filler
            }
            [true, true, false] => a.text.len() == 4 && b.follows_filler,
            [_, true, true] | [true, _, true] => {
                // Neither `3 June 18:30` nor `2 Mac 12.50` gives a year.
                let is_cents =
                    is_digits(&b.text) && c.gap.len() == 1 && !matches!(&*c.gap, " " | "'");
                let is_other = c.text.len() == 2
                    && !(is_digits(&a.text) && a.text.len() == 4)
                    && (goes_on(&[":", ".", ","]) || (is_cents && c.gap != b.gap));
                let is_mark = |c: char| "/-.,'\"«»“”".contains(c) || c.is_whitespace();
                !is_other && marks.iter().all(|mark| mark.chars().all(is_mark))
            }
            _ => false,
        };
        let range = a.range.start..c.range.end - (c.text.len() - last.len());
        is_date.then_some(Self { parts: [&a.text, &b.text, last], range, mark, is_tied })
    }
}
