//! The pages that a model says its answer rests on.

use crate::{
    dispatch::{Answer, Body},
    normalize::Pages,
    text,
};

/// A page, with the name of its attachment if it has one.
pub(crate) type Place = (Option<String>, u32);

/// The answer with a last line that names its pages. Those that the model names count only if it
/// was `shown` them. If it names none of those, it rests on them all.
pub(super) fn cite(answer: Answer, mut shown: Vec<Place>) -> Answer {
    shown.sort_unstable();
    shown.dedup();
    if shown.is_empty() {
        return answer;
    }
    let named = split(answer.text()).and_then(|(words, pages)| {
        let is_named = |(_, page): &&Place| pages.ranges().iter().any(|it| it.contains(page));
        Some((words, Vec::from_iter(shown.iter().filter(is_named).cloned())))
            .filter(|it| !it.1.is_empty())
    });
    let (words, cited) = named.unwrap_or((answer.text(), shown));
    let pages_of = |places: &[Place]| Vec::from_iter(places.iter().map(|(_, page)| *page));
    let of_file = |places: &[Place]| match &places[0].0 {
        Some(name) => format!("{}, {}", text::one_line(name), Pages::name(&pages_of(places))),
        None => Pages::title(&pages_of(places)),
    };
    let line = Vec::from_iter(cited.chunk_by(|a, b| a.0 == b.0).map(of_file)).join("; ");
    let mut cited_pages = pages_of(&cited);
    cited_pages.sort_unstable();
    cited_pages.dedup();
    Answer { body: Body::Text(format!("{words}\n\n[{line}]")), cited_pages, ..answer }
}

/// The words of a reply, and the pages on its last line or in its last brackets.
fn split(reply: &str) -> Option<(&str, Pages)> {
    let last =
        regex::regex!(r"(?i)(?:\n[\s*_]*|\s*[(\[])pages?[*_:\s]+([0-9][0-9,\s–-]*)[.*_)\]\s]*\z");
    let (all, [pages]) = last.captures(reply)?.extract();
    Some((reply[..reply.len() - all.len()].trim_end(), pages.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_are_read_as_models_write_them_and_no_other_words_go() {
        for end in
            ["\nPages: 3, 7-8", "\n\n**Pages:** 3,7–8.", " (pages: 3, 7 - 8)", "\n[Pages 3, 7-8]"]
        {
            let reply = format!("It is **5**{end}");
            assert_eq!(split(&reply), Some(("It is **5**", "3,7-8".parse().unwrap())));
        }
        assert_eq!(split("Number of pages: 48"), None);
    }
}
