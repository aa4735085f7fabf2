//! The places where a value is assigned, stored in a field or returned, which `perturb` corrupts.
//!
//! The walk names such an expression before it gets there. Its mutants are blank at first, and
//! `faults` fills them in once the compiler has said what the type is.

use mantic_runtime::perturb::SLOTS;
use syn::{Block, Expr, FieldValue, Local, Pat, Stmt};

use super::analysis;
use super::finder::{Evaluation, Finder, Proposal};
use super::mutant::Operator;
use super::operators::{self, Kind};
use super::site::{Shape, Store};

impl Finder<'_> {
    pub(super) fn note_local(&mut self, local: &Local) {
        let pattern = match &local.pat {
            Pat::Type(typed) => &typed.pat,
            other => other,
        };
        if let (Pat::Ident(variable), Some(init)) = (pattern, &local.init)
            && variable.by_ref.is_none()
            && init.diverge.is_none()
        {
            let name = variable.ident.to_string();
            // Such a name says that nothing reads the value.
            if !name.starts_with('_') {
                self.note_store(&init.expr, Store::named(name));
            }
        }
    }

    pub(super) fn note_field(&mut self, field: &FieldValue) {
        let name = self.source.excerpt(self.source.range(&field.member));
        let store = Store {
            is_shorthand: field.colon_token.is_none(),
            ..Store::named(format!("field {name}"))
        };
        self.note_store(&field.expr, store);
    }

    pub(super) fn note_result(&mut self, body: &Block) {
        self.note_tail(body, Store::named("the result"));
    }

    /// Adds a site if `expr` has been named, and names the parts of it that are stored.
    pub(super) fn consider_store(&mut self, expr: &Expr) {
        if !self.context.rules.perturb {
            return;
        }
        if let Some(store) = self.stores.remove(&std::ptr::from_ref(expr)) {
            self.follow(expr, store);
        }
        let excerpt = |part: &dyn quote::ToTokens| self.source.excerpt(self.source.range(part));
        let (value, name): (&Expr, String) = match expr {
            Expr::Assign(assign) if analysis::is_place(&assign.left) => {
                (&assign.right, excerpt(&assign.left))
            }
            Expr::Binary(binary)
                if matches!(operators::kind(&binary.op), Some(Kind::Assignment(_))) =>
            {
                let name = format!("the change to {}", excerpt(&binary.left));
                (&binary.right, name)
            }
            Expr::Return(syn::ExprReturn {
                expr: Some(value), ..
            }) => (value, "the result".to_owned()),
            _ => return,
        };
        self.note_store(value, Store::named(name));
    }

    fn note_store(&mut self, expr: &Expr, store: Store) {
        if self.context.rules.perturb {
            self.stores.insert(std::ptr::from_ref(expr), store);
        }
    }

    fn note_tail(&mut self, block: &Block, store: Store) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last() {
            self.note_store(tail, store);
        }
    }

    /// Goes on to the expressions that make the value, so that each branch has faults of its own.
    fn follow(&mut self, expr: &Expr, store: Store) {
        match expr {
            Expr::Paren(inner) => self.note_store(&inner.expr, store),
            Expr::Block(inner) => self.note_tail(&inner.block, store),
            Expr::Unsafe(inner) => self.note_tail(&inner.block, store),
            Expr::If(choice) => {
                if let Some((_, otherwise)) = &choice.else_branch {
                    self.note_tail(&choice.then_branch, store.clone());
                    self.note_store(otherwise, store);
                }
            }
            Expr::Match(choice) => {
                for arm in &choice.arms {
                    self.note_store(&arm.body, store.clone());
                }
            }
            Expr::Tuple(tuple) => {
                for (index, part) in tuple.elems.iter().enumerate() {
                    let name = format!("part {index} of {}", store.name);
                    self.note_store(part, Store::named(name));
                }
            }
            Expr::Call(call) if call.args.len() == 1 && analysis::is_capitalised(&call.func) => {
                let wrapper = analysis::called_name(&call.func).unwrap_or_default();
                let name = format!("the value in {}", store.name);
                self.note_store(&call.args[0], Store::named(name));
                if wrapper == "Some" {
                    self.propose_faults(expr, store);
                }
            }
            _ if may_have_faults(expr) => self.propose_faults(expr, store),
            _ => {}
        }
    }

    fn propose_faults(&mut self, expr: &Expr, store: Store) {
        // The probes call traits, which a `const fn` cannot.
        if self.scope.evaluation != Evaluation::RunTime || self.scope.anchor.is_some() {
            return;
        }
        let range = self.source.range(expr);
        // The number stands in for the text, which is not known yet, in the mutant's id.
        let blank = |number: u32| {
            let action = number.to_string();
            Proposal::new(Operator::Perturb, range.clone(), "", action)
        };
        let store = Store {
            has_effects: analysis::has_effects(expr),
            ..store
        };
        let proposals = (0..SLOTS).map(blank).collect();
        self.add_site(range, Shape::Store(store), false, proposals);
    }
}

/// False for what surely has no type with faults, or is always empty.
fn may_have_faults(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => {
            !matches!(&literal.lit, syn::Lit::Str(text) if text.value().is_empty())
        }
        Expr::Path(path) => !path.path.is_ident("None"),
        Expr::Call(call) => {
            let name = analysis::called_name(&call.func).unwrap_or_default();
            !matches!(name.as_str(), "new" | "with_capacity")
        }
        Expr::Macro(call) => {
            let never_returns = ["panic", "unreachable", "todo", "unimplemented"];
            !call.mac.tokens.is_empty()
                && !never_returns
                    .iter()
                    .any(|name| call.mac.path.is_ident(name))
        }
        // A reference to a temporary would not outlive a probe.
        Expr::Reference(reference) => {
            reference.mutability.is_none() && analysis::is_place(&reference.expr)
        }
        Expr::Binary(binary) => !matches!(operators::kind(&binary.op), Some(Kind::Assignment(_))),
        Expr::Await(_)
        | Expr::Cast(_)
        | Expr::Field(_)
        | Expr::Index(_)
        | Expr::MethodCall(_)
        | Expr::Try(_)
        | Expr::Unary(_) => true,
        _ => false,
    }
}
