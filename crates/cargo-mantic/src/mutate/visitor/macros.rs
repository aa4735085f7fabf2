//! The walk into macro calls and definitions.

use std::rc::Rc;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::Visit;
use syn::{Expr, ItemMacro, Macro, Pat};

use super::{MutantVisitor, analysed};
use crate::mutate::logic_lines;
use crate::mutate::macros::{self, Kind, MacroCall, MacroDefinition, Part};
use crate::mutate::proposal::Temporaries::LiveOn;
use crate::mutate::proposal::{ConditionKind, Node};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation::{CompileTime, ConstFn, RunTime};
use crate::syntax::{attributes, has_word};

impl MutantVisitor<'_> {
    pub(super) fn walk_macro_call(&mut self, call: &Macro) {
        let name = macros::name_of(call);
        if macros::is_metavariable(&name) {
            return;
        }
        self.note_called(call);
        if self.scope.evaluation != RunTime {
            self.note_const_use(&format!("{name}!"));
            self.note_const_uses(call.tokens.clone());
        }
        let kind = macros::kind(&name);
        if self.file.rules.like_cargo_mutants || matches!(kind, Kind::Diagnostic | Kind::Literal) {
            return;
        }
        let Some(parts) = macros::parts(call).filter(|_| self.scope.evaluation != CompileTime)
        else {
            return self.note_unparsed(call.tokens.clone());
        };
        let parts = Rc::new(parts);
        self.parsed_macros.push(Rc::<Vec<Part>>::clone(&parts));
        if kind == Kind::Unknown {
            self.note_unknown_call(call, false);
        }
        if kind == Kind::Vec {
            let items = parts.iter().filter_map(|part| match part {
                Part::Value(item) => Some(item),
                _ => None,
            });
            self.roles.note_list(Vec::from_iter(items).into_iter());
        }
        self.scoped(|visitor| {
            visitor.scope.is_beyond_first_release = true;
            visitor.scope.in_unknown_macro |= kind == Kind::Unknown;
            parts.iter().for_each(|part| visitor.walk_part(part));
        });
    }

    pub(super) fn walk_item_macro(&mut self, item: &ItemMacro) {
        let (call, rules) = (&item.mac, self.file.rules);
        let can_mutate = !rules.like_cargo_mutants && !self.scope.is_opaque();
        if let Some(name) = item.ident.as_ref().filter(|_| can_mutate) {
            return self.walk_definition(name.to_string(), item);
        }
        self.note_called(call);
        let items = call.parse_body::<syn::File>().ok();
        let Some(items) = items.filter(|_| can_mutate).map(Rc::new) else {
            return self.note_unparsed(call.tokens.clone());
        };
        self.parsed_macros.push(Rc::<syn::File>::clone(&items));
        self.note_unknown_call(call, true);
        (
            self.scope.is_beyond_first_release,
            self.scope.in_unknown_macro,
        ) = (true, true);
        items.items.iter().for_each(|item| self.visit_item(item));
    }

    fn note_unknown_call(&mut self, call: &Macro, makes_items: bool) {
        self.collector.found.macros.calls.push(MacroCall {
            name: macros::name_of(call),
            range: self.source.range(call),
            makes_items,
        });
    }

    fn walk_definition(&mut self, name: String, item: &ItemMacro) {
        let rules = macros::rules_of(item.mac.tokens.clone(), self.source);
        let is_exported = attributes::read(&item.attrs, self.file.cfg).is_exported;
        // What such a macro does is left alone, as it is where the macro is called.
        let is_diagnostic = macros::kind(&name) == Kind::Diagnostic;
        self.scope.path.push(format!("{name}!"));
        self.scope.is_beyond_first_release = true;
        if !self.scope.inactive {
            let definition =
                MacroDefinition::new(name, &item.mac.tokens, &rules, is_exported, self.source);
            self.collector.found.macros.definitions.push(definition);
        }
        for rule in rules.into_iter().filter(|_| !is_diagnostic) {
            let statements = Rc::new(rule.statements);
            self.parsed_macros
                .push(Rc::<Vec<syn::Stmt>>::clone(&statements));
            self.scoped(|visitor| {
                let scope = &mut visitor.scope;
                let name = scope.path.join("::");
                scope.function = Some(analysed(name, rule.range, &statements, visitor.file));
                scope.repetitions = Some(Rc::new(rule.repetitions));
                // An expansion may be in a constant, or in an `unsafe` block.
                (scope.evaluation, scope.is_unsafe) = (ConstFn, true);
                visitor.walk_statements(&statements, false);
                visitor.note_unparsed(rule.unparsed);
            });
        }
    }

    fn walk_part(&mut self, part: &Part) {
        match part {
            Part::Value(expr) => self.walk_expr(expr, LiveOn),
            Part::Data(expr) => {
                if matches!(expr, Expr::Lit(_)) {
                    self.roles.note(expr, Role::Data);
                }
                self.walk_expr(expr, LiveOn);
            }
            Part::Condition(condition) => self.walk_condition(condition, ConditionKind::If),
            Part::Pattern(pattern) => {
                self.offer(Node::Matches(pattern));
                if let Pat::Guard(guarded) = pattern {
                    self.walk_condition(&guarded.guard, ConditionKind::Guard);
                }
            }
            Part::Statements(statements) => self.walk_statements(statements, false),
        }
    }

    /// The calls in a definition count only if the definition is used.
    fn note_called(&mut self, call: &Macro) {
        if !self.scope.inactive && self.scope.repetitions.is_none() {
            let called = &mut self.collector.found.macros.called;
            called.insert(macros::name_of(call));
            called.extend(macros::called_in(call.tokens.clone()));
        }
    }

    fn note_unparsed(&mut self, tokens: TokenStream) {
        if !has_word(&tokens.to_string(), "test") {
            self.note_logic(logic_lines::tokens_in(tokens));
        }
    }

    fn note_const_uses(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.note_const_use(&name),
                TokenTree::Group(group) => self.note_const_uses(group.stream()),
                _ => {}
            }
        }
    }
}
