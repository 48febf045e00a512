//! Looking things up in XML by local names, which are the same in every dialect of a format.

use std::{collections::HashMap, str::FromStr};

use medialens_plugin_api::Result;
use roxmltree::{Document, Node, ParsingOptions};

use crate::{damaged, too_large};

/// Those of a text of some 5,000 pages.
const MAX_NODES: u32 = 8_000_000;

/// The readers recurse. A table in a text box in a table is about 30 deep.
const MAX_DEPTH: u8 = 200;

pub(crate) fn parse(text: &str) -> Result<Document<'_>> {
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let tree = Document::parse_with_options(text, options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => {
            too_large(format!("it has over {MAX_NODES} XML nodes"))
        }
        cause => damaged(cause),
    })?;
    let mut depths = Vec::new();
    for node in tree.descendants() {
        let depth =
            node.parent().and_then(|it| depths.get(it.id().get_usize())).map_or(0, |it| it + 1);
        if depth > MAX_DEPTH {
            return Err(too_large(format!("its XML is nested over {MAX_DEPTH} deep")));
        }
        depths.push(depth);
    }
    Ok(tree)
}

pub(crate) trait Lookup<'a>: Copy {
    fn is(self, name: &str) -> bool;
    /// Its children of this name.
    fn each(self, name: &'a str) -> impl Iterator<Item = Self>;
    /// Its descendants of this name.
    fn all(self, name: &'a str) -> impl Iterator<Item = Self>;
    /// The first element at a path such as `a/b`.
    fn at(self, path: &'a str) -> Option<Self>;
    fn value(self, attribute: &str) -> Option<&'a str>;
    fn number<T: FromStr>(self, attribute: &str) -> Option<T> {
        self.value(attribute)?.trim().parse().ok()
    }
    /// Whether an attribute is true, if it is there.
    fn flag(self, attribute: &str) -> Option<bool> {
        self.value(attribute).map(|it| !matches!(it, "0" | "false" | "off" | "f"))
    }
    /// The `val` of the element at a path, which is how Office Open XML gives a property.
    fn setting(self, path: &'a str) -> Option<&'a str> {
        self.at(path)?.value("val")
    }
    /// One attribute of each of its children, by another.
    fn pairs(self, key: &str, value: &str) -> HashMap<String, String>;
    /// All the text within it, without white space around.
    fn words(self) -> String;
    /// The markup between its tags.
    fn inside(self) -> std::ops::Range<usize>;
}

impl<'a> Lookup<'a> for Node<'a, 'a> {
    fn is(self, name: &str) -> bool {
        self.is_element() && self.tag_name().name() == name
    }

    fn each(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |node| node.is(name))
    }

    fn all(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.is(name))
    }

    fn at(self, path: &'a str) -> Option<Self> {
        let Some((first, rest)) = path.split_once('/') else { return self.each(path).next() };
        self.each(first).find_map(|child| child.at(rest))
    }

    fn value(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.name() == attribute).map(|it| it.value())
    }

    fn pairs(self, key: &str, value: &str) -> HashMap<String, String> {
        let pair = |child: Self| Some((child.value(key)?.into(), child.value(value)?.into()));
        self.children().filter_map(pair).collect()
    }

    fn words(self) -> String {
        let texts = self.descendants().filter(Node::is_text).filter_map(|node| node.text());
        String::from_iter(texts).trim().to_owned()
    }

    fn inside(self) -> std::ops::Range<usize> {
        let ends = self.first_element_child().zip(self.last_element_child());
        ends.map_or(0..0, |(first, last)| first.range().start..last.range().end)
    }
}
