//! Inputs and messages as words, for the names of tests.

use std::sync::LazyLock;

use mantic_calls::Value;
use regex::Regex;

use crate::search::Plain;

const MAX_WORDS: usize = 5;
/// A name has this many features. With more than twice as many, none is the point of a test.
const MAX_FEATURES: usize = 2;
/// In a longer text, a sign is only a part of the format.
const SHORT_TEXT: usize = 10;
const SHORT_WORD: usize = 4;
const SIGNS: [(&str, &str); 27] = [
    (">=", "greater_or_equal"),
    ("<=", "less_or_equal"),
    (">", "greater_than"),
    ("<", "less_than"),
    ("=", "equals_sign"),
    ("^", "caret"),
    ("~", "tilde"),
    ("*", "star"),
    ("+", "plus"),
    ("-", "dash"),
    (",", "comma"),
    (":", "colon"),
    (";", "semicolon"),
    ("/", "slash"),
    ("\\", "backslash"),
    ("\n", "newline"),
    ("\r", "carriage_return"),
    ("\t", "tab"),
    (" ", "space"),
    ("\0", "nul"),
    ("\"", "quotes"),
    ("'", "quotes"),
    ("%", "percent_sign"),
    ("#", "hash_sign"),
    ("$", "dollar_sign"),
    ("?", "question_mark"),
    ("{", "braces"),
];

/// A sign between digits, as in a date, is only a part of the format too.
static SEPARATED_NUMBERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+([-:/,][0-9]+)+").expect("the pattern is valid"));

/// What a name can say of the inputs of a test.
#[derive(Debug, Default)]
pub(super) struct Inputs {
    /// What is unusual about them, such as `tab` or `empty_input`.
    features: Vec<String>,
    /// Each input, if it can stand in a name as it is.
    spellings: Vec<Option<String>>,
}

impl Inputs {
    pub(super) fn add_feature(&mut self, feature: &str) {
        if !self.features.iter().any(|it| it == feature) {
            self.features.push(feature.to_owned());
        }
    }

    pub(super) fn add(&mut self, plain: &Plain, value: &Value) {
        let letter = |value: &Value| match value {
            Value::Int(code) => char::from_u32(*code as u32).unwrap_or_default(),
            _ => char::default(),
        };
        match (plain.peeled(), value) {
            (_, Value::Text(text)) => self.add_text(text),
            (Plain::Char, _) => self.add_text(&letter(value).to_string()),
            (_, Value::List(items)) if plain.is_bytes() => {
                self.add_text(&String::from_iter(items.iter().map(letter)))
            }
            (Plain::Option(_), Value::List(items)) if items.is_empty() => {}
            (_, Value::List(items)) if items.is_empty() => self.add_feature("empty_input"),
            (
                Plain::Option(inner) | Plain::Slice(inner) | Plain::Vec(inner),
                Value::List(items),
            ) => {
                items.iter().for_each(|it| self.add(inner, it));
                self.spellings.extend((items.len() > 1).then_some(None));
            }
            (_, Value::List(_)) => self.spellings.push(None),
            (Plain::Bool, _) => {}
            (plain, _) if plain.code(value, false).len() > 6 => self.add_feature("extreme_numbers"),
            (plain, _) => {
                let code = plain.code(value, false);
                self.spellings
                    .push(Some(code.replace('-', "minus_").replace('.', "_")));
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        let is_word = (1..=SHORT_WORD).contains(&text.len())
            && text.bytes().all(|it| it.is_ascii_alphanumeric());
        self.spellings.push(is_word.then(|| text.to_lowercase()));
        let mut numbers = text.split(|it: char| !it.is_ascii_digit());
        match text {
            "" => self.add_feature("empty_input"),
            _ if !text.is_ascii() => self.add_feature("non_ascii_text"),
            _ if numbers.any(|it| it.len() > 6) => self.add_feature("long_numbers"),
            _ if text.len() > SHORT_TEXT => {}
            _ => {
                let mut rest = SEPARATED_NUMBERS.replace_all(text, "0").into_owned();
                for (sign, word) in SIGNS {
                    if rest.contains(sign) {
                        rest = rest.replace(sign, "");
                        self.add_feature(word);
                    }
                }
            }
        }
    }

    /// Such as `quotes_and_backslash`.
    pub(super) fn features(&self) -> Option<String> {
        let first = Vec::from_iter(self.features.iter().take(MAX_FEATURES).map(String::as_str));
        (1..=2 * MAX_FEATURES)
            .contains(&self.features.len())
            .then(|| first.join("_and_"))
    }

    /// Such as `500`, or `2_and_0`.
    pub(super) fn spelled(&self) -> Option<String> {
        let spellings: Vec<String> = self.spellings.iter().cloned().collect::<Option<_>>()?;
        // Two made-up words make a name that nobody can read.
        let is_word = |it: &&String| it.contains(char::is_alphabetic) && !it.starts_with("minus_");
        ((1..=MAX_FEATURES).contains(&spellings.len())
            && spellings.iter().filter(is_word).count() < 2)
            .then(|| spellings.join("_and_"))
    }

    /// The features if there are any, or else the inputs themselves.
    pub(super) fn described(&self) -> Option<String> {
        self.features().or_else(|| self.spelled())
    }
}

/// The first clause of a message, without what it quotes.
pub(super) fn of_message(message: &str) -> String {
    let unquoted = Vec::from_iter(message.split(['"', '`']).step_by(2)).concat();
    let words_of = |clause: &str| {
        let words = clause
            .split_whitespace()
            .map(|it| it.trim_matches(['(', ')']).to_lowercase());
        let is_word = |word: &String| {
            word.starts_with(|it: char| it != '\'') && word.contains(char::is_alphanumeric)
        };
        Vec::from_iter(words.filter(is_word).map(|it| it.replace('\'', "")))
    };
    // A message may start with the program's name, and with words such as "runtime error".
    let mut clauses = unquoted.split([':', ',', ';', '.', '\n']).map(words_of);
    let says_why = |words: &Vec<String>| words.len() > 2 || words.len() == 2 && words[1] != "error";
    let mut words = clauses
        .find(says_why)
        .unwrap_or_else(|| words_of(&unquoted));
    let is_filler = |word: &String| {
        word.len() <= 3
            || ["while", "when", "must", "only", "with", "without", "least"]
                .contains(&word.as_str())
    };
    // What follows is a position, which differs between cases of one behaviour.
    if let Some(at) = words.iter().position(|it| it == "at").filter(|&at| at > 1) {
        words.truncate(at);
    }
    if words.len() > MAX_WORDS + 1 {
        words.truncate(MAX_WORDS);
        while words.len() > 2 && words.last().is_some_and(is_filler) {
            words.pop();
        }
    }
    as_identifier(&words.join("_"))
}

/// `text` with one `_` for each run of characters that no name should have.
pub(super) fn as_identifier(text: &str) -> String {
    let words = text
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(texts: &[&str]) -> Option<String> {
        let mut inputs = Inputs::default();
        texts.iter().for_each(|it| inputs.add_text(it));
        inputs.described()
    }

    #[test]
    fn inputs_are_named_by_what_is_unusual_about_them() {
        assert_eq!(
            described(&[">=1.2", ""]).unwrap(),
            "greater_or_equal_and_empty_input"
        );
        assert_eq!(described(&["é", "αβ"]).unwrap(), "non_ascii_text");
        assert_eq!(described(&["\"\\a\""]).unwrap(), "backslash_and_quotes");
        assert_eq!(described(&["1-13-1"]), None);
        assert_eq!(described(&["a11", "1b01"]), None);
        assert_eq!(described(&["2D"]).unwrap(), "2d");
        assert_eq!(described(&["2011-01-11T01:01"]), None);
    }

    #[test]
    fn a_message_is_named_by_its_reason() {
        assert_eq!(
            of_message("unexpected character '*' while parsing the major version"),
            "unexpected_character_while_parsing"
        );
        assert_eq!(
            of_message("cut: runtime error. Field 0 isn't allowed\n"),
            "field_0_isnt_allowed"
        );
        assert_eq!(
            of_message("Invalid character 'l' at position 20"),
            "invalid_character"
        );
        assert_eq!(of_message("overflow"), "overflow");
    }
}
