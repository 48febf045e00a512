//! From the recognizer's probabilities at each step along a line to characters.

use medialens_plugin_api::Result;
use yaml_rust2::YamlLoader;

use crate::network::failed;

/// The character of each class. Class 0 is the blank, which parts characters and prints nothing.
pub struct Alphabet(Vec<char>);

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
        let classes = classes.collect::<Option<_>>();
        classes.map(Self).ok_or_else(|| failed("an entry of the dictionary is not one character"))
    }

    pub fn classes(&self) -> usize {
        self.0.len()
    }

    /// Takes the likeliest class at each step, and one glyph for each run of the same class.
    pub fn decode(&self, probabilities: &[f32]) -> Vec<Glyph> {
        let steps = probabilities.chunks_exact(self.classes());
        let length = steps.len() as f32;
        let steps: Vec<_> =
            steps.enumerate().map(|(at, step)| (likeliest(step), at, step)).collect();
        let (mut glyphs, mut space) = (Vec::new(), 0.0_f32);
        for run in steps.chunk_by(|a, b| a.0 == b.0) {
            let (class, first, _) = run[0];
            let character = self.0[class];
            let steps = run.iter().map(|(.., step)| *step);
            if class == 0 || character.is_whitespace() {
                let spaces = steps.map(|step| step[step.len() - 1]);
                space = spaces.fold(if class == 0 { space } else { 1.0 }, f32::max);
            } else if let Some(peak) = steps.max_by(|a, b| a[class].total_cmp(&b[class])) {
                glyphs.push(Glyph {
                    character,
                    probability: peak[class],
                    plain: self.plain_rival(peak, character),
                    place: (first as f32 + run.len() as f32 / 2.0) / length,
                    space_before: std::mem::take(&mut space),
                });
            }
        }
        glyphs
    }

    fn plain_rival(&self, step: &[f32], chosen: char) -> (char, f32) {
        let classes = self.0.iter().copied().zip(step.iter().copied());
        let rivals = classes.filter(|(other, _)| other.is_ascii_graphic() && *other != chosen);
        rivals.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((chosen, 0.0))
    }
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
    fn the_dictionary_keeps_quotes_and_the_wide_space() {
        let yaml = "PostProcess:\n  character_dict:\n  - ''''\n  - '0'\n  - \u{3000}\n  - \\\n";
        let expected = ['\0', '\'', '0', '\u{3000}', '\\', ' '];
        assert_eq!(Alphabet::from_yaml(yaml).unwrap().0, expected);
        assert_eq!(Alphabet::from_lines("'\r\n0\r\n\u{3000}\r\n\\\r\n").unwrap().0, expected);
        assert!(Alphabet::from_yaml("Global: {}").is_err());
        assert!(Alphabet::from_lines("a\nbc").is_err());
    }
}
