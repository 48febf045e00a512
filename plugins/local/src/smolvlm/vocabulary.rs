//! SmolVLM's tokens, for prompts and for grammars.

use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use medialens_plugin_api::Result;
use tokenizers::Tokenizer;

use crate::failure::failed;

pub struct Vocabulary {
    tokenizer: Tokenizer,
    trie: TokTrie,
    /// Ends a turn.
    pub end: u32,
}

impl Vocabulary {
    pub fn new(mut tokenizer: Tokenizer, size: usize) -> Result<Self> {
        // A document that spells out a control token must not get one.
        tokenizer.set_encode_special_tokens(true);
        let end = control(&tokenizer, "<end_of_utterance>")?;
        let (controls, alphabet) = (tokenizer.get_added_tokens_decoder(), byte_alphabet());
        let bytes_of = |id: u32| {
            let token = tokenizer.id_to_token(id).unwrap_or_default();
            match controls.contains_key(&id) {
                true => [&[TokTrie::SPECIAL_TOKEN_MARKER], token.as_bytes()].concat(),
                false => token.chars().filter_map(|c| alphabet.get(c as usize).copied()).collect(),
            }
        };
        let tokens: Vec<Vec<u8>> = (0..size as u32).map(bytes_of).collect();
        Ok(Self { trie: TokTrie::from(&TokRxInfo::new(size as u32, end), &tokens), tokenizer, end })
    }

    pub fn control(&self, name: &str) -> Result<u32> {
        control(&self.tokenizer, name)
    }

    pub fn encode(&self, text: &str) -> Vec<u32> {
        let encoded = self.tokenizer.encode_fast(text, false);
        encoded.map_or_else(
            |_| self.trie.greedy_tokenize(text.as_bytes()),
            |encoded| encoded.get_ids().into(),
        )
    }

    /// A token's bytes. A control token has none.
    pub fn bytes(&self, token: u32) -> &[u8] {
        if self.trie.is_special_token(token) { &[] } else { self.trie.token(token) }
    }

    pub fn decode(&self, tokens: &[u32]) -> String {
        let bytes: Vec<u8> = tokens.iter().flat_map(|token| self.bytes(*token)).copied().collect();
        String::from_utf8_lossy(&bytes).into()
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| self.encode(text))
    }
}

fn control(tokenizer: &Tokenizer, name: &str) -> Result<u32> {
    tokenizer.token_to_id(name).ok_or_else(|| failed(format!("the tokenizer has no {name}")))
}

/// The byte that each character of a token stands for. GPT-2 keeps the printable bytes as they
/// are, and numbers the others from 256.
fn byte_alphabet() -> Vec<u8> {
    let is_printable = |byte: &u8| matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff);
    (0..=255).chain((0..=255).filter(|byte| !is_printable(byte))).collect()
}
