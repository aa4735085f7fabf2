//! What attributes say about the code under them.

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Lit, Meta, Token};

const TEST_ATTRIBUTES: &[&str] = &[
    "gtest",
    "proptest",
    "quickcheck",
    "rstest",
    "test",
    "test_case",
];

#[derive(Debug, Default)]
pub(crate) struct Effects {
    /// A test, a benchmark or an oracle. Such code checks other code, and so has no mutants.
    pub is_test_code: bool,
    /// Not compiled outside a test build with these options.
    pub inactive: bool,
    /// Marked `#[mutants::skip]`.
    pub skipped: bool,
    /// The patterns of `#[mutants::exclude_re]`.
    pub excluded_names: Vec<String>,
    /// Marked `#[macro_export]`.
    pub is_exported: bool,
    /// The value of `#[path]`.
    pub path: Option<String>,
}

pub(crate) fn read(attributes: &[Attribute], cfg: &[Cfg]) -> Effects {
    let mut effects = Effects::default();
    for attribute in attributes {
        read_meta(&attribute.meta, true, cfg, &mut effects);
    }
    effects
}

/// `applies` is false inside a `cfg_attr` whose condition does not hold.
fn read_meta(meta: &Meta, applies: bool, cfg: &[Cfg], effects: &mut Effects) {
    match (path_of(meta.path()).as_str(), meta) {
        ("mutants::skip", _) => effects.skipped = true,
        ("macro_export", _) => effects.is_exported = true,
        ("mutants::exclude_re", Meta::List(list)) => {
            let pattern = list.parse_args::<syn::LitStr>();
            effects.excluded_names.extend(pattern.map(|it| it.value()));
        }
        ("cfg", Meta::List(list)) if applies => {
            effects.inactive |= !holds(&list.tokens.to_string(), cfg);
        }
        ("cfg_attr", Meta::List(list)) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let mut parts = parts.into_iter().flatten();
            let Some(condition) = parts.next() else {
                return;
            };
            let applies = applies && holds(&quote::quote!(#condition).to_string(), cfg);
            for part in parts {
                read_meta(&part, applies, cfg, effects);
            }
        }
        ("path", Meta::NameValue(pair)) if applies => {
            if let Expr::Lit(literal) = &pair.value
                && let Lit::Str(path) = &literal.lit
            {
                effects.path = Some(path.value());
            }
        }
        ("oracle" | "mantic::oracle" | "bench", _) => effects.is_test_code = true,
        (path, _) if marks_a_test(path) => effects.is_test_code = true,
        _ => {}
    }
}

/// Such as `test`, `tokio::test` or `wasm_bindgen_test`, but not `latest`.
fn marks_a_test(path: &str) -> bool {
    let name = path.rsplit("::").next().unwrap_or(path);
    name.ends_with("_test") || TEST_ATTRIBUTES.contains(&name)
}

/// The name of an attribute, such as `mutants::skip`, without any leading `::`.
pub(crate) fn path_of(path: &syn::Path) -> String {
    let names: Vec<String> = path.segments.iter().map(|s| s.ident.to_string()).collect();
    names.join("::")
}

/// A condition that cannot be read counts as true: its mutants then show as unreached.
fn holds(condition: &str, cfg: &[Cfg]) -> bool {
    evaluate(condition, cfg).unwrap_or(true)
}

/// The value of what stands in a `cfg`, if it can be read.
pub(crate) fn evaluate(condition: &str, cfg: &[Cfg]) -> Option<bool> {
    let condition = condition.trim_end_matches([',', ' ']).replace('\n', " ");
    Some(condition.parse::<CfgExpr>().ok()?.matches(cfg))
}

/// The `attrs` field of `$node`, if it is one of these variants of `$kind`.
macro_rules! attributes_of {
    ($node:expr, $kind:ident: $($variant:ident)*) => {
        match $node {
            $($kind::$variant(inner) => &inner.attrs,)*
            _ => &[],
        }
    };
}

pub(crate) fn of_item(item: &Item) -> &[Attribute] {
    attributes_of!(item, Item: Const Enum Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union)
}

pub(crate) fn of_expr(expr: &Expr) -> &[Attribute] {
    attributes_of!(expr, Expr:
        Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop If
        Index Lit Loop Macro Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary Unsafe While
    )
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
