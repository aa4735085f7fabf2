//! What an operator is given, and what it returns.

use std::ops::Range;

use syn::{Arm, Expr, ExprMatch, Signature, Stmt};

use super::analysis;
use super::mutant::Operator;
use super::scope::{FileContext, Scope};
use super::site::{ProbeKind, StoredValue};
use crate::model::Exclusion;
use crate::syntax::SourceText;

/// A piece of syntax that the visitor offers to the operators and the filters, with its
/// surroundings.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub node: Node<'a>,
    pub source: &'a SourceText<'a>,
    pub file: &'a FileContext<'a>,
    pub scope: &'a Scope,
}

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Function {
        signature: &'a Signature,
        statements: &'a [Stmt],
        /// The bytes between the body's braces, after any inner attributes.
        inside: &'a Range<usize>,
    },
    Statement {
        statement: &'a Stmt,
        /// Whether the statement is the whole body of a function that returns nothing.
        is_whole_body: bool,
    },
    /// A chain of arithmetic or logical operators is offered once, at its outermost operator.
    Expr(&'a Expr, Temporaries),
    Condition(&'a Expr, ConditionKind),
    Arm(&'a Arm, &'a ExprMatch),
    /// An expression whose value is assigned, stored in a field or returned.
    Stored(&'a Expr, &'a StoredValue),
    ClosureBody(&'a Expr),
}

/// When the temporaries of an expression are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Temporaries {
    /// At the expression's own end, as for a condition or a statement.
    EndHere,
    /// Later, so moving the expression into a `match` arm would drop them too early.
    LiveOn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConditionKind {
    If,
    While,
    Guard,
}

/// The mutations of one candidate, and the probe that switches between them.
#[derive(Debug)]
pub(super) struct Proposal {
    pub probe: ProbeKind,
    /// In the order in which the probe numbers them.
    pub mutations: Vec<Mutation>,
}

/// A mutant before it has an id and a name.
#[derive(Debug)]
pub(super) struct Mutation {
    pub operator: Operator,
    pub range: Range<usize>,
    pub replacement: String,
    /// Such as `replace + with -`.
    pub action: String,
    /// The input that tells the mutant from the original, where that can be said.
    pub needs: Option<String>,
    pub exclusion: Option<Exclusion>,
}

impl<'a> Candidate<'a> {
    /// The bytes that a probe of this candidate goes round.
    pub(super) fn range(&self) -> Range<usize> {
        match self.node {
            Node::Function { inside, .. } => inside.clone(),
            Node::Statement { statement, .. } => self.source.range(statement),
            Node::Arm(arm, _) => self.source.range(&arm.pat),
            Node::Expr(expr, _)
            | Node::Condition(expr, _)
            | Node::Stored(expr, _)
            | Node::ClosureBody(expr) => self.source.range(expr),
        }
    }

    /// Whether a [`ProbeKind::Switch`] here would keep the code's meaning.
    pub(super) fn can_switch(&self) -> bool {
        matches!(self.node, Node::Expr(expr, temporaries)
            if temporaries == Temporaries::EndHere || !analysis::has_temporaries(expr))
    }

    pub(super) fn expr(&self) -> Option<&'a Expr> {
        match self.node {
            Node::Expr(expr, _) => Some(expr),
            _ => None,
        }
    }
}

impl Mutation {
    pub(super) fn new(
        operator: Operator,
        range: Range<usize>,
        replacement: &str,
        action: String,
    ) -> Mutation {
        Mutation {
            operator,
            range,
            replacement: replacement.to_owned(),
            action,
            needs: None,
            exclusion: None,
        }
    }

    /// Says what an input must bring about for the mutant to differ from the original.
    pub(super) fn differs_where(mut self, condition: &str) -> Mutation {
        self.needs = Some(format!("an input where {condition}"));
        self
    }

    /// Keeps the mutant out of the instrumented build if `applies`. The highest exclusion wins.
    pub(super) fn excluded_if(mut self, applies: bool, exclusion: Exclusion) -> Mutation {
        self.exclusion = self.exclusion.max(applies.then_some(exclusion));
        self
    }
}
