//! Fits a conversation to a model's context.
//!
//! A conversation is the first prompt, and then a reply and its feedback for each round. While it
//! is too long, its oldest round goes. The first prompt and the latest round always stay.

use crate::patch;
use crate::record::{Message, Reply, Role, ToolSpec, Trajectory};
use crate::text::BYTES_PER_TOKEN;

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

pub struct Conversation {
    /// All that the round's first call sends.
    pub opening: Vec<Message>,
    /// Empty for a chat.
    pub tools: Vec<ToolSpec>,
    /// What has followed the opening.
    pub steps: Trajectory,
}

impl Conversation {
    pub fn new(messages: Vec<Message>) -> Self {
        let is_empty_reply = |message: &Message| message.role == Role::Assistant && message.content.trim().is_empty();
        let filled = |message| if is_empty_reply(&message) { Message::assistant(NO_REPLY) } else { message };
        Self { opening: messages.into_iter().map(filled).collect(), tools: Vec::new(), steps: Trajectory::default() }
    }

    pub fn messages(&self) -> Vec<Message> {
        self.opening.iter().cloned().chain(self.steps.messages()).collect()
    }

    /// How many of the round's calls have been answered.
    pub fn step(&self) -> u32 {
        self.steps.replies().count() as u32
    }

    pub fn estimated_tokens(&self) -> u64 {
        let of_message = |message: &Message| text_bytes(message).div_ceil(BYTES_PER_TOKEN) as u64 + TOKENS_PER_MESSAGE;
        self.messages().iter().map(of_message).sum::<u64>() + self.tool_bytes() / BYTES_PER_TOKEN as u64
    }

    /// All that may count as input, with a byte for each token of the chat template.
    pub fn bytes(&self) -> u64 {
        let of_items = |message: &Message| message.items.iter().map(|item| item.to_string().len()).sum();
        let of_message = |message: &Message| text_bytes(message).max(of_items(message)) as u64 + TOKENS_PER_MESSAGE;
        self.messages().iter().map(of_message).sum::<u64>() + self.tool_bytes()
    }

    /// Returns whether there was a round to drop. None goes once steps have followed, since a provider may have signed
    /// them with all that came before.
    pub fn drop_oldest_round(&mut self) -> bool {
        match self.round_starts()[..] {
            [oldest, next, ..] if self.steps.0.is_empty() => self.opening.drain(oldest..next).count() > 0,
            _ => false,
        }
    }

    pub fn fit(&mut self, tokens: u64) {
        while self.estimated_tokens() > tokens && self.drop_oldest_round() {}
    }

    fn tool_bytes(&self) -> u64 {
        self.tools.iter().map(|tool| (tool.description.len() + tool.parameters.to_string().len()) as u64).sum()
    }

    /// A round starts where the model speaks after the user, however many messages each of them has in it.
    fn round_starts(&self) -> Vec<usize> {
        let starts_round =
            |&at: &usize| self.opening[at].role == Role::Assistant && self.opening[at - 1].role == Role::User;
        (1..self.opening.len()).filter(starts_round).collect()
    }
}

fn text_bytes(message: &Message) -> usize {
    message.content.len() + message.calls.iter().map(|call| call.arguments.len()).sum::<usize>()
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
        conversation.opening.iter().map(|message| &message.content[..1]).collect()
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
