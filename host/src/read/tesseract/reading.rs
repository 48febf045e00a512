//! What one run of tesseract saw.

/// From this confidence up, a word is rarely noise.
pub(super) const SURE: f64 = 75.0;

pub(super) struct Reading {
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub words: Vec<Word>,
}

/// Places are in the pixels of the page, whatever the scale of the reading.
pub(super) struct Word {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f64,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub height: f64,
}

impl Reading {
    pub fn from_tsv(table: &str, scale: f64) -> Self {
        let word = |row| {
            let cells: Vec<&str> = str::split(row, '\t').collect();
            let [
                "5",
                _page,
                block,
                paragraph,
                line,
                _word,
                left,
                top,
                width,
                height,
                confidence,
                text,
            ] = cells[..]
            else {
                return None;
            };
            let place = |cell: &str| Some(cell.parse::<f64>().ok()? / scale);
            let (left, text) =
                (place(left)?, Some(text.trim()).filter(|text| !text.is_empty())?.into());
            let word = Word {
                text,
                confidence: confidence.parse().ok()?,
                left,
                right: left + place(width)?,
                top: place(top)?,
                height: place(height)?,
            };
            Some(([block, paragraph, line], word))
        };
        let (mut lines, mut current) = (Vec::<Line>::new(), None);
        for (line, word) in table.lines().filter_map(word) {
            match lines.last_mut().filter(|_| current.replace(line) == Some(line)) {
                Some(same) => same.words.push(word),
                None => {
                    current = Some(line);
                    lines.push(Line { words: vec![word] });
                }
            }
        }
        Self { lines }
    }

    /// The letters and digits in words that were read with confidence.
    pub fn sure_letters(&self) -> usize {
        self.words().filter(|word| word.is_sure()).map(Word::letters).sum()
    }

    /// Whether this is plainly text that is the right way up.
    pub fn is_convincing(&self) -> bool {
        self.sure_letters() > 0
            && self.sure_letters() * 5 >= self.words().map(Word::letters).sum::<usize>() * 2
    }

    pub fn line_height(&self) -> Option<f64> {
        median(self.words().filter(|word| word.is_sure()).map(|word| word.height))
    }

    fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines.iter().flat_map(|line| &line.words)
    }
}

impl Line {
    pub fn middle(&self) -> f64 {
        median(self.words.iter().map(|word| word.top + word.height / 2.0)).unwrap_or(0.0)
    }

    pub fn height(&self) -> f64 {
        median(self.words.iter().map(|word| word.height)).unwrap_or(0.0)
    }
}

impl Word {
    fn letters(&self) -> usize {
        self.text.chars().filter(|c| c.is_alphanumeric()).count()
    }

    /// Noise is often read as a short word, and confidently.
    fn is_sure(&self) -> bool {
        self.confidence >= SURE
            && (self.letters() >= 3
                || self.text.chars().any(|c| c.is_alphabetic() && c.len_utf8() > 2))
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
