//! Looking things up in XML by local names, which are the same in every dialect of a format.

use roxmltree::{Document, Node, ParsingOptions};

/// As many as `anydoc` takes.
const MAX_NODES: u32 = 2_000_000;

pub(crate) fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options)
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

    fn words(self) -> String {
        let texts = self.descendants().filter(Node::is_text).filter_map(|node| node.text());
        String::from_iter(texts).trim().to_owned()
    }

    fn inside(self) -> std::ops::Range<usize> {
        let ends = self.first_element_child().zip(self.last_element_child());
        ends.map_or(0..0, |(first, last)| first.range().start..last.range().end)
    }
}
