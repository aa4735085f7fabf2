//! The walk over statements and expressions.

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ExprMatch, Pat, Stmt};

use super::MutantVisitor;
use crate::mutate::proposal::Temporaries::{self, EndHere, LiveOn};
use crate::mutate::proposal::{ConditionKind, Node};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation::{CompileTime, RunTime};
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, binary, logic_lines};
use crate::syntax::attributes;

impl MutantVisitor<'_> {
    /// `is_unit_body` says that `statements` are the body of a function that returns nothing.
    pub(super) fn walk_statements(&mut self, statements: &[Stmt], is_unit_body: bool) {
        let is_whole_body = is_unit_body && statements.len() == 1;
        for statement in statements {
            let attributes = match statement {
                Stmt::Local(local) => &local.attrs,
                Stmt::Expr(expr, _) => attributes::of_statement(expr),
                Stmt::Macro(call) => &call.attrs,
                Stmt::Item(item) => {
                    self.visit_item(item);
                    continue;
                }
            };
            self.with_attributes(attributes, Some(statement), |visitor| {
                visitor.offer(Node::Statement {
                    statement,
                    is_whole_body,
                });
                match statement {
                    Stmt::Local(local) => visitor.walk_local(local),
                    Stmt::Expr(expr, _) => visitor.walk_expr(expr, EndHere),
                    Stmt::Macro(call) => visitor.visit_macro(&call.mac),
                    Stmt::Item(_) => {}
                }
            });
        }
    }

    fn walk_local(&mut self, local: &syn::Local) {
        self.visit_pat(&local.pat);
        self.stores.note_local(local);
        if let Some(init) = &local.init {
            self.walk_expr(&init.expr, EndHere);
            if let Some((_, otherwise)) = &init.diverge {
                self.visit_expr(otherwise);
            }
        }
    }

    pub(super) fn walk_expr(&mut self, expr: &Expr, temporaries: Temporaries) {
        self.with_attributes(attributes::of_expr(expr), None, |visitor| {
            if visitor.file.rules.perturb
                && !visitor.scope.is_opaque()
                && let Some(stored) = visitor.stores.enter(expr)
            {
                visitor.offer(Node::Stored(expr, &stored));
            }
            if visitor.must_be_one_site(expr) {
                visitor.walk_as_one_site(expr);
            } else {
                visitor.walk_parts(expr, temporaries);
            }
        });
    }

    fn walk_parts(&mut self, expr: &Expr, temporaries: Temporaries) {
        let role = self.roles.enter(expr);
        self.offer_as(Node::Expr(expr, temporaries), &role);
        if self.scope.evaluation != CompileTime || self.scope.constant.is_some() {
            self.note_logic(logic_lines::token_of(expr, &role));
        }
        // For a part whose temporaries end with those of `expr` only if `applies`.
        let inherited_if = |applies: bool| if applies { temporaries } else { LiveOn };
        match expr {
            Expr::Binary(both) => {
                let is_logic = binary::kind(&both.op) == Some(binary::Kind::Logic);
                for operand in binary::flatten(both).0 {
                    self.walk_expr(operand, if is_logic { EndHere } else { LiveOn });
                }
            }
            Expr::Paren(inner) => self.walk_expr(&inner.expr, temporaries),
            Expr::If(choice) => {
                self.walk_condition(&choice.cond, ConditionKind::If);
                self.visit_block(&choice.then_branch);
                if let Some((_, otherwise)) = &choice.else_branch {
                    self.visit_expr(otherwise);
                }
            }
            Expr::While(repeat) => {
                self.walk_condition(&repeat.cond, ConditionKind::While);
                self.walk_loop_body(&repeat.attrs, &repeat.body);
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.walk_loop_body(&repeat.attrs, &repeat.body);
            }
            Expr::Loop(repeat) => self.walk_loop_body(&repeat.attrs, &repeat.body),
            Expr::Match(choice) => self.walk_match(choice),
            Expr::Struct(value) => {
                for field in &value.fields {
                    self.with_attributes(&field.attrs, Some(field), |visitor| {
                        visitor.stores.note_field(field);
                        visitor.visit_expr(&field.expr);
                    });
                }
                value.rest.iter().for_each(|rest| self.visit_expr(rest));
            }
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                let only_wraps = call.args.len() == 1 && analysis::is_capitalised(&call.func);
                let name = analysis::called_name(&call.func).unwrap_or_default();
                self.walk_arguments(&name, call.args.iter(), inherited_if(only_wraps));
            }
            Expr::MethodCall(call) => {
                self.note_const_use(&call.method);
                let name = call.method.to_string();
                match self.file.rules.like_cargo_mutants {
                    true => self.walk_arguments(&name, [&*call.receiver].into_iter(), LiveOn),
                    false => self.visit_expr(&call.receiver),
                }
                self.walk_arguments(&name, call.args.iter(), LiveOn);
            }
            Expr::Path(path) => {
                if let Some(last) = path.path.segments.last() {
                    self.note_const_use(&last.ident);
                }
                visit::visit_expr_path(self, path);
            }
            Expr::Return(leave) => leave
                .expr
                .iter()
                .for_each(|value| self.walk_expr(value, EndHere)),
            Expr::Assign(assign) => {
                self.visit_expr(&assign.left);
                let is_simple = analysis::is_simple_place(&assign.left);
                self.walk_expr(&assign.right, inherited_if(is_simple));
            }
            Expr::Closure(closure) => {
                self.walk_deferred(expr, |visitor| visitor.walk_closure_body(&closure.body))
            }
            Expr::Async(task) => {
                self.walk_deferred(expr, |visitor| visitor.visit_block(&task.block))
            }
            Expr::Const(constant) => {
                self.evaluated_at(CompileTime, |visitor| visitor.visit_block(&constant.block))
            }
            Expr::Repeat(repeat) => {
                self.visit_expr(&repeat.expr);
                self.evaluated_at(CompileTime, |visitor| visitor.visit_expr(&repeat.len));
            }
            Expr::Unsafe(block) => self.scoped(|visitor| {
                visitor.scope.is_unsafe = true;
                visitor.visit_block(&block.block);
            }),
            _ => visit::visit_expr(self, expr),
        }
    }

    /// Whether a probe inside `expr` would stop a constant from being promoted to `'static`, or
    /// would cut a literal off from the type that it is cast to.
    fn must_be_one_site(&self, expr: &Expr) -> bool {
        self.scope.evaluation != CompileTime
            && !self.scope.is_left_alone
            && self.scope.enclosing_site.is_none()
            && match expr {
                Expr::Reference(reference) => {
                    reference.mutability.is_none() && analysis::is_constant(&reference.expr)
                }
                Expr::Cast(cast) => {
                    matches!(analysis::without_parentheses(&cast.expr), Expr::Lit(_))
                        || analysis::is_signed_literal(&cast.expr)
                }
                _ => analysis::is_signed_literal(expr) && matches!(expr, Expr::Unary(_)),
            }
    }

    /// Makes all of `expr` one site, so that each mutant in it is a plain copy of it.
    fn walk_as_one_site(&mut self, expr: &Expr) {
        let site = self.collector.found.sites.len();
        self.add_site(Node::Expr(expr, EndHere), ProbeKind::Switch);
        self.scope.enclosing_site = Some(site);
        self.walk_parts(expr, LiveOn);
        self.scope.enclosing_site = None;
    }

    /// Walks a closure or an `async` block, which runs at run time even inside a constant.
    fn walk_deferred(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        if self.scope.function.is_none() {
            self.note_function_lines(&self.source.range(expr));
        }
        self.evaluated_at(RunTime, walk);
    }

    fn walk_closure_body(&mut self, body: &Expr) {
        if self.counts_steps() {
            self.add_site(Node::ClosureBody(body), ProbeKind::Step);
        }
        self.walk_expr(body, EndHere);
    }

    fn walk_arguments<'e>(
        &mut self,
        called: &str,
        arguments: impl Iterator<Item = &'e Expr>,
        temporaries: Temporaries,
    ) {
        let outer = self.scope.is_left_alone;
        let skip_calls = &self.file.rules.skip_calls;
        self.scope.is_left_alone |= skip_calls.iter().any(|name| name == called);
        arguments.for_each(|argument| self.walk_expr(argument, temporaries));
        self.scope.is_left_alone = outer;
    }

    fn walk_loop_body(&mut self, attributes: &[Attribute], body: &Block) {
        self.add_step(self.source.block_start(attributes, body));
        self.visit_block(body);
    }

    pub(super) fn walk_condition(&mut self, condition: &Expr, kind: ConditionKind) {
        self.roles.note(condition, Role::Condition);
        self.offer(Node::Condition(condition, kind));
        self.walk_expr(condition, EndHere);
    }

    fn walk_match(&mut self, choice: &ExprMatch) {
        self.visit_expr(&choice.expr);
        for arm in &choice.arms {
            self.with_attributes(&arm.attrs, Some(arm), |visitor| {
                visitor.offer(Node::Arm(arm, choice));
                if let Pat::Guard(guarded) = &arm.pat {
                    visitor.walk_condition(&guarded.guard, ConditionKind::Guard);
                }
                visitor.walk_expr(&arm.body, EndHere);
            });
        }
    }
}
