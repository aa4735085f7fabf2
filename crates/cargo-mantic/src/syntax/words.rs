//! A rough reading of code, for guesses that the compiler checks later.

/// The names, keywords and numbers in `text`, also those in its strings and comments.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// The offsets at which `word` is in `text`, and not as a part of a longer name.
pub(crate) fn places_of_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let continues = |letter: char| letter.is_alphanumeric() || letter == '_';
    let places = text.match_indices(word).map(|(at, _)| at);
    places.filter(move |&at| {
        !text[..at].ends_with(continues) && !text[at + word.len()..].starts_with(continues)
    })
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    places_of_word(text, word).next().is_some()
}

pub(crate) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_name_is_no_word() {
        assert!(has_word("f(sum_a, sum)", "sum"));
        assert!(!has_word("f(sum_a, a_sum, sums, ésum)", "sum"));
    }
}
