//! The literals in a crate's source, tests and examples, which a search starts from.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8Path;
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;
use walkdir::WalkDir;

use crate::syntax::{SourceText, on_large_stack, tokenize};
use crate::{files, secrets};

const MAX_TEXT_BYTES: usize = 200;
/// Tables of data would crowd out the literals that somebody has thought about.
const MAX_OF_A_FILE: usize = 600;
const NEAR_LINES: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Seeds {
    pub(super) texts: BTreeSet<String>,
    pub(super) bytes: BTreeSet<Vec<u8>>,
    pub(super) letters: BTreeSet<char>,
    pub(super) integers: BTreeSet<i128>,
    /// As bits.
    pub(super) floats: BTreeSet<u64>,
}

impl Seeds {
    /// The Rust and Markdown files of the package in `folder`, as (path in it, text).
    pub(crate) fn files_of_package(folder: &Utf8Path) -> Vec<(String, String)> {
        let is_own = |entry: &walkdir::DirEntry| {
            let is_other = ["Cargo.toml", "CACHEDIR.TAG"]
                .iter()
                .any(|it| entry.path().join(it).exists());
            entry.depth() == 0 || !is_other && !entry.file_name().to_string_lossy().starts_with('.')
        };
        let entries = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_own)
            .flatten();
        let file = |entry: walkdir::DirEntry| {
            let path = Utf8Path::from_path(entry.path())?;
            let is_wanted = path.extension() == Some("rs") || path.file_name() == Some("README.md");
            let text = is_wanted.then(|| files::read(path).ok())??;
            Some((path.strip_prefix(folder).ok()?.to_string(), text))
        };
        entries.filter_map(file).collect()
    }

    pub(crate) fn of_files(files: &[(String, String)]) -> Result<Seeds> {
        Ok(on_large_stack(|| {
            let mut seeds = Seeds::default();
            for (name, text) in files {
                let mut left = MAX_OF_A_FILE;
                match tokenize(&SourceText::new(text))
                    .ok()
                    .filter(|_| name.ends_with(".rs"))
                {
                    Some(tokens) => seeds.add_tokens(tokens, &mut left),
                    None => seeds.add_lines(text, &mut left),
                }
            }
            seeds
        })?)
    }

    /// For each of `places`, as (file, line), the literals that stand within a few lines of it.
    pub(crate) fn near(files: &[(String, String)], places: &[(&str, usize)]) -> Result<Vec<Seeds>> {
        let around = |&(file, line): &(&str, usize)| {
            let text = files.iter().find(|it| it.0 == file).map_or("", |it| &it.1);
            let (mut seeds, mut left) = (Seeds::default(), MAX_OF_A_FILE);
            for line in text
                .lines()
                .take(line + NEAR_LINES)
                .skip(line.saturating_sub(NEAR_LINES + 1))
            {
                seeds.add_line(line, &mut left);
            }
            seeds
        };
        Ok(on_large_stack(|| places.iter().map(around).collect())?)
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }

    /// The seeds that only one of the two has.
    pub(crate) fn differing_from(&self, other: &Seeds) -> Seeds {
        Seeds {
            texts: &self.texts ^ &other.texts,
            bytes: &self.bytes ^ &other.bytes,
            letters: &self.letters ^ &other.letters,
            integers: &self.integers ^ &other.integers,
            floats: &self.floats ^ &other.floats,
        }
    }

    /// Takes the lines of prose and examples that are tokens by themselves.
    fn add_lines(&mut self, text: &str, left: &mut usize) {
        for line in text.lines().filter(|it| it.contains(['"', ';'])) {
            self.add_line(line, left);
        }
    }

    fn add_line(&mut self, line: &str, left: &mut usize) {
        let without_brackets = line.split('"').enumerate().map(|(at, part)| match at % 2 {
            0 => part.replace(['(', ')', '[', ']', '{', '}', '`', '#'], " "),
            _ => part.to_owned(),
        });
        let line = Vec::from_iter(without_brackets).join("\"");
        self.add_tokens(tokenize(&SourceText::new(&line)).unwrap_or_default(), left);
    }

    fn add_tokens(&mut self, tokens: TokenStream, left: &mut usize) {
        let mut is_documentation = false;
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.add_tokens(group.stream(), left),
                TokenTree::Ident(name) => is_documentation = name == "doc",
                TokenTree::Literal(literal) if *left > 0 => match Lit::new(literal) {
                    Lit::Str(text) if is_documentation => self.add_lines(&text.value(), left),
                    other => *left -= usize::from(self.add(&other)),
                },
                _ => {}
            }
        }
    }

    /// Returns whether the literal is new.
    fn add(&mut self, literal: &Lit) -> bool {
        match literal {
            Lit::Str(text) => {
                let text = text.value();
                text.len() <= MAX_TEXT_BYTES && !secrets::are_in(&text) && self.texts.insert(text)
            }
            Lit::ByteStr(bytes) => {
                let bytes = bytes.value();
                bytes.len() <= MAX_TEXT_BYTES
                    && !secrets::are_in(&String::from_utf8_lossy(&bytes))
                    && self.bytes.insert(bytes)
            }
            Lit::Char(letter) => self.letters.insert(letter.value()),
            Lit::Byte(byte) => self.letters.insert(byte.value().into()),
            Lit::Int(number) => number
                .base10_parse()
                .is_ok_and(|it| self.integers.insert(it)),
            Lit::Float(number) => number
                .base10_parse()
                .is_ok_and(|it: f64| self.floats.insert(it.to_bits())),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_come_from_code_and_from_examples_but_prose_is_none() {
        let source = "/// Parses it.\n/// ```\n/// assert!(parse(\"1.(2\",\n/// ```\nfn f() { g(b'.', 0x10, r\"x\") }";
        let seeds = Seeds::of_files(&[("lib.rs".to_owned(), source.to_owned())]).unwrap();
        assert_eq!(Vec::from_iter(&seeds.texts), ["1.(2", "x"]);
        assert_eq!((seeds.letters, seeds.integers), (['.'].into(), [16].into()));
    }
}
