//! A mail's own text: who sent it, when and about what, and then its body.

use std::collections::HashSet;

use anydoc::model;
use medialens_containers::{Mail, MailBody};
use medialens_document::{Block, Page, ReadBy};
use medialens_plugin_api::Result;

use crate::{Contents, Leaf, html, legacy, pages, text::paragraph};

pub(crate) fn read(bytes: &[u8], mime: &str) -> Result<Contents> {
    let Mail { from, to, cc, date, subject, bodies, is_page, pictures, remarks } =
        Mail::read(bytes, mime)?;
    let headers = [("From", from), ("To", to), ("Cc", cc), ("Sent", date), ("Subject", subject)];
    let headers = headers.into_iter().filter(|(_, value)| !value.trim().is_empty());
    let line =
        |(name, value): (_, String)| format!("{name}: {}\n", value.replace(['\r', '\n'], " "));
    let mut contents =
        Contents::of(Vec::from_iter(paragraph(&String::from_iter(headers.map(line)))), pictures);

    contents.leaves[0].page.is_cover = !is_page;
    contents.remarks = remarks;
    let mut stretches = Vec::new();
    for body in bodies {
        let is_plain = matches!(body, MailBody::Text(_));
        let leaves = match body {
            MailBody::Text(text) => Contents::of(paragraphs(&text).collect(), Vec::new()).leaves,
            MailBody::Html(html) => {
                // The addresses of a mail's links are mostly for tracking.
                let blocks = html::blocks(&html, is_page)?;
                pages::running(model::Document { blocks, ..Default::default() })?.leaves
            }
            MailBody::Rtf(rtf) => match legacy::rtf::read(&rtf) {
                Ok(read) => {
                    contents.left_out.extend(read.left_out);
                    read.leaves
                }
                // The attachments beside it are still good.
                Err(cause) => {
                    contents.left_out.push(format!("the mail's body: {}", cause.message));
                    continue;
                }
            },
        };
        stretches.extend(leaves.into_iter().map(|leaf| (leaf, is_plain)));
    }
    for leaf in without_copies(stretches) {
        contents.leaves[0]
            .add(pages::Drawings { blocks: leaf.page.blocks, pictures: leaf.pictures });
    }
    Ok(contents)
}

/// Outlook puts a plain copy of the body before `winmail.dat` or a signed part, which has it again.
fn without_copies(stretches: Vec<(Leaf, bool)>) -> impl Iterator<Item = Leaf> {
    let (mut later, mut kept) = (HashSet::new(), Vec::new());
    for (leaf, is_plain) in stretches.into_iter().rev() {
        let words = String::from_iter(leaf.page.words().map(|word| word.text.as_str()));
        if later.insert(words) || !is_plain {
            kept.push(leaf);
        }
    }
    kept.into_iter().rev()
}

fn paragraphs(text: &str) -> impl Iterator<Item = Block> {
    let blocks = Page::from_text(1, ReadBy::Text, &text.replace('\u{a0}', " ")).blocks.into_iter();
    blocks.filter_map(|block| {
        let Block::Paragraph(mut lines) = block else { return None };
        lines.retain(|line| !line.words.is_empty());
        (!lines.is_empty()).then_some(Block::Paragraph(lines))
    })
}
