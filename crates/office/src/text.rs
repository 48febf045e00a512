//! The text of paragraphs as the lines and blocks of a page.

use medialens_document::{Block, Line, Remark, Word, link_remark};

use crate::runs;

/// Those that are not blank.
pub(crate) fn lines(text: &str) -> Vec<Line> {
    let lines = text.lines().map(|line| Line::of(runs::resolve(line).trim()));
    Box::<[Line]>::from_iter(lines.filter(|line| !line.words.is_empty())).into()
}

pub(crate) fn paragraph(text: &str) -> Option<Block> {
    Some(lines(text)).filter(|lines| !lines.is_empty()).map(Block::Paragraph)
}

pub(crate) fn heading(level: u8, text: &str) -> Option<Block> {
    Some(lines(text)).filter(|lines| !lines.is_empty()).map(|lines| Block::Heading { level, lines })
}

/// One on the text before it.
pub(crate) fn comment(author: &str, text: &str) -> Option<Block> {
    comment_on(author, "", text)
}

/// One on a cell such as `B2`.
pub(crate) fn comment_on(author: &str, cell: &str, text: &str) -> Option<Block> {
    let author = if author.trim().is_empty() { "an unknown author" } else { author };
    let on = if cell.is_empty() { "" } else { " on " };
    let remark = Remark::Comment.around(&format!("{author}{on}{cell}: {text}"));
    paragraph(&remark).filter(|_| !text.trim().is_empty())
}

/// Adds an item to the list that the blocks end with, or begins one. Without words it is given
/// only if it has a number, as the cells of a numbered column do.
pub(crate) fn push_item(blocks: &mut Vec<Block>, mark: &str, depth: u16, lines: Vec<Line>) {
    if lines.is_empty() && !mark.contains(char::is_alphanumeric) {
        return;
    }
    let item = marked(lines, mark, depth);
    match blocks.last_mut() {
        Some(Block::List(items)) => items.push(item),
        _ => blocks.push(Block::List(vec![item])),
    }
}

/// A footnote or an endnote, as a paragraph that opens with its number.
pub(crate) fn note(number: usize, blocks: Vec<Block>) -> Block {
    Block::Paragraph(marked(lines_of(blocks), &format!("[{number}]"), 0))
}

/// Blocks where only lines can stand, as in a cell.
pub(crate) fn lines_of(blocks: Vec<Block>) -> Vec<Line> {
    let lines = |block| match block {
        Block::Paragraph(lines) => lines,
        block => block.lines().iter().map(|line| Line::of(&line.to_string())).collect(),
    };
    blocks.into_iter().flat_map(lines).collect()
}

/// Blocks as text with a line for each of theirs.
pub(crate) fn text_of(blocks: &[Block]) -> String {
    Vec::from_iter(blocks.iter().flat_map(Block::lines).map(|line| line.to_string())).join("\n")
}

/// Follows the words of a link, which begin at `start`, with its address, unless they give it.
pub(crate) fn add_address(text: &mut String, start: usize, url: &str) {
    if let Some(remark) = link_remark(text.get(start..).unwrap_or_default(), url) {
        *text += &format!(" {remark}");
    }
}

/// What stands for a picture. Programs fill in its file's name or a stock word where the author wrote nothing.
pub(crate) fn described(alt: &str) -> String {
    let alt = Vec::from_iter(alt.split_whitespace()).join(" ");
    let is_extension =
        |end: &str| (3..=4).contains(&end.len()) && end.chars().all(char::is_alphabetic);
    let is_stock = matches!(&*alt, "" | "Picture" | "Image");
    match is_stock || alt.rsplit_once('.').is_some_and(|(_, end)| is_extension(end)) {
        true => String::new(),
        false => format!(" (picture: {alt}) "),
    }
}

fn marked(mut lines: Vec<Line>, mark: &str, depth: u16) -> Vec<Line> {
    lines.extend(lines.is_empty().then(Line::default));
    let words = &mut lines[0].words;
    words.iter_mut().take(1).for_each(|first| first.spaces = 1);
    let mut mark = Word::new(mark.trim(), None, 1.0);
    mark.spaces = depth.saturating_mul(2);
    words.insert(0, mark);
    lines
}

/// Such as `Bar chart: Sales by year`.
pub(crate) fn chart_caption(
    kind: Option<&str>,
    titles: impl Iterator<Item = String>,
) -> Option<Block> {
    let mut caption = kind.map_or("chart:".into(), |kind| format!("{kind} chart:"));
    caption.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    titles.for_each(|title| caption += &format!(" {}", title.trim().replace('\n', " ")));
    paragraph(&caption)
}

/// Whether a list that is parted by spaces has a word.
pub(crate) fn is_among(words: &str, word: impl AsRef<[u8]>) -> bool {
    words.split_ascii_whitespace().any(|it| it.as_bytes() == word.as_ref())
}
