//! How likely the model is to give each of some answers, without letting it write any.

use std::collections::BTreeMap;

use medialens_plugin_api::Result;

use super::Conversation;

/// An answer that has fallen this far behind the best, in log probability, is followed no further.
const BEAM: f32 = 6.5;

/// What is taken off for the rest of such an answer.
const UNREAD: f32 = -2.0;

/// The most steps of the model for one question.
const MAX_READS: usize = 40;

/// One token may be the start of a word that is not among the answers.
const FEWEST_TOKENS: usize = 3;

/// A walk down the tree that the answers' tokens form, the likeliest branch first.
struct AnswerSearch<'c, 'a> {
    conversation: &'c mut Conversation<'a>,
    answers: Vec<Vec<u32>>,
    totals: Vec<f32>,
    best: f32,
    reads: usize,
}

impl Conversation<'_> {
    /// The log probability of each answer, read only as far as tells it from the others, so that a
    /// long one is at no loss.
    pub fn rank(&mut self, question: &str, answers: &[&str]) -> Result<Vec<f32>> {
        let encode = |answer: &&str| self.model.vocabulary.encode(&format!(" {answer}"));
        let mut answers: Vec<Vec<u32>> = answers.iter().map(encode).collect();
        cut_to_distinct(&mut answers);
        let (first, everyone) = (self.ask(question)?, Vec::from_iter(0..answers.len()));
        let mut search = AnswerSearch {
            conversation: self,
            totals: vec![0.0; answers.len()],
            answers,
            best: f32::MIN,
            reads: 0,
        };
        search.descend(&everyone, 0, 0.0, &first)?;
        Ok(search.totals)
    }
}

impl AnswerSearch<'_, '_> {
    /// Scores the answers that share their first `depth` tokens. `scores` are for the next token.
    fn descend(
        &mut self,
        members: &[usize],
        depth: usize,
        total: f32,
        scores: &[f32],
    ) -> Result<()> {
        let mut branches = BTreeMap::<Option<u32>, Vec<usize>>::new();
        for &member in members {
            branches.entry(self.answers[member].get(depth).copied()).or_default().push(member);
        }
        if let Some(ended) = branches.remove(&None) {
            // An answer that others continue gets what they leave.
            let continued: f32 =
                branches.keys().flatten().map(|token| scores[*token as usize].exp()).sum();
            self.settle(&ended, total + (1.0 - continued).max(1e-6).ln());
        }
        let mut branches: Vec<(f32, Vec<usize>)> = branches
            .into_iter()
            .filter_map(|(token, members)| Some((total + scores[token? as usize], members)))
            .collect();
        branches.sort_by(|a, b| b.0.total_cmp(&a.0));

        let fork = self.conversation.context.len();
        for (total, members) in branches {
            if total < self.best - BEAM || self.reads == MAX_READS {
                members.iter().for_each(|member| self.totals[*member] = total + UNREAD);
                continue;
            }
            // Up to the next fork, the tokens are known, and are read in one step.
            let rests = members.iter().map(|member| &self.answers[*member][depth..]);
            let shared = rests
                .reduce(|shared, rest| &shared[..common_length(shared, rest)])
                .unwrap_or_default()
                .to_vec();
            self.conversation.context.rewind(fork);
            self.reads += 1;
            let after_each = self.conversation.context.read_each(&shared, shared.len())?;
            let steps = after_each.iter().zip(&shared[1..]);
            let along: f32 = steps.map(|(scores, token)| scores[*token as usize]).sum();
            let next_scores = &after_each[shared.len() - 1];
            self.descend(&members, depth + shared.len(), total + along, next_scores)?;
        }
        Ok(())
    }

    /// Identical answers share their probability.
    fn settle(&mut self, members: &[usize], total: f32) {
        self.best = self.best.max(total);
        for member in members {
            self.totals[*member] = total - (members.len() as f32).ln();
        }
    }
}

fn cut_to_distinct(answers: &mut [Vec<u32>]) {
    let mut sorted = answers.to_vec();
    sorted.sort();
    sorted.dedup();
    for answer in answers {
        let place = sorted.partition_point(|other| other < answer);
        let places = [place.checked_sub(1), Some(place + 1)];
        let neighbours = places.into_iter().filter_map(|place| sorted.get(place?));
        let shared = neighbours.map(|other| common_length(answer, other)).max().unwrap_or(0);
        answer.truncate(FEWEST_TOKENS.max(shared + 1));
    }
}

fn common_length(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
