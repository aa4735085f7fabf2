//! The walk over statements and expressions, which finds the places to mutate.
//!
//! An expression is *whole* if its temporaries are dropped at its end anyway, as a condition's
//! or a statement's are. Only then may it be moved into a `match` arm whatever it holds.

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Pat, Stmt};

use super::analysis;
use super::finder::{Evaluation, Finder, Proposal};
use super::mutant::Operator;
use super::operators::{self, Kind};
use super::site::{Shape, Step};
use crate::model::Exclusion;
use crate::syntax::attributes;
use crate::syntax::pretty;

impl Finder<'_> {
    /// `emptied` says that a mutant already deletes the whole block.
    pub(super) fn walk_block(&mut self, block: &Block, emptied: bool) {
        let deletable = !(emptied && block.stmts.len() == 1);
        for statement in &block.stmts {
            match statement {
                Stmt::Item(item) => self.visit_item(item),
                Stmt::Macro(call) => self.visit_macro(&call.mac),
                Stmt::Local(local) => self.under(&local.attrs, Some(statement), |finder| {
                    finder.visit_pat(&local.pat);
                    finder.note_local(local);
                    if let Some(init) = &local.init {
                        finder.walk_expr(&init.expr, true);
                        if let Some((_, otherwise)) = &init.diverge {
                            finder.visit_expr(otherwise);
                        }
                    }
                }),
                Stmt::Expr(expr, semicolon) => {
                    self.under(attributes::of_statement(expr), Some(statement), |finder| {
                        if deletable && semicolon.is_some() && is_action(expr) {
                            finder.propose_deletion(statement, expr);
                        }
                        finder.walk_expr(expr, true);
                    });
                }
            }
        }
    }

    pub(super) fn walk_expr(&mut self, expr: &Expr, whole: bool) {
        self.under(attributes::of_expr(expr), None, |finder| {
            finder.consider_store(expr);
            if finder.needs_anchor(expr) {
                finder.walk_anchored(expr);
            } else {
                finder.walk_parts(expr, whole);
            }
        });
    }

    fn walk_parts(&mut self, expr: &Expr, whole: bool) {
        match expr {
            Expr::Binary(binary) => self.walk_binary(expr, binary, whole),
            Expr::Unary(unary) => self.walk_unary(expr, unary, whole),
            Expr::Paren(inner) => self.walk_expr(&inner.expr, whole),
            Expr::If(choice) => {
                self.walk_condition(&choice.cond, Operator::Condition, &[false, true]);
                self.visit_block(&choice.then_branch);
                if let Some((_, otherwise)) = &choice.else_branch {
                    self.visit_expr(otherwise);
                }
            }
            Expr::While(repeat) => {
                self.walk_condition(&repeat.cond, Operator::Condition, &[false]);
                self.walk_loop_body(&repeat.attrs, &repeat.body);
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.walk_loop_body(&repeat.attrs, &repeat.body);
            }
            Expr::Loop(repeat) => self.walk_loop_body(&repeat.attrs, &repeat.body),
            Expr::Match(choice) => self.walk_match(choice),
            Expr::Struct(value) => self.walk_struct(expr, value, whole),
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                let only_wraps = call.args.len() == 1 && analysis::is_capitalised(&call.func);
                let name = analysis::called_name(&call.func).unwrap_or_default();
                self.walk_arguments(&name, call.args.iter(), whole && only_wraps);
            }
            Expr::MethodCall(call) => {
                self.note_use(&call.method);
                self.visit_expr(&call.receiver);
                self.walk_arguments(&call.method.to_string(), call.args.iter(), false);
            }
            Expr::Path(path) => {
                if let Some(last) = path.path.segments.last() {
                    self.note_use(&last.ident);
                }
                visit::visit_expr_path(self, path);
            }
            Expr::Return(leave) => {
                if let Some(value) = &leave.expr {
                    self.walk_expr(value, true);
                }
            }
            Expr::Assign(assign) => {
                self.visit_expr(&assign.left);
                self.walk_expr(
                    &assign.right,
                    whole && analysis::is_simple_place(&assign.left),
                );
            }
            Expr::Closure(closure) => self.at_run_time(expr, |finder| {
                if !finder.scope.inactive {
                    finder.add_site(
                        finder.source.range(&closure.body),
                        Shape::Step,
                        false,
                        Vec::new(),
                    );
                }
                finder.walk_expr(&closure.body, true);
            }),
            Expr::Async(task) => self.at_run_time(expr, |finder| finder.visit_block(&task.block)),
            Expr::Const(constant) => {
                self.at_compile_time(|finder| finder.visit_block(&constant.block))
            }
            Expr::Repeat(repeat) => {
                self.visit_expr(&repeat.expr);
                self.at_compile_time(|finder| finder.visit_expr(&repeat.len));
            }
            Expr::Unsafe(block) => self.scoped(|finder| {
                finder.scope.in_unsafe = true;
                finder.visit_block(&block.block);
            }),
            _ => visit::visit_expr(self, expr),
        }
    }

    /// Whether a probe inside `expr` would stop a constant from living for ever, or would cut a
    /// literal off from the type that it is cast to.
    fn needs_anchor(&self, expr: &Expr) -> bool {
        let scope = &self.scope;
        let has_probes = scope.evaluation != Evaluation::CompileTime && !scope.left_alone;
        has_probes
            && scope.anchor.is_none()
            && match expr {
                Expr::Reference(reference) => {
                    reference.mutability.is_none() && analysis::is_constant(&reference.expr)
                }
                Expr::Cast(cast) => analysis::is_signed_literal(&cast.expr),
                _ => analysis::is_signed_literal(expr) && matches!(expr, Expr::Unary(_)),
            }
    }

    /// Makes all of `expr` one site, so that each mutant is a plain copy of it.
    fn walk_anchored(&mut self, expr: &Expr) {
        let anchor = self.found.sites.len();
        self.add_site(self.source.range(expr), Shape::Switch, true, Vec::new());
        self.scope.anchor = Some(anchor);
        self.walk_parts(expr, false);
        self.scope.anchor = None;
    }

    fn at_run_time(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        if self.scope.function.is_none() {
            self.note_function_lines(&self.source.range(expr));
        }
        let outer = std::mem::replace(&mut self.scope.evaluation, Evaluation::RunTime);
        walk(self);
        self.scope.evaluation = outer;
    }

    fn walk_arguments<'e>(
        &mut self,
        called: &str,
        arguments: impl Iterator<Item = &'e Expr>,
        whole: bool,
    ) {
        let outer = self.scope.left_alone;
        self.scope.left_alone |= self
            .context
            .rules
            .skip_calls
            .iter()
            .any(|name| name == called);
        for argument in arguments {
            self.walk_expr(argument, whole);
        }
        self.scope.left_alone = outer;
    }

    fn walk_loop_body(&mut self, attributes: &[Attribute], body: &Block) {
        self.count_step(attributes, body);
        self.visit_block(body);
    }

    /// Steps do not depend on which mutants are in a build, so neither does the verdict on a hang.
    pub(super) fn count_step(&mut self, attributes: &[Attribute], body: &Block) {
        if self.scope.evaluation != Evaluation::CompileTime && !self.scope.inactive {
            self.found.steps.push(Step {
                at: self.source.block_start(attributes, body),
                in_const_fn: self.scope.evaluation == Evaluation::ConstFn,
            });
        }
    }

    /// `forced` lists the values that mutants force, in slot order.
    fn walk_condition(&mut self, condition: &Expr, operator: Operator, forced: &[bool]) {
        let is_fixed = match analysis::without_parentheses(condition) {
            Expr::Lit(_) => true,
            Expr::Macro(call) => call.mac.path.is_ident("cfg"),
            _ => false,
        };
        if !is_fixed && !analysis::binds(condition) {
            let range = self.source.range(condition);
            let excerpt = self.source.excerpt(range.clone());
            let subject = match operator {
                Operator::Match => format!("match guard {}", self.source.squashed(range.clone())),
                _ => format!("condition {excerpt}"),
            };
            let propose = |value: &bool| {
                let action = format!("replace {subject} with {value}");
                Proposal {
                    needs: Some(format!("an input where `{excerpt}` is {}", !value)),
                    ..Proposal::new(operator, range.clone(), &value.to_string(), action)
                }
            };
            let proposals = forced.iter().map(propose).collect();
            let has_effects = analysis::has_effects(condition);
            self.add_site(range, Shape::Condition { has_effects }, false, proposals);
        }
        self.walk_expr(condition, true);
    }

    fn walk_match(&mut self, choice: &syn::ExprMatch) {
        self.visit_expr(&choice.expr);
        let takes_all = |arm: &syn::Arm| matches!(arm.pat, Pat::Wild(_)) && arm.guard.is_none();
        let has_fallback = choice.arms.iter().any(takes_all);
        for arm in &choice.arms {
            self.under(&arm.attrs, Some(arm), |finder| {
                if let Some((_, guard)) = &arm.guard {
                    finder.walk_condition(guard, Operator::Match, &[false, true]);
                } else if has_fallback && !takes_all(arm) {
                    let action = format!("delete match arm {}", pretty(&arm.pat));
                    let proposal =
                        Proposal::new(Operator::Match, finder.source.whole_range(arm), "", action);
                    finder.add_site(
                        finder.source.range(&arm.pat),
                        Shape::Arm,
                        false,
                        vec![proposal],
                    );
                }
                finder.walk_expr(&arm.body, true);
            });
        }
    }

    fn walk_struct(&mut self, expr: &Expr, value: &syn::ExprStruct, whole: bool) {
        if value.rest.is_some() {
            let mut proposals = Vec::new();
            for pair in value.fields.pairs() {
                let field = pair.value();
                let marks = attributes::read(&field.attrs, self.context.cfg);
                let (name, owner) = (pretty(&field.member), pretty(&value.path));
                let action = format!("delete field {name} from struct {owner} expression");
                proposals.push(Proposal {
                    // Deleting a field that is not compiled would change nothing.
                    exclusion: marks.inactive.then_some(Exclusion::Unviable),
                    ..Proposal::new(Operator::Field, self.source.whole_range(&pair), "", action)
                });
            }
            let can_switch = whole || !analysis::has_temporaries(expr);
            self.add_site(
                self.source.range(expr),
                Shape::Switch,
                can_switch,
                proposals,
            );
        }
        for field in &value.fields {
            self.under(&field.attrs, Some(field), |finder| {
                finder.note_field(field);
                finder.visit_expr(&field.expr);
            });
        }
        if let Some(rest) = &value.rest {
            self.visit_expr(rest);
        }
    }

    fn propose_deletion(&mut self, statement: &Stmt, expr: &Expr) {
        let action = format!(
            "delete statement {}",
            self.source.excerpt(self.source.range(expr))
        );
        let proposal = Proposal::new(
            Operator::Statement,
            self.source.whole_range(statement),
            "",
            action,
        );
        self.add_site(
            self.source.range(statement),
            Shape::Statement,
            false,
            vec![proposal],
        );
    }
}

/// Whether `expr` is a call or an assignment, and so there for its effect.
fn is_action(expr: &Expr) -> bool {
    match expr {
        // Without its `drop`, a value is dropped a little later. That is rarely a fault.
        Expr::Call(call) => analysis::called_name(&call.func).is_none_or(|name| name != "drop"),
        Expr::MethodCall(_) | Expr::Assign(_) => true,
        Expr::Binary(binary) => matches!(operators::kind(&binary.op), Some(Kind::Assignment(_))),
        Expr::Try(attempt) => is_action(&attempt.expr),
        Expr::Await(task) => is_action(&task.base),
        _ => false,
    }
}
