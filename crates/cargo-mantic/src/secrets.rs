//! The values of the environment's secret-looking variables, which must never be stored or shown.
//!
//! Whatever comes from the user's code, such as a test's output, goes through [`mask`] before it is
//! kept.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use parking_lot::RwLock;
use regex::Regex;

pub(crate) const MASK: &str = "***";

/// A shorter value is a switch or a number, and masking it would spoil ordinary text.
const SHORTEST_SECRET: usize = 4;

/// This many characters of a secret are masked by themselves, since messages are often cut off.
const PIECE: usize = 12;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) (token|secret|passw(or)?d|passphrase|credential|key|cookie|webhook) s? (\b|_|\d)
        | (\b|_) (auth|authorization|pass|pat|dsn|jwt|bearer) (\b|_) | _pwd\b | connection_?string";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The password in a URL, or a token that stands alone in the user's place.
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"://(?:[^/@:\s]*:([^/@\s]+)|([^/@:\s]{20,}))@";
    Regex::new(pattern).expect("the pattern is valid")
});

static KNOWN: LazyLock<RwLock<Secrets>> = LazyLock::new(|| {
    let mut secrets = Secrets::default();
    secrets.learn(&Vec::from_iter(env::vars_os()));
    RwLock::new(secrets)
});

#[derive(Debug, Default)]
struct Secrets {
    values: BTreeSet<String>,
    /// Finds each piece of each value. `None` while there are no values.
    pieces: Option<AhoCorasick>,
}

/// `text` with [`MASK`] in place of each secret, and of each long piece of one.
pub(crate) fn mask(text: &str) -> String {
    KNOWN.read().mask(text)
}

pub(crate) fn are_in(text: &str) -> bool {
    let known = KNOWN.read();
    known
        .pieces
        .as_ref()
        .is_some_and(|pieces| pieces.is_match(text))
}

/// Adds the secrets among a test's variables, to which Cargo's configuration can add.
pub(crate) fn learn(variables: &[(OsString, OsString)]) {
    KNOWN.write().learn(variables);
}

/// The names of this process's variables that hold a secret.
pub(crate) fn variables() -> impl Iterator<Item = OsString> {
    let secret = env::vars_os().filter(|(name, value)| secret_in(name, value).is_some());
    secret.map(|(name, _)| name)
}

impl Secrets {
    fn learn(&mut self, variables: &[(OsString, OsString)]) {
        let known = self.values.len();
        let found = variables
            .iter()
            .filter_map(|(name, value)| secret_in(name, value));
        self.values.extend(found);
        if self.values.len() > known {
            let pieces = self.values.iter().flat_map(|value| pieces_of(value));
            let finder = AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .build(pieces);
            self.pieces = Some(finder.expect("an environment is far below the finder's limits"));
        }
    }

    fn mask(&self, text: &str) -> String {
        let found = self
            .pieces
            .iter()
            .flat_map(|pieces| pieces.find_overlapping_iter(text));
        let mut places: Vec<(usize, usize)> = found.map(|it| (it.start(), it.end())).collect();
        places.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in places {
            if start > done || masked.is_empty() {
                masked += &text[done..start];
                masked += MASK;
            }
            done = done.max(end);
        }
        masked + &text[done..]
    }
}

fn secret_in(name: &OsStr, value: &OsStr) -> Option<String> {
    let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
    let secret = match URL_PASSWORD.captures(&value) {
        Some(url) => url.extract::<1>().1[0],
        None if SECRET_NAME.is_match(&name) => value.trim(),
        None => return None,
    };
    // Such a variable may only say where the secret is, or whether to use it.
    let is_path = Path::new(secret).is_absolute() && Path::new(secret).exists();
    let is_switch = secret.to_lowercase().parse::<bool>().is_ok();
    (secret.len() >= SHORTEST_SECRET && !is_path && !is_switch).then(|| secret.to_owned())
}

/// The pieces of a secret, as they are printed by `{}`, by `{:?}`, and by `{:?}` of the bytes.
fn pieces_of(value: &str) -> BTreeSet<String> {
    let characters: Vec<char> = value.chars().collect();
    let mut pieces = BTreeSet::new();
    for piece in characters.windows(PIECE.min(characters.len())) {
        let piece = String::from_iter(piece);
        for printed in [format!("{piece:?}"), format!("{:?}", piece.as_bytes())] {
            pieces.insert(printed[1..printed.len() - 1].to_owned());
        }
        pieces.insert(piece);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "made-up-\"0123456789\"-é";

    fn masked(name: &str, value: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.learn(&[(name.into(), value.into())]);
        secrets.mask(text)
    }

    #[test]
    fn a_secret_is_masked_however_it_is_printed() {
        let mask = |text: &str| masked("API_TOKEN", TOKEN, text);
        assert_eq!(mask(&format!("{TOKEN} and {TOKEN}")), "*** and ***");
        assert_eq!(mask(&format!("got {TOKEN:?}!")), "got \"***\"!");
        assert_eq!(mask(&format!("{:?}", TOKEN.as_bytes())), "[***]");
        assert_eq!(mask(&format!("cut: {}...", &TOKEN[..14])), "cut: ***...");
        assert_eq!(mask(&TOKEN[..14].to_uppercase()), "***");
        assert_eq!(mask("made-up words"), "made-up words");
    }

    #[test]
    fn a_variable_is_secret_by_its_name_or_by_a_password_in_its_value() {
        for name in [
            "PGPASSWORD",
            "aws_secret_access_key",
            "GH_PAT",
            "MYSQL_PWD",
            "TOKEN2",
        ] {
            assert_eq!(masked(name, "hunter2", "is hunter2"), "is ***", "{name}");
        }
        for name in [
            "PATH",
            "PWD",
            "OLDPWD",
            "GIT_AUTHOR_NAME",
            "KEYBOARD",
            "TOKENIZER",
        ] {
            assert_eq!(
                masked(name, "hunter2", "is hunter2"),
                "is hunter2",
                "{name}"
            );
        }
        let url = "postgres://app:hunter2@db/main";
        assert_eq!(
            masked("DATABASE_URL", url, url),
            "postgres://app:***@db/main"
        );
    }

    #[test]
    fn a_switch_or_a_path_is_no_secret() {
        for value in ["1", "false", env!("CARGO_MANIFEST_DIR")] {
            assert_eq!(masked("USE_TOKEN", value, value), value);
        }
    }
}
