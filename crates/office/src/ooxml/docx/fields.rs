//! Fields, which run from one mark to another and may lie within each other.

use medialens_document::{TICKED, UNTICKED};
use roxmltree::Node;

use super::{story::Story, styles::is_on};
use crate::{instruction, runs::Style, text::add_address, xml::Lookup};

/// Word nests no deeper.
const MAX_DEPTH: usize = 20;

/// One that has begun and not ended.
#[derive(Default)]
pub(super) struct Field {
    instruction: String,
    /// Where its result starts in the paragraph's text.
    pub result: Option<usize>,
    /// What a tick box or a drop-down of a form shows.
    choice: Option<String>,
}

impl Story<'_> {
    /// Whether the text here is the result of a field that only feeds another's instruction.
    pub(super) fn is_in_instruction(&self) -> bool {
        self.fields.iter().rev().skip(1).any(|field| field.result.is_none())
    }

    pub(super) fn add_instruction(&mut self, text: &str) {
        self.fields.last_mut().into_iter().for_each(|field| field.instruction += text);
    }

    pub(super) fn field_mark(&mut self, mark: Node, style: Option<Style>) {
        match (mark.value("fldCharType"), self.fields.last_mut()) {
            (Some("begin"), _) => {
                self.fields.drain(..self.fields.len().saturating_sub(MAX_DEPTH));
                self.fields
                    .push(Field { choice: mark.at("ffData").and_then(choice), ..Field::default() });
            }
            (Some("separate"), Some(field)) => field.result = Some(self.text.len()),
            (Some("end"), Some(_)) => self.end_field(style),
            _ => {}
        }
    }

    pub(super) fn begin_simple_field(&mut self, instruction: &str) {
        let (instruction, result) = (instruction.into(), Some(self.text.len()));
        self.fields.push(Field { instruction, result, choice: None });
    }

    /// There is no `style` where text is hidden.
    pub(super) fn end_field(&mut self, style: Option<Style>) {
        let style = style.filter(|_| !self.is_in_instruction());
        let Some((Field { instruction, result, choice }, style)) = self.fields.pop().zip(style)
        else {
            return;
        };
        let (start, style) = (result.unwrap_or(self.text.len()), Style { font: None, ..style });
        if let Some(address) = instruction::address(&instruction) {
            return add_address(&mut self.text, start, &address);
        }
        if self.text.get(start..).is_some_and(|result| !result.trim().is_empty()) {
            return;
        }
        if let Some((base, guide)) = instruction::ruby(&instruction) {
            style.write(base, &mut self.text);
            self.guides.push(format!("{base} {guide}"));
        } else if let Some(prompt) = instruction::button(&instruction) {
            Style { is_prompt: true, ..style }.write(prompt, &mut self.text);
        } else {
            let symbol = instruction::symbol(&instruction).map(String::from);
            let shown = choice.or(symbol).or(instruction::equation(&instruction).map(String::from));
            shown.iter().for_each(|shown| style.write(shown, &mut self.text));
        }
    }
}

fn choice(form: Node) -> Option<String> {
    if let Some(tick_box) = form.at("checkBox") {
        let is_ticked = tick_box.at("checked").or(tick_box.at("default")).is_some_and(is_on);
        return Some(if is_ticked { TICKED } else { UNTICKED }.into());
    }
    let list = form.at("ddList")?;
    let chosen = list.at("result").or(list.at("default")).and_then(|it| it.number("val"));
    list.each("listEntry").nth(chosen.unwrap_or(0))?.value("val").map(Into::into)
}
