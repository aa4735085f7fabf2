//! Questions about expressions that syntax alone can answer. Each errs on the safe side.

use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprIf, Item, Stmt, UnOp};

use super::binary::{self, Kind};
use crate::syntax::{attributes, has_word, pretty};

pub(super) fn without_parentheses(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => without_parentheses(&inner.expr),
        _ => expr,
    }
}

/// `expr` without any `?` and `.await` after it.
pub(super) fn without_postfix(expr: &Expr) -> &Expr {
    match expr {
        Expr::Try(attempt) => without_postfix(&attempt.expr),
        Expr::Await(task) => without_postfix(&task.base),
        _ => expr,
    }
}

/// Whether evaluating `expr` may do more than give a value, such as panic.
pub(super) fn has_effects(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => false,
        Expr::Paren(inner) => has_effects(&inner.expr),
        Expr::Field(field) => has_effects(&field.base),
        Expr::Cast(cast) => has_effects(&cast.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) || has_effects(&unary.expr),
        Expr::Binary(both) => {
            let kind = binary::kind(&both.op);
            !matches!(kind, Some(Kind::Comparison(_) | Kind::Logic))
                || has_effects(&both.left)
                || has_effects(&both.right)
        }
        _ => true,
    }
}

/// Whether `expr` names a location, rather than making a value.
pub(super) fn is_place(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Macro(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether `expr` is a variable or a field of `self`, so that reading it again runs no code.
pub(super) fn is_simple_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => true,
        Expr::Field(field) => {
            matches!(&*field.base, Expr::Path(base) if base.path.is_ident("self"))
        }
        _ => false,
    }
}

/// Whether `expr` may make a temporary that lives until the end of the enclosing statement.
pub(super) fn has_temporaries(expr: &Expr) -> bool {
    let borrowed = |inner: &Expr| !is_place(inner) && !is_constant(inner) || has_temporaries(inner);
    match expr {
        Expr::Lit(_) | Expr::Path(_) | Expr::Closure(_) => false,
        Expr::Paren(inner) => has_temporaries(&inner.expr),
        Expr::Cast(cast) => has_temporaries(&cast.expr),
        Expr::Try(attempt) => has_temporaries(&attempt.expr),
        Expr::Field(field) => borrowed(&field.base),
        Expr::Reference(reference) => borrowed(&reference.expr),
        Expr::Index(index) => borrowed(&index.expr) || has_temporaries(&index.index),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => borrowed(&unary.expr),
        Expr::Unary(unary) => has_temporaries(&unary.expr),
        Expr::Binary(both) => match binary::kind(&both.op) {
            Some(Kind::Logic) => false,
            Some(Kind::Arithmetic(_)) => {
                has_temporaries(&both.left) || has_temporaries(&both.right)
            }
            _ => borrowed(&both.left) || borrowed(&both.right),
        },
        Expr::Call(call) => has_temporaries(&call.func) || call.args.iter().any(has_temporaries),
        Expr::MethodCall(call) => borrowed(&call.receiver) || call.args.iter().any(has_temporaries),
        Expr::Tuple(tuple) => tuple.elems.iter().any(has_temporaries),
        Expr::Array(array) => array.elems.iter().any(has_temporaries),
        Expr::Range(range) => range
            .start
            .iter()
            .chain(&range.end)
            .any(|end| has_temporaries(end)),
        Expr::Struct(value) => {
            let fields = value.fields.iter().map(|field| &field.expr);
            fields.chain(value.rest.as_deref()).any(has_temporaries)
        }
        _ => true,
    }
}

/// Whether `expr` looks like a constant, which rustc promotes to `'static` under a `&`.
pub(super) fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(_) => is_capitalised(expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Repeat(repeat) => is_constant(&repeat.expr),
        Expr::Binary(both) => {
            matches!(binary::kind(&both.op), Some(Kind::Arithmetic(_)))
                && is_constant(&both.right)
                && is_constant(&both.left)
        }
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Call(call) => is_capitalised(&call.func) && call.args.iter().all(is_constant),
        Expr::Struct(value) => {
            value.rest.is_none() && value.fields.iter().all(|field| is_constant(&field.expr))
        }
        _ => false,
    }
}

/// Whether `expr` is a path that ends like the name of a constant or a constructor.
pub(super) fn is_capitalised(expr: &Expr) -> bool {
    called_name(expr).is_some_and(|name| name.starts_with(char::is_uppercase))
}

/// The last name of a path.
pub(super) fn called_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

/// Whether `expr` is a literal under `-` or `!`. The literal's type then comes from the surrounding
/// code.
pub(super) fn is_signed_literal(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Unary(unary) => {
            matches!(without_parentheses(&unary.expr), Expr::Lit(_))
                || is_signed_literal(&unary.expr)
        }
        _ => false,
    }
}

/// Whether `expr` surely makes an iterator, to judge by the names of the standard library.
pub(super) fn is_iterator(expr: &Expr) -> bool {
    const SOURCES: &str = "bytes chain char_indices chars chunks drain enumerate filter_map flat_map \
        into_iter iter iter_mut keys lines peekable rev skip skip_while split split_whitespace step_by \
        take_while values values_mut windows";
    // `Option` has these too.
    const ADAPTERS: &str = "by_ref cloned copied filter flatten map take zip";
    match without_parentheses(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            has_word(SOURCES, &name) || has_word(ADAPTERS, &name) && is_iterator(&call.receiver)
        }
        _ => false,
    }
}

/// Whether `choice` only gives one operand of its comparison, or assigns one to the other.
pub(super) fn chooses_operand(choice: &ExprIf) -> bool {
    fn only(block: &Block) -> Option<&Expr> {
        match &block.stmts[..] {
            [Stmt::Expr(expr, _)] => Some(expr),
            _ => None,
        }
    }

    let Expr::Binary(both) = &*choice.cond else {
        return false;
    };
    let otherwise = choice.else_branch.as_ref().map(|(_, it)| &**it);
    let chosen: [Option<&Expr>; 2] = match (only(&choice.then_branch), otherwise) {
        (Some(Expr::Assign(assign)), None) => [Some(&assign.left), Some(&assign.right)],
        (first, Some(Expr::Block(second))) => [first, only(&second.block)],
        _ => return false,
    };
    let [first, second] = chosen.map(|it| it.map(|expr| pretty(expr)));
    let [left, right] = [&both.left, &both.right].map(|it| (!has_effects(it)).then(|| pretty(it)));
    left.is_some()
        && right.is_some()
        && ((&first, &second) == (&left, &right) || (first, second) == (right, left))
}

/// Whether `expr` ends in `as TYPE`, after which `<` starts type arguments.
pub(super) fn ends_in_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(cast) => matches!(*cast.ty, syn::Type::Path(_)),
        Expr::Binary(both) => ends_in_cast(&both.right),
        _ => false,
    }
}

/// Whether `expr` is a condition with `let` in it, which must stay directly under its `if`.
pub(super) fn binds(expr: &Expr) -> bool {
    match expr {
        Expr::Let(_) => true,
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            binds(&both.right) || binds(&both.left)
        }
        _ => false,
    }
}

/// Whether a function's body declares something that has an effect without the function being
/// called.
pub(super) fn has_items_for_others(body: &Block) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_item(&mut self, item: &Item) {
            let is_private = matches!(
                item,
                Item::Const(_) | Item::Fn(_) | Item::Static(_) | Item::Type(_) | Item::Use(_)
            );
            // An attribute can export it, or have it run before `main`.
            self.0 |= !is_private || !attributes::of_item(item).is_empty();
            visit::visit_item(self, item);
        }
    }

    let mut search = Search(false);
    search.visit_block(body);
    search.0
}

/// Whether a function's body has a `return` of its own.
pub(super) fn returns_early(body: &[Stmt]) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_item(&mut self, _: &Item) {}

        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Return(_) => self.0 = true,
                Expr::Closure(_) | Expr::Async(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }
    }

    let mut search = Search(false);
    body.iter()
        .for_each(|statement| search.visit_stmt(statement));
    search.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each list has its pieces of code between bars with spaces round them.
    fn check<T: syn::parse::Parse>(question: fn(&T) -> bool, yes: &str, no: &str) {
        for (list, answer) in [(yes, true), (no, false)] {
            for code in list.split(" | ") {
                assert_eq!(question(&syn::parse_str(code).unwrap()), answer, "{code}");
            }
        }
    }

    #[test]
    fn whatever_can_panic_or_call_has_effects() {
        check(
            has_effects,
            "f() | -a | a + 1 | v[0] | (f()) | f().a | f() as u8 | !f() | f() < a | a && f()",
            "1 | a | (a) | a.b | a as u8 | !a | *a | a < b | a && b",
        );
    }

    #[test]
    fn places_are_told_from_values() {
        check(is_place, "a | (a) | a.b | a[0] | *a | m!()", "f() | -a | 1");
        check(is_simple_place, "a | self.a", "a.b | self.a.b | a[0] | *a");
    }

    #[test]
    fn a_borrowed_value_is_a_temporary() {
        check(
            has_temporaries,
            "&f() | f().a | f()[0] | a[f().b] | *f() | f().g() | a.g(&f()) | g(&f()) | (&f()) | !f().a \
             | f().a as u8 | f().a? | f().a + 1 | 1 + f().a | f() < a | a < f() | (1, &f()) | [&f()] \
             | S { a: &f() } | S { ..f().a } | &f().a | m!()",
            "1 | a | &a | &1 | a.b | a[0] | *a | -f() | f() | a.g() | (f()) | f() as u8 | f()? \
             | f() + 1 | a < b | f().a && b | (1, f()) | [f()] | S { a: f() }",
        );
    }

    #[test]
    fn constants_are_told_by_their_looks() {
        check(
            is_constant,
            "1 | MAX | (1) | 1 as u8 | -1 | &1 | [1; 2] | 1 + MAX | (1, 2) | [1] | Some(1) | S { a: 1 }",
            "a | (a) | a as u8 | -a | &a | [a; 2] | a + 1 | 1 + a | 1 < 2 | (1, a) | [a] | f(1) \
             | Some(a) | S { a } | S { ..B }",
        );
        check(is_signed_literal, "-1 | !(1) | (!-1)", "1 | -a");
    }

    #[test]
    fn only_a_chain_of_ands_can_bind() {
        check(
            binds,
            "let a = b | c && let a = b | let a = b && c",
            "a && b",
        );
    }

    #[test]
    fn a_body_can_declare_things_for_others() {
        check(
            has_items_for_others,
            "{ impl T for S {} } | { #[ctor] fn g() {} } | { fn g() { impl T for S {} } }",
            "{ g() } | { fn g() {} const C: u8 = 1; use a::b; }",
        );
    }

    #[test]
    fn only_a_bodys_own_return_counts() {
        check(
            |body: &Block| returns_early(&body.stmts),
            "{ if a { return; } }",
            "{ a } | { fn g() { return; } } | { f(|| return) } | { async { return } }",
        );
    }
}
