//! Text from bytes that arrive in pieces.

/// Reads UTF-8, or what a byte-order mark says. A character may be split between two pieces.
pub struct TextDecoder(encoding_rs::Decoder);

impl TextDecoder {
    pub fn new() -> Self {
        Self(encoding_rs::UTF_8.new_decoder())
    }

    pub fn decode(&mut self, bytes: &[u8]) -> String {
        let mut text = String::with_capacity(self.0.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.0.decode_to_string(bytes, &mut text, false);
        text
    }
}
