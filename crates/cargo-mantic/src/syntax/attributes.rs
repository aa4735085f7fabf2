//! What attributes say about the code under them.

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Lit, Meta, Token};

#[derive(Debug, Default)]
pub(crate) struct Marks {
    /// A test, or an oracle: code that judges, and so has no mutants.
    pub judges: bool,
    /// Not compiled outside a test build with these options.
    pub inactive: bool,
    /// Marked `#[mutants::skip]`.
    pub skipped: bool,
    /// The value of `#[path]`.
    pub path: Option<String>,
}

pub(crate) fn read(attributes: &[Attribute], cfg: &[Cfg]) -> Marks {
    let mut marks = Marks::default();
    for attribute in attributes {
        read_meta(&attribute.meta, true, cfg, &mut marks);
    }
    marks
}

/// `applies` is false inside a `cfg_attr` whose condition does not hold.
fn read_meta(meta: &Meta, applies: bool, cfg: &[Cfg], marks: &mut Marks) {
    let names: Vec<String> = meta
        .path()
        .segments
        .iter()
        .map(|s| s.ident.to_string())
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    match (names.as_slice(), meta) {
        (["mutants", "skip"], _) => marks.skipped = true,
        (["cfg"], Meta::List(list)) if applies => {
            marks.inactive |= !holds(&list.tokens.to_string(), cfg);
        }
        (["cfg_attr"], Meta::List(list)) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let mut parts = parts.into_iter().flatten();
            let Some(condition) = parts.next() else {
                return;
            };
            let applies = applies && holds(&quote::quote!(#condition).to_string(), cfg);
            for part in parts {
                read_meta(&part, applies, cfg, marks);
            }
        }
        (["path"], Meta::NameValue(pair)) if applies => {
            if let Expr::Lit(literal) = &pair.value
                && let Lit::Str(path) = &literal.lit
            {
                marks.path = Some(path.value());
            }
        }
        (["oracle"] | ["mantic", "oracle"] | ["bench"], _) => marks.judges = true,
        ([.., last], _) if last.ends_with("test") => marks.judges = true,
        _ => {}
    }
}

/// A condition that cannot be read counts as true: its mutants then show as unreached.
fn holds(condition: &str, cfg: &[Cfg]) -> bool {
    let words: Vec<&str> = condition.trim_end_matches([',', ' ']).split('\n').collect();
    words
        .join(" ")
        .parse::<CfgExpr>()
        .map_or(true, |condition| condition.matches(cfg))
}

pub(crate) fn of_item(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::ForeignMod(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Union(item) => &item.attrs,
        _ => &[],
    }
}

pub(crate) fn of_expr(expr: &Expr) -> &[Attribute] {
    match expr {
        Expr::Array(expr) => &expr.attrs,
        Expr::Assign(expr) => &expr.attrs,
        Expr::Async(expr) => &expr.attrs,
        Expr::Await(expr) => &expr.attrs,
        Expr::Binary(expr) => &expr.attrs,
        Expr::Block(expr) => &expr.attrs,
        Expr::Break(expr) => &expr.attrs,
        Expr::Call(expr) => &expr.attrs,
        Expr::Cast(expr) => &expr.attrs,
        Expr::Closure(expr) => &expr.attrs,
        Expr::Const(expr) => &expr.attrs,
        Expr::Field(expr) => &expr.attrs,
        Expr::ForLoop(expr) => &expr.attrs,
        Expr::If(expr) => &expr.attrs,
        Expr::Index(expr) => &expr.attrs,
        Expr::Loop(expr) => &expr.attrs,
        Expr::Match(expr) => &expr.attrs,
        Expr::MethodCall(expr) => &expr.attrs,
        Expr::Paren(expr) => &expr.attrs,
        Expr::Path(expr) => &expr.attrs,
        Expr::Reference(expr) => &expr.attrs,
        Expr::Repeat(expr) => &expr.attrs,
        Expr::Return(expr) => &expr.attrs,
        Expr::Struct(expr) => &expr.attrs,
        Expr::Try(expr) => &expr.attrs,
        Expr::Tuple(expr) => &expr.attrs,
        Expr::Unary(expr) => &expr.attrs,
        Expr::Unsafe(expr) => &expr.attrs,
        Expr::While(expr) => &expr.attrs,
        _ => &[],
    }
}

/// The attributes of a statement. syn puts those of `#[a] x = y;` on `x`.
pub(crate) fn of_statement(expr: &Expr) -> &[Attribute] {
    match expr {
        Expr::Assign(assign) if assign.attrs.is_empty() => of_statement(&assign.left),
        Expr::Binary(binary) if binary.attrs.is_empty() => of_statement(&binary.left),
        _ => of_expr(expr),
    }
}

#[cfg(test)]
mod tests {
    use syn::{Block, Stmt};

    use super::*;

    #[test]
    fn an_attribute_is_found_on_every_kind_of_statement() {
        let statements = "[1]; a = b; async {}; a.await; a += b; {}; break; f(); || 1; const {}; a.b; \
            for a in b {}; if a {}; a[0]; loop {}; match a {}; a.f(); (a); a; &a; [1;2]; return; \
            S {}; a?; (a, b); -a; unsafe {}; while a {}; const A: u8 = 1; enum E {} ; fn f() {} ; \
            impl S {} ; mod m {} ; static A: u8 = 1; struct S {} ; trait T {} ; type T = u8; \
            union U { a: u8 } ; extern \"C\" {} ; macro_rules! m {} ";
        for code in statements.split("; ") {
            let block: Block = syn::parse_str(&format!("{{ #[cfg(off)] {code}; }}")).unwrap();
            let attributes = match &block.stmts[0] {
                Stmt::Item(item) => of_item(item),
                Stmt::Expr(expr, _) => of_statement(expr),
                _ => &[],
            };
            assert!(read(attributes, &[]).inactive, "{code}");
        }
    }

    #[test]
    fn a_nested_cfg_attr_needs_both_its_conditions() {
        let is_inactive = |outer: &str, inner: &str| {
            let code = format!("#[cfg_attr({outer}, cfg_attr({inner}, cfg(off)))] fn f() {{}}");
            read(
                of_item(&syn::parse_str(&code).unwrap()),
                &["on".parse().unwrap()],
            )
            .inactive
        };
        assert!(is_inactive("on", "on"));
        assert!(!is_inactive("off", "on") && !is_inactive("on", "off"));
    }
}
