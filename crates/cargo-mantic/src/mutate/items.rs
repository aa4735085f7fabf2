//! The walk over items, which names functions and replaces their bodies.

use std::ops::Range;

use mantic_runtime::table::REGIONS;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ImplItem, Item, ReturnType, Signature, TraitItem};

use super::finder::{Evaluation, Finder, Function, Proposal};
use super::mutant::Operator;
use super::site::{Body, Shape};
use super::{SkippedModule, analysis, returns};
use crate::digest;
use crate::model::Exclusion;
use crate::syntax::attributes;
use crate::syntax::pretty;

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        self.under(attributes::of_item(item), Some(item), |finder| {
            finder.scoped(|finder| {
                finder.scope.evaluation = Evaluation::CompileTime;
                finder.scope.in_unsafe = false;
                finder.scope.in_default_impl = false;
                finder.walk_item(item);
            });
        });
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        match item {
            ImplItem::Fn(method) => self.under(&method.attrs, Some(item), |finder| {
                // A constructor usually has no other value to return.
                let constructs = method.sig.ident == "new" || finder.scope.in_default_impl;
                finder.walk_function(&method.attrs, &method.sig, &method.block, !constructs);
            }),
            ImplItem::Const(constant) => self.under(&constant.attrs, Some(item), |finder| {
                finder.walk_constant(&constant.ident, &constant.ty, Some(&constant.expr));
            }),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &'ast TraitItem) {
        match item {
            TraitItem::Fn(method) => self.under(&method.attrs, Some(item), |finder| {
                if let Some(body) = &method.default {
                    finder.walk_function(
                        &method.attrs,
                        &method.sig,
                        body,
                        method.sig.ident != "new",
                    );
                }
            }),
            TraitItem::Const(constant) => self.under(&constant.attrs, Some(item), |finder| {
                let value = constant.default.as_ref().map(|(_, value)| value);
                finder.walk_constant(&constant.ident, &constant.ty, value);
            }),
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        self.under(&field.attrs, Some(field), |finder| {
            visit::visit_field(finder, field)
        });
    }

    fn visit_variant(&mut self, variant: &'ast syn::Variant) {
        self.under(&variant.attrs, Some(variant), |finder| {
            visit::visit_variant(finder, variant)
        });
    }

    fn visit_type(&mut self, written: &'ast syn::Type) {
        if let syn::Type::Array(_) = written {
            self.at_compile_time(|finder| visit::visit_type(finder, written));
        } else {
            visit::visit_type(self, written);
        }
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.at_compile_time(|finder| visit::visit_generic_argument(finder, argument));
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.walk_block(block, false);
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.walk_expr(expr, false);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        if self.scope.evaluation != Evaluation::RunTime {
            self.note_uses(call.tokens.clone());
        }
    }

    // A contract's clauses are in attributes, and must never be mutated.
    fn visit_attribute(&mut self, _: &'ast Attribute) {}

    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }
}

impl Finder<'_> {
    fn walk_item(&mut self, item: &Item) {
        match item {
            Item::Fn(function) => {
                self.walk_function(&function.attrs, &function.sig, &function.block, true)
            }
            Item::Const(constant) => {
                self.walk_constant(&constant.ident, &constant.ty, Some(&constant.expr))
            }
            Item::Static(variable) => {
                self.walk_constant(&variable.ident, &variable.ty, Some(&variable.expr))
            }
            Item::Mod(module) => self.walk_module(module),
            Item::Trait(definition) => {
                self.scope.path.push(definition.ident.to_string());
                visit::visit_item_trait(self, definition);
            }
            Item::Impl(block) => {
                let owner = pretty(&block.self_ty);
                self.scope.path.push(match &block.trait_ {
                    Some((_, name, _)) => format!("<impl {} for {owner}>", pretty(name)),
                    None => owner,
                });
                let implemented = block
                    .trait_
                    .as_ref()
                    .and_then(|(_, name, _)| name.segments.last());
                self.scope.in_default_impl =
                    implemented.is_some_and(|name| name.ident == "Default");
                visit::visit_item_impl(self, block);
            }
            // What a macro's definition or an item macro does with a name cannot be known.
            Item::Macro(_) => {}
            _ => visit::visit_item(self, item),
        }
    }

    fn walk_module(&mut self, module: &syn::ItemMod) {
        let name = syn::ext::IdentExt::unraw(&module.ident).to_string();
        let given_path = attributes::read(&module.attrs, self.context.cfg).path;
        self.scope.path.push(name.clone());
        self.scope.modules.push(given_path.unwrap_or(name));
        if let Some((_, items)) = &module.content {
            for item in items {
                self.visit_item(item);
            }
        } else if let Some(reason) = self.take_skip_reason()
            && !self.scope.inactive
        {
            let path = self.scope.modules.join("/");
            self.found
                .skipped_modules
                .push(SkippedModule { path, reason });
        }
    }

    fn walk_constant(&mut self, name: &syn::Ident, written: &syn::Type, value: Option<&Expr>) {
        self.at_compile_time(|finder| {
            finder.scope.constant = Some(name.to_string());
            finder.visit_type(written);
            if let Some(value) = value {
                finder.visit_expr(value);
            }
        });
    }

    fn walk_function(
        &mut self,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
        replace_body: bool,
    ) {
        self.scoped(|finder| {
            let start = finder.source.span(signature.ident.span()).start;
            let range = start..finder.source.span(body.brace_token.span.close()).end;
            finder.note_function_lines(&range);
            let scope = &mut finder.scope;
            scope.path.push(signature.ident.to_string());
            let name = scope.path.join("::");
            let is_outermost = scope.function.is_none();
            scope.function = Some(Function { name, range });
            scope.constant = None;
            // Its callers' promises may be all that stands between a mutant and the user's data.
            scope.left_alone |= signature.unsafety.is_some();
            finder.visit_signature(signature);
            finder.scope.evaluation = match signature.constness {
                Some(_) => Evaluation::ConstFn,
                None => Evaluation::RunTime,
            };
            // The compiler may run a `const fn`, and a function in a function is reached only through it.
            if is_outermost
                && signature.constness.is_none()
                && !analysis::has_items_for_others(body)
            {
                finder.note_body(attributes, body);
            } else {
                finder.count_step(attributes, body);
            }
            let replaced = replace_body && finder.propose_bodies(attributes, signature, body);
            if matches!(signature.output, ReturnType::Type(..)) {
                finder.note_result(body);
            }
            finder.walk_block(
                body,
                replaced && matches!(signature.output, ReturnType::Default),
            );
        });
    }

    fn note_body(&mut self, attributes: &[Attribute], body: &Block) {
        if self.scope.inactive {
            return;
        }
        let hash = digest::number(&[self.context.file, &self.scope.path.join("::")]);
        self.found.bodies.push(Body {
            braces: self.source.span(body.brace_token.span.join()),
            start: self.source.block_start(attributes, body),
            region: (hash % REGIONS as u64) as u16,
        });
    }

    pub(super) fn note_function_lines(&mut self, range: &Range<usize>) {
        if !self.scope.inactive {
            let lines = self.source.line(range.start)..=self.source.line(range.end);
            self.found.functions.push(lines);
        }
    }

    /// Returns whether the body has a mutant.
    fn propose_bodies(
        &mut self,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
    ) -> bool {
        let (Some(first), Some(last)) = (body.stmts.first(), body.stmts.last()) else {
            return false;
        };
        let statements = self.source.whole_range(first).start..self.source.whole_range(last).end;
        let name = self.scope.path.join("::");
        let (subject, returns_iterator) = match &signature.output {
            ReturnType::Default => (name, false),
            ReturnType::Type(_, returned) => {
                let subject = format!("{name} {}", pretty(&signature.output));
                (subject, returns::iterator_item(returned).is_some())
            }
        };
        // An iterator's mutants need its result wrapped, and only the last expression is.
        let no_probe =
            returns_iterator && (signature.constness.is_some() || analysis::returns_early(body));
        let original: String = self.source.text[statements.clone()]
            .split_whitespace()
            .collect();
        let mut proposals: Vec<Proposal> = Vec::new();
        for value in returns::replacements(&signature.output, &self.context.rules.error_values) {
            let is_original = value.split_whitespace().collect::<String>() == original;
            if is_original || proposals.iter().any(|earlier| earlier.replacement == value) {
                continue;
            }
            let action = format!("replace {subject} with {value}");
            // Such as an iterator in a `Result`, which must have one type on every path.
            let is_another_type = !returns_iterator && value.contains("::std::iter::");
            proposals.push(Proposal {
                exclusion: (no_probe || is_another_type).then_some(Exclusion::NoProbe),
                ..Proposal::new(Operator::Body, statements.clone(), &value, action)
            });
        }
        let has_mutants = !proposals.is_empty();
        let end = self.source.span(body.brace_token.span.close()).start;
        let inside = self.source.block_start(attributes, body)..end;
        self.add_site(inside, Shape::Body { returns_iterator }, false, proposals);
        has_mutants
    }

    pub(super) fn at_compile_time(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope.evaluation, Evaluation::CompileTime);
        let constant = self.scope.constant.clone();
        walk(self);
        self.scope.evaluation = outer;
        self.scope.constant = constant;
    }

    fn note_uses(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.note_use(&name),
                TokenTree::Group(group) => self.note_uses(group.stream()),
                _ => {}
            }
        }
    }
}
