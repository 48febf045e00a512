//! SmartArt, as the nested list that it is drawn from.

use std::collections::{HashMap, HashSet};

use medialens_document::Block;
use roxmltree::Node;

use super::{part::Part, shape_text};
use crate::{text, xml::Lookup};

const MAX_DEPTH: u16 = 8;

pub(super) fn blocks(part: &Part<'_>, model: Node) -> Vec<Block> {
    let points = Vec::from_iter(model.all("pt").filter_map(|it| Some((it.value("modelId")?, it))));
    let by_id = HashMap::<_, _>::from_iter(points.iter().copied());
    let mut links = Vec::from_iter(
        model.all("cxn").filter(|it| matches!(it.value("type"), None | Some("parOf"))),
    );
    links.sort_by_key(|it| it.number::<u32>("srcOrd"));
    let mut children = HashMap::<_, Vec<_>>::new();
    for (parent, child) in links.iter().filter_map(|it| it.value("srcId").zip(it.value("destId"))) {
        children.entry(parent).or_default().push(child);
    }

    // From the root, and then whatever hangs on nothing, such as the words on an arrow.
    let mut starts = points.clone();
    starts.sort_by_key(|(_, point)| point.value("type") != Some("doc"));
    let mut open = Vec::from_iter(starts.iter().rev().map(|(id, _)| (*id, 0)));
    let (mut blocks, mut seen) = (Vec::new(), HashSet::new());
    while let Some((id, depth)) = open.pop() {
        let Some(point) = by_id.get(id).filter(|_| seen.insert(id)) else { continue };
        let lines =
            text::lines(&point.at("t").map(|it| shape_text::of(part, it)).unwrap_or_default());
        let below = (depth + u16::from(!lines.is_empty())).min(MAX_DEPTH);
        open.extend(children.get(id).into_iter().flatten().rev().map(|child| (*child, below)));
        text::push_item(&mut blocks, "•", depth, lines);
    }
    blocks
}
