//! Finding a statement by its first tokens.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Stmt};

use crate::syntax::{SourceText, without_spaces};

/// The most candidates that an error lists.
pub(super) const MAX_CANDIDATES: usize = 12;

/// Why a path or a text names nothing, or too much: a message, and the candidates.
pub(super) type Mismatch = (String, Vec<String>);

/// Something in a function's body that code can be put before or after.
#[derive(Clone, Debug)]
pub(super) struct Statement {
    /// The statement's bytes, with its attributes.
    pub range: Range<usize>,
    pub kind: StatementKind,
    /// The statement's bytes without its attributes.
    text: Range<usize>,
    tokens: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StatementKind {
    /// A statement that gives no value to its block.
    Complete,
    /// The last expression of a block, which is the block's value.
    Tail,
    /// The body of a match arm or a closure, which has no braces of its own.
    Unbraced,
}

/// Every statement of `body`, but not of the items in it.
pub(super) fn all(source: &SourceText<'_>, body: &Block) -> Vec<Statement> {
    let mut finder = StatementFinder {
        source,
        found: Vec::new(),
    };
    finder.visit_block(body);
    finder.found.sort_by_key(|statement| statement.range.start);
    finder.found
}

/// The one statement that starts with `text`.
pub(super) fn find<'s>(
    source: &SourceText<'_>,
    all: &'s [Statement],
    text: &str,
) -> Result<&'s Statement, Mismatch> {
    let wanted = without_spaces(text);
    let found: Vec<&Statement> = all
        .iter()
        .filter(|statement| statement.starts_with(&wanted))
        .collect();
    let (message, mut candidates) = match found.as_slice() {
        [only] => return Ok(only),
        [] => (
            format!("no statement there starts with `{text}`"),
            all.iter().collect(),
        ),
        several => (
            format!("{} statements there start with `{text}`", several.len()),
            found,
        ),
    };
    let excerpt = |statement: &Statement| source.excerpt(statement.text.clone());
    candidates.sort_by_cached_key(|statement| {
        let start: String = without_spaces(&excerpt(statement))
            .chars()
            .take(wanted.chars().count())
            .collect();
        strsim::levenshtein(&start, &wanted)
    });
    let describe = |statement: &&Statement| {
        let line = source.line(statement.range.start);
        format!("line {line}: {}", excerpt(statement))
    };
    candidates.truncate(MAX_CANDIDATES);
    Err((message, candidates.iter().map(describe).collect()))
}

impl Statement {
    fn starts_with(&self, wanted: &str) -> bool {
        let mut rest = wanted;
        for token in &self.tokens {
            match rest.strip_prefix(token.as_str()) {
                Some("") => return true,
                Some(after) => rest = after,
                None => return false,
            }
        }
        false
    }

    /// A short start of this statement that no other in `all` has.
    pub(super) fn unique_prefix(
        &self,
        source: &SourceText<'_>,
        all: &[Statement],
    ) -> Option<String> {
        const LONGEST: usize = 60;
        let text = source.joined(self.text.clone());
        let text = text.trim_end_matches(';');
        let before = |mark: &str| text.split(mark).next().unwrap_or_default();
        // Cut at a bracket only after a name, and not after an operator.
        let call = Some(before("("))
            .filter(|start| !start.ends_with(' '))
            .unwrap_or(text);
        let mut starts = [before(" = "), before(" {"), call, text];
        starts.sort_by_key(|start| start.len());
        let is_unique =
            |start: &&str| find(source, all, start).is_ok_and(|found| found.range == self.range);
        // A short statement reads best whole.
        let whole = starts
            .last()
            .copied()
            .filter(|whole| whole.len() <= LONGEST / 2);
        let cut = starts
            .into_iter()
            .filter(|start| start.len() <= LONGEST && start.len() > "let mut".len());
        whole
            .into_iter()
            .chain(cut)
            .find(is_unique)
            .map(str::to_owned)
    }
}

struct StatementFinder<'a> {
    source: &'a SourceText<'a>,
    found: Vec<Statement>,
}

impl StatementFinder<'_> {
    fn add(&mut self, node: &dyn quote::ToTokens, kind: StatementKind) {
        let text = self.source.range(node);
        let mut tokens = Vec::new();
        flatten(
            self.source.text[text.clone()].parse().unwrap_or_default(),
            &mut tokens,
        );
        let range = self.source.whole_range(node);
        self.found.push(Statement {
            range,
            kind,
            text,
            tokens,
        });
    }

    fn add_unbraced(&mut self, body: &Expr) {
        if !matches!(body, Expr::Block(_)) {
            self.add(body, StatementKind::Unbraced);
        }
    }
}

impl<'ast> Visit<'ast> for StatementFinder<'_> {
    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_block(&mut self, block: &'ast Block) {
        for (index, statement) in block.stmts.iter().enumerate() {
            let is_last = index + 1 == block.stmts.len();
            match statement {
                Stmt::Item(_) => {}
                Stmt::Expr(_, None)
                | Stmt::Macro(syn::StmtMacro {
                    semi_token: None, ..
                }) if is_last => self.add(statement, StatementKind::Tail),
                _ => self.add(statement, StatementKind::Complete),
            }
        }
        visit::visit_block(self, block);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.add_unbraced(&arm.body);
        visit::visit_arm(self, arm);
    }

    fn visit_expr_closure(&mut self, closure: &'ast syn::ExprClosure) {
        self.add_unbraced(&closure.body);
        visit::visit_expr_closure(self, closure);
    }
}

fn flatten(stream: TokenStream, tokens: &mut Vec<String>) {
    for token in stream {
        let TokenTree::Group(group) = token else {
            tokens.push(without_spaces(&token.to_string()));
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace | Delimiter::None => ("{", "}"),
        };
        tokens.push(open.to_owned());
        flatten(group.stream(), tokens);
        tokens.push(close.to_owned());
    }
}
