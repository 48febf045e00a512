//! DOCX, XLSX and PPTX.

pub(crate) mod sheets;
pub(crate) mod slides;
pub(crate) mod text;

use crate::{
    Contents,
    package::Package,
    xml::{self, Lookup},
};

/// The list of the package's own relationships.
const ROOT_RELATIONS: &str = "_rels/.rels";

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A link from one part to another.
struct Relation {
    id: String,
    /// The last word of its type, such as `chart`.
    kind: String,
    part: String,
}

fn relations_part(part: &str) -> String {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{name}.rels")
}

/// The parts within the package that `part` links to.
fn relations(package: &Package<'_>, part: &str) -> Vec<Relation> {
    let text = package.text(&relations_part(part));
    let Ok(list) = xml::parse(&text) else { return Vec::new() };
    let inner =
        list.root().all("Relationship").filter(|it| it.value("TargetMode") != Some("External"));
    let relation = |node: roxmltree::Node| {
        let kind = node.value("Type")?.rsplit('/').next()?.into();
        Some(Relation {
            id: node.value("Id")?.into(),
            kind,
            part: resolve(part, node.value("Target")?),
        })
    };
    inner.filter_map(relation).collect()
}

fn resolve(from: &str, target: &str) -> String {
    let mut steps =
        if target.starts_with('/') { Vec::new() } else { Vec::from_iter(from.split('/')) };
    steps.pop();
    for step in target.split('/').filter(|step| !matches!(*step, "" | ".")) {
        if step == ".." { steps.truncate(steps.len().saturating_sub(1)) } else { steps.push(step) }
    }
    steps.join("/")
}

fn main_part(package: &Package<'_>, usual: &str) -> String {
    let main = relations(package, "").into_iter().find(|it| it.kind == "officeDocument");
    main.map_or(usual.into(), |it| it.part)
}

/// A link of this kind to a part, as an entry for a list of relationships.
fn relationship(id: &str, kind: &str, part: &str) -> String {
    let part = part.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="/{part}"/>"#)
}

fn relationships(entries: &str) -> String {
    let namespace = "http://schemas.openxmlformats.org/package/2006/relationships";
    format!(r#"<Relationships xmlns="{namespace}">{entries}</Relationships>"#)
}

fn note_programs(package: &Package<'_>, contents: &mut Contents) {
    contents.leave_out(package.mentions("vbaProject"), "its macros");
    // A chart's own workbook is there too, and its values are given.
    contents.leave_out(package.mentions("embeddings/oleObject"), "the objects embedded in it");
}
