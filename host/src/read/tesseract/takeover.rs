//! Reading the lines that another engine could not, because they are in a script that it lacks.

use medialens_imaging::Scan;
use medialens_plugin_api::{OcrPage, OcrWord};

use super::{
    LINE_HEIGHTS, Tesseract,
    scripts::{SCRIPTS, Script},
};
use crate::{error::Result, run::Deadline};

/// So many of the longest unread lines are tried in each script.
const PROBES: usize = 4;

/// By so many, the script's letters that are read surely there must outnumber the doubtful ones.
const MIN_LEAD: usize = 4;

/// From this confidence on, the other engine's word may stand against tesseract's.
const SURE: f32 = 0.9;

impl Tesseract {
    /// `page` with its unread lines read, and the data that did it. `None` if no data can.
    pub fn take_over(
        &self,
        page: &OcrPage,
        (picture, mime): (&[u8], &str),
        installed: &[String],
        deadline: &Deadline,
    ) -> Result<Option<(OcrPage, String)>> {
        let scan = Scan::open(picture, mime)?.turned(page.turns % 4);
        let Some((script, data)) = self.find_script(&scan, &page.unread, installed, deadline)?
        else {
            return Ok(None);
        };
        // Without it, Latin words would come out in the letters that look most like theirs.
        let english = if installed.iter().any(|it| it == "eng") { "+eng" } else { "" };
        let read = self.with(format!("{data}{english}")).read_words(picture, mime, deadline)?;
        Ok(merged(page, read, script).map(|page| (page, data)))
    }

    fn find_script(
        &self,
        scan: &Scan,
        unread: &[[f32; 4]],
        installed: &[String],
        deadline: &Deadline,
    ) -> Result<Option<(&'static Script, String)>> {
        let mut probes = unread.to_vec();
        probes.sort_by(|a, b| (b[2] - b[0]).total_cmp(&(a[2] - a[0])));
        probes.truncate(PROBES);
        let strips = scan.strips(&probes);
        let line_height = f64::from(strips.size().height) / probes.len().max(1) as f64;
        let scale = (2.0 * LINE_HEIGHTS[1] / line_height).clamp(0.1, 3.0);
        // An engine that cannot read a page cannot tell whether it is on its head.
        for strips in [0, 2].into_iter().map(|quarters| strips.turned(quarters)) {
            let (mut best, mut most) = (None, MIN_LEAD - 1);
            for (script, data) in SCRIPTS.iter().filter_map(|it| Some((it, it.data(installed)?))) {
                let reading = self.with(data.clone()).read_once(&strips, scale, false, deadline)?;
                let sure = reading.sure_letters_in(|word| script.is_in(word));
                let plain = reading.sure_letters_in(str::is_ascii);
                let lead = sure.saturating_sub(reading.letters() - sure - plain);
                if lead > most {
                    (best, most) = (Some((script, data)), lead);
                }
            }
            if best.is_some() {
                return Ok(best);
            }
        }
        Ok(None)
    }

    fn with(&self, languages: String) -> Self {
        Self { languages: Some(languages), ..self.clone() }
    }
}

/// Takes the script's words from tesseract, and leaves figures and Latin to the better reader.
fn merged(first: &OcrPage, second: OcrPage, script: &Script) -> Option<OcrPage> {
    let own = second.words.iter().filter(|word| script.is_in(&word.text)).count();
    let is_main_script = own > 0 && own * 3 >= second.words.len();
    if first.turns != second.turns {
        return is_main_script.then_some(second);
    }
    // Capitals such as ТОВАР are read as Latin with no doubt, so on such a page only figures stand.
    let stands = |word: &OcrWord, rival: &OcrWord| {
        word.confidence >= SURE
            && word.text.chars().count() >= rival.text.chars().count()
            && (!is_main_script || word.text.contains(|c: char| c.is_ascii_digit()))
    };
    let is_taken = |word: &OcrWord| {
        let is_unread = first.unread.iter().any(|line| overlap(*line, word.bounds));
        let is_beside = first.unread.iter().any(|line| share_a_row(*line, word.bounds));
        let mut rivals = first.words.iter().filter(|it| overlap(it.bounds, word.bounds));
        (is_unread || (script.is_in(&word.text) && (is_main_script || is_beside)))
            && !rivals.any(|it| stands(it, word))
    };
    let taken = Vec::from_iter(second.words.into_iter().filter(is_taken));
    let (read, unread): (Vec<_>, Vec<_>) = first.unread.iter().partition(|line| {
        taken.iter().any(|word| script.is_in(&word.text) && overlap(**line, word.bounds))
    });
    let mut page = first.clone();
    page.words.retain(|word| {
        let is_noise = word.confidence < SURE && read.iter().any(|it| overlap(*it, word.bounds));
        !is_noise && !taken.iter().any(|it| overlap(it.bounds, word.bounds))
    });
    page.words.extend(taken);
    page.unread = unread;
    (!read.is_empty()).then_some(page)
}

/// Whether two boxes have half of the lower one's height in common.
fn share_a_row(a: [f32; 4], b: [f32; 4]) -> bool {
    a[3].min(b[3]) - a[1].max(b[1]) > (a[3] - a[1]).min(b[3] - b[1]) / 2.0
}

/// And half of the narrower one's width too.
fn overlap(a: [f32; 4], b: [f32; 4]) -> bool {
    share_a_row(a, b) && a[2].min(b[2]) - a[0].max(b[0]) > (a[2] - a[0]).min(b[2] - b[0]) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line has words of a tenth of the page's width. One that ends in `?` is unsure.
    fn page(lines: &[&str], unread: &[usize]) -> OcrPage {
        let row = |y: usize, from: f32, to: f32| [from, y as f32 / 20.0, to, (y + 1) as f32 / 20.0];
        let mut page = OcrPage::default();
        for (y, line) in lines.iter().enumerate() {
            for (x, text) in line.split(' ').enumerate().filter(|(_, text)| *text != "_") {
                let bounds = row(y, x as f32 / 10.0, (x + 1) as f32 / 10.0);
                let confidence = if text.ends_with('?') { 0.6 } else { 1.0 };
                page.words.push(OcrWord::new(text.trim_end_matches('?'), bounds, confidence));
            }
        }
        page.unread = unread.iter().map(|y| row(*y, 0.0, 1.0)).collect();
        page
    }

    fn merge(first: &OcrPage, second: &[&str]) -> Option<(String, usize)> {
        let mut page = merged(first, page(second, &[]), &SCRIPTS[0])?;
        page.words
            .sort_by_key(|word| ((word.bounds[1] * 1e3) as u32, (word.bounds[0] * 1e3) as u32));
        Some((Vec::from_iter(page.words.iter().map(|it| &*it.text)).join(" "), page.unread.len()))
    }

    #[test]
    fn a_page_in_the_script_keeps_only_its_figures_and_true_latin() {
        let first = page(&["TOBAP ACME", "ET? _ 4711 n?", "_"], &[1, 2]);
        let found = merge(&first, &["ТОВАР ACNE", "СЧЕТ номер 47І1", "_"]);
        assert_eq!(found, Some(("ТОВАР ACME СЧЕТ номер 4711".into(), 1)));
    }

    #[test]
    fn one_line_in_the_script_changes_nothing_else() {
        let first = page(&["_", "TAX COPY? of the bill for May"], &[0]);
        let found = merge(&first, &["Пекарня", "ТАХ СОРУ of the bill for May a b c d e"]);
        assert_eq!(found, Some(("Пекарня TAX COPY of the bill for May".into(), 0)));
        assert_eq!(merge(&first, &["Smith", "ТАХ COPY"]), None);
    }
}
