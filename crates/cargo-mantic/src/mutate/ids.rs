//! Gives each mutant an id that depends on what it changes, and not on what else is mutated.
//!
//! An id is a hash of the mutant's item, of the tokens of its statement, of its place among them,
//! and of its replacement. Layout, comments and other statements have no part in it. Mutants that
//! agree in all this are *twins*, and are told apart by the blocks round them, or else by their
//! order and number. So when a twin comes or goes, ids lapse, and never pass to another mutant.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::mutant::{Mutant, Operator};
use crate::digest::digest;
use crate::syntax::SourceText;

pub(super) const ID_LENGTH: usize = 12;

/// What a mutant's id needs, beside the mutant and its file's tokens.
#[derive(Debug)]
pub(super) struct Origin {
    pub item_path: String,
    /// What the mutant does to its tokens.
    pub change: String,
}

/// The tokens from one `;`, `,` or block to the next, within braces. A block counts as its opening
/// brace, so this is a statement, a match arm, a field, or the head of an `if` or a function.
#[derive(Debug, Default)]
struct Segment {
    tokens: Vec<String>,
    /// The offset of each token.
    starts: Vec<usize>,
    /// The segment that ends with the enclosing block.
    head: Option<usize>,
}

#[derive(Debug, Default)]
struct Segments {
    all: Vec<Segment>,
    /// Each token's offset and segment, in the order of the text.
    tokens: Vec<(usize, usize)>,
}

/// `origins` has one entry for each of `mutants`.
pub(super) fn assign(
    mutants: &mut [Mutant],
    origins: &[Origin],
    tokens: TokenStream,
    source: &SourceText<'_>,
) {
    let mut segments = Segments::default();
    segments.add_block(tokens, None, source);
    let texts: Vec<String> = segments.all.iter().map(|it| digest(&it.tokens)).collect();

    let mut keys: Vec<String> = Vec::new();
    let mut heads: Vec<Option<usize>> = Vec::new();
    for (mutant, origin) in mutants.iter().zip(origins) {
        let index = segments.segment_of(mutant);
        let segment = &segments.all[index];
        let rank = |offset: usize| segment.starts.partition_point(|&start| start < offset);
        let (place, head) = match mutant.operator {
            // Whatever the body and the parameters were, the mutant is the same.
            Operator::Body => (String::new(), Some(index)),
            _ => {
                let (first, end) = (rank(mutant.range.start), rank(mutant.range.end));
                (format!("{} {first} {end}", texts[index]), segment.head)
            }
        };
        let operator = mutant.operator.name();
        let (item, change) = (&origin.item_path, &origin.change);
        let parts: [&str; 6] = [
            &mutant.package,
            &mutant.file,
            item,
            &place,
            operator,
            change,
        ];
        keys.push(digest(&parts));
        heads.push(head);
    }

    for twins in twins(&keys) {
        for mutant in twins {
            let outwards = std::iter::successors(heads[mutant], |&head| segments.all[head].head);
            let mut parts: Vec<&str> = outwards.map(|head| texts[head].as_str()).collect();
            parts.push(&keys[mutant]);
            keys[mutant] = digest(&parts);
        }
    }
    for twins in twins(&keys) {
        for (number, &mutant) in twins.iter().enumerate() {
            keys[mutant] = digest(&[&keys[mutant], &format!("{number} of {}", twins.len())]);
        }
    }
    for (mutant, key) in mutants.iter_mut().zip(keys) {
        mutant.id = key[..ID_LENGTH].to_owned();
    }
}

/// The indexes of each key that occurs more than once.
fn twins(keys: &[String]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, key) in keys.iter().enumerate() {
        groups.entry(key).or_default().push(index);
    }
    groups.into_values().filter(|it| it.len() > 1).collect()
}

impl Segments {
    /// The segment in which `mutant` starts. For a replaced body, that is the function's head.
    fn segment_of(&self, mutant: &Mutant) -> usize {
        let next = self
            .tokens
            .partition_point(|(at, _)| *at < mutant.range.start);
        let token = match mutant.operator {
            Operator::Body => next.saturating_sub(1),
            _ => next.min(self.tokens.len() - 1),
        };
        self.tokens[token].1
    }

    fn add_block(&mut self, block: TokenStream, head: Option<usize>, source: &SourceText<'_>) {
        let mut current: Option<usize> = None;
        for token in significant(block) {
            if is_punct(&token, ';') || is_punct(&token, ',') {
                current = None;
                continue;
            }
            let segment = *current.get_or_insert_with(|| {
                self.all.push(Segment {
                    head,
                    ..Segment::default()
                });
                self.all.len() - 1
            });
            if matches!(&token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace) {
                current = None;
            }
            self.add_token(token, segment, source);
        }
    }

    fn add_token(&mut self, token: TokenTree, segment: usize, source: &SourceText<'_>) {
        let range = source.range(&token);
        let TokenTree::Group(group) = token else {
            return self.push(token.to_string().replace('\r', ""), range.start, segment);
        };
        if group.delimiter() == Delimiter::Brace {
            self.push("{".to_owned(), range.start, segment);
            return self.add_block(group.stream(), Some(segment), source);
        }
        let is_bracket = group.delimiter() == Delimiter::Bracket;
        let (open, close) = if is_bracket { ("[", "]") } else { ("(", ")") };
        self.push(open.to_owned(), range.start, segment);
        for inner in significant(group.stream()) {
            self.add_token(inner, segment, source);
        }
        self.push(close.to_owned(), range.end.saturating_sub(1), segment);
    }

    fn push(&mut self, text: String, start: usize, segment: usize) {
        self.all[segment].tokens.push(text);
        self.all[segment].starts.push(start);
        self.tokens.push((start, segment));
    }
}

/// The tokens without a trailing comma, which rustfmt adds and removes, and without doc comments
/// and other attributes. An outer `cfg` stays, since it tells two forms of one item apart.
fn significant(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in stream {
        let is_cfg = |attribute: TokenStream| matches!(attribute.into_iter().next(), Some(TokenTree::Ident(name)) if name == "cfg");
        let marks = match (&token, &tokens[..]) {
            (TokenTree::Group(it), [.., hash]) if is_punct(hash, '#') && !is_cfg(it.stream()) => 1,
            (TokenTree::Group(_), [.., hash, bang])
                if is_punct(hash, '#') && is_punct(bang, '!') =>
            {
                2
            }
            _ => 0,
        };
        match marks {
            0 => tokens.push(token),
            _ => tokens.truncate(tokens.len() - marks),
        }
    }
    tokens.pop_if(|last| is_punct(last, ','));
    tokens
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}
