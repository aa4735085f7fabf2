//! Puts a statement of woven code at a place in a function.

use syn::{ReturnType, Type};

use super::outline::{Function, Outline};
use super::place::{Form, Statement};
use crate::digest::number;
use crate::instrument::{Addition, Subject, runtime_path};
use crate::syntax::{has_word, on_one_line};

/// A function to weave into.
pub(super) struct Host<'a> {
    pub outline: &'a Outline<'a>,
    pub function: &'a Function,
    pub subject: &'a mut Subject,
}

impl Host<'_> {
    /// The path of the runtime's part for woven code.
    pub(super) fn rt(&self) -> String {
        format!("{}::woven", runtime_path(self.outline.edition))
    }

    pub(super) fn on_entry(&mut self, tag: u64, code: String) {
        let start = self.function.inside.start;
        self.add(start..start, code, String::new(), tag, None);
    }

    /// Runs `code` at every exit, with the result in `ret`. Returns the tag of the wrapping.
    pub(super) fn on_return(&mut self, tag: u64, code: String) -> u64 {
        let inside = self.function.inside.clone();
        let wrapping = number(&[&self.outline.file, &inside.start.to_string()]);
        let additions = &self.subject.additions;
        // The checks go between the two halves of the wrapping, which are made once.
        let innermost = match additions
            .iter()
            .rposition(|addition| addition.tag == wrapping)
        {
            Some(innermost) => innermost,
            None => {
                let (open, close) = self.result_binding();
                self.add(
                    inside.clone(),
                    String::new(),
                    " ret".to_owned(),
                    wrapping,
                    None,
                );
                self.add(inside.clone(), open, close.to_owned(), wrapping, None);
                self.subject.additions.len() - 1
            }
        };
        let check = Addition {
            range: inside,
            open: String::new(),
            close: code,
            tag,
            needs: Some(wrapping),
        };
        self.subject.additions.insert(innermost, check);
        wrapping
    }

    /// The text round a body that makes its result `ret`.
    fn result_binding(&self) -> (String, &'static str) {
        let signature = &self.function.signature;
        let source = &self.outline.source;
        let written = match &signature.output {
            ReturnType::Default => Some("()".to_owned()),
            ReturnType::Type(_, returned) if matches!(**returned, Type::Never(_)) => None,
            ReturnType::Type(_, returned) => on_one_line(&source.text[source.range(returned)]),
        };
        // `impl Trait` cannot be written there, and the body has to speak for itself.
        let written = written.filter(|written| !has_word(written, "impl"));
        match (signature.asyncness, written) {
            (None, Some(written)) => (
                format!("let ret = {}::body(|| -> {written} {{", self.rt()),
                "});",
            ),
            (None, None) => (format!("let ret = {}::body(|| {{", self.rt()), "});"),
            (Some(_), Some(written)) => (
                format!(
                    "let ret = async {{ if false {{ let ret: {written} = loop {{}}; return ret; }}"
                ),
                "}.await;",
            ),
            (Some(_), None) => ("let ret = async {".to_owned(), "}.await;"),
        }
    }

    pub(super) fn before(&mut self, statement: &Statement, tag: u64, code: String) {
        let (open, close) = match statement.form {
            Form::Whole | Form::Tail => (code, ""),
            Form::Bare => (format!("{{ {code} "), " }"),
        };
        self.add(statement.range.clone(), open, close.to_owned(), tag, None);
    }

    pub(super) fn after(&mut self, statement: &Statement, tag: u64, code: String) {
        let (open, close) = match statement.form {
            Form::Whole => ("", code),
            Form::Tail | Form::Bare => ("{ let __value = { ", format!(" }}; {code} __value }}")),
        };
        self.add(statement.range.clone(), open.to_owned(), close, tag, None);
    }

    pub(super) fn add(
        &mut self,
        range: std::ops::Range<usize>,
        open: String,
        close: String,
        tag: u64,
        needs: Option<u64>,
    ) {
        self.subject.additions.push(Addition {
            range,
            open,
            close,
            tag,
            needs,
        });
    }
}
