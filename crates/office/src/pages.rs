//! The pages of running text and of slides.

use anydoc::model::{self, Inline, inlines_to_plain_text};
use medialens_document::{Block, Page};
use medialens_plugin_api::Result;

use crate::{Contents, Leaf, blocks::Converter, text::paragraph};

/// Followed by its number, this starts a slide. It is a character for private use.
const SLIDE_MARK: char = '\u{e0ff}';

pub(crate) const SPEAKER_NOTES: &str = "Speaker notes:";

/// Text boxes, charts and pictures.
#[derive(Default)]
pub(crate) struct Drawings {
    pub blocks: Vec<Block>,
    pub pictures: Vec<Vec<u8>>,
}

impl Leaf {
    pub(crate) fn new(number: usize, blocks: Vec<Block>, pictures: Vec<Vec<u8>>) -> Self {
        Self { page: Page::authored(number as u32, blocks), grid: None, pictures }
    }

    pub(crate) fn add(&mut self, mut drawings: Drawings) {
        self.page.blocks.append(&mut drawings.blocks);
        self.pictures.append(&mut drawings.pictures);
    }
}

impl Contents {
    pub(crate) fn of(blocks: Vec<Block>, pictures: Vec<Vec<u8>>) -> Self {
        Self { leaves: vec![Leaf::new(1, blocks, pictures)], ..Self::default() }
    }

    /// Puts a running text's headers before it and its footers after it, each once. A letterhead
    /// often holds the only mention of who wrote it.
    pub(crate) fn add_margins(&mut self, headers: Vec<Leaf>, footers: Vec<Leaf>) {
        let Some(Leaf { page, pictures, .. }) = self.leaves.first_mut() else { return };
        let mut distinct = |margins: Vec<Leaf>| {
            let mut blocks = Vec::new();
            for margin in margins {
                for block in margin.page.blocks.into_iter().filter(|it| !is_page_number(it)) {
                    blocks.extend((!blocks.contains(&block)).then_some(block));
                }
                for picture in margin.pictures {
                    pictures.extend((!pictures.contains(&picture)).then_some(picture));
                }
            }
            blocks
        };
        page.blocks.splice(..0, distinct(headers));
        page.blocks.extend(distinct(footers));
    }
}

/// All of it as one leaf, with its footnotes last.
pub(crate) fn running(document: model::Document) -> Result<Contents> {
    let mut converter = Converter::new(document.assets, &document.notes);
    let mut blocks = converter.blocks(&document.blocks)?;
    blocks.extend(converter.footnotes(&document.notes)?);
    Ok(Contents::of(blocks, converter.take_shown()))
}

/// The text that tells [`slides`] where one starts.
pub(crate) fn slide_mark(number: usize) -> String {
    format!("{SLIDE_MARK}{number}")
}

/// A leaf for each of `count` slides, whose starts are marked. With `has_unplaced_pictures`, the
/// file does not say where they belong.
pub(crate) fn slides(
    document: model::Document,
    count: usize,
    has_unplaced_pictures: bool,
) -> Result<Contents> {
    let mut converter = Converter::new(document.assets, &document.notes);
    let leaves = (1..=count.max(1)).map(|number| Leaf::new(number, Vec::new(), Vec::new()));
    let (mut leaves, mut at) = (Vec::from_iter(leaves), 0);
    for block in &document.blocks {
        if let Some(number) = slide_number(block).filter(|it| (1..=count).contains(it)) {
            at = number - 1;
            continue;
        }
        let mut blocks = converter.blocks(std::slice::from_ref(block))?;
        if matches!(block, model::Block::BlockQuote(_)) && !blocks.is_empty() {
            blocks.splice(..0, paragraph(SPEAKER_NOTES));
        }
        leaves[at].add(Drawings { blocks, pictures: converter.take_shown() });
    }
    let blocks = converter.footnotes(&document.notes)?;
    leaves[at].add(Drawings { blocks, pictures: converter.take_shown() });

    let mut contents = Contents { leaves, is_paged: count > 0, ..Contents::default() };
    let pictures = if has_unplaced_pictures { converter.take_unshown() } else { Vec::new() };
    if !pictures.is_empty() && count > 1 {
        contents.remarks.push("its pictures all go with the first slide".into());
    }
    contents.leaves[0].pictures.extend(pictures);
    Ok(contents)
}

fn slide_number(block: &model::Block) -> Option<usize> {
    let (model::Block::Paragraph(content) | model::Block::Heading { content, .. }) = block else {
        return None;
    };
    match &content[..] {
        [Inline::Anchor(anchor)] => anchor.strip_prefix("slide-")?.parse().ok(),
        content => inlines_to_plain_text(content).strip_prefix(SLIDE_MARK)?.parse().ok(),
    }
}

/// Such as `3` or `Page 1 of 2`, which are what the fields showed when the file was saved.
pub(crate) fn is_page_number(block: &Block) -> bool {
    let lines = block.lines();
    let mut words = lines.iter().flat_map(|line| line.words()).map(|(_, word)| &word.text);
    words.all(|word| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        (word.len() < 4 && word.chars().all(|c| c.is_numeric() || c == '/'))
            || ["page", "of", "seite", "von", "sur", "página", "de"].contains(&word.as_str())
    })
}
