//! The first copy of each running header and footer, which may be all that names a document.

use std::{collections::HashSet, mem};

use super::{Marked, escape, joined};
use crate::{Bounds, Line, layout::is_page_number, spelling};

/// More than a document has, unless each page has its own.
const MAX_SEEN: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Furniture {
    seen: HashSet<String>,
    /// They wait for the end of a paragraph or a table that the page break has cut.
    waiting: Vec<Marked>,
}

impl Furniture {
    pub fn add(&mut self, lines: &[Line], page: u32) {
        let runs = lines.iter().flat_map(|line| line.words.chunk_by(|_, next| next.spaces < 2));
        for run in runs.filter(|run| !is_page_number(run.iter().map(|word| word.text.as_str()))) {
            // A short number may count the pages.
            let fixed = run.iter().filter(|it| it.text.len() > 3 || !spelling::is_number(&it.text));
            let key = String::from_iter(fixed.map(|word| word.text.as_str()));
            if self.seen.len() == MAX_SEEN {
                self.seen.clear();
            }
            if key.contains(char::is_alphanumeric) && self.seen.insert(key) {
                let bounds = Bounds::around(run.iter().filter_map(|word| word.bounds));
                self.waiting.push(Marked::new(escape::line(joined(run)), page, bounds));
            }
        }
    }

    /// Those that wait, as one paragraph.
    pub fn take(&mut self) -> Marked {
        Marked::joined(mem::take(&mut self.waiting), "  \n")
    }
}
