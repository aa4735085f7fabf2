//! Inputs and messages as words, for the names of tests.

use mantic_calls::Value;

use crate::search::Plain;

const MAX_LENGTH: usize = 40;
const MAX_WORDS: usize = 8;
const LONG_TEXT: usize = 14;
const SIGNS: [(&str, &str); 27] = [
    (">=", "at_least"),
    ("<=", "at_most"),
    (">", "above"),
    ("<", "below"),
    ("=", "equals"),
    ("^", "caret"),
    ("~", "tilde"),
    ("*", "star"),
    ("+", "plus"),
    ("--", ""),
    ("-", "dash"),
    (",", "comma"),
    (":", "colon"),
    (";", "semicolon"),
    ("/", "slash"),
    ("\\", "backslash"),
    ("\n", "newline"),
    ("\r", "return"),
    ("\t", "tab"),
    ("\0", "nul"),
    ("\"", "quote"),
    ("'", "quote"),
    ("%", "percent"),
    ("#", "hash"),
    ("@", "at"),
    ("?", "question_mark"),
    ("!", "bang"),
];

/// Such as `empty_and_non_ascii`, from the words for each argument. Empty if that is too long.
pub(super) fn joined(arguments: &[String]) -> String {
    let joined = match arguments {
        [first, second] if first == second => format!("{first}_inputs"),
        all => all.join("_and_"),
    };
    if joined.len() <= MAX_LENGTH {
        joined
    } else {
        String::new()
    }
}

/// The first words of a message, without what it quotes.
pub(super) fn of_message(message: &str) -> String {
    let unquoted = message.split(['\'', '"', '`']).step_by(2);
    let words = unquoted
        .flat_map(|it| it.split(|it: char| !it.is_ascii_alphabetic()))
        .filter(|it| !it.is_empty());
    let mut words = Vec::from_iter(words.take(MAX_WORDS));
    while words.len() > 1 && words.last().is_some_and(|it| it.len() <= 3) {
        words.pop();
    }
    words.join("_").to_lowercase()
}

pub(super) fn of_value(plain: &Plain, value: &Value) -> String {
    match value {
        Value::Text(text) => of_text(text),
        Value::Int(code) if *plain.peeled() == Plain::Char => {
            of_text(&char::from_u32(*code as u32).unwrap_or_default().to_string())
        }
        Value::List(items) if plain.is_bytes() => {
            of_text(&String::from_iter(items.iter().map(|it| {
                if let Value::Int(byte) = it {
                    char::from(*byte as u8)
                } else {
                    '?'
                }
            })))
        }
        Value::List(items) if let (Plain::Option(inner), [item]) = (plain.peeled(), &items[..]) => {
            of_value(inner, item)
        }
        Value::List(_) if matches!(plain.peeled(), Plain::Option(_)) => "none".to_owned(),
        Value::List(items) if items.is_empty() => "empty".to_owned(),
        Value::List(items) if items.len() == 1 => "one_item".to_owned(),
        Value::List(items) => format!("{}_items", items.len()),
        number => match plain
            .peeled()
            .code(number, false)
            .rsplit("::")
            .next()
            .unwrap_or_default()
        {
            code if code.len() > 9 => "a_large_number".to_owned(),
            code => code.replace('-', "minus_").replace('.', "_").to_lowercase(),
        },
    }
}

fn of_text(text: &str) -> String {
    let has_long_number = text
        .split(|it: char| !it.is_ascii_digit())
        .any(|it| it.len() > 6);
    let special = match text {
        "" => "empty",
        _ if !text.is_ascii() => "non_ascii",
        _ if text.trim().is_empty() => "blank",
        _ if has_long_number => "a_large_number",
        _ if text.len() > LONG_TEXT => "long_text",
        _ => "",
    };
    if !special.is_empty() {
        return special.to_owned();
    }
    let spelled = SIGNS
        .iter()
        .fold(text.to_lowercase(), |text, (sign, word)| {
            text.replace(sign, &format!(" {word} "))
        });
    let words = Vec::from_iter(
        spelled
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty()),
    );
    if words.is_empty() {
        "punctuation".to_owned()
    } else {
        words.join("_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_input_becomes_a_part_of_a_name() {
        let of = |texts: &[&str]| joined(&Vec::from_iter(texts.iter().map(|it| of_text(it))));
        assert_eq!(of(&[">=1.2", ""]), "at_least_1_2_and_empty");
        assert_eq!(of(&["é", "é"]), "non_ascii_inputs");
        assert_eq!(of(&["(){}"]), "punctuation");
        assert_eq!(
            of_message("unexpected character 'x' after 2 parts"),
            "unexpected_character_after_parts"
        );
    }
}
