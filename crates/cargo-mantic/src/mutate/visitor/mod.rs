//! The walk over a file's syntax. It keeps the [`Scope`] up to date and offers each [`Node`] to the
//! operators. It also finds where steps are counted.

mod expressions;
mod items;
mod macros;

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use proc_macro2::Span;
use quote::ToTokens;
use regex::Regex;
use syn::visit::Visit;
use syn::{Attribute, Stmt};

use super::collector::{Collector, FileMutants, FormerId};
use super::conditions::Conditions;
use super::operators::OPERATORS;
use super::proposal::{Candidate, Node, Proposal};
use super::roles::{Role, Roles};
use super::scope::{Evaluation, FileContext, Function, Scope, Skip};
use super::site::{ProbeKind, Step};
use super::skip_comments::{self, SkipComment};
use super::stores::Stores;
use super::{constants, filters, unobserved};
use crate::model::Gap;
use crate::syntax::{Parsed, SourceText, UnparsedItem, attributes};

struct MutantVisitor<'a> {
    file: &'a FileContext<'a>,
    source: &'a SourceText<'a>,
    comments: &'a [SkipComment],
    scope: Scope,
    stores: Stores<'a>,
    roles: Roles,
    /// The syntax that was parsed out of macros. Nodes are known by their addresses, so it must last.
    parsed_macros: Vec<Rc<dyn Any>>,
    collector: Collector,
}

pub(super) fn visit(file: &FileContext<'_>, parsed: &Parsed) -> FileMutants {
    let syntax = &parsed.file;
    let comments = skip_comments::find(&file.source);
    let mut visitor = MutantVisitor {
        file,
        source: &file.source,
        comments: &comments,
        scope: Scope::default(),
        stores: Stores::new(&file.source),
        roles: Roles::default(),
        parsed_macros: Vec::new(),
        collector: Collector::default(),
    };
    visitor.with_attributes(&syntax.attrs, None, |visitor| {
        syntax
            .items
            .iter()
            .for_each(|item| visitor.visit_item(item));
        (parsed.unparsed.iter()).for_each(|item| visitor.note_gap(item));
    });
    let mut collector = visitor.collector;
    constants::add_reads(&mut collector.found, syntax, &file.source);
    for comment in &comments {
        if !collector.used_comments.contains(&comment.line) {
            collector.found.warnings.push(format!(
                "the `mantic: skip` comment at {}:{} skips no mutant; remove it, or put it on a \
                 line of its own above a statement or item",
                file.name, comment.line
            ));
        }
    }
    collector.finish(parsed.tokens.clone(), &file.source)
}

/// A function or the rule of a macro, with what its `statements` say about the mutants in them.
fn analysed(
    name: String,
    range: Range<usize>,
    statements: &[Stmt],
    file: &FileContext<'_>,
) -> Function {
    let own_name = name.rsplit("::").next().unwrap_or_default();
    Function {
        conditions: Rc::new(Conditions::of(statements)),
        unobserved: unobserved::regions(own_name, statements, file).into(),
        name,
        range,
        head: None,
        is_constructor: false,
    }
}

impl MutantVisitor<'_> {
    /// Runs the operators on `node`, and collects what the filters let through.
    fn offer(&mut self, node: Node<'_>) {
        self.offer_as(node, &Role::Other);
    }

    fn offer_as(&mut self, node: Node<'_>, role: &Role) {
        for (propose, former_id) in OPERATORS {
            self.collect(node, role, *former_id, propose);
        }
    }

    /// Adds a site that has no mutants of its own.
    fn add_site(&mut self, node: Node<'_>, probe: ProbeKind) {
        let mutations = Vec::new();
        self.collect(node, &Role::Other, FormerId::None, |_| {
            Some(Proposal::new(probe, mutations))
        });
    }

    fn collect(
        &mut self,
        node: Node<'_>,
        role: &Role,
        former_id: FormerId,
        propose: impl FnOnce(Candidate<'_>) -> Option<Proposal>,
    ) {
        let candidate = Candidate {
            node,
            source: self.source,
            file: self.file,
            scope: &self.scope,
            role,
        };
        if let Some(proposal) = propose(candidate).and_then(|all| filters::apply(candidate, all)) {
            self.collector.add(candidate, proposal, former_id);
        }
    }

    /// Runs `walk`, and then undoes its changes to the scope.
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        walk(self);
        self.scope = outer;
    }

    fn evaluated_at(&mut self, evaluation: Evaluation, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope.evaluation, evaluation);
        walk(self);
        self.scope.evaluation = outer;
    }

    /// Runs `walk` under `attributes`, and under any skip comment above `node`. Test code is not
    /// walked at all.
    fn with_attributes(
        &mut self,
        attributes: &[Attribute],
        node: Option<&dyn ToTokens>,
        walk: impl FnOnce(&mut Self),
    ) {
        let comment = node.and_then(|node| skip_comments::above(self.comments, self.source, node));
        if attributes.is_empty() && comment.is_none() {
            return walk(self);
        }
        let effects = attributes::read(attributes, self.file.cfg);
        if effects.is_test_code {
            return;
        }
        self.scoped(|visitor| {
            visitor.scope.inactive |= effects.inactive;
            for pattern in &effects.excluded_names {
                match Regex::new(pattern) {
                    Ok(pattern) => visitor.scope.excluded_names.push(pattern),
                    Err(_) => visitor.collector.found.warnings.push(format!(
                        "`{pattern}` of #[mutants::exclude_re] in {} is no regular expression",
                        visitor.file.name
                    )),
                }
            }
            if comment.is_some() || effects.skipped {
                let reason = comment.map_or("marked #[mutants::skip]", |comment| &comment.reason);
                visitor.scope.skip = Some(Skip {
                    reason: reason.to_owned(),
                    comment_line: comment.map(|comment| comment.line),
                });
            }
            walk(visitor);
        });
    }

    /// Counts a step at offset `at`. Steps do not depend on which mutants are in a build, so
    /// neither does the verdict on a hang.
    fn add_step(&mut self, at: usize) {
        // In a macro's rule, what was parsed as a block may be a `$body`.
        let is_block = self.scope.repetitions.is_none() || self.source.text[..at].ends_with('{');
        if self.scope.evaluation != Evaluation::CompileTime && is_block && self.counts_steps() {
            let in_const_fn = self.scope.in_const_fn();
            self.collector.found.steps.push(Step { at, in_const_fn });
        }
    }

    /// A step in an unknown macro would have no slot to show that the macro has made text of it.
    fn counts_steps(&self) -> bool {
        !self.scope.inactive && !self.scope.in_unknown_macro
    }

    fn note_logic(&mut self, tokens: impl IntoIterator<Item = Span>) {
        if !self.scope.inactive && !self.scope.is_left_alone && self.scope.skip.is_none() {
            let line = |token: Span| self.source.line(self.source.span(token).start);
            self.collector
                .found
                .logic_lines
                .extend(tokens.into_iter().map(line));
        }
    }

    /// Notes that `item` has no mutants, unless it would have had none to test anyway.
    fn note_gap(&mut self, item: &UnparsedItem) {
        self.with_attributes(&item.attributes, Some(&item.tokens), |visitor| {
            visitor.collector.note_skip_used(&visitor.scope);
            if !visitor.scope.inactive && visitor.scope.skip.is_none() {
                let (source, range) = (visitor.source, visitor.source.range(&item.tokens));
                visitor.collector.found.gaps.push(Gap {
                    file: visitor.file.name.to_owned(),
                    line: Some(source.line(range.start)),
                    end_line: Some(source.line(range.end)),
                    reason: format!("this item cannot be parsed: {}", item.cause),
                });
            }
        });
    }

    fn note_function_lines(&mut self, range: &Range<usize>) {
        if !self.scope.inactive {
            let lines = self.source.line(range.start)..=self.source.line(range.end);
            self.collector.found.functions.push(lines);
        }
    }

    /// Notes that the code here uses `name`, if the compiler may evaluate the code here.
    fn note_const_use(&mut self, name: &dyn ToString) {
        let user = match self.scope.evaluation {
            Evaluation::RunTime => return,
            Evaluation::CompileTime => None,
            Evaluation::ConstFn => self.scope.path.last().cloned(),
        };
        self.collector
            .found
            .const_uses
            .push((user, name.to_string()));
    }
}
