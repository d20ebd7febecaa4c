//! How a reply is to be read.

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The provider said that the reply hit its token limit.
    pub truncated: bool,
    /// Whole Java methods count as edits.
    pub methods: bool,
    /// The model was shown the code without its comments, and so its hunks are held against that.
    pub hides_comments: bool,
    /// The refusal of a hunk that fits nowhere quotes the lines that it most likely meant.
    pub quotes_file: bool,
}
