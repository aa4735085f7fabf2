//! The walk over a file's syntax. It keeps the [`Scope`] up to date and offers each [`Node`] to the
//! operators. It also finds where steps are counted.

mod expressions;
mod items;

use std::ops::Range;

use quote::ToTokens;
use regex::Regex;
use syn::Attribute;
use syn::visit::Visit;

use super::collector::{Collector, FileMutants, FormerId};
use super::filters;
use super::operators::OPERATORS;
use super::proposal::{Candidate, Node, Proposal};
use super::scope::{Evaluation, FileContext, Scope, Skip};
use super::site::{ProbeKind, Step};
use super::skip_comments::{self, SkipComment};
use super::stores::Stores;
use crate::model::Gap;
use crate::syntax::{Parsed, SourceText, UnparsedItem, attributes};

struct MutantVisitor<'a> {
    file: &'a FileContext<'a>,
    source: &'a SourceText<'a>,
    comments: &'a [SkipComment],
    scope: Scope,
    stores: Stores<'a>,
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

impl MutantVisitor<'_> {
    /// Runs the operators on `node`, and collects what the filters let through.
    fn offer(&mut self, node: Node<'_>) {
        for (propose, former_id) in OPERATORS {
            self.collect(node, *former_id, propose);
        }
    }

    /// Adds a site that has no mutants of its own.
    fn add_site(&mut self, node: Node<'_>, probe: ProbeKind) {
        let mutations = Vec::new();
        self.collect(node, FormerId::None, |_| {
            Some(Proposal { probe, mutations })
        });
    }

    fn collect(
        &mut self,
        node: Node<'_>,
        former_id: FormerId,
        propose: impl FnOnce(Candidate<'_>) -> Option<Proposal>,
    ) {
        let candidate = Candidate {
            node,
            source: self.source,
            file: self.file,
            scope: &self.scope,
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
        if self.scope.evaluation != Evaluation::CompileTime && !self.scope.inactive {
            let in_const_fn = self.scope.in_const_fn();
            self.collector.found.steps.push(Step { at, in_const_fn });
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
    fn note_const_use(&mut self, name: &syn::Ident) {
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
