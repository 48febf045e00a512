//! Rewrites a part to what it shows, since the parser knows no hidden, deleted or raised text, and
//! no symbol fonts. It would also run a comment into the words that it is about.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use medialens_language::symbols::{self, SymbolFont};
use medialens_plugin_api::Result;
use quick_xml::escape::escape;
use roxmltree::Node;

use crate::{
    runs::{Mark, Style, style_chain},
    xml::{self, Lookup},
};

#[derive(Default)]
pub(super) struct Rewriter {
    pub has_hidden_text: bool,
    pub has_comments: bool,
    pub has_changes: bool,
    marks_struck_text: bool,
    /// By their family and name.
    styles: HashMap<(String, String), TextStyle>,
    /// What replaces some bytes of the part, in order.
    edits: Vec<(Range<usize>, String)>,
    /// The ids of the changes that delete text, and those of them that are open.
    deletions: HashSet<String>,
    open: HashSet<String>,
}

/// What it does not say is inherited.
#[derive(Clone, Default)]
struct TextStyle {
    parent: Option<String>,
    is_hidden: Option<bool>,
    is_struck: Option<bool>,
    script: Option<Option<Mark>>,
    font: Option<Option<SymbolFont>>,
}

/// What has become of the words in an element.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Words {
    None,
    Gone,
    Shown,
}

impl Rewriter {
    pub fn new(marks_struck_text: bool) -> Self {
        Self { marks_struck_text, ..Self::default() }
    }

    /// Its styles hold for the parts that follow, too.
    pub fn as_shown(&mut self, part: &str) -> Result<String> {
        let tree = xml::parse(part)?;
        let root = tree.root_element();
        let fonts = root
            .at("font-face-decls")
            .map(|it| it.pairs("name", "font-family"))
            .unwrap_or_default();
        for style in root.children().filter(|it| !it.is("body")).flat_map(|it| it.each("style")) {
            let key = ["family", "name"].map(|it| style.value(it).unwrap_or_default().to_owned());
            self.styles.insert(key.into(), TextStyle::of(style, &fonts));
        }
        for text in root.children().filter(|it| it.is("body") || it.is("master-styles")) {
            self.visit(text, Style::default(), false);
        }
        let (mut shown, mut done) = (String::new(), 0);
        for (old, new) in self.edits.drain(..) {
            shown.extend([part.get(done..old.start).unwrap_or_default(), &new]);
            done = old.end;
        }
        Ok(shown + &part[done..])
    }

    fn visit(&mut self, node: Node, style: Style, is_hidden: bool) -> Words {
        let (first_edit, is_gone) = (self.edits.len(), is_hidden || !self.open.is_empty());
        let id = || node.value("change-id").unwrap_or_default();
        let words = match node.tag_name().name() {
            _ if node.is_text() => return self.text(node, style, is_hidden),
            "annotation" => {
                self.has_comments = true;
                return self.remove(node, Words::None);
            }
            "tracked-changes" => {
                let deletions =
                    node.each("changed-region").filter(|it| it.at("deletion").is_some());
                self.deletions.extend(deletions.filter_map(|it| it.value("id")).map(String::from));
                self.has_changes |= node.first_element_child().is_some();
                return self.remove(node, Words::None);
            }
            "change-start" => {
                self.open.extend(self.deletions.take(id()));
                Words::None
            }
            "change-end" => {
                self.open.remove(id());
                Words::None
            }
            "s" | "tab" | "line-break" | "frame" | "note" if is_gone => {
                return self.remove(node, Words::Gone);
            }
            "frame" | "note" => {
                self.visit_children(node, Style::default(), false).max(Words::Shown)
            }
            _ => {
                let (style, is_hidden) = self.within(node, style, is_hidden);
                self.visit_children(node, style, is_hidden)
            }
        };
        // It would still have its number.
        if words == Words::Gone && matches!(node.tag_name().name(), "p" | "h" | "list-item") {
            self.edits.truncate(first_edit);
            self.remove(node, words);
        }
        words
    }

    fn visit_children(&mut self, node: Node, style: Style, is_hidden: bool) -> Words {
        node.children()
            .map(|child| self.visit(child, style, is_hidden))
            .max()
            .unwrap_or(Words::None)
    }

    fn text(&mut self, node: Node, style: Style, is_hidden: bool) -> Words {
        let text = node.text().unwrap_or_default();
        let is_blank = text.trim().is_empty();
        if is_hidden || !self.open.is_empty() {
            self.has_hidden_text |= is_hidden && !is_blank;
            return self.remove(node, if is_blank { Words::None } else { Words::Gone });
        }
        let has_symbols = || text.chars().any(|it| symbols::typed(None, it) != it);
        if !is_blank && (style != Style::default() || has_symbols()) {
            let mut shown = String::new();
            style.write(&text.replace('\n', " "), &mut shown);
            self.edits.push((node.range(), escape(shown).into()));
        }
        if is_blank { Words::None } else { Words::Shown }
    }

    fn remove(&mut self, node: Node, words: Words) -> Words {
        self.edits.push((node.range(), String::new()));
        words
    }

    /// The style within an element, and whether that is hidden.
    fn within(&self, node: Node, outer: Style, is_hidden: bool) -> (Style, bool) {
        let (family, hides) = match node.tag_name().name() {
            "p" | "h" => (
                "paragraph",
                node.all("hidden-paragraph").any(|it| it.flag("is-hidden") == Some(true)),
            ),
            "span" | "a" => ("text", false),
            "table-cell" => ("table-cell", false),
            "section" => {
                ("", node.value("display") == Some("none") || node.flag("is-hidden") == Some(true))
            }
            "hidden-text" => ("", node.flag("is-hidden") == Some(true)),
            _ => return (outer, is_hidden),
        };
        let named = |name: &str| self.styles.get(&(family.into(), name.into()));
        let chain =
            style_chain(node.value("style-name").and_then(named), |it| named(it.parent.as_ref()?));
        let chain = Vec::from_iter(chain);
        let is_struck = chain.iter().find_map(|it| it.is_struck).filter(|_| self.marks_struck_text);
        let style = Style {
            script: chain.iter().find_map(|it| it.script).unwrap_or(outer.script),
            is_struck: is_struck.unwrap_or(outer.is_struck),
            font: chain.iter().find_map(|it| it.font).unwrap_or(outer.font),
            ..outer
        };
        (style, hides || is_hidden || chain.iter().find_map(|it| it.is_hidden) == Some(true))
    }
}

impl TextStyle {
    /// `fonts` has the family of each font by its name.
    fn of(style: Node, fonts: &HashMap<String, String>) -> Self {
        let property = |name| style.at("text-properties")?.value(name);
        // Such as `super 58%` or `-33% 58%`.
        let script = |position: &str| {
            let offset = position.split(' ').next()?;
            Mark::of_position(offset).or(Mark::of_offset(offset))
        };
        let family = property("font-name").map(|name| fonts.get(name).map_or(name, String::as_str));
        Self {
            parent: style.value("parent-style-name").map(Into::into),
            is_hidden: property("display").map(|it| it == "none"),
            is_struck: property("text-line-through-style").map(|it| it != "none"),
            script: property("text-position").map(script),
            font: family.or(property("font-family")).map(SymbolFont::named),
        }
    }
}
