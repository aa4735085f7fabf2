//! Puts the mutant of a constant into the one build, by a probe at each place that reads it.
//!
//! That is the same as editing the constant only if no other code uses it, tests included. So each
//! mention of its name must be accounted for. The audit does so for the other files.

use std::collections::HashMap;
use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Macro, Pat, Signature, Type, UseName, Visibility};

use super::collector::FileMutants;
use super::site::{ProbeKind, Site};
use super::{analysis, macros};
use crate::model::Exclusion;
use crate::syntax::{SourceText, places_of_word};

/// The uses of one name that a probe can serve.
#[derive(Default)]
struct Uses {
    /// As (the path, the enclosing function).
    reads: Vec<(Range<usize>, Range<usize>)>,
    imports: usize,
}

struct Search<'a> {
    source: &'a SourceText<'a>,
    uses: HashMap<String, Uses>,
    /// The body of the enclosing function, if the code here runs at run time.
    function: Option<Range<usize>>,
}

/// How often `text` has the word `name`, other than at the start of a quotation in backticks.
pub(crate) fn mentions(text: &str, name: &str) -> usize {
    let places = places_of_word(text, name);
    places.filter(|&at| !text[..at].ends_with('`')).count()
}

pub(super) fn add_reads(found: &mut FileMutants, syntax: &syn::File, source: &SourceText<'_>) {
    let constant = |site: &Site| match &site.probe {
        ProbeKind::Constant(name) => Some((name.clone(), site.mutants.start)),
        _ => None,
    };
    let constants: Vec<(String, usize)> = found.sites.iter().filter_map(constant).collect();
    if constants.is_empty() {
        return;
    }
    let names = constants
        .iter()
        .map(|(name, _)| (name.clone(), Uses::default()));
    let mut search = Search {
        source,
        uses: names.collect(),
        function: None,
    };
    search.visit_file(syntax);
    let end = found.mutants.len();
    for (name, index) in constants {
        let Uses { reads, imports } = &search.uses[&name];
        if reads.is_empty() || mentions(source.text, &name) != 1 + reads.len() + imports {
            continue;
        }
        let mutant = &mut found.mutants[index];
        mutant.exclusion.take_if(|it| *it == Exclusion::CompileTime);
        mutant.constant = Some(name);
        found
            .sites
            .extend(reads.iter().cloned().map(|(range, function)| Site {
                range,
                function,
                probe: ProbeKind::Read(index),
                mutants: end..end,
                in_const_fn: false,
                can_switch: false,
            }));
    }
}

impl Search<'_> {
    fn visit_function(&mut self, signature: &Signature, body: &Block) {
        let braces = self.source.span(body.brace_token.span.join());
        let function = signature.constness.is_none().then_some(braces);
        let outer = std::mem::replace(&mut self.function, function);
        self.visit_block(body);
        self.function = outer;
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let outer = self.function.take();
        match item {
            syn::Item::Fn(function) => self.visit_function(&function.sig, &function.block),
            syn::Item::Use(import) if !matches!(import.vis, Visibility::Inherited) => {}
            _ => visit::visit_item(self, item),
        }
        self.function = outer;
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.visit_function(&method.sig, &method.block);
    }

    fn visit_use_name(&mut self, name: &UseName) {
        if let Some(uses) = self.uses.get_mut(&name.ident.to_string()) {
            uses.imports += 1;
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() => {
                let mut names = path
                    .path
                    .segments
                    .iter()
                    .rev()
                    .map(|it| it.ident.to_string());
                if let Some(uses) = names.next().and_then(|name| self.uses.get_mut(&name))
                    && names.all(|name| ["Self", "self", "super"].contains(&&*name))
                    && let Some(function) = &self.function
                {
                    uses.reads.push((self.source.range(expr), function.clone()));
                }
            }
            // A probe would stop the constant from being promoted to `'static`.
            Expr::Reference(borrow) if analysis::is_constant(&borrow.expr) => {}
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        if macros::only_reads_arguments(call) {
            let arguments = macros::expressions(call).unwrap_or_default();
            arguments.iter().for_each(|it| self.visit_expr(it));
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr(&guarded.guard);
        }
    }

    fn visit_type(&mut self, _: &Type) {}

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &Attribute) {}
}
