//! What one run of tesseract saw.

/// From this confidence up, a word is rarely noise.
pub(super) const SURE_CONFIDENCE: f64 = 75.0;

pub(super) struct OcrPass {
    pub lines: Vec<TsvLine>,
}

pub(super) struct TsvLine {
    pub words: Vec<TsvWord>,
}

/// Places are in the pixels of the page, whatever the scale of the reading.
pub(super) struct TsvWord {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f64,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub height: f64,
}

impl OcrPass {
    pub fn from_tsv(table: &str, scale: f64) -> Self {
        let mut lines = Vec::<TsvLine>::new();
        let mut current_line = None;
        for (line_id, word) in table.lines().filter_map(|row| parse_word(row, scale)) {
            match lines.last_mut() {
                Some(line) if current_line == Some(line_id) => line.push(word),
                _ => lines.push(TsvLine { words: vec![word] }),
            }
            current_line = Some(line_id);
        }
        Self { lines }
    }

    /// The letters and digits in words that were read with confidence.
    pub fn sure_letters(&self) -> usize {
        self.sure_letters_in(|_| true)
    }

    /// The same, in only some words.
    pub fn sure_letters_in(&self, counts: impl Fn(&str) -> bool) -> usize {
        self.words().filter(|word| word.is_sure() && counts(&word.text)).map(TsvWord::letters).sum()
    }

    pub fn letters(&self) -> usize {
        self.words().map(TsvWord::letters).sum()
    }

    /// Whether this is plainly text that is the right way up.
    pub fn is_convincing(&self) -> bool {
        self.sure_letters() > 0 && self.sure_letters() * 5 >= self.letters() * 2
    }

    pub fn line_height(&self) -> Option<f64> {
        median(self.words().filter(|word| word.is_sure()).map(|word| word.height))
    }

    fn words(&self) -> impl Iterator<Item = &TsvWord> {
        self.lines.iter().flat_map(|line| &line.words)
    }
}

impl TsvLine {
    /// In some scripts, tesseract gives each letter and each mark as a word.
    fn push(&mut self, word: TsvWord) {
        // The narrowest gap between words, in heights. Thai and its kin have gaps between phrases only.
        let least_gap = |c| match c {
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Some(1.0),
            '\u{ac00}'..='\u{d7a3}' => Some(0.3),
            _ => None,
        };
        let goes_on = |last: &&mut TsvWord| {
            let ends = [last.text.chars().last(), word.text.chars().next()];
            let gap = (word.left - last.right) / last.height.max(word.height);
            ends.into_iter().all(|end| end.and_then(least_gap).is_some_and(|least| gap < least))
        };
        let Some(last) = self.words.last_mut().filter(goes_on) else {
            return self.words.push(word);
        };
        let bottom = (last.top + last.height).max(word.top + word.height);
        let share = word.text.len() as f64 / (last.text.len() + word.text.len()) as f64;
        last.confidence += share * (word.confidence - last.confidence);
        (last.right, last.top) = (last.right.max(word.right), last.top.min(word.top));
        last.height = bottom - last.top;
        last.text += &word.text;
    }

    pub fn middle(&self) -> f64 {
        median(self.words.iter().map(|word| word.top + word.height / 2.0)).unwrap_or(0.0)
    }

    pub fn height(&self) -> f64 {
        median(self.words.iter().map(|word| word.height)).unwrap_or(0.0)
    }
}

impl TsvWord {
    fn letters(&self) -> usize {
        self.text.chars().filter(|c| c.is_alphanumeric()).count()
    }

    /// Noise is often read as a short word, and confidently.
    fn is_sure(&self) -> bool {
        self.confidence >= SURE_CONFIDENCE
            && (self.letters() >= 3
                || self.text.chars().any(|c| c.is_alphabetic() && c.len_utf8() > 2))
    }
}

/// The word in a row of tesseract's table, with the block, paragraph and line that it is in.
fn parse_word(row: &str, scale: f64) -> Option<([&str; 3], TsvWord)> {
    let cells: Vec<&str> = row.split('\t').collect();
    // Level 5 is a word. The cells that are skipped number the page and the word.
    let ["5", _, block, paragraph, line, _, left, top, width, height, confidence, text] = cells[..]
    else {
        return None;
    };
    let pixels = |cell: &str| Some(cell.parse::<f64>().ok()? / scale);
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    let is_greek = text.contains(|c| ('ά'..='ώ').contains(&c));
    let word = TsvWord {
        // Its Greek data has the micro sign, which no search for the word would find.
        text: if is_greek { text.replace('\u{b5}', "μ") } else { text.into() },
        confidence: confidence.parse().ok()?,
        left: pixels(left)?,
        right: pixels(left)? + pixels(width)?,
        top: pixels(top)?,
        height: pixels(height)?,
    };
    Some(([block, paragraph, line], word))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One line of words that are 20 pixels wide and high, from their left edges.
    fn read(words: &[(u32, &str)]) -> String {
        let row = |(left, text): &(u32, &str)| {
            format!("5\t1\t1\t1\t1\t1\t{left}\t0\t20\t20\t90\t{text}\n")
        };
        let pass = OcrPass::from_tsv(&String::from_iter(words.iter().map(row)), 1.0);
        Vec::from_iter(pass.words().map(|word| &*word.text)).join(" ")
    }

    #[test]
    fn letters_become_the_words_of_their_script() {
        assert_eq!(read(&[(0, "합"), (22, "계"), (51, "원"), (72, "5")]), "합계 원 5");
        assert_eq!(read(&[(0, "บ"), (30, "าท"), (80, "รวม")]), "บาท รวม");
        assert_eq!(read(&[(0, "αριθ\u{b5}ός"), (21, "5\u{b5}m")]), "αριθμός 5\u{b5}m");
    }
}
