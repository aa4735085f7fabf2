//! Splits a source file into the parts that can change without affecting the others. No I/O.
//!
//! The split works on tokens, so that plain comments and layout count for nothing. What it is unsure
//! of stays in the skeleton, on which every run of the crate depends.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use proc_macro2::{Spacing, TokenStream, TokenTree};

use super::tokens::{Attributed, is_comment, is_punct, may_name_a_test, possible_declarations};
use crate::digest::digest;
use crate::mutate::EntryProbe;
use crate::syntax::{SourceText, has_word, tokenize};

/// Code with these words may tell where it stands, so that its layout counts after all.
const SELF_AWARE: &[&str] = &["line!", "column!", "Location"];

/// Hashes of the parts of a file.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Outline {
    pub skeleton: String,
    /// The bodies that have an entry probe, by hash bucket.
    pub bodies: Vec<(u16, String)>,
    /// The test functions that nothing else can call, by name.
    pub tests: Vec<(String, String)>,
    pub documentation: String,
}

struct Splitter<'a> {
    source: &'a SourceText<'a>,
    /// The hash bucket of each body, by the offset of its opening brace.
    buckets: HashMap<usize, u16>,
    is_test_build: bool,
    /// The names that the file uses as values.
    used: HashSet<String>,
    outline: Outline,
}

/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
pub(super) fn outline(text: &str, bodies: &[EntryProbe], is_test_build: bool) -> Outline {
    let source = SourceText::new(text);
    let is_self_aware = SELF_AWARE.iter().any(|word| has_word(text, word));
    let Some(tokens) = tokenize(&source).ok().filter(|_| !is_self_aware) else {
        return Outline {
            skeleton: digest(&[text]),
            ..Outline::default()
        };
    };
    let mut splitter = Splitter {
        source: &source,
        buckets: bodies
            .iter()
            .map(|body| (body.braces.start, body.bucket))
            .collect(),
        is_test_build,
        used: HashSet::new(),
        outline: Outline::default(),
    };
    splitter.collect_names(tokens.clone());
    splitter.split(tokens, false);
    let outline = splitter.outline;
    Outline {
        skeleton: digest(&[outline.skeleton]),
        documentation: digest(&[outline.documentation]),
        ..outline
    }
}

impl Splitter<'_> {
    /// Collects the documentation, and the names that might call a test function.
    fn collect_names(&mut self, stream: TokenStream) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) if is_comment(group) => {
                    self.outline.documentation += &group.to_string();
                }
                TokenTree::Group(group) => self.collect_names(group.stream()),
                TokenTree::Ident(name)
                    if may_name_a_test(&tokens[..index], tokens.get(index + 1)) =>
                {
                    self.used.insert(name.to_string());
                }
                _ => {}
            }
        }
    }

    /// `in_macro` says that a macro may read these tokens, documentation and all.
    fn split(&mut self, stream: TokenStream, in_macro: bool) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        // Tokens before this index are under an attribute that may be a macro.
        let mut macro_end = 0;
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let Some(found) = Attributed::at(&tokens[index..]) else {
                let is_called = is_punct(tokens[..index].last(), '!');
                self.add(token, in_macro || is_called || index < macro_end);
                index += 1;
                continue;
            };
            let start = index;
            index += 2 * found.attributes.len();
            let end = index + found.item.len();
            if found.is_only_for_tests() && !self.is_test_build {
                index = end;
            } else if let Some(name) = found
                .private_test()
                .filter(|name| !self.used.contains(name))
            {
                let text: TokenStream = tokens[start..end].iter().cloned().collect();
                self.outline.skeleton += &possible_declarations(&tokens[end - 1]);
                self.outline.tests.push((name, digest(&[text.to_string()])));
                index = end;
            } else {
                let is_plain = found.has_only_built_in_attributes();
                let drops_comments = is_plain && !in_macro && found.function_name().is_some();
                for attribute in &found.attributes {
                    if !(drops_comments && is_comment(attribute)) {
                        let _ = write!(self.outline.skeleton, "#{attribute}");
                    }
                }
                if !is_plain {
                    macro_end = end;
                }
            }
        }
    }

    fn add(&mut self, token: &TokenTree, in_macro: bool) {
        let TokenTree::Group(group) = token else {
            let is_joined =
                matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
            let _ = write!(
                self.outline.skeleton,
                "{token}{}",
                if is_joined { "" } else { " " }
            );
            return;
        };
        let _ = write!(self.outline.skeleton, "({:?} ", group.delimiter());
        match self.buckets.get(&self.source.span(group.span()).start) {
            Some(bucket) => {
                self.outline.skeleton += &possible_declarations(token);
                (self.outline.bodies).push((*bucket, digest(&[group.to_string()])));
            }
            None => self.split(group.stream(), in_macro),
        }
        self.outline.skeleton.push(')');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which parts differ, if the first braces are a body.
    fn changes(before: &str, after: &str) -> Vec<&'static str> {
        let split = |text: &str| {
            let start = text.find('{').unwrap();
            let body = EntryProbe {
                braces: start..text.len(),
                start: start + 1,
                bucket: 7,
            };
            outline(text, &[body], true)
        };
        let (before, after) = (split(before), split(after));
        let parts = [
            ("skeleton", before.skeleton != after.skeleton),
            ("bodies", before.bodies != after.bodies),
            ("tests", before.tests != after.tests),
            ("documentation", before.documentation != after.documentation),
        ];
        let changed = parts.into_iter().filter(|(_, differs)| *differs);
        changed.map(|(name, _)| name).collect()
    }

    #[test]
    fn an_edit_changes_only_its_own_part() {
        let text = "/// One.\nfn f() -> u8 { 1 } const C: u8 = 2; #[test] fn t() { g(3) }";
        let after = |from: &str, to: &str| changes(text, &text.replace(from, to));
        assert_eq!(after("1", "9"), ["bodies"]);
        assert_eq!(after("2", "9"), ["skeleton"]);
        assert_eq!(after("-> u8", "-> i8"), ["skeleton"]);
        assert_eq!(after("3", "9"), ["tests"]);
        assert_eq!(after("One", "Uno"), ["documentation"]);
        assert_eq!(after(" const", "\r\n// Why.\nconst"), [""; 0]);
    }

    #[test]
    fn a_test_that_others_could_use_is_part_of_the_skeleton() {
        for rest in [
            "#[test] fn t() { g(3) } #[test] fn u() { t() }",
            "#[test] fn t() { g(3) } mod m { fn u() { run(super::t) } }",
            "#[test] pub fn t() { g(3) }",
            "#[test] fn t() { impl Drop for S { fn drop(&mut self) { g(3) } } }",
        ] {
            let text = format!("fn f() {{}} {rest}");
            assert_eq!(
                changes(&text, &text.replace('3', "9")),
                ["skeleton"],
                "{rest}"
            );
        }
    }

    #[test]
    fn a_macro_call_in_a_body_may_declare_something_for_others() {
        let after_edit = |text: &str| changes(text, &text.replace('3', "9"));
        assert_eq!(
            after_edit("fn f() { declare!(3); }"),
            ["skeleton", "bodies"]
        );
        assert_eq!(
            after_edit("fn f() { const N: u8 = 3; declare!(N); }"),
            ["skeleton", "bodies"]
        );
        assert_eq!(
            after_edit("fn f() {} #[test] fn t() { declare!(3); }"),
            ["skeleton", "tests"]
        );
        assert_eq!(
            after_edit("fn f() { declare!(1); if !(g(3)) { println!(\"{}\", 3); } }"),
            ["bodies"]
        );
    }

    #[test]
    fn only_a_test_build_depends_on_a_module_for_tests() {
        let is_in_skeleton = |item: &str, is_test_build: bool| {
            let skeleton = |text: &str| outline(text, &[], is_test_build).skeleton;
            skeleton(item) != skeleton(&item.replace('3', "9"))
        };
        let module = "#[cfg(test)] mod tests { const C: u8 = 3; }";
        assert!(is_in_skeleton(module, true) && !is_in_skeleton(module, false));
        assert!(is_in_skeleton(
            &module.replace("cfg(test)", "cfg(unix)"),
            false
        ));
    }

    #[test]
    fn the_skeleton_keeps_where_brackets_close() {
        let skeleton = |text: &str| outline(text, &[], false).skeleton;
        assert_ne!(
            skeleton("const C: u8 = 2 * (3) + 4;"),
            skeleton("const C: u8 = 2 * (3 + 4);")
        );
    }

    #[test]
    fn what_a_macro_may_read_is_part_of_the_skeleton() {
        for rest in [
            "/// Help 3.\n#[derive(Parser)] struct S;",
            "/// Help 3.\n#[command] fn g();",
            "#[methods] impl S { /// Help 3.\nfn g(); }",
            "methods! { /// Help 3.\nfn g(); }",
        ] {
            let text = format!("fn f() {{}} {rest}");
            let changed = changes(&text, &text.replace('3', "9"));
            assert_eq!(changed, ["skeleton", "documentation"], "{rest}");
        }
        let aware = "fn f() -> u32 { line!() }";
        assert_eq!(changes(aware, &format!("\n{aware}")), ["skeleton"]);
    }
}
