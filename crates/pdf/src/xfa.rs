//! The values of an XFA form, which are kept as XML and drawn on no page.

use hayro::hayro_syntax::{
    object::{Array, Dict, Object, Stream},
    xref::XRef,
};
use roxmltree::{Document, Node};

use crate::annotations;

/// The form's XML, in pieces. There is none if ordinary fields hold the same values.
pub(crate) fn packets(xref: &XRef) -> Option<Vec<Stream<'_>>> {
    let catalog: Dict = xref.get(xref.root_id())?;
    let form: Dict = catalog.get("AcroForm")?;
    let has_fields = form.get::<Array>("Fields").is_some_and(|all| all.raw_iter().next().is_some());
    if has_fields && catalog.get("NeedsRendering") != Some(true) {
        return None;
    }
    match form.get("XFA")? {
        Object::Array(all) => Some(all.iter().filter_map(Object::into_stream).collect()),
        whole => Some(vec![whole.into_stream()?]),
    }
}

/// `Name: value` for each value that was filled in, or nothing if they cannot be read.
pub(crate) fn values(packets: &[Stream]) -> Option<Vec<String>> {
    packets.iter().find_map(|packet| {
        let bytes = packet.decoded().ok()?;
        values_in(&str::from_utf8(&bytes).map_or_else(|_| annotations::decode(&bytes), Into::into))
    })
}

fn values_in(xml: &str) -> Option<Vec<String>> {
    let document = Document::parse(xml).ok()?;
    let datasets = document.descendants().find(|node| node.tag_name().name() == "datasets")?;
    let data = datasets.children().find(|node| node.tag_name().name() == "data")?;
    let line = |node: Node| {
        let value = Vec::from_iter(node.text()?.split_whitespace()).join(" ");
        // Rich text is XHTML inside the field.
        let is_markup = |uri: &str| uri.ends_with("/xhtml");
        let mut elements = node.ancestors().filter(Node::is_element);
        let field = elements.find(|it| !it.tag_name().namespace().is_some_and(is_markup))?;
        (!value.is_empty()).then(|| format!("{}: {value}", field.tag_name().name()))
    };
    Some(data.descendants().filter(Node::is_text).filter_map(line).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_named_after_their_fields() {
        let xml = "<x:datasets xmlns:x='x'><x:data><form>\n<name>Ann  Lee</name><empty/>\
            <note><p xmlns='http://www.w3.org/1999/xhtml'>paid</p></note></form></x:data></x:datasets>";
        assert_eq!(values_in(xml), Some(vec!["name: Ann Lee".into(), "note: paid".into()]));
        assert_eq!(values_in("<template/>"), None);
    }
}
