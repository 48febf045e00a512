//! The fitted weights, as `weights.txt` has them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Feature, Features, Group, Named, Signal, Signals, Vector};

/// The weights of both models.
pub struct Weights {
    choice: Table,
    confidence: Table,
}

/// For each input, its weight in each group.
struct Table(Vec<[f32; Group::ALL.len()]>);

impl Weights {
    /// Those that come with this crate.
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Weights> = LazyLock::new(|| {
            Weights::parse(include_str!("weights.txt")).expect("a test reads the file")
        });
        &FITTED
    }

    /// Reads lines such as `choice Label Any 9.5` and `choice Label Total -0.4`, each of which adds
    /// to a prior. The error is the first line that is not one.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let (mut choice, mut confidence) = (Table::priors::<Feature>(), Table::priors::<Signal>());
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let added = match Vec::from_iter(line.split_whitespace())[..] {
                ["choice", name, group, weight] => choice.add::<Feature>(name, group, weight),
                ["confidence", name, group, weight] => {
                    confidence.add::<Signal>(name, group, weight)
                }
                _ => None,
            };
            added.ok_or(line)?;
        }
        Ok(Self { choice, confidence })
    }

    /// The prior of each input, by its model and its name.
    pub fn priors() -> Value {
        fn all<N: Named>() -> Value {
            N::ALL.iter().map(|name| (format!("{name:?}"), name.prior())).collect()
        }
        json!({"choice": all::<Feature>(), "confidence": all::<Signal>()})
    }

    /// In log odds, against the other candidates of its field.
    pub(crate) fn score(&self, group: Group, features: &Features) -> f32 {
        self.choice.dot(group, features)
    }

    /// The share of answers with these signals that are right.
    pub(crate) fn confidence(&self, group: Group, signals: &Signals) -> f32 {
        1.0 / (1.0 + (-self.confidence.dot(group, signals)).exp())
    }
}

impl Table {
    fn priors<N: Named>() -> Self {
        Self(N::ALL.iter().map(|name| [name.prior(); Group::ALL.len()]).collect())
    }

    fn add<N: Named>(&mut self, name: &str, group: &str, weight: &str) -> Option<()> {
        let row = &mut self.0[N::ALL.iter().position(|it| format!("{it:?}") == name)?];
        let weights = match Group::ALL.iter().position(|it| format!("{it:?}") == group) {
            Some(at) => &mut row[at..=at],
            None => (group == "Any").then_some(&mut row[..])?,
        };
        let weight = weight.parse().ok().filter(|it: &f32| it.is_finite())?;
        weights.iter_mut().for_each(|own| *own += weight);
        Some(())
    }

    fn dot<N: Named>(&self, group: Group, inputs: &Vector<N>) -> f32 {
        inputs.0.iter().map(|(name, value)| self.0[name.index()][group as usize] * value).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_weights_name_only_inputs_that_exist() {
        assert_eq!(Weights::parse(include_str!("weights.txt")).err(), None);
    }

    #[test]
    fn a_line_adds_to_the_prior_in_its_group_or_in_all() {
        let weights = Weights::parse("# note\nchoice Label Any 1\nchoice Label Total -3").unwrap();
        let (label, prior) = (Features::of(Feature::Label, 0.5), Feature::Label.prior());
        assert_eq!(weights.score(Group::Date, &label), (prior + 1.0) / 2.0);
        assert_eq!(weights.score(Group::Total, &label), (prior - 2.0) / 2.0);
        for line in ["choice Lable Any 1", "choice Label All 1", "choice Label Any NaN", "choice"] {
            assert_eq!(Weights::parse(line).err(), Some(line));
        }
    }
}
