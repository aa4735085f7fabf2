//! The walk over items, which names the functions and gives them their entry probes.

use mantic_runtime::table::FUNCTION_BUCKETS;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Block, Expr, ImplItem, Item, ReturnType, Safety, Signature, StaticMutability, Stmt,
    TraitItem,
};

use super::{MutantVisitor, analysed};
use crate::digest;
use crate::mutate::analysis;
use crate::mutate::collector::SkippedModule;
use crate::mutate::mutant::FunctionHead;
use crate::mutate::proposal::{Node, Temporaries};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation::{CompileTime, ConstFn, RunTime};
use crate::mutate::scope::Function;
use crate::mutate::site::EntryProbe;
use crate::syntax::{attributes, pretty};

impl<'ast> Visit<'ast> for MutantVisitor<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        self.with_attributes(attributes::of_item(item), Some(item), |visitor| {
            visitor.scoped(|visitor| {
                visitor.scope.evaluation = CompileTime;
                visitor.scope.is_unsafe = false;
                visitor.scope.in_default_impl = false;
                visitor.walk_item(item);
            });
        });
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        match item {
            ImplItem::Fn(method) => self.with_attributes(&method.attrs, Some(item), |visitor| {
                visitor.walk_method(item, &method.attrs, &method.sig, &method.block);
            }),
            ImplItem::Const(constant) => {
                self.with_attributes(&constant.attrs, Some(item), |visitor| {
                    // A trait's constant may be read by code that is not the project's.
                    if !visitor
                        .scope
                        .path
                        .last()
                        .is_some_and(|owner| owner.starts_with("<impl"))
                    {
                        let role = Role::Constant(constant.ident.to_string());
                        visitor.roles.note(&constant.expr, role);
                    }
                    visitor.walk_constant(&constant.ident, &constant.ty, Some(&constant.expr));
                })
            }
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &'ast TraitItem) {
        match item {
            TraitItem::Fn(method) => self.with_attributes(&method.attrs, Some(item), |visitor| {
                if let Some(body) = &method.default {
                    visitor.walk_method(item, &method.attrs, &method.sig, body);
                }
            }),
            TraitItem::Const(constant) => {
                self.with_attributes(&constant.attrs, Some(item), |visitor| {
                    let value = constant.default.as_ref().map(|(_, value)| value);
                    visitor.walk_constant(&constant.ident, &constant.ty, value);
                })
            }
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        self.with_attributes(&field.attrs, Some(field), |visitor| {
            visit::visit_field(visitor, field)
        });
    }

    fn visit_variant(&mut self, variant: &'ast syn::Variant) {
        self.with_attributes(&variant.attrs, Some(variant), |visitor| {
            visit::visit_variant(visitor, variant)
        });
    }

    fn visit_type(&mut self, written: &'ast syn::Type) {
        if let syn::Type::Array(_) = written {
            self.evaluated_at(CompileTime, |visitor| visit::visit_type(visitor, written));
        } else {
            visit::visit_type(self, written);
        }
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.evaluated_at(CompileTime, |visitor| {
            visit::visit_generic_argument(visitor, argument)
        });
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.walk_statements(&block.stmts, false);
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.walk_expr(expr, Temporaries::LiveOn);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.walk_macro_call(call);
    }

    // A contract's clauses are in attributes, and must never be mutated.
    fn visit_attribute(&mut self, _: &'ast Attribute) {}

    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }
}

impl MutantVisitor<'_> {
    fn walk_item(&mut self, item: &Item) {
        match item {
            Item::Fn(function) => {
                self.walk_function(item, &function.attrs, &function.sig, &function.block, false)
            }
            Item::Const(constant) => {
                (self.roles).note(&constant.expr, Role::Constant(constant.ident.to_string()));
                self.walk_constant(&constant.ident, &constant.ty, Some(&constant.expr))
            }
            Item::Static(variable) => {
                // Other code can change a `static mut`, and can know an exported one by another name.
                if matches!(variable.mutability, StaticMutability::None)
                    && variable.attrs.iter().all(|it| it.path().is_ident("doc"))
                {
                    (self.roles).note(&variable.expr, Role::Constant(variable.ident.to_string()));
                }
                self.walk_constant(&variable.ident, &variable.ty, Some(&variable.expr))
            }
            Item::Mod(module) => self.walk_module(module),
            Item::Trait(definition) => {
                self.scope.path.push(definition.ident.to_string());
                visit::visit_item_trait(self, definition);
            }
            Item::Impl(block) => {
                let owner = pretty(&block.self_ty);
                let implemented = block.trait_.as_ref().map(|(name, _)| name);
                self.scope.path.push(match implemented {
                    Some(name) => format!("<impl {} for {owner}>", pretty(name)),
                    None => owner,
                });
                let last = implemented.and_then(|name| name.segments.last());
                self.scope.in_default_impl = last.is_some_and(|name| name.ident == "Default");
                visit::visit_item_impl(self, block);
            }
            Item::Macro(item) => self.walk_item_macro(item),
            _ => visit::visit_item(self, item),
        }
    }

    fn walk_module(&mut self, module: &syn::ItemMod) {
        let name = syn::ext::IdentExt::unraw(&module.ident).to_string();
        let given_path = attributes::read(&module.attrs, self.file.cfg).path;
        self.scope.path.push(name.clone());
        self.scope.modules.push(given_path.unwrap_or(name));
        if let Some((_, items)) = &module.content {
            for item in items {
                self.visit_item(item);
            }
        } else if let Some(skip) = &self.scope.skip {
            self.collector.note_skip_used(&self.scope);
            if !self.scope.inactive {
                self.collector.found.skipped_modules.push(SkippedModule {
                    path: self.scope.modules.join("/"),
                    reason: skip.reason.clone(),
                });
            }
        }
    }

    fn walk_constant(&mut self, name: &syn::Ident, written: &syn::Type, value: Option<&Expr>) {
        self.scoped(|visitor| {
            visitor.scope.evaluation = CompileTime;
            visitor.scope.constant = Some(name.to_string());
            visitor.visit_type(written);
            value
                .into_iter()
                .for_each(|value| visitor.visit_expr(value));
        });
    }

    fn walk_method(
        &mut self,
        item: &dyn ToTokens,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
    ) {
        let is_constructor = signature.ident == "new" || self.scope.in_default_impl;
        self.scoped(|visitor| {
            visitor.walk_function(item, attributes, signature, body, is_constructor)
        });
    }

    /// Leaves the scope inside the function.
    fn walk_function(
        &mut self,
        item: &dyn ToTokens,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
        is_constructor: bool,
    ) {
        let braces = self.source.span(body.brace_token.span.join());
        let range = self.source.span(signature.ident.span()).start..braces.end;
        self.note_function_lines(&range);
        let head = self.file.rules.like_cargo_mutants.then(|| {
            let first_attribute = attributes
                .first()
                .map(|it| self.source.span(it.pound_token.span));
            let start = self.source.range(item).start;
            FunctionHead {
                return_type: pretty(&signature.output),
                start: (self.source)
                    .position(first_attribute.map_or(start, |it| it.start.min(start))),
                end: self.source.position(braces.end),
            }
        });
        let scope = &mut self.scope;
        scope.path.push(signature.ident.to_string());
        let name = scope.path.join("::");
        let bucket = (digest::number(&[self.file.name, &name]) % FUNCTION_BUCKETS as u64) as u16;
        let outer = scope.function.replace(Function {
            head,
            is_constructor,
            ..analysed(name, range, &body.stmts, self.file)
        });
        scope.constant = None;
        scope.is_unsafe = matches!(signature.safety, Safety::Unsafe(_));
        scope.is_beyond_first_release |= scope.is_unsafe;
        scope.is_left_alone |=
            (is_constructor || scope.is_unsafe) && self.file.rules.like_cargo_mutants;
        self.visit_signature(signature);
        self.scope.evaluation = signature.constness.map_or(RunTime, |_| ConstFn);

        let inside = &self.source.inside(attributes, body);
        // An entry probe must see every use. The compiler may run a `const fn` without it, and a
        // nested function is covered by the probe of the outer one.
        if outer.is_some()
            || self.scope.is_opaque()
            || self.scope.in_const_fn()
            || analysis::has_items_for_others(body)
        {
            self.add_step(inside.start);
        } else if !self.scope.inactive {
            let start = inside.start;
            self.collector.found.bodies.push(EntryProbe {
                braces,
                start,
                bucket,
            });
        }
        let statements = &body.stmts;
        self.offer(Node::Function {
            signature,
            statements,
            inside,
        });
        let returns_nothing = matches!(signature.output, ReturnType::Default);
        if !returns_nothing {
            self.stores.note_result(body);
        }
        if let [Stmt::Expr(only, None)] = &statements[..]
            && !is_constructor
        {
            self.roles.note(only, Role::Body);
        }
        self.walk_statements(statements, returns_nothing);
    }
}
