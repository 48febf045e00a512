//! A page's annotations: the values of its form fields, and comments.
//!
//! A field need not have a drawing of its value, and a ticked box has no text.

use std::iter;

use hayro::{
    hayro_interpret::{RectExt, TransformExt},
    hayro_syntax::{
        object::{self, Array, Dict, Name, Object},
        page::Page,
    },
    kurbo::{Point, Rect},
};
use medialens_document::{TICKED, UNTICKED};

/// Fields inherit from their parents, which a damaged file can make a ring of.
const MAX_ANCESTORS: usize = 32;

/// Annotation flags.
const HIDDEN_OR_NOT_SHOWN: u32 = 1 << 1 | 1 << 5;

/// Field flags.
const PASSWORD: u32 = 1 << 13;
const RADIO: u32 = 1 << 15;
const PUSH_BUTTON: u32 = 1 << 16;
const COMB: u32 = 1 << 24;

#[derive(Default)]
pub(crate) struct Annotations {
    pub fields: Vec<FormField>,
    pub comments: Vec<Comment>,
    /// With their addresses.
    pub links: Vec<(Rect, String)>,
    pub struck: Vec<Rect>,
}

pub(crate) struct FormField {
    pub name: String,
    /// In words, such as `ticked`. The buttons of a radio group that are not chosen have none.
    pub value: Option<String>,
    /// What a tick box or a radio button shows.
    pub mark: Option<&'static str>,
    pub area: Option<Rect>,
    /// The lines of a text or a choice. They are empty if it is not filled in.
    pub typed: Option<String>,
    /// Whether each character has a box of its own.
    pub is_comb: bool,
}

pub(crate) struct Comment {
    pub text: String,
    pub area: Option<Rect>,
    /// Whether it is written on the page, and not behind an icon.
    pub is_written: bool,
}

impl Annotations {
    pub fn of(page: &Page) -> Self {
        let mut all = Self::default();
        for annotation in self::shown(page) {
            let shown = |area| page.initial_transform(true).to_kurbo().transform_rect_bbox(area);
            let area = annotation.get::<object::Rect>("Rect").map(|area| shown(area.to_kurbo()));
            let area = area.filter(|area| area.area().is_normal());
            match annotation.get::<Name>("Subtype").as_ref().map(Name::as_str) {
                Some("Widget") => all.fields.extend(field(annotation, area)),
                Some("Link") => {
                    let address = annotation.get::<Dict>("A").and_then(|it| words(it.get("URI")?));
                    all.links.extend(area.zip(address.map(|it| it.replace(' ', "%20"))));
                }
                Some("Popup") => {}
                kind => {
                    if kind == Some("StrikeOut") {
                        let lines =
                            Vec::from_iter(marked_lines(&annotation).into_iter().map(shown));
                        all.struck
                            .extend(area.filter(|_| lines.is_empty()).into_iter().chain(lines));
                    }
                    let is_written = kind == Some("FreeText");
                    let text = annotation.get("Contents").and_then(words);
                    all.comments.extend(text.map(|text| Comment { text, area, is_written }));
                }
            }
        }
        all
    }

    /// `Name: value`, for each field that has one.
    pub fn field_lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.fields.iter().filter_map(FormField::line));
        lines.dedup();
        lines
    }
}

impl FormField {
    pub fn line(&self) -> Option<String> {
        Some(format!("{}: {}", self.name, self.value.as_ref()?))
    }
}

/// Whether the page has marks that no text conveys: a signature, a strike-out, or a radio button,
/// whose value is often a mere number.
pub(crate) fn must_be_seen(page: &Page) -> bool {
    shown(page).any(|annotation| {
        match annotation.get::<Name>("Subtype").as_ref().map(Name::as_str) {
            Some("Widget") => flags(&ancestry(annotation)) & RADIO != 0,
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

/// The box of each line that an annotation marks.
fn marked_lines(annotation: &Dict) -> Vec<Rect> {
    let corners = annotation.get::<Vec<f32>>("QuadPoints").unwrap_or_default();
    let line = |corners: &[f32; 8]| {
        let points = corners
            .as_chunks()
            .0
            .iter()
            .map(|[x, y]: &[f32; 2]| Point::new((*x).into(), (*y).into()));
        points.map(|it| Rect::from_points(it, it)).reduce(|all, it| all.union(it))
    };
    corners.as_chunks().0.iter().filter_map(line).collect()
}

/// A widget, and the fields that it inherits from.
fn ancestry(widget: Dict) -> Vec<Dict> {
    iter::successors(Some(widget), |field| field.get("Parent")).take(MAX_ANCESTORS).collect()
}

fn flags(ancestry: &[Dict]) -> u32 {
    ancestry.iter().find_map(|field| field.get("Ff")).unwrap_or(0)
}

/// What a list shows for a value, where its options are pairs of the two.
fn label_of(value: &str, options: Array) -> Option<String> {
    options.iter::<Object>().filter_map(Object::into_array).find_map(|pair| {
        let mut pair = pair.iter::<Object>().map(words);
        pair.next()?.filter(|stored| stored == value).and(pair.next()?)
    })
}

fn field(widget: Dict, area: Option<Rect>) -> Option<FormField> {
    let ancestry = ancestry(widget);
    let inherited = |key: &str| ancestry.iter().find_map(|field| field.get::<Object>(key));
    let flags = flags(&ancestry);
    let (value, state) = (inherited("V").and_then(words), inherited("AS").and_then(words));
    let kind = inherited("FT").and_then(words)?;
    let (value, mark) = match kind.as_str() {
        "Btn" if flags & PUSH_BUTTON != 0 => return None,
        "Btn" if flags & RADIO != 0 => match state.as_deref().or(value.as_deref()) {
            None | Some("Off") => (None, Some(UNTICKED)),
            Some(choice) => (Some(choice.into()), state.is_some().then_some(TICKED)),
        },
        "Btn" => match value.as_deref().or(state.as_deref()) {
            None | Some("Off") => (Some("not ticked".into()), Some(UNTICKED)),
            Some("Yes" | "On" | "1") => (Some("ticked".into()), Some(TICKED)),
            // Boxes that share a field share its value, but only one of them is on.
            Some(_) if state.as_deref() == Some("Off") && !ancestry[0].contains_key("V") => {
                (None, Some(UNTICKED))
            }
            Some(choice) => (Some(format!("ticked ({choice})")), Some(TICKED)),
        },
        "Sig" => (Some(inherited("V").map(|_| "signed".into())?), None),
        "Tx" if flags & PASSWORD != 0 => return None,
        "Ch" => {
            let options = inherited("Opt").and_then(Object::into_array);
            (
                value
                    .as_ref()
                    .zip(options)
                    .and_then(|(value, options)| label_of(value, options))
                    .or(value),
                None,
            )
        }
        _ => (value, None),
    };
    let typed = match kind.as_str() {
        "Tx" => Some(
            inherited("V")
                .and_then(text)
                .unwrap_or_default()
                .trim()
                .replace("\r\n", "\n")
                .replace('\r', "\n"),
        ),
        "Ch" => Some(value.clone().unwrap_or_default()),
        _ => None,
    };
    // The name for people, which is shown as a tooltip, says more than the one for programs.
    let name = ["TU", "T"].into_iter().find_map(|key| inherited(key).and_then(words));
    Some(FormField {
        name: name.unwrap_or_else(|| "Unnamed".into()),
        value,
        mark,
        area,
        typed,
        is_comb: kind == "Tx" && flags & COMB != 0,
    })
}

/// A value as one line of text, unless it is blank.
fn words(value: Object) -> Option<String> {
    Some(text(value)?.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
}

fn text(value: Object) -> Option<String> {
    let single = |value: Object| match value {
        Object::String(text) => Some(decode(text.as_bytes())),
        Object::Name(name) => Some(String::from_utf8_lossy(name.as_ref()).into_owned()),
        Object::Stream(stream) => stream.decoded().ok().map(|bytes| decode(&bytes)),
        _ => None,
    };
    match value {
        Object::Array(all) => Some(all.iter().filter_map(single).collect::<Vec<_>>().join(", ")),
        value => single(value),
    }
}

/// A PDF text string: Unicode after a byte order mark, and otherwise PDFDocEncoding.
pub(crate) fn decode(bytes: &[u8]) -> String {
    /// From 0x80 on, where that encoding is not Latin-1.
    const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let upper = |byte: u8| UPPER.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| upper(byte).unwrap_or(byte.into())).collect()
}
