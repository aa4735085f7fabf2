//! What an operator is given, and what it returns.

use std::ops::Range;

use syn::{Arm, Expr, ExprMatch, ExprMethodCall, Pat, Signature, Stmt};

use super::analysis;
use super::conditions::Conditions;
use super::mutant::Operator;
use super::roles::Role;
use super::scope::{FileContext, Scope};
use super::site::{ProbeKind, StoredValue};
use crate::model::{Equivalence, Exclusion};
use crate::syntax::SourceText;

/// A piece of syntax that the visitor offers to the operators and the filters, with its
/// surroundings.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub node: Node<'a>,
    pub source: &'a SourceText<'a>,
    pub file: &'a FileContext<'a>,
    pub scope: &'a Scope,
    pub role: &'a Role,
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
    /// The pattern of a `matches!`, with any guard.
    Matches(&'a Pat),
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
    /// The bytes that the probe goes round, if they are only a part of the candidate.
    pub part: Option<Range<usize>>,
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
    pub equivalence: Option<Equivalence>,
}

impl Proposal {
    pub(super) fn new(probe: ProbeKind, mutations: Vec<Mutation>) -> Proposal {
        Proposal {
            probe,
            mutations,
            part: None,
        }
    }

    /// For a probe that goes round the very bytes which its one mutation replaces.
    pub(super) fn round(probe: ProbeKind, mutation: Mutation) -> Proposal {
        Proposal {
            part: Some(mutation.range.clone()),
            ..Proposal::new(probe, vec![mutation])
        }
    }
}

impl<'a> Candidate<'a> {
    /// The bytes that a probe of this candidate goes round.
    pub(super) fn range(&self) -> Range<usize> {
        match self.node {
            Node::Function { inside, .. } => inside.clone(),
            Node::Statement { statement, .. } => self.source.range(statement),
            Node::Arm(arm, _) => self.source.range(&arm.pat),
            Node::Matches(pattern) => self.source.range(pattern),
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

    pub(super) fn method_call(&self) -> Option<&'a ExprMethodCall> {
        match self.expr()? {
            Expr::MethodCall(call) if call.turbofish.is_none() => Some(call),
            _ => None,
        }
    }

    /// What the conditions on the way here say about the code.
    pub(super) fn conditions(&self) -> Option<&'a Conditions> {
        Some(&self.scope.function.as_ref()?.conditions)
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
            equivalence: None,
        }
    }

    /// Says what an input must bring about for the mutant to differ from the original.
    pub(super) fn differs_where(mut self, condition: &str) -> Mutation {
        self.needs = Some(format!("an input where {condition}"));
        self
    }

    pub(super) fn equivalent_if(mut self, applies: bool, equivalence: Equivalence) -> Mutation {
        self.equivalence = self.equivalence.or(applies.then_some(equivalence));
        self
    }

    /// Keeps the mutant out of the instrumented build if `applies`. The highest exclusion wins.
    pub(super) fn excluded_if(mut self, applies: bool, exclusion: Exclusion) -> Mutation {
        self.exclusion = self.exclusion.max(applies.then_some(exclusion));
        self
    }
}
