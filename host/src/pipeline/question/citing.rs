//! The pages that a model says its answer rests on.

use crate::{
    dispatch::{Answer, Body},
    normalize::Pages,
};

/// The answer with a last line that names its pages. Those that the model names count only if it
/// was `shown` them. If it names none of those, it rests on them all.
pub(super) fn cite(answer: Answer, shown: impl IntoIterator<Item = u32>) -> Answer {
    let mut shown = Vec::from_iter(shown);
    shown.sort_unstable();
    shown.dedup();
    if shown.is_empty() {
        return answer;
    }
    let (text, named) = split(answer.text());
    let is_named = |page: &&u32| named.iter().flat_map(Pages::ranges).any(|it| it.contains(page));
    let cited = Vec::from_iter(shown.iter().filter(is_named).copied());
    let cited_pages = if cited.is_empty() { shown } else { cited };
    let body = Body::Text(format!("{text}\n\n[{}]", Pages::title(&cited_pages)));
    Answer { body, cited_pages, ..answer }
}

/// The words of a reply, and the pages at its end.
fn split(reply: &str) -> (&str, Option<Pages>) {
    let last =
        regex::regex!(r"(?i)[\s*_(\[]+pages?[*_]*:[*_\s]*([0-9][0-9,\s–-]*|none)[.*_)\]\s]*\z");
    let Some((all, [pages])) = last.captures(reply).map(|it| it.extract()) else {
        return (reply, None);
    };
    (&reply[..reply.len() - all.len()], pages.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_are_read_as_models_write_them() {
        for end in ["\nPages: 3, 7-8", "\n\n**Pages:** 3,7–8.", " (pages: 3, 7 - 8)"] {
            assert_eq!(split(&format!("It is 5.{end}")), ("It is 5.", "3,7-8".parse().ok()));
        }
        assert_eq!(split("It has pages: 3 blue ones."), ("It has pages: 3 blue ones.", None));
    }
}
