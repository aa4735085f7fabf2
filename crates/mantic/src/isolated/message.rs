//! What the children of a cross-check tell the caller's process.
//!
//! A message is a count and that many strings, each behind its length. The first names its kind.

use mantic_core::compare::difference::Difference;
use mantic_isolation::{self as isolation, Ending};

use super::text::{Outcome, Part};

const ENDINGS: [Ending; 4] = [
    Ending::Refused,
    Ending::Blocked,
    Ending::TimedOut,
    Ending::Crashed,
];

#[derive(Debug)]
pub(super) enum Message {
    Alternative(Outcome),
    AlternativePanicked(String),
    AlternativeStopped(Ending),
    Call(Outcome),
    /// The call and the alternative have worked on the same state.
    Shared,
    Equal,
    Unequal(Difference),
    /// The whole report of why `==` could not decide.
    Undecided(String),
    NoIsolation(String),
}

impl Message {
    pub(super) fn send(self) {
        let (kind, fields) = match self {
            Message::Alternative(outcome) => ("alternative", outcome_fields(outcome)),
            Message::AlternativePanicked(text) => ("panicked", vec![text]),
            Message::AlternativeStopped(ending) => ("stopped", vec![format!("{ending:?}")]),
            Message::Call(outcome) => ("call", outcome_fields(outcome)),
            Message::Shared => ("shared", Vec::new()),
            Message::Equal => ("equal", Vec::new()),
            Message::Unequal(Difference { what, real, other }) => {
                ("unequal", vec![what, real, other])
            }
            Message::Undecided(text) => ("undecided", vec![text]),
            Message::NoIsolation(text) => ("no isolation", vec![text]),
        };
        let mut bytes = Vec::from((1 + fields.len()).to_ne_bytes());
        for field in [kind].into_iter().chain(fields.iter().map(String::as_str)) {
            bytes.extend_from_slice(&field.len().to_ne_bytes());
            bytes.extend_from_slice(field.as_bytes());
        }
        isolation::send(&bytes);
    }

    pub(super) fn send_last(self) -> ! {
        self.send();
        isolation::exit()
    }

    /// Takes the next message off the front of `bytes`, if a whole one is there.
    pub(super) fn read(bytes: &mut &[u8]) -> Option<Message> {
        let fields = (0..read_number(bytes)?).map(|_| {
            let len = read_number(bytes)?;
            str::from_utf8(bytes.split_off(..len)?).ok()
        });
        Some(match fields.collect::<Option<Vec<_>>>()?[..] {
            ["alternative", ref fields @ ..] => Message::Alternative(read_outcome(fields)),
            ["panicked", text] => Message::AlternativePanicked(text.to_owned()),
            ["stopped", name] => {
                let ending = ENDINGS.into_iter().find(|it| format!("{it:?}") == name);
                Message::AlternativeStopped(ending?)
            }
            ["call", ref fields @ ..] => Message::Call(read_outcome(fields)),
            ["shared"] => Message::Shared,
            ["equal"] => Message::Equal,
            ["unequal", what, real, other] => {
                let [what, real, other] = [what, real, other].map(str::to_owned);
                Message::Unequal(Difference { what, real, other })
            }
            ["undecided", text] => Message::Undecided(text.to_owned()),
            ["no isolation", text] => Message::NoIsolation(text.to_owned()),
            _ => return None,
        })
    }
}

fn read_number(bytes: &mut &[u8]) -> Option<usize> {
    let number = bytes.split_off(..size_of::<usize>())?;
    Some(usize::from_ne_bytes(number.try_into().ok()?))
}

/// A part is four fields. A text starts with `=`, so that an empty one differs from none.
fn outcome_fields(outcome: Outcome) -> Vec<String> {
    let fields = |part: Part| {
        let text = part.text.map(|text| format!("={text}"));
        [
            part.what,
            part.is_compared.to_string(),
            part.is_decisive.to_string(),
            text.unwrap_or_default(),
        ]
    };
    outcome.0.into_iter().flat_map(fields).collect()
}

fn read_outcome(fields: &[&str]) -> Outcome {
    let part = |[what, is_compared, is_decisive, text]: &[&str; 4]| Part {
        what: (*what).to_owned(),
        is_compared: *is_compared == "true",
        is_decisive: *is_decisive == "true",
        text: text.strip_prefix('=').map(str::to_owned),
    };
    Outcome(fields.as_chunks().0.iter().map(part).collect())
}
