//! Plain text whose lines were broken only to be sent (RFC 3676).

const SIGNATURE: &str = "-- ";

/// Joins each line that ends in a space to the next. With `deletes_space`, that space is only a mark.
pub(super) fn unwrap(text: &str, deletes_space: bool) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    // The depth of quoting of the paragraph that goes on.
    let mut open = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let quotes = &line[..line.len() - unquoted.len()];
        // A space is put before any line that could be mistaken.
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        if open != Some(quotes) || words == SIGNATURE {
            unwrapped.extend(open.map(|_| '\n'));
            unwrapped.push_str(quotes);
            unwrapped.extend((!quotes.is_empty() && !words.is_empty()).then_some(' '));
        }
        let flowing = words.strip_suffix(' ').filter(|_| words != SIGNATURE);
        unwrapped.push_str(flowing.filter(|_| deletes_space).unwrap_or(words));
        open = flowing.map(|_| quotes);
        unwrapped.extend(open.is_none().then_some('\n'));
    }
    unwrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_ends_at_another_depth_and_at_the_signature() {
        let sent = ">> a \r\n>> b \r\n> c\r\n >d \r\n From e \r\n-- \r\nAnn";
        assert_eq!(unwrap(sent, false), ">> a b \n> c\n>d From e \n-- \nAnn\n");
        assert_eq!(unwrap(sent, true), ">> ab\n> c\n>dFrom e\n-- \nAnn\n");
    }

    #[test]
    fn text_that_is_broken_anywhere_comes_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut written, mut sent) = (String::new(), String::new());
            for _ in 0..random.usize(1..5) {
                let quotes = ">".repeat(random.usize(..3));
                written += &format!("{quotes}{}", if quotes.is_empty() { "" } else { " " });
                for left in (0..random.usize(1..5)).rev() {
                    let piece = (0..random.usize(..6))
                        .filter_map(|_| random.choice(['a', '>', 'é', ' ', '語']));
                    let piece = String::from_iter(piece) + if left == 0 { "." } else { "x" };
                    sent += &format!("{quotes} {piece}{}\r\n", if left == 0 { "" } else { " " });
                    written += &piece;
                }
                written.push('\n');
            }
            assert_eq!(unwrap(&sent, true), written, "{sent:?}");
        }
    }
}
