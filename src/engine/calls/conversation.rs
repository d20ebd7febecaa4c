//! Fits a conversation to a model's context.
//!
//! A conversation is the first prompt, and then a reply and its feedback for each round. While it
//! is too long, its oldest round goes. The first prompt and the latest round always stay.

use crate::patch;
use crate::record::{Message, Reply, Role};
use crate::text::estimate_tokens;

/// What a chat template puts around one message, generously.
const TOKENS_PER_MESSAGE: u64 = 16;
/// Providers refuse an empty message, which a model that only reasoned leaves behind.
const NO_REPLY: &str = "(no reply)";

/// A reply as later rounds send it back to the model.
pub fn as_earlier_answer(reply: &Reply) -> Message {
    match patch::without_thoughts(&reply.text) {
        said if said.trim().is_empty() => Message::assistant(NO_REPLY),
        said if said == reply.text => Message { items: reply.items.clone(), ..Message::assistant(said) },
        // The items hold the text with its thoughts.
        said => Message::assistant(said),
    }
}

pub struct Conversation(Vec<Message>);

impl Conversation {
    pub fn new(messages: Vec<Message>) -> Self {
        let is_empty_reply = |message: &Message| message.role == Role::Assistant && message.content.trim().is_empty();
        let filled = |message| if is_empty_reply(&message) { Message::assistant(NO_REPLY) } else { message };
        Self(messages.into_iter().map(filled).collect())
    }

    pub fn messages(&self) -> &[Message] {
        &self.0
    }

    pub fn estimated_tokens(&self) -> u64 {
        self.0.iter().map(|message| estimate_tokens(&message.content) as u64 + TOKENS_PER_MESSAGE).sum()
    }

    /// All that may count as input, with a byte for each token of the chat template.
    pub fn bytes(&self) -> u64 {
        let of_items = |message: &Message| message.items.iter().map(|item| item.to_string().len()).sum();
        self.0.iter().map(|message| message.content.len().max(of_items(message)) as u64 + TOKENS_PER_MESSAGE).sum()
    }

    /// Returns whether there was a round to drop.
    pub fn drop_oldest_round(&mut self) -> bool {
        let [oldest, next, ..] = self.round_starts()[..] else { return false };
        self.0.drain(oldest..next);
        true
    }

    pub fn fit(&mut self, tokens: u64) {
        while self.estimated_tokens() > tokens && self.drop_oldest_round() {}
    }

    /// A round starts where the model speaks after the user, however many messages each of them has in it.
    fn round_starts(&self) -> Vec<usize> {
        let starts_round = |&at: &usize| self.0[at].role == Role::Assistant && self.0[at - 1].role == Role::User;
        (1..self.0.len()).filter(starts_round).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::record::Origin;

    /// A message of 100 tokens for each letter: the user's for a capital, the model's for a small one.
    fn conversation(letters: &str) -> Conversation {
        let message = |letter: char| {
            let content = letter.to_string().repeat(336);
            if letter.is_uppercase() { Message::user(content) } else { Message::assistant(content) }
        };
        Conversation::new(letters.chars().map(message).collect())
    }

    fn letters(conversation: &Conversation) -> String {
        conversation.messages().iter().map(|message| &message.content[..1]).collect()
    }

    #[test]
    fn the_oldest_rounds_go_but_never_the_first_prompt_or_the_latest_round() {
        let mut conversation = conversation("PaAbBcC");
        for (room, left) in [(700, "PaAbBcC"), (699, "PbBcC"), (0, "PcC")] {
            conversation.fit(room);
            assert_eq!(letters(&conversation), left);
        }
    }

    #[test]
    fn a_round_goes_whole_however_many_messages_it_has() {
        let mut conversation = conversation("PPaaAAAbBccCC");
        for left in ["PPbBccCC", "PPccCC"] {
            assert!(conversation.drop_oldest_round());
            assert_eq!(letters(&conversation), left);
        }
        assert!(!conversation.drop_oldest_round());
    }

    #[test]
    fn thoughts_in_the_text_do_not_return_through_the_items() {
        let text = "a draft\n</think>\nthe patch";
        let reply = Reply { items: vec![json!(text)], ..Reply::written(text.into(), Origin::Model) };
        assert_eq!(as_earlier_answer(&reply), Message::assistant("the patch"));
    }
}
