//! The parts of a package, and the links between them (ECMA-376, part 2).

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use bytes::Bytes;
use medialens_plugin_api::{ErrorKind, Result};
use roxmltree::Node;

use crate::{
    Contents,
    package::{Entry, Package},
    xml::{self, Lookup},
};

/// A file that is being read.
pub(super) struct File {
    pub package: Package,
    left_out: RefCell<Vec<String>>,
    /// Those that no page has taken yet.
    pictures: RefCell<Vec<Vec<u8>>>,
    /// The parts of all the pictures so far.
    shown: RefCell<HashSet<String>>,
}

pub(super) struct Part<'a> {
    pub file: &'a File,
    pub name: String,
    links: Vec<Link>,
    /// The place of each link, by its id.
    places: HashMap<String, usize>,
}

struct Link {
    /// The last word of its type, such as `chart`.
    kind: String,
    /// A part, or an address.
    target: String,
    is_external: bool,
}

impl File {
    pub fn open(bytes: Bytes) -> Result<Self> {
        let (left_out, pictures, shown) = Default::default();
        Ok(Self { package: Package::open(bytes)?, left_out, pictures, shown })
    }

    /// `usual` is its name, should the package not say.
    pub fn main_part(&self, usual: &str) -> Part<'_> {
        let root = self.part(String::new());
        root.related("officeDocument").next().unwrap_or_else(|| self.part(usual.into()))
    }

    pub fn leave_out(&self, what: impl Into<String>) {
        let (mut all, what) = (self.left_out.borrow_mut(), what.into());
        if !all.contains(&what) {
            all.push(what);
        }
    }

    pub fn add_pictures(&self, pictures: Vec<Vec<u8>>) {
        self.pictures.borrow_mut().extend(pictures);
    }

    /// Those that were first shown since the last call.
    pub fn take_pictures(&self) -> Vec<Vec<u8>> {
        self.pictures.take()
    }

    /// Adds all that was left out.
    pub fn finish(&self, mut contents: Contents) -> Contents {
        contents.left_out.extend(self.left_out.take());
        contents.leave_out(self.package.mentions("vbaProject"), "its macros");
        contents
    }

    fn part(&self, name: String) -> Part<'_> {
        let (folder, own) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{own}.rels");
        let list = Part { file: self, name: list, links: Vec::new(), places: HashMap::new() };
        let link = |node: Node| {
            let (target, is_external) =
                (node.value("Target")?, node.value("TargetMode") == Some("External"));
            let target = if is_external { target.into() } else { resolve(&name, target) };
            let kind = node.value("Type")?.rsplit('/').next()?.into();
            Some((node.value("Id")?.to_owned(), Link { kind, target, is_external }))
        };
        let read = |root: Node| Ok(root.each("Relationship").filter_map(link).unzip());
        let links = list.entry().and_then(|_| list.read(read).inspect_err(|_| list.note_damage()));
        let (ids, links): (Vec<_>, _) = links.unwrap_or_default();
        Part { file: self, name, links, places: ids.into_iter().zip(0..).collect() }
    }
}

impl<'a> Part<'a> {
    pub fn entry(&self) -> Result<Entry> {
        self.file.package.entry(&self.name)
    }

    /// Gives its root element to `read`.
    pub fn read<T>(&self, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
        let text = self.file.package.text(&self.name)?;
        read(xml::parse(&text).map_err(|cause| cause.context(&self.name))?.root_element())
    }

    /// The same for a part that the file is still worth reading without.
    pub fn read_or_default<T: Default>(&self, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
        match self.read(read) {
            Err(cause) if cause.kind == ErrorKind::Corrupt => {
                self.note_damage();
                Ok(T::default())
            }
            outcome => outcome,
        }
    }

    pub fn note_damage(&self) {
        self.file.leave_out(format!("what is damaged in it ({})", self.name));
    }

    /// The parts of this kind that it links to.
    pub fn related(&self, kind: &str) -> impl Iterator<Item = Self> {
        let links = self.links.iter().filter(move |it| it.kind == kind && !it.is_external);
        links.map(|it| self.file.part(it.target.clone()))
    }

    /// The part that an attribute of one of its elements links to.
    pub fn linked(&self, node: Node, attribute: &str) -> Option<Self> {
        let link = self.link(id(node, attribute)?);
        if link.is_none() {
            self.note_damage();
        }
        link.filter(|it| !it.is_external).map(|it| self.file.part(it.target.clone()))
    }

    /// Where a hyperlink leads, unless that is within the file.
    pub fn address(&self, node: Node) -> Option<&str> {
        self.address_of(id(node, "id")?)
    }

    /// The same by the link's id.
    pub fn address_of(&self, id: &str) -> Option<&str> {
        self.link(id).filter(|it| it.is_external).map(|it| it.target.as_str())
    }

    /// Keeps the picture that an attribute links to, unless it has been shown before.
    pub fn show_picture(&self, node: Node, attribute: &str) {
        let is_new = |it: &Self| self.file.shown.borrow_mut().insert(it.name.clone());
        let Some(picture) = self.linked(node, attribute).filter(is_new) else { return };
        match self.file.package.bytes(&picture.name) {
            Ok(bytes) => self.file.add_pictures(vec![bytes]),
            Err(_) => picture.note_damage(),
        }
    }

    fn link(&self, id: &str) -> Option<&Link> {
        self.links.get(*self.places.get(id)?)
    }
}

/// An element may have an `id` of its own beside that of its link, which is in a namespace.
fn id<'a>(node: Node<'a, 'a>, attribute: &str) -> Option<&'a str> {
    let id = node.attributes().find(|it| it.name() == attribute && it.namespace().is_some());
    id.map(|it| it.value()).filter(|id| !id.is_empty())
}

fn resolve(from: &str, target: &str) -> String {
    let mut steps =
        if target.starts_with('/') { Vec::new() } else { Vec::from_iter(from.split('/')) };
    steps.pop();
    for step in target.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")) {
        if step == ".." { steps.truncate(steps.len().saturating_sub(1)) } else { steps.push(step) }
    }
    steps.join("/")
}
