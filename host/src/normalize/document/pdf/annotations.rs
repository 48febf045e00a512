//! What people have added to a page: the values of its form fields, and comments.
//!
//! A field need not have a drawing of its value, and a ticked box has no text.

use std::iter;

use hayro::hayro_syntax::{
    object::{Array, Dict, Name, Object},
    page::Page,
};

/// Fields inherit from their parents, which a damaged file can make a ring of.
const MAX_ANCESTORS: usize = 32;

/// Annotation flags.
const HIDDEN_OR_NOT_SHOWN: u32 = 1 << 1 | 1 << 5;

/// Field flags.
const PASSWORD: u32 = 1 << 13;
const RADIO: u32 = 1 << 15;
const PUSH_BUTTON: u32 = 1 << 16;

pub(super) fn text(page: &Page) -> Option<String> {
    let (mut fields, mut comments) = (Vec::new(), Vec::new());
    for annotation in shown(page) {
        match annotation.get::<Name>("Subtype").as_ref().map(Name::as_str) {
            Some("Widget") => fields.extend(field(annotation)),
            Some("Link" | "Popup") => {}
            _ => comments.extend(annotation.get("Contents").and_then(words)),
        }
    }
    // Each button of a radio group gives the group's value.
    fields.dedup();
    let sections = [("Form fields", fields), ("Comments", comments)];
    let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
    let sections = filled.map(|(heading, lines)| format!("{heading}:\n- {}", lines.join("\n- ")));
    sections.reduce(|first, second| format!("{first}\n\n{second}"))
}

/// Whether the page has marks that no text conveys: a signature, a strike-out, or a radio button,
/// whose value is often a mere number.
pub(super) fn must_be_seen(page: &Page) -> bool {
    shown(page).any(|annotation| {
        match annotation.get::<Name>("Subtype").as_ref().map(Name::as_str) {
            Some("Widget") => flags(&family(annotation)) & RADIO != 0,
            Some("Ink" | "StrikeOut" | "Stamp" | "Line" | "Square" | "Circle" | "Polygon") => true,
            _ => false,
        }
    })
}

fn shown<'a>(page: &Page<'a>) -> impl Iterator<Item = Dict<'a>> {
    let all = page.raw().get::<Array>("Annots").into_iter();
    all.flat_map(|all| Vec::from_iter(all.iter::<Object>().filter_map(Object::into_dict)))
        .filter(|annotation| annotation.get::<u32>("F").unwrap_or(0) & HIDDEN_OR_NOT_SHOWN == 0)
}

/// A widget, and the fields that it inherits from.
fn family(widget: Dict) -> Vec<Dict> {
    iter::successors(Some(widget), |field| field.get("Parent")).take(MAX_ANCESTORS).collect()
}

fn flags(family: &[Dict]) -> u32 {
    family.iter().find_map(|field| field.get("Ff")).unwrap_or(0)
}

/// What a list shows for a value, where its options are pairs of the two.
fn label_of(value: &str, options: Array) -> Option<String> {
    options.iter::<Object>().filter_map(Object::into_array).find_map(|pair| {
        let mut pair = pair.iter::<Object>().map(words);
        pair.next()?.filter(|stored| stored == value).and(pair.next()?)
    })
}

/// `Name: value`, for a field that has one.
fn field(widget: Dict) -> Option<String> {
    let family = family(widget);
    let inherited = |key: &str| family.iter().find_map(|field| field.get::<Object>(key));
    let flags = flags(&family);
    let value = inherited("V").and_then(words);
    let value = match inherited("FT").and_then(words)?.as_str() {
        "Btn" if flags & PUSH_BUTTON != 0 => return None,
        "Btn" if flags & RADIO != 0 => value.filter(|choice| choice != "Off")?,
        "Btn" => match value.or_else(|| inherited("AS").and_then(words)).as_deref() {
            None | Some("Off") => "not ticked".into(),
            Some("Yes" | "On" | "1") => "ticked".into(),
            Some(choice) => format!("ticked ({choice})"),
        },
        "Sig" => inherited("V").map(|_| "signed".into())?,
        "Tx" if flags & PASSWORD != 0 => return None,
        "Ch" => {
            let (value, options) = (value?, inherited("Opt").and_then(Object::into_array));
            options.and_then(|options| label_of(&value, options)).unwrap_or(value)
        }
        _ => value?,
    };
    // The name for people, which is shown as a tooltip, says more than the one for programs.
    let name = ["TU", "T"].into_iter().find_map(|key| inherited(key).and_then(words));
    Some(format!("{}: {value}", name.as_deref().unwrap_or("Unnamed")))
}

/// A value as one line of text, unless it is blank.
fn words(value: Object) -> Option<String> {
    let single = |value: Object| match value {
        Object::String(text) => Some(decode(text.as_bytes())),
        Object::Name(name) => Some(String::from_utf8_lossy(name.as_ref()).into_owned()),
        Object::Stream(stream) => stream.decoded().ok().map(|bytes| decode(&bytes)),
        _ => None,
    };
    let text = match value {
        Object::Array(all) => all.iter().filter_map(single).collect::<Vec<_>>().join(", "),
        value => single(value)?,
    };
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

/// A PDF text string: Unicode after a byte order mark, and otherwise PDFDocEncoding.
pub(super) fn decode(bytes: &[u8]) -> String {
    /// From 0x80 on, where that encoding is not Latin-1.
    const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let upper = |byte: u8| UPPER.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect()
}
