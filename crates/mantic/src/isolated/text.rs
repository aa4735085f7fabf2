//! The outcome of a computation as `Debug` text, which can be compared across processes.

use mantic_core::compare::difference::Difference;

/// The result, the arguments and the state, in an order that is the same on both sides.
#[derive(Clone, Debug)]
pub struct Outcome(pub Vec<Part>);

/// One value of an outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub(super) what: String,
    /// `None` for a type without `Debug`.
    pub(super) text: Option<String>,
    pub(super) is_compared: bool,
    /// Whether a difference in the text is a fault.
    pub(super) is_decisive: bool,
}

impl Part {
    /// A result, or what stands behind a `&mut`.
    pub fn owned(what: &str, text: Option<String>) -> Part {
        Part {
            what: what.to_owned(),
            text,
            is_compared: true,
            is_decisive: true,
        }
    }

    /// What stands behind a `&`. It counts only if the alternative changes it, so that a call may
    /// fill a cache which its alternative does without.
    pub fn borrowed(what: &str, text: Option<String>) -> Part {
        Part {
            is_compared: false,
            ..Part::owned(what, text)
        }
    }

    /// The state of an object for which the user has given no view. Without `==`, nothing says
    /// that all which `Debug` shows must agree, such as the number of a file descriptor.
    pub fn with_equality(self, has_equality: bool) -> Part {
        Part {
            is_decisive: has_equality,
            ..self
        }
    }

    /// Whether the value has `Debug`.
    pub fn has_text(&self) -> bool {
        self.text.is_some()
    }
}

/// How the texts of two outcomes compare.
#[derive(Debug)]
pub(super) enum Likeness {
    Same,
    /// Only the entries of a set or a map come in another order.
    Reordered,
    Different(Difference),
    /// Only a state without `==` differs.
    Doubtful(Difference),
    /// This part has no text, and the others do not differ.
    Unknown(String),
}

impl Outcome {
    pub(super) fn mark_changes_since(&mut self, on_entry: &[Part]) {
        for part in &mut self.0 {
            part.is_compared |= !on_entry.contains(part);
        }
    }

    /// Compares this outcome of the alternative with that of the call.
    pub(super) fn compare(&self, call: &Outcome) -> Likeness {
        // Without a result, what is borrowed is all that there is to compare.
        let takes_all = !call.0.iter().any(|part| part.is_compared);
        let mut likeness = Likeness::Same;
        for (real, other) in call.0.iter().zip(&self.0) {
            match (&real.text, &other.text) {
                _ if !other.is_compared && !takes_all => {}
                (Some(real), Some(other)) if real == other => {}
                (Some(real), Some(other)) if sorted(real) == sorted(other) => {
                    if let Likeness::Same = likeness {
                        likeness = Likeness::Reordered;
                    }
                }
                (Some(left), Some(right)) => {
                    let sides = (format_args!("{left}"), format_args!("{right}"));
                    let difference = Difference::between(&real.what, &sides.0, &sides.1);
                    match difference {
                        Some(difference) if real.is_decisive => {
                            return Likeness::Different(difference);
                        }
                        Some(difference) => likeness = Likeness::Doubtful(difference),
                        None => {}
                    }
                }
                _ => likeness = Likeness::Unknown(real.what.clone()),
            }
        }
        likeness
    }
}

/// The text with the entries between each pair of braces in order, since a hash map's order varies.
fn sorted(text: &str) -> String {
    // Each open bracket has its entries so far, of which the last is being read.
    let mut open = vec![vec![String::new()]];
    let (mut is_quoted, mut is_escaped) = (false, false);
    for character in text.chars() {
        let mut piece = character.to_string();
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            ' ' => continue,
            '{' | '[' | '(' => {
                open.push(vec![String::new()]);
                continue;
            }
            ',' => {
                open.last_mut()
                    .into_iter()
                    .for_each(|entries| entries.push(String::new()));
                continue;
            }
            '}' | ']' | ')' if open.len() > 1 => {
                let mut entries = open.pop().unwrap_or_default();
                if character == '}' {
                    entries.sort_unstable();
                }
                piece = format!("({}{character}", entries.join(","));
            }
            _ => {}
        }
        if let Some(entry) = open.last_mut().and_then(|entries| entries.last_mut()) {
            *entry += &piece;
        }
    }
    open.concat().join(",")
}

#[cfg(test)]
mod tests {
    use super::sorted;

    #[test]
    fn only_the_order_between_braces_is_ignored() {
        assert_eq!(
            sorted("[{1: (2, 3), 4: (5, 6)}]"),
            sorted("[{4: (5, 6), 1: (2, 3)}]")
        );
        assert_ne!(sorted("{1: [2, 3]}"), sorted("{1: [3, 2]}"));
        assert_ne!(sorted("{1: 2, 3: 4}"), sorted("{1: 4, 3: 2}"));
        assert_ne!(sorted(r#""\"{a, b}""#), sorted(r#""\"{b, a}""#));
    }
}
