//! DOCX, XLSX and PPTX (ECMA-376).
//!
//! Elements are known by their local names, which the strict and the transitional form share. The
//! readers descend into every element that they do not know, so that no words are lost in one.

mod chart;
mod diagram;
pub(crate) mod docx;
mod drawing;
mod math;
mod part;
pub(crate) mod pptx;
mod shape_text;
pub(crate) mod xlsx;

use roxmltree::Node;

use crate::xml::Lookup;

/// The extensions whose markup is read. For any other, a file has what older programs are to show.
const EXTENSIONS: [&str; 12] =
    ["wps", "wpg", "wpc", "wp14", "w14", "w15", "a14", "p14", "x14", "v", "cx1", "cx2"];

/// An element's children, or for alternatives those of the one that is read.
fn children<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    let is_known = |choice: &Node| {
        let mut required = choice.value("Requires").unwrap_or_default().split_whitespace();
        required.all(|it| EXTENSIONS.contains(&it))
    };
    let chosen = match node.is("AlternateContent") {
        true => node.each("Choice").find(is_known).or(node.at("Fallback")).or(node.at("Choice")),
        false => Some(node),
    };
    chosen.into_iter().flat_map(|it| it.children()).filter(Node::is_element)
}

/// The outermost elements of this name within another, in whatever they are wrapped.
fn outermost<'a>(node: Node<'a, 'a>, name: &str) -> Vec<Node<'a, 'a>> {
    let within = |child: Node<'a, 'a>| match child {
        _ if child.is(name) => vec![child],
        _ if is_deleted(child) => Vec::new(),
        _ => outermost(child, name),
    };
    children(node).flat_map(within).collect()
}

/// Whether it holds what a tracked change has taken away.
fn is_deleted(node: Node) -> bool {
    node.is("del") || node.is("moveFrom")
}
