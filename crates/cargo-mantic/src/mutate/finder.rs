//! The state of a walk over one file: where it is, and what it has found.
//!
//! `items` and `expressions` walk, and `swaps` mutates operators. All add their finds here.

use std::collections::HashMap;
use std::ops::Range;

use quote::ToTokens;
use syn::Attribute;
use syn::visit::Visit;

use super::comments::{self, SkipComment};
use super::mutant::{Mutant, Operator};
use super::site::{Shape, Site, Store};
use super::{Context, Examined};
use crate::digest::digest;
use crate::model::Exclusion;
use crate::syntax::Source;
use crate::syntax::attributes;

const ID_LENGTH: usize = 12;

pub(super) struct Finder<'a> {
    pub source: &'a Source<'a>,
    pub context: Context<'a>,
    pub scope: Scope,
    pub found: Examined,
    comments: Vec<SkipComment>,
    /// The expressions ahead whose values are stored.
    pub stores: HashMap<*const syn::Expr, Store>,
    /// For each item's path, the number of places that have been mutated in it. Those of `perturb`
    /// are counted apart, so that it changes no other mutant's id.
    places: HashMap<(String, bool), usize>,
}

/// What the enclosing code means for the mutants in it.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// The enclosing modules, types and functions.
    pub path: Vec<String>,
    /// The enclosing inline modules.
    pub modules: Vec<String>,
    pub function: Option<Function>,
    /// The enclosing `const` or `static`.
    pub constant: Option<String>,
    pub evaluation: Evaluation,
    pub in_unsafe: bool,
    pub in_default_impl: bool,
    pub inactive: bool,
    /// No mutants are made here, but loops still count their steps.
    pub left_alone: bool,
    /// The site that takes every mutant in here, if there is one.
    pub anchor: Option<usize>,
    skip: Option<Skip>,
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Evaluation {
    #[default]
    CompileTime,
    ConstFn,
    RunTime,
}

#[derive(Clone, Copy, Debug)]
enum Skip {
    Attribute,
    Comment(usize),
}

/// A mutant before it has a name and a place in the list.
#[derive(Debug)]
pub(super) struct Proposal {
    pub operator: Operator,
    pub range: Range<usize>,
    pub replacement: String,
    /// Such as `replace + with -`.
    pub action: String,
    pub needs: Option<String>,
    pub exclusion: Option<Exclusion>,
}

impl Proposal {
    pub(super) fn new(
        operator: Operator,
        range: Range<usize>,
        replacement: &str,
        action: String,
    ) -> Proposal {
        Proposal {
            operator,
            range,
            replacement: replacement.to_owned(),
            action,
            needs: None,
            exclusion: None,
        }
    }
}

impl<'a> Finder<'a> {
    pub(super) fn new(source: &'a Source<'a>, context: Context<'a>) -> Finder<'a> {
        Finder {
            source,
            context,
            scope: Scope::default(),
            found: Examined::default(),
            comments: comments::find(source),
            stores: HashMap::new(),
            places: HashMap::new(),
        }
    }

    pub(super) fn find(mut self, file: &syn::File) -> Examined {
        self.under(&file.attrs, None, |finder| {
            for item in &file.items {
                finder.visit_item(item);
            }
        });
        for comment in self.comments.iter().filter(|comment| !comment.used) {
            self.found.warnings.push(format!(
                "the `mantic: skip` comment at {}:{} skips no mutant; remove it, or put it on a \
                 line of its own above a statement or item",
                self.context.file, comment.line
            ));
        }
        self.found
    }

    /// Runs `walk`, and then undoes its changes to the scope.
    pub(super) fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        walk(self);
        self.scope = outer;
    }

    /// Runs `walk` under `attributes`, and under any skip comment that stands above `node`.
    pub(super) fn under(
        &mut self,
        attributes: &[Attribute],
        node: Option<&dyn ToTokens>,
        walk: impl FnOnce(&mut Self),
    ) {
        let comment = node.and_then(|node| self.comment_above(node));
        if attributes.is_empty() && comment.is_none() {
            return walk(self);
        }
        let marks = attributes::read(attributes, self.context.cfg);
        if marks.judges {
            return;
        }
        self.scoped(|finder| {
            let scope = &mut finder.scope;
            scope.inactive |= marks.inactive;
            let skip = comment.map(Skip::Comment);
            scope.skip = skip
                .or(marks.skipped.then_some(Skip::Attribute))
                .or(scope.skip);
            walk(finder);
        });
    }

    fn comment_above(&self, node: &dyn ToTokens) -> Option<usize> {
        if self.comments.is_empty() {
            return None;
        }
        let head = self.source.whole_range(node).start..=self.source.range(node).start;
        self.comments
            .iter()
            .position(|comment| comment.is_above(&head))
    }

    /// Why the code here is skipped, if it is.
    pub(super) fn take_skip_reason(&mut self) -> Option<String> {
        match self.scope.skip? {
            Skip::Attribute => Some("marked #[mutants::skip]".to_owned()),
            Skip::Comment(index) => {
                self.comments[index].used = true;
                Some(self.comments[index].reason.clone())
            }
        }
    }

    /// Adds a site with its mutants. `can_switch` is as in [`Site`].
    pub(super) fn add_site(
        &mut self,
        range: Range<usize>,
        shape: Shape,
        can_switch: bool,
        proposals: Vec<Proposal>,
    ) {
        if self.scope.left_alone {
            return;
        }
        let first = self.found.mutants.len();
        let unprobeable =
            matches!(shape, Shape::Switch) && !can_switch && self.scope.anchor.is_none();
        let mut place: Option<Range<usize>> = None;
        for mut proposal in proposals {
            if place.replace(proposal.range.clone()) != Some(proposal.range.clone()) {
                let counter = (self.item_path(), proposal.operator == Operator::Perturb);
                *self.places.entry(counter).or_default() += 1;
            }
            if unprobeable {
                proposal.exclusion = proposal.exclusion.max(Some(Exclusion::NoProbe));
            }
            self.add_mutant(proposal);
        }
        let end = self.found.mutants.len();
        if let Some(anchor) = self.scope.anchor {
            self.found.sites[anchor].mutants.end = end;
            return;
        }
        let function = self
            .scope
            .function
            .as_ref()
            .map_or(&range, |f| &f.range)
            .clone();
        self.found.sites.push(Site {
            range,
            shape,
            mutants: first..end,
            in_const_fn: self.scope.evaluation == Evaluation::ConstFn,
            can_switch,
            function,
        });
    }

    fn add_mutant(&mut self, proposal: Proposal) {
        let Context { package, file, .. } = self.context;
        let item = self.item_path();
        let is_perturbing = proposal.operator == Operator::Perturb;
        let place = self.places[&(item.clone(), is_perturbing)].to_string();
        let id = match is_perturbing {
            true => digest(&[package, file, &item, &place, "perturb", &proposal.action]),
            false => digest(&[package, file, &item, &place, &proposal.replacement]),
        };
        let function = self.scope.function.as_ref().map(|f| f.name.clone());
        let description = match &function {
            Some(function) if proposal.operator != Operator::Body => {
                format!("{} in {function}", proposal.action)
            }
            _ => proposal.action,
        };
        let compile_time = self.scope.evaluation == Evaluation::CompileTime;
        let exclusion = (proposal.exclusion)
            .max(compile_time.then_some(Exclusion::CompileTime))
            .max(self.take_skip_reason().map(Exclusion::Suppressed));
        if self.scope.inactive {
            self.found.inactive.push(self.found.mutants.len());
        }
        self.found.mutants.push(Mutant {
            id: id[..ID_LENGTH].to_owned(),
            package: package.to_owned(),
            file: file.to_owned(),
            start: self.source.position(proposal.range.start),
            end: self.source.position(proposal.range.end),
            range: proposal.range,
            replacement: proposal.replacement,
            function,
            in_const_fn: self.scope.evaluation == Evaluation::ConstFn,
            operator: proposal.operator,
            description,
            needs: proposal.needs,
            exclusion,
        });
    }

    fn item_path(&self) -> String {
        let names: Vec<&str> = (self.scope.path.iter())
            .chain(&self.scope.constant)
            .map(String::as_str)
            .collect();
        names.join("::")
    }

    /// Notes that the code here uses `name`, if the compiler may run the code here.
    pub(super) fn note_use(&mut self, name: &syn::Ident) {
        let user = match self.scope.evaluation {
            Evaluation::RunTime => return,
            Evaluation::CompileTime => None,
            Evaluation::ConstFn => self.scope.path.last().cloned(),
        };
        self.found.const_uses.push((user, name.to_string()));
    }
}
