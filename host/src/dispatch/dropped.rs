//! Tells from a reply's usage that the server has dropped input to make the rest fit.

use medialens_plugin_api::Usage;

use crate::error::{self, Result};

/// No tokenizer packs more of an ordinary word into one token, in any script.
const MOST_BYTES_IN_A_TOKEN: usize = 12;

/// Less than this fits in any context, so a low count is only a server's odd way of counting.
const LEAST_TOKENS_DROPPED: u64 = 500;

/// Fails if the server counted far fewer tokens than these texts have.
///
/// The error is permanent, so the input is not cut smaller and sent again: pieces would shrink just
/// until their loss no longer showed.
pub(crate) fn check_all_was_read<'a>(
    texts: impl IntoIterator<Item = &'a str>,
    usage: Option<Usage>,
) -> Result<()> {
    // Zero is what a server says that does not count.
    let Some(read) = usage.map(|usage| usage.input_tokens).filter(|read| *read > 0) else {
        return Ok(());
    };
    let sent: u64 = texts.into_iter().map(least_tokens).sum();
    if sent < LEAST_TOKENS_DROPPED || read >= sent / 4 * 3 {
        return Ok(());
    }
    let message =
        format!("the server read only {read} of at least {sent} tokens, and dropped the rest");
    let hint = "raise the server's context length, or lower `limits.max_text_chars` so that the \
        input goes in pieces";
    Err(error::too_large(message).with_hint(hint).permanent())
}

/// Spaces, rules and other marks count for nothing, since a long run of them can be one token.
fn least_tokens(text: &str) -> u64 {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.map(|word| word.len().div_ceil(MOST_BYTES_IN_A_TOKEN) as u64).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_count_that_no_tokenizer_could_give_is_a_loss() {
        let padded = format!("Tea{}|{}\n", " ".repeat(200), "-".repeat(200));
        for (line, read, is_whole) in [
            ("one two ", 2000, true),
            ("one two ", 1000, false),
            ("one two ", 0, true),
            (&*padded, 1000, true),
            ("合計金額は千円です", 4500, true),
            ("合計金額は千円です", 500, false),
        ] {
            let outcome = check_all_was_read([&*line.repeat(1000)], Some(Usage::new(read, 1)));
            assert_eq!(outcome.is_ok(), is_whole, "{line:?} {read}");
        }
    }
}
