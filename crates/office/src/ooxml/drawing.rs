//! DrawingML: the shapes, pictures, tables and charts of a slide, or above a text or a sheet.

use medialens_document::{Block, link_remark};
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{
    chart, children, diagram, outermost,
    part::Part,
    shape_text::{self, Bullets},
};
use crate::{
    tables::{self, BlockCell},
    text::{described, paragraph, text_of},
    xml::Lookup,
};

/// Gives the bullets that a shape has from a slide's layout, or nothing if it is not to be read.
pub(super) type Inherit<'a> = dyn Fn(Node) -> Option<Bullets> + 'a;

/// All that an element shows.
pub(super) fn blocks(part: &Part<'_>, node: Node, inherit: &Inherit<'_>) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    add(part, node, inherit, &mut blocks)?;
    Ok(blocks)
}

/// The same, where there is no layout.
pub(super) fn plain(part: &Part<'_>, node: Node) -> Result<Vec<Block>> {
    blocks(part, node, &|_| Some(Bullets::default()))
}

fn add(part: &Part<'_>, node: Node, inherit: &Inherit<'_>, blocks: &mut Vec<Block>) -> Result<()> {
    let properties = node.first_element_child().and_then(|it| it.at("cNvPr"));
    if properties.is_some_and(|it| it.flag("hidden") == Some(true)) {
        if node.descendants().any(|it| it.is("t") || it.is("graphic") || it.is("blip")) {
            part.file.leave_out("its hidden shapes");
        }
        return Ok(());
    }
    match node.tag_name().name() {
        "txBody" => {
            let shape = node.parent().unwrap_or(node);
            if let Some(bullets) = inherit(shape) {
                shape_text::add(part, node, &bullets, is_title(shape), blocks);
            }
        }
        "tbl" => blocks.extend(table(part, node)?),
        "chart" => {
            if let Some(chart) = part.linked(node, "id") {
                blocks.extend(chart.read_or_default(|root| chart::blocks(&chart, root))?);
            }
        }
        "relIds" => {
            if let Some(data) = part.linked(node, "dm") {
                blocks.extend(data.read_or_default(|root| Ok(diagram::blocks(&data, root)))?);
            }
        }
        "blip" => part.show_picture(node, "embed"),
        "imagedata" => part.show_picture(node, "id"),
        "videoFile" | "audioFile" => part.file.leave_out("its recordings and videos"),
        // A slide's background, and how it is animated.
        "bg" | "timing" => {}
        // A sheet keeps a shape for each of its controls, which are read from elsewhere.
        "sp" if node.all("compatExt").next().is_some() => {}
        name => {
            if matches!(name, "oleObj" | "OLEObject") {
                part.file.leave_out("the objects embedded in it");
            }
            let alt = properties.filter(|_| name == "pic").and_then(|it| it.value("descr"));
            blocks.extend(alt.and_then(|alt| paragraph(&described(alt))));
            let start = blocks.len();
            children(node).try_for_each(|child| add(part, child, inherit, blocks))?;
            // All of a shape may be a link.
            if let Some(address) = properties.and_then(|it| part.address(it.at("hlinkClick")?)) {
                blocks.extend(
                    link_remark(&text_of(&blocks[start..]), address).and_then(|it| paragraph(&it)),
                );
            }
        }
    }
    Ok(())
}

/// What says that a shape fills a place of its slide's layout.
pub(super) fn placeholder<'a>(shape: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    shape.first_element_child()?.at("nvPr/ph")
}

fn is_title(shape: Node) -> bool {
    matches!(placeholder(shape).and_then(|it| it.value("type")), Some("title" | "ctrTitle"))
}

/// Each row has a cell for every column, also for those that another covers.
fn table(part: &Part<'_>, table: Node) -> Result<Vec<Block>> {
    let mut rows = Vec::<Vec<BlockCell>>::new();
    for row in outermost(table, "tr") {
        let mut cells = Vec::<BlockCell>::new();
        for cell in outermost(row, "tc") {
            let covering = match (cell.flag("hMerge"), cell.flag("vMerge")) {
                (Some(true), _) => cells.last(),
                (_, Some(true)) => rows.last().and_then(|above| above.get(cells.len())),
                _ => None,
            };
            cells.push(match covering {
                Some(it) => BlockCell { blocks: Vec::new(), merge: it.merge },
                None => {
                    BlockCell { blocks: plain(part, cell)?, merge: Some((rows.len(), cells.len())) }
                }
            });
        }
        rows.push(cells);
    }
    tables::of_blocks(rows, 0)
}
