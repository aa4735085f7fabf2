//! The probe of a method call, which the operators on calls share.

use std::ops::Range;

use syn::{Expr, ExprMethodCall};

use crate::mutate::analysis;
use crate::mutate::proposal::Candidate;
use crate::mutate::site::{Binding, Call, Difference, ProbeKind};
use crate::syntax::SourceText;

/// A call, in terms of the names that its probe gives to the receiver and the arguments.
pub(super) struct CallProbe<'a> {
    candidate: Candidate<'a>,
    call: &'a ExprMethodCall,
    binding: Binding,
    binds_arguments: bool,
    pub receiver: String,
    /// With their parentheses.
    pub arguments: String,
}

/// The bytes from the dot to the end of the call.
pub(super) fn suffix(source: &SourceText<'_>, call: &ExprMethodCall) -> Range<usize> {
    source.span(call.dot_token.span).start..source.span(call.paren_token.span.close()).end
}

impl<'a> CallProbe<'a> {
    pub(super) fn new(candidate: Candidate<'a>, binding: Binding) -> Option<CallProbe<'a>> {
        let (call, source) = (candidate.method_call()?, candidate.source);
        let binds_arguments = !call.args.iter().any(|it| matches!(it, Expr::Closure(_)));
        let arguments = match binds_arguments {
            true => format!("({})", Call::arguments(call.args.len())),
            false => source.copy(source.span(call.paren_token.span.join()))?,
        };
        Some(CallProbe {
            candidate,
            call,
            binding,
            binds_arguments,
            receiver: binding.receiver(),
            arguments,
        })
    }

    /// The call with another method.
    pub(super) fn calling(&self, method: &str) -> String {
        format!("{}.{method}{}", self.receiver, self.arguments)
    }

    /// The probe that chooses among `mutants`, all of which give the type that the call does. There
    /// is none if every probe would change what the code does.
    pub(super) fn choosing(self, mutants: Vec<(String, Difference)>) -> Option<ProbeKind> {
        let compares =
            self.binds_arguments && mutants.iter().all(|(_, it)| *it != Difference::Assumed);
        // A place may not be one that can be moved or borrowed mutably. And a shared one is read
        // after the arguments, which only unsafe code can tell.
        let can_bind = !analysis::is_place(&self.call.receiver)
            || self.binding == Binding::Shared
                && !(self.candidate.scope.is_unsafe
                    && self.call.args.iter().any(analysis::has_effects));
        if can_bind && (compares || !self.candidate.can_switch()) {
            return Some(ProbeKind::Call(self.with(mutants)));
        }
        self.candidate.can_switch().then_some(ProbeKind::Switch)
    }

    /// The probe that chooses between an iterator's adapter and the iterator itself.
    pub(super) fn without_adapter(self) -> ProbeKind {
        let mutant = (self.receiver.clone(), Difference::Assumed);
        ProbeKind::Call(Call {
            changes_iterator: true,
            ..self.with(vec![mutant])
        })
    }

    fn with(self, mutants: Vec<(String, Difference)>) -> Call {
        let (call, source) = (self.call, self.candidate.source);
        let parentheses = call.paren_token.span;
        let tokens = [call.method.span(), parentheses.open(), parentheses.close()];
        Call {
            binding: self.binding,
            dot: source.span(call.dot_token.span),
            bound: (self.binds_arguments)
                .then(|| (tokens.map(|it| source.span(it)), call.args.len())),
            changes_iterator: false,
            original: self.calling(&call.method.to_string()),
            mutants,
        }
    }
}
