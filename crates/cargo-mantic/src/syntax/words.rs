//! A rough reading of code, for guesses that the compiler checks later.

/// The names, keywords and numbers in `text`, also those in its strings and comments.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}
