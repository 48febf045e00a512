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

/// A page is the right way up if it has more sure words than so many for each unread line.
const UPRIGHT_WORDS: usize = 8;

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
        let Some((script, data)) = self.find_script(&scan, page, installed, deadline)? else {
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
        page: &OcrPage,
        installed: &[String],
        deadline: &Deadline,
    ) -> Result<Option<(&'static Script, String)>> {
        let mut probes = page.unread.clone();
        probes.sort_by(|a, b| (b[2] - b[0]).total_cmp(&(a[2] - a[0])));
        probes.truncate(PROBES);
        let strips = scan.strips(&probes);
        let line_height = f64::from(strips.size().height) / probes.len().max(1) as f64;
        let scale = (2.0 * LINE_HEIGHTS[1] / line_height).clamp(0.1, 3.0);
        // An engine that cannot read a page cannot tell whether it is on its head.
        let sure_words = page.words.iter().filter(|word| word.confidence >= SURE).count();
        let turns: &[u8] =
            if sure_words > UPRIGHT_WORDS * page.unread.len() { &[0] } else { &[0, 2] };
        for strips in turns.iter().map(|quarters| strips.turned(*quarters)) {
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
    let is_wanted = |word: &OcrWord| {
        let is_unread = first.unread.iter().any(|line| overlap(*line, word.bounds));
        let is_near = is_main_script || first.unread.iter().any(|it| share_a_row(*it, word.bounds));
        // Beside letters that it lacks, the other engine also drops figures, and then is unsure.
        let is_surer = over(&first.words, word).all(|it| it.confidence < word.confidence);
        is_unread
            || (is_near && (script.is_in(&word.text) || (word.confidence >= SURE && is_surer)))
    };
    // Capitals such as ТОВАР are read as Latin with no doubt, so on such a page only figures stand.
    let stands = |word: &OcrWord| {
        let rivals: usize = over(&second.words, word).map(|it| it.text.chars().count()).sum();
        word.confidence >= SURE
            && word.text.chars().count() >= rivals
            && (!is_main_script || word.text.contains(|c: char| c.is_ascii_digit()))
    };
    let (standing, mut replaced): (Vec<_>, Vec<_>) = first.words.iter().cloned().partition(stands);
    replaced.retain(|word| over(&second.words, word).any(is_wanted));
    // A word gives way to all that lie on it, or a part of it would be lost.
    let taken = second.words.iter().filter(|word| {
        let is_needed = is_wanted(word) || over(&replaced, word).next().is_some();
        is_needed && over(&standing, word).next().is_none()
    });
    let taken = Vec::from_iter(taken.cloned());
    let (read, unread): (Vec<_>, Vec<_>) = first.unread.iter().partition(|line| {
        taken.iter().any(|word| script.is_in(&word.text) && overlap(**line, word.bounds))
    });
    let mut page = first.clone();
    page.words.retain(|word| {
        let is_noise = word.confidence < SURE && read.iter().any(|it| overlap(*it, word.bounds));
        !is_noise && over(&taken, word).next().is_none()
    });
    page.words.iter_mut().for_each(|word| drop_doubled_colon(word, &taken));
    page.words.extend(taken);
    page.unread = unread;
    (!read.is_empty()).then_some(page)
}

/// An engine that lacks a label's letters may put its colon before the value.
fn drop_doubled_colon(word: &mut OcrWord, labels: &[OcrWord]) {
    let is_before =
        |it: &&OcrWord| share_a_row(it.bounds, word.bounds) && it.bounds[0] < word.bounds[0];
    let has_label = labels.iter().filter(is_before).any(|it| it.text.ends_with(':'));
    if has_label && word.text.len() > 1 && word.text.starts_with(':') {
        word.text.remove(0);
    }
}

/// Those of `words` that lie where `word` does.
fn over<'a>(words: &'a [OcrWord], word: &'a OcrWord) -> impl Iterator<Item = &'a OcrWord> {
    words.iter().filter(|it| overlap(it.bounds, word.bounds))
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
    fn a_half_read_line_loses_no_word_and_no_figure() {
        let mut first = page(&["_", "14 _ _ 12,09?"], &[0]);
        first.words.iter_mut().filter(|it| it.text == "14").for_each(|it| it.bounds[2] = 0.2);
        let found = merge(&first, &["Счёт", "от 14 марта 128,095"]);
        assert_eq!(found, Some(("Счёт от 14 марта 128,095".into(), 0)));
    }

    #[test]
    fn a_colon_that_both_engines_read_stands_once() {
        let found = merge(&page(&["_ :128"], &[0]), &["Итого: 128"]);
        assert_eq!(found, Some(("Итого: 128".into(), 0)));
    }

    #[test]
    fn one_line_in_the_script_changes_nothing_else() {
        let first = page(&["_", "TAX COPY? of the bill for May"], &[0]);
        let found = merge(&first, &["Пекарня", "ТАХ СОРУ of the bill for May a b c d e"]);
        assert_eq!(found, Some(("Пекарня TAX COPY of the bill for May".into(), 0)));
        assert_eq!(merge(&first, &["Smith", "ТАХ COPY"]), None);
    }
}
