//! The properties of paragraphs and runs, as they are inherited through styles (ECMA-376, part 1, 17.7).

use std::collections::HashMap;

use medialens_language::symbols::SymbolFont;
use roxmltree::Node;

use crate::{
    runs::{Mark, style_chain},
    xml::Lookup,
};

const CODE_STYLES: [&str; 3] = ["html preformatted", "source code", "preformatted text"];

/// What a style, or a paragraph or a run itself, says. What it does not say is inherited.
#[derive(Clone, Default)]
pub(super) struct Properties {
    /// From 0. The level 9 is that of body text.
    pub outline_level: Option<u8>,
    pub list: Option<u32>,
    pub list_level: Option<usize>,
    pub is_code: bool,
    pub run: RunProperties,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RunProperties {
    pub is_hidden: Option<bool>,
    pub is_struck: Option<bool>,
    pub script: Option<Option<Mark>>,
    pub font: Option<Option<SymbolFont>>,
    /// In half points.
    pub size: Option<u16>,
    /// In half points above the line.
    pub position: Option<i16>,
    /// It is in the style that Word gives to a control's prompt.
    pub is_placeholder: bool,
}

#[derive(Default)]
pub(super) struct Styles {
    /// Each with all that it inherits, by its id.
    all: HashMap<String, Properties>,
    /// The id of the one for a paragraph that names none.
    usual: String,
    defaults: RunProperties,
}

impl Styles {
    pub fn of(root: Node) -> Self {
        let nodes = root.all("style").filter_map(|it| Some((it.value("styleId")?, it)));
        let nodes = HashMap::<_, _>::from_iter(nodes);
        let inherited = |style: Node| {
            let chain = style_chain(Some(style), |it| nodes.get(it.setting("basedOn")?).copied());
            chain.map(Properties::of_style).reduce(Properties::or).unwrap_or_default()
        };
        let is_usual =
            |it: &Node| it.value("type") == Some("paragraph") && it.flag("default") == Some(true);
        Self {
            all: nodes.iter().map(|(id, style)| ((*id).into(), inherited(*style))).collect(),
            usual: root
                .all("style")
                .find(is_usual)
                .and_then(|it| it.value("styleId"))
                .unwrap_or_default()
                .into(),
            defaults: RunProperties::of(root.at("docDefaults/rPrDefault/rPr")),
        }
    }

    pub fn get(&self, id: &str) -> Option<&Properties> {
        self.all.get(id)
    }

    /// Its `run` has only what the paragraph's style gives to its runs.
    pub fn paragraph(&self, own: Option<Node>) -> Properties {
        let named = own.and_then(|it| self.get(it.setting("pStyle")?));
        Properties::of(own).or(named.or(self.get(&self.usual)).cloned().unwrap_or_default())
    }

    pub fn run(&self, own: Option<Node>, of_paragraph: RunProperties) -> RunProperties {
        let id = own.and_then(|it| it.setting("rStyle"));
        let named = id.and_then(|id| self.get(id)).map(|it| it.run).unwrap_or_default();
        // What both a paragraph's style and a run's turn on is off.
        let toggled = |a: Option<bool>, b: Option<bool>| {
            a.or(b).map(|_| (a == Some(true)) != (b == Some(true)))
        };
        let of_styles = RunProperties {
            is_hidden: toggled(named.is_hidden, of_paragraph.is_hidden),
            is_struck: toggled(named.is_struck, of_paragraph.is_struck),
            is_placeholder: named.is_placeholder || id == Some("PlaceholderText"),
            ..named.or(of_paragraph)
        };
        RunProperties::of(own).or(of_styles).or(self.defaults)
    }
}

impl Properties {
    fn of(paragraph: Option<Node>) -> Self {
        let setting = |path| paragraph?.setting(path);
        Self {
            outline_level: setting("outlineLvl").and_then(|it| it.parse().ok()),
            list: setting("numPr/numId").and_then(|it| it.parse().ok()),
            list_level: setting("numPr/ilvl").and_then(|it| it.parse().ok()),
            ..Self::default()
        }
    }

    /// The names of built-in styles are English in every file.
    fn of_style(style: Node) -> Self {
        let (name, own) =
            (style.setting("name").unwrap_or_default().to_lowercase(), Self::of(style.at("pPr")));
        let level = name
            .strip_prefix("heading ")
            .and_then(|it| it.parse::<u8>().ok())
            .map(|it| it.saturating_sub(1));
        Self {
            outline_level: level.or((name == "title").then_some(0)).or(own.outline_level),
            is_code: CODE_STYLES.contains(&&*name),
            run: RunProperties {
                is_placeholder: name == "placeholder text",
                ..RunProperties::of(style.at("rPr"))
            },
            ..own
        }
    }

    fn or(self, inherited: Self) -> Self {
        Self {
            outline_level: self.outline_level.or(inherited.outline_level),
            list: self.list.or(inherited.list),
            list_level: self.list_level.or(inherited.list_level),
            is_code: self.is_code || inherited.is_code,
            run: self.run.or(inherited.run),
        }
    }
}

impl RunProperties {
    pub fn of(properties: Option<Node>) -> Self {
        let mut own = Self::default();
        for node in properties.iter().flat_map(Node::children) {
            match node.tag_name().name() {
                "vanish" => own.is_hidden = Some(is_on(node)),
                "strike" | "dstrike" => {
                    own.is_struck = Some(is_on(node) || own.is_struck == Some(true))
                }
                "vertAlign" => own.script = node.value("val").map(Mark::of_position),
                "rFonts" => {
                    let name =
                        ["asciiTheme", "ascii", "hAnsi"].into_iter().find_map(|it| node.value(it));
                    own.font = name.map(SymbolFont::named);
                }
                "sz" => own.size = node.number("val"),
                "position" => own.position = node.number("val"),
                _ => {}
            }
        }
        own
    }

    fn or(self, inherited: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(inherited.is_hidden),
            is_struck: self.is_struck.or(inherited.is_struck),
            script: self.script.or(inherited.script),
            font: self.font.or(inherited.font),
            size: self.size.or(inherited.size),
            position: self.position.or(inherited.position),
            is_placeholder: self.is_placeholder || inherited.is_placeholder,
        }
    }
}

/// Whether a property that is there is not turned off.
pub(super) fn is_on(property: Node) -> bool {
    property.flag("val").unwrap_or(true)
}
