//! A mail's own text: who sent it, when and about what, and then its body.

use anydoc::{Format, model};
use medialens_containers::{Decode, Mail, MailBody};
use medialens_document::{Block, Page, ReadBy};
use medialens_plugin_api::Result;

use crate::{Contents, html, pages, parse, text::paragraph};

pub(crate) fn read(bytes: &[u8], mime: &str, decode: Decode) -> Result<Contents> {
    let Mail { from, to, cc, date, subject, bodies } = Mail::read(bytes, mime, decode)?;
    let headers = [("From", from), ("To", to), ("Cc", cc), ("Sent", date), ("Subject", subject)];
    let headers = headers.into_iter().filter(|(_, value)| !value.trim().is_empty());
    let line =
        |(name, value): (_, String)| format!("{name}: {}\n", value.replace(['\r', '\n'], " "));
    let mut contents =
        Contents::of(Vec::from_iter(paragraph(&String::from_iter(headers.map(line)))), Vec::new());

    contents.leaves[0].page.is_cover = true;
    for body in bodies {
        let document = match body {
            MailBody::Text(text) => {
                contents.leaves[0].page.blocks.extend(paragraphs(&text));
                continue;
            }
            // The addresses of a mail's links are mostly for tracking.
            MailBody::Html(html) => {
                model::Document { blocks: html::blocks(&html, false)?, ..Default::default() }
            }
            MailBody::Rtf(rtf) => parse(&rtf, Format::Rtf)?,
        };
        for leaf in pages::running(document)?.leaves {
            contents.leaves[0]
                .add(pages::Drawings { blocks: leaf.page.blocks, pictures: leaf.pictures });
        }
    }
    Ok(contents)
}

fn paragraphs(text: &str) -> impl Iterator<Item = Block> {
    let blocks = Page::from_text(1, ReadBy::Text, &text.replace('\u{a0}', " ")).blocks.into_iter();
    blocks.filter_map(|block| {
        let Block::Paragraph(mut lines) = block else { return None };
        lines.retain(|line| !line.words.is_empty());
        (!lines.is_empty()).then_some(Block::Paragraph(lines))
    })
}
