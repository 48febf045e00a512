//! Lists that are not tables: items under a heading, and blocks whose labels repeat.

use medialens_document::tables::{Entry, Head, LogicalTable, Row, TextLine};

use super::single_column;
use crate::vocabulary::bare;

/// The most words of a label.
const MAX_WORDS: usize = 6;
/// The items of a list are at most this many heights apart, and the first this many from its label.
const PITCH: f32 = 1.9;
const FIRST_PITCH: f32 = 3.0;
const BULLETS: &str = "-*•·●▪◦–+☐☑✓";
const CONJUNCTIONS: [&str; 6] = ["and", "und", "et", "en", "y", "e"];

/// A table of one column for each label that `names` the list, with the values after or under it.
pub(super) fn values(lines: &[TextLine], names: &dyn Fn(&str) -> bool) -> Vec<LogicalTable> {
    let mut tables = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let colon = line.tokens.iter().take(MAX_WORDS).position(|it| it.text.ends_with(':'));
        let end = colon.map_or(line.tokens.len(), |colon| colon + 1);
        let label = line.text(&(0..end));
        if end > MAX_WORDS || (colon.is_none() && line.runs.len() > 1) || !names(&label) {
            continue;
        }
        let entries =
            if end < line.tokens.len() { inline(&lines[at..], end) } else { below(&lines[at..]) };
        tables.extend(single_column(&label, entries));
    }
    tables
}

/// The values that follow a label, as in `Present: Ann, Bo and Cy`, on as many lines as they take.
fn inline(lines: &[TextLine], mut start: usize) -> Vec<Entry> {
    let (mut entries, mut is_open) = (Vec::<Entry>::new(), false);
    for (at, line) in lines.iter().enumerate() {
        let is_more = |above: &TextLine| {
            let is_long = above.tokens.len() > 8 || !is_open;
            let last = &above.tokens[above.tokens.len() - 1].text;
            line.pitch(above) < PITCH
                && (last.ends_with([',', ';']) || (is_long && is_open && !last.ends_with('.')))
                && !line.tokens.iter().any(|token| token.text.ends_with(':'))
        };
        if at > 0 && !is_more(&lines[at - 1]) {
            break;
        }
        for end in line.whole().skip(start) {
            let text = line.tokens[end].text.as_str();
            let rest = &line.tokens[end..];
            let is_joint = CONJUNCTIONS.contains(&text)
                && !entries.is_empty()
                && !rest.iter().any(|it| it.text.ends_with(','));
            let is_parted = is_joint || text.ends_with([',', ';']);
            if !is_parted && rest.len() > 1 {
                continue;
            }
            let tokens = start..end + usize::from(!is_joint);
            if let Some(mut entry) = line.entry(&tokens) {
                entry.text.truncate(entry.text.trim_end_matches([',', ';', '.']).len());
                match entries.last_mut().filter(|_| is_open) {
                    Some(last) => last.push(&entry),
                    None => entries.push(entry),
                }
            }
            (start, is_open) = (end + 1, !is_parted);
        }
        start = 0;
    }
    entries
}

/// The items under the first of these lines.
fn below(lines: &[TextLine]) -> Vec<Entry> {
    let is_marked = |line: &TextLine| {
        let first = &line.tokens[0].text;
        let is_counter = first.ends_with(['.', ')']) && bare(first).len() < 3;
        line.tokens.len() > 1 && (is_counter || first.chars().all(|c| BULLETS.contains(c)))
    };
    let has_marks = lines.get(1).is_some_and(is_marked);
    let mut entries: Vec<Entry> = Vec::new();
    for [above, line] in lines.array_windows() {
        let is_spaced = entries.is_empty() || (has_marks && is_marked(line));
        let is_heading = line.text(&line.whole()).ends_with(':')
            || line.tokens[0].text.starts_with('#')
            || (line.is_bold() && lines[0].is_bold());
        if line.pitch(above) > if is_spaced { FIRST_PITCH } else { PITCH } || is_heading {
            break;
        }
        let is_indented = line.tokens[0].at.left > lines[1].tokens[0].at.left + line.height() / 4.0;
        match entries.last_mut() {
            _ if has_marks && is_marked(line) => {
                entries.extend(line.entry(&(1..line.tokens.len())))
            }
            Some(last) if is_indented => {
                line.entry(&line.whole()).iter().for_each(|it| last.push(it))
            }
            _ if has_marks => break,
            _ => entries.extend(line.entry(&line.whole())),
        }
    }
    entries
}

/// The table of blocks such as `Name: Ann` and `Age: 7`, where a label that repeats starts a row.
pub(super) fn blocks(lines: &[TextLine], names: &dyn Fn(&str) -> bool) -> Option<LogicalTable> {
    const MAX_COLUMNS: usize = 48;

    let (mut table, mut rows) = (LogicalTable::default(), Vec::<Vec<Option<Entry>>>::new());
    for line in lines {
        let is_label_end = |at: &usize| line.tokens[*at].text.ends_with(':');
        let start = |colon: usize| {
            line.runs.iter().find(|run| run.contains(&colon)).map_or(0, |run| run.start)
        };
        let colons = Vec::from_iter(line.whole().filter(is_label_end));
        for (at, colon) in colons.iter().enumerate() {
            let end = colons.get(at + 1).map_or(line.tokens.len(), |next| start(*next));
            let label = line.text(&(start(*colon)..colon + 1));
            if colon + 1 >= end || colon - start(*colon) >= MAX_WORDS || !names(&label) {
                continue;
            }
            let known = table.heads.iter().position(|head| bare(&head.name) == bare(&label));
            let column = known.unwrap_or(table.heads.len());
            if column == MAX_COLUMNS {
                continue;
            }
            table.heads.extend(known.is_none().then(|| Head::new(label)));
            if rows.last().is_none_or(|row| row[column].is_some()) {
                rows.push(vec![None; MAX_COLUMNS]);
            }
            rows.last_mut()?[column] = line.entry(&(colon + 1..end));
        }
    }
    rows.retain(|row| row.iter().flatten().count() > 1);
    rows.iter_mut().for_each(|row| row.truncate(table.heads.len()));
    (rows.len() > 1)
        .then(|| LogicalTable { rows: rows.into_iter().map(Row::new).collect(), ..table })
}
