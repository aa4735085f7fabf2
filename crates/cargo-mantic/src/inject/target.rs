//! Puts a statement of injected code at a place in a function.

use std::ops::Range;

use syn::{ReturnType, Type};

use super::items::{FileItems, Function};
use super::statements::{Statement, StatementKind};
use crate::digest::number;
use crate::instrument::{Injection, Injections, runtime_path};
use crate::syntax::{has_word, on_one_line};

/// A function to inject code into.
pub(super) struct TargetFn<'a> {
    pub items: &'a FileItems<'a>,
    pub function: &'a Function,
    pub injections: &'a mut Injections,
}

impl TargetFn<'_> {
    /// The path of the runtime's module for injected code.
    pub(super) fn rt(&self) -> String {
        format!("{}::injected", runtime_path(self.items.edition))
    }

    pub(super) fn on_entry(&mut self, tag: u64, code: &str) {
        let start = self.function.inside.start;
        self.surround(start..start, tag, code, "");
    }

    /// Runs `code` at every exit, with the result in `ret`. Returns the tag of the wrapping that
    /// captures the result.
    pub(super) fn on_return(&mut self, tag: u64, code: &str) -> u64 {
        let inside = &self.function.inside;
        let wrapping = number(&[&self.items.file, &inside.start.to_string()]);
        let is_wrapping = |injection: &Injection| injection.tag == wrapping;
        // The wrapping has two layers and is made once. Every check goes between the layers.
        let inner_layer = self.injections.code.iter().rposition(is_wrapping);
        let inner_layer = inner_layer.unwrap_or_else(|| {
            let (open, close) = self.result_binding();
            self.surround(inside.clone(), wrapping, "", " ret");
            self.surround(inside.clone(), wrapping, &open, close);
            self.injections.code.len() - 1
        });
        let check = Injection {
            range: inside.clone(),
            open: String::new(),
            close: code.to_owned(),
            tag,
            needs: Some(wrapping),
            observes: None,
        };
        self.injections.code.insert(inner_layer, check);
        wrapping
    }

    /// The text round a body that makes its result `ret`.
    fn result_binding(&self) -> (String, &'static str) {
        let signature = &self.function.signature;
        let source = &self.items.source;
        let written = match &signature.output {
            ReturnType::Default => Some("()".to_owned()),
            ReturnType::Type(_, returned) if matches!(**returned, Type::Never(_)) => None,
            ReturnType::Type(_, returned) => on_one_line(&source.text[source.range(returned)]),
        };
        // `impl Trait` cannot be written there, so the type is inferred from the body.
        let written = written.filter(|written| !has_word(written, "impl"));
        if signature.asyncness.is_some() {
            // An `async` block has no return type, but takes it from its first `return`.
            let hint = |written: String| {
                format!(" if false {{ let ret: {written} = loop {{}}; return ret; }}")
            };
            let hint = written.map(hint).unwrap_or_default();
            return (format!("let ret = async {{{hint}"), "}.await;");
        }
        let arrow = written.map_or(String::new(), |written| format!("-> {written} "));
        (format!("let ret = {}::body(|| {arrow}{{", self.rt()), "});")
    }

    pub(super) fn before(&mut self, statement: &Statement, tag: u64, code: &str) {
        let range = statement.range.clone();
        match statement.kind {
            StatementKind::Complete | StatementKind::Tail => self.surround(range, tag, code, ""),
            StatementKind::Unbraced => self.surround(range, tag, &format!("{{ {code} "), " }"),
        }
    }

    pub(super) fn after(&mut self, statement: &Statement, tag: u64, code: &str) {
        let range = statement.range.clone();
        if statement.kind == StatementKind::Complete {
            return self.surround(range, tag, "", code);
        }
        let close = format!(" }}; {code} __value }}");
        self.surround(range, tag, "{ let __value = { ", &close);
    }

    pub(super) fn surround(&mut self, range: Range<usize>, tag: u64, open: &str, close: &str) {
        self.injections.code.push(Injection {
            range,
            open: open.to_owned(),
            close: close.to_owned(),
            tag,
            needs: None,
            observes: None,
        });
    }
}
