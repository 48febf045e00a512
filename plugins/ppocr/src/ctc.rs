//! From the recognizer's probabilities at each step along a line to characters.

use std::ops::Range;

use medialens_plugin_api::Result;
use yaml_rust2::YamlLoader;

use crate::network::failed;

/// The class that parts characters, and prints nothing.
const BLANK: usize = 0;

const NO_MARK: (char, f32) = ('.', 0.0);

pub struct Alphabet {
    /// By class.
    characters: Vec<char>,
    /// The classes of those that are ASCII.
    plain: Vec<usize>,
}

/// A character as it was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glyph {
    pub character: char,
    pub probability: f32,
    /// The likeliest other character that is ASCII, and its probability.
    pub plain: (char, f32),
    /// Where it was seen, as a fraction of the line's length.
    pub place: f32,
    /// The probability of a space between it and the one before.
    pub space_before: f32,
    /// The likeliest point or comma there that was passed over, and its probability.
    pub mark_before: (char, f32),
}

impl Glyph {
    pub fn starts_word(&self) -> bool {
        self.space_before >= 0.5
    }

    pub fn text(line: &[Self]) -> String {
        let spaced = |it: &Self| format!("{}{}", " ".repeat(it.starts_word().into()), it.character);
        line.iter().map(spaced).collect()
    }
}

impl Alphabet {
    /// From a character on each line.
    pub fn from_lines(text: &str) -> Result<Self> {
        Self::new(text.lines().map(Some))
    }

    /// From the makers' `inference.yml`.
    pub fn from_yaml(text: &str) -> Result<Self> {
        let documents = YamlLoader::load_from_str(text).map_err(failed)?;
        let list = documents.first().and_then(|it| it["PostProcess"]["character_dict"].as_vec());
        let list = list.ok_or_else(|| failed("it has no PostProcess.character_dict"))?;
        Self::new(list.iter().map(|entry| entry.as_str()))
    }

    fn new<'a>(entries: impl Iterator<Item = Option<&'a str>>) -> Result<Self> {
        let characters = entries.map(|entry| entry?.parse().ok());
        let classes = [Some('\0')].into_iter().chain(characters).chain([Some(' ')]);
        let characters: Vec<char> = classes
            .collect::<Option<_>>()
            .ok_or_else(|| failed("an entry of the dictionary is not one character"))?;
        let plain = (0..characters.len()).filter(|class| characters[*class].is_ascii_graphic());
        Ok(Self { plain: plain.collect(), characters })
    }

    pub fn classes(&self) -> usize {
        self.characters.len()
    }

    /// Takes the likeliest class at each step, and one glyph for each run of the same class.
    pub fn decode(&self, probabilities: &[f32]) -> Vec<Glyph> {
        let steps: Vec<&[f32]> = probabilities.chunks_exact(self.classes()).collect();
        let likeliest: Vec<usize> = steps.iter().map(|step| likeliest(step)).collect();
        let (mut glyphs, mut end) = (Vec::new(), 0);
        let (mut space_before, mut mark_before) = (0.0_f32, NO_MARK);
        for classes in likeliest.chunk_by(|a, b| a == b) {
            let (class, run) = (classes[0], end..end + classes.len());
            end = run.end;
            if class == BLANK || self.characters[class].is_whitespace() {
                for step in &steps[run] {
                    let space = if class == BLANK { step[self.space()] } else { 1.0 };
                    space_before = (space_before + space).min(1.0);
                    mark_before = self.marks(step).fold(mark_before, likelier);
                }
            } else {
                glyphs.push(Glyph { space_before, mark_before, ..self.glyph(class, &steps, run) });
                (space_before, mark_before) = (0.0, NO_MARK);
            }
        }
        glyphs
    }

    /// A character that lies between two steps shares both with the blank, which is no doubt about
    /// it. So whether something is there and what it is are weighed apart.
    fn glyph(&self, class: usize, steps: &[&[f32]], run: Range<usize>) -> Glyph {
        let printed = |step: &[f32]| (1.0 - step[BLANK] - step[self.space()]).max(step[class]);
        let peak = steps[run.clone()].iter().copied().max_by(|a, b| a[class].total_cmp(&b[class]));
        let peak = peak.unwrap_or(steps[run.start]);
        let around = &steps[run.start.saturating_sub(1)..steps.len().min(run.end + 1)];
        let elsewhere = around.iter().map(|step| step[class]).sum::<f32>() - peak[class];
        let weight = (printed(peak) + elsewhere).min(1.0) / printed(peak);

        let character = self.characters[class];
        let rivals = self.plain(peak).filter(|(other, _)| *other != character);
        let (rival, rival_probability) = rivals.fold((character, 0.0), likelier);
        Glyph {
            character,
            probability: peak[class] * weight,
            plain: (rival, rival_probability * weight),
            place: (run.start + run.end) as f32 / (2 * steps.len()) as f32,
            space_before: 0.0,
            mark_before: NO_MARK,
        }
    }

    fn space(&self) -> usize {
        self.classes() - 1
    }

    fn plain(&self, step: &[f32]) -> impl Iterator<Item = (char, f32)> {
        self.plain.iter().map(|class| (self.characters[*class], step[*class]))
    }

    fn marks(&self, step: &[f32]) -> impl Iterator<Item = (char, f32)> {
        self.plain(step).filter(|(character, _)| matches!(character, '.' | ','))
    }
}

fn likelier(a: (char, f32), b: (char, f32)) -> (char, f32) {
    if b.1 > a.1 { b } else { a }
}

fn likeliest(step: &[f32]) -> usize {
    // Nearly always a class has the majority, and nearly always it is one of the first.
    step.iter().position(|probability| *probability > 0.5).unwrap_or_else(|| {
        (0..step.len()).max_by(|a, b| step[*a].total_cmp(&step[*b])).unwrap_or(0)
    })
}

#[cfg(test)]
impl Glyph {
    /// Sure glyphs, evenly spaced.
    pub fn line(text: &str) -> Vec<Self> {
        let (characters, mut before) = (text.chars().enumerate(), 'x');
        let glyph = |(at, character): (usize, char)| Self {
            character,
            probability: 1.0,
            plain: ('?', 0.0),
            place: (at as f32 + 0.5) / text.chars().count() as f32,
            space_before: f32::from(std::mem::replace(&mut before, character) == ' '),
            mark_before: NO_MARK,
        };
        characters.map(glyph).filter(|glyph| glyph.character != ' ').collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blank_parts_twins_and_a_run_is_one_glyph() {
        let steps = [
            [0.1, 0.6, 0.3, 0.0],
            [0.0, 0.8, 0.2, 0.0],
            [0.7, 0.0, 0.0, 0.3],
            [0.3, 0.4, 0.3, 0.0],
            [0.1, 0.0, 0.0, 0.9],
            [0.0, 0.0, 1.0, 0.0],
            [1.0, 0.0, 0.0, 0.0],
            [1.0, 0.0, 0.0, 0.0],
        ];
        let glyphs = Alphabet::from_lines("a\nb").unwrap().decode(steps.as_flattened());
        let seen = |it: &Glyph| (it.character, it.probability, it.place * 8.0, it.space_before);
        let seen: Vec<_> = glyphs.iter().map(seen).collect();
        assert_eq!(seen, [('a', 0.8, 1.0, 0.0), ('a', 0.4, 3.5, 0.3), ('b', 1.0, 5.5, 1.0)]);
        assert_eq!(glyphs[0].plain, ('b', 0.2));
    }

    #[test]
    fn a_character_between_two_steps_is_sure_and_a_faint_one_is_not() {
        let read = |steps: &[[f32; 4]]| {
            Alphabet::from_lines("a\n.").unwrap().decode(steps.as_flattened())[0]
        };
        assert_eq!(read(&[[0.375, 0.625, 0.0, 0.0], [0.625, 0.375, 0.0, 0.0]]).probability, 1.0);
        let faint = read(&[[0.75, 0.0, 0.25, 0.0], [0.375, 0.625, 0.0, 0.0]]);
        assert_eq!((faint.probability, faint.mark_before), (0.625, ('.', 0.25)));
    }

    #[test]
    fn the_dictionary_keeps_quotes_and_the_wide_space() {
        let yaml = "PostProcess:\n  character_dict:\n  - ''''\n  - '0'\n  - \u{3000}\n  - \\\n";
        let expected = ['\0', '\'', '0', '\u{3000}', '\\', ' '];
        assert_eq!(Alphabet::from_yaml(yaml).unwrap().characters, expected);
        assert_eq!(
            Alphabet::from_lines("'\r\n0\r\n\u{3000}\r\n\\\r\n").unwrap().characters,
            expected
        );
        assert!(Alphabet::from_yaml("Global: {}").is_err());
        assert!(Alphabet::from_lines("a\nbc").is_err());
    }
}
