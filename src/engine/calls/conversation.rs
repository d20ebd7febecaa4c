//! Fits a conversation to a model's context.
//!
//! A conversation is the first prompt, and then a reply and its feedback for each round. While it
//! is too long, its oldest round goes. The first prompt and the latest round always stay.

use crate::patch;
use crate::record::{Message, Reply, Role};
use crate::text::estimate_tokens;

/// What a chat template puts around one message, generously.
const TOKENS_PER_MESSAGE: u64 = 16;

/// A reply as later rounds send it back to the model.
pub fn as_earlier_answer(reply: &Reply) -> Message {
    let said = patch::without_thoughts(&reply.text);
    // Some providers refuse an empty message.
    Message::assistant(if said.trim().is_empty() { "(no reply)".into() } else { said })
}

pub struct Conversation(Vec<Message>);

impl Conversation {
    pub fn new(mut messages: Vec<Message>) -> Self {
        // Providers refuse an empty message, which a model that only reasoned leaves behind.
        for message in messages.iter_mut().filter(|m| m.role == Role::Assistant && m.content.trim().is_empty()) {
            message.content = "(no reply)".into();
        }
        Self(messages)
    }

    pub fn messages(&self) -> &[Message] {
        &self.0
    }

    pub fn estimate(&self) -> u64 {
        self.0.iter().map(|message| estimate_tokens(&message.content) as u64 + TOKENS_PER_MESSAGE).sum()
    }

    /// No tokenizer makes more than one token of a byte.
    pub fn most_tokens(&self) -> u64 {
        self.0.iter().map(|message| message.content.len() as u64 + TOKENS_PER_MESSAGE).sum()
    }

    /// Returns whether there was a round to drop.
    pub fn drop_oldest_round(&mut self) -> bool {
        let can = self.0.len() >= 5;
        if can {
            self.0.drain(1..3);
        }
        can
    }

    pub fn fit(&mut self, tokens: u64) {
        while self.estimate() > tokens && self.drop_oldest_round() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_rounds_go_but_never_the_first_prompt_or_the_latest_round() {
        let roles = [Role::User, Role::Assistant].into_iter().cycle();
        let messages =
            "PaAbBcC".chars().zip(roles).map(|(c, role)| Message { role, content: c.to_string().repeat(336) });
        let mut conversation = Conversation::new(messages.collect());
        for (room, left) in [(700, "PaAbBcC"), (699, "PbBcC"), (0, "PcC")] {
            conversation.fit(room);
            assert_eq!(conversation.messages().iter().map(|m| &m.content[..1]).collect::<String>(), left);
        }
    }
}
