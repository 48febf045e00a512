//! A chart as its title and a table of the values that it keeps of its cells.

use std::collections::BTreeMap;

use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{part::Part, shape_text};
use crate::{
    sheet::{Cell, DateSystem, Format},
    tables::{self, Row},
    text::{chart_caption, lines},
    xml::Lookup,
};

/// The text of each point, by its place.
type Points = BTreeMap<u32, String>;

struct Series {
    /// For each level, from the outermost.
    categories: Vec<Points>,
    /// Its values under its name, and then the sizes and labels of its points if they have any.
    columns: Vec<(String, Points)>,
}

pub(super) fn blocks(part: &Part<'_>, space: Node) -> Result<Vec<Block>> {
    let Some(chart) = space.at("chart") else { return Ok(Vec::new()) };
    let is_1904 = space.at("date1904").is_some_and(|it| it.flag("val").unwrap_or(true));
    let dates = if is_1904 { DateSystem::From1904 } else { DateSystem::From1900 };
    let title = |node: Node| {
        let text = node.at("title/tx")?;
        Some(text.all("v").next().map_or_else(|| shape_text::of(part, text), Lookup::words))
    };
    let axes =
        chart.descendants().filter(|it| it.tag_name().name().ends_with("Ax") || it.is("axis"));
    let axes = Vec::from_iter(axes.filter_map(title).map(|it| it.trim().to_owned()));
    let kind = chart.descendants().find_map(|it| it.tag_name().name().strip_suffix("Chart"));
    let kind = kind.or(chart.all("series").find_map(|it| it.value("layoutId")));
    let titles = [title(chart), (!axes.is_empty()).then(|| format!("(axes: {})", axes.join(", ")))];
    let mut blocks = Vec::from_iter(chart_caption(kind, titles.into_iter().flatten()));

    let all = chart.descendants().filter(|it| it.is("ser") || it.is("series"));
    let all = Vec::from_iter(all.map(|it| Series::of(part, it, space, dates)));
    if all.iter().all(|series| series.columns[0].1.is_empty()) {
        part.file.leave_out("the values of a chart that has saved none");
    }
    // The series of a scatter chart may each have their own.
    for alike in all.chunk_by(|a, b| a.categories == b.categories || b.categories.is_empty()) {
        blocks.extend(tables::table(rows(alike), 1)?);
    }
    Ok(blocks)
}

impl Series {
    fn of(part: &Part<'_>, series: Node, space: Node, dates: DateSystem) -> Self {
        // The newer kinds of chart keep their data apart from their series.
        let id = series.setting("dataId");
        let data =
            space.all("data").find(|it| id.is_some() && it.value("id") == id).unwrap_or(series);
        let levels = |names: &[&str]| {
            let source = data.children().find(|it| names.iter().any(|name| it.is(name)));
            let levels = source
                .into_iter()
                .flat_map(|it| it.descendants())
                .filter(|it| it.at("pt").is_some());
            Vec::from_iter(levels.map(|level| points(level, dates)))
        };
        let mut categories = levels(&["cat", "xVal", "strDim"]);
        categories.reverse();
        let name = series.at("tx").into_iter().flat_map(|it| it.all("v")).map(Lookup::words);
        let values = levels(&["val", "yVal", "numDim"]).pop().unwrap_or_default();
        let label =
            |it: Node| Some((it.at("idx")?.number("val")?, shape_text::of(part, it.at("tx")?)));
        let sizes = levels(&["bubbleSize"]).pop().unwrap_or_default();
        let others = [
            ("Size".into(), sizes),
            ("Label".into(), series.all("dLbl").filter_map(label).collect()),
        ];
        let mut columns = vec![(Vec::from_iter(name).join(" "), values)];
        columns.extend(others.into_iter().filter(|(_, points)| !points.is_empty()));
        Self { categories, columns }
    }
}

fn points(level: Node, dates: DateSystem) -> Points {
    let code =
        level.at("formatCode").map(Lookup::words).or(level.value("formatCode").map(Into::into));
    let format = code.map(|code| Format::new(&code, dates));
    let point = |point: Node| {
        let text = point.words();
        let number = format.as_ref().zip(text.parse().ok()).map(|(it, number)| it.number(number));
        // The chart draws its value, however its cell rounds that.
        let value = |Cell { shown, value, .. }| {
            value.filter(|it| it.trim_end_matches('0') != shown).unwrap_or(shown)
        };
        Some((point.number("idx")?, number.map_or(text, value)))
    };
    level.each("pt").filter_map(point).collect()
}

fn rows(series: &[Series]) -> Vec<Row> {
    let levels = series.first().map_or(&[][..], |it| &it.categories);
    let columns = || series.iter().flat_map(|it| &it.columns);
    let header = levels.iter().map(|_| "").chain(columns().map(|(name, _)| name.as_str()));
    let mut places =
        Vec::from_iter(levels.iter().chain(columns().map(|it| &it.1)).flat_map(Points::keys));
    places.sort_unstable();
    places.dedup();
    let row = |place: &u32| {
        // A group is named at its first point.
        let category = |(at, level): (usize, &'_ Points)| match at + 1 < levels.len() {
            true => level.range(..=place).next_back().map(|it| it.1.clone()),
            false => level.get(place).cloned(),
        };
        let values = columns().map(|(_, points)| points.get(place).cloned());
        let cells = levels.iter().enumerate().map(category).chain(values);
        cells.map(|text| lines(&text.unwrap_or_default()).into()).collect()
    };
    [header.map(|name| lines(name).into()).collect()]
        .into_iter()
        .chain(places.into_iter().map(row))
        .collect()
}
