//! Varies a program's arguments, a whole option at a time. No I/O.

use std::collections::BTreeSet;

use fastrand::Rng;
use mantic_calls::Value;

use super::holes::text_of;

/// What a program prints for these changes with every release.
const NEVER_TRIED: [&str; 4] = ["--help", "-h", "--version", "-V"];

/// The options that a program is known to have, each as a flag with the values after it.
#[derive(Debug, Default)]
pub(super) struct Options {
    known: Vec<Vec<Value>>,
    /// The flags that only the program's own source names.
    other_flags: Vec<Value>,
}

impl Options {
    /// `lines` are command lines or single options, and `texts` are all strings of the source.
    pub(super) fn new<'a>(
        lines: impl Iterator<Item = &'a [Value]>,
        texts: impl Iterator<Item = &'a str>,
    ) -> Options {
        let is_tried = |flag: &Value| is_flag(flag) && !NEVER_TRIED.contains(&text_of(flag));
        let options = lines.flat_map(split).filter(|it| is_tried(&it[0]));
        let known = BTreeSet::from_iter(options.map(<[Value]>::to_vec));
        let flags = texts.map(|it| Value::Text(it.to_owned())).filter(is_tried);
        let other_flags = flags
            .filter(|flag| known.iter().all(|it| it[0] != *flag))
            .collect();
        Options {
            known: Vec::from_iter(known),
            other_flags,
        }
    }

    /// One of the values that `flag` is known to take.
    pub(super) fn value_for(&self, flag: &str, random: &mut Rng) -> Option<Value> {
        let value = |option: &Vec<Value>| match &option[..] {
            [own, value] if text_of(own) == flag => Some(value.clone()),
            [joined] if let (own, Some(value)) = flag_and_value(joined) => {
                (own == flag).then(|| Value::Text(value.to_owned()))
            }
            _ => None,
        };
        random.choice(Vec::from_iter(self.known.iter().filter_map(value)))
    }

    /// `line` with an option more or less, or with another value for one.
    pub(super) fn vary(&self, line: &[Value], random: &mut Rng) -> Option<Vec<Value>> {
        let known = random.choice(&self.known)?;
        let option = match random.u32(..10) {
            0 | 1 => return random.choice(without_an_option(line)),
            2 if let Some(flag) = random.choice(&self.other_flags) => {
                [std::slice::from_ref(flag), &known[1..]].concat()
            }
            3..=5 => {
                // Some flags have far more examples than others.
                let flags = BTreeSet::from_iter(self.known.iter().map(|it| &it[0]));
                let flag = random.choice(flags)?;
                random
                    .choice(Vec::from_iter(
                        self.known.iter().filter(|it| it[0] == *flag),
                    ))?
                    .clone()
            }
            _ => known.clone(),
        };
        let mut options = Vec::from_iter(split(line));
        match options.iter_mut().find(|it| it[0] == option[0]) {
            Some(same) => *same = &option,
            None => options.push(&option),
        }
        Some(options.concat())
    }
}

/// The lines that lack one of the options of `line`, and are not empty.
pub(super) fn without_an_option(line: &[Value]) -> Vec<Vec<Value>> {
    let options = Vec::from_iter(split(line));
    let flagged = (0..options.len()).filter(|&at| is_flag(&options[at][0]) && options.len() > 1);
    flagged
        .map(|at| [&options[..at], &options[at + 1..]].concat().concat())
        .collect()
}

/// An argument such as `--width=8`, as the flag and any value that is joined to it.
pub(super) fn flag_and_value(argument: &Value) -> (&str, Option<&str>) {
    match text_of(argument).split_once('=') {
        Some((flag, value)) => (flag, Some(value)),
        None => (text_of(argument), None),
    }
}

pub(super) fn is_flag(argument: &Value) -> bool {
    let (flag, _) = flag_and_value(argument);
    let name = flag.trim_start_matches('-');
    (1..=2).contains(&(flag.len() - name.len()))
        && name.starts_with(|it: char| it.is_ascii_alphabetic())
        && name
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'-')
}

/// Cuts `line` before each flag.
fn split(line: &[Value]) -> impl Iterator<Item = &[Value]> {
    line.chunk_by(|_, next| !is_flag(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> Vec<Value> {
        text.split(' ')
            .map(|it| Value::Text(it.to_owned()))
            .collect()
    }

    #[test]
    fn an_option_comes_and_goes_with_its_value() {
        let known = [line("-f -1 --json"), line("-d ,")];
        let options = Options::new(
            known.iter().map(Vec::as_slice),
            ["--zero", "plain"].into_iter(),
        );
        let mut random = Rng::with_seed(1);
        let varied = BTreeSet::from_iter(
            (0..300).filter_map(|_| options.vary(&line("cut -f 2"), &mut random)),
        );
        for expected in [
            "cut",
            "cut -f -1",
            "cut -f 2 --json",
            "cut -f 2 -d ,",
            "cut -f 2 --zero",
        ] {
            assert!(varied.contains(&line(expected)), "{expected}");
        }
        assert!(varied.iter().all(|it| it[0] == line("cut")[0]));
        assert_eq!(options.value_for("-d", &mut random), line(",").pop());
    }
}
