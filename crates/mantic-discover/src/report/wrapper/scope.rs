//! The names that a clause of a saved wrapper has for terms: `self`, `ret` and `old(..)`.

use crate::mine::candidates::OperationLaws;
use crate::mine::term::{Id, Term};
use crate::report::code::{Scope, TermPrinter};
use crate::shape::Shape;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Before,
    After,
}

pub(super) struct ClauseScope<'a> {
    pub(super) printer: TermPrinter<'a>,
    pub(super) target: &'a OperationLaws,
    pub(super) can_clone: bool,
    pub(super) moment: Moment,
    /// Whether every object that it needs could be had.
    pub(super) is_possible: bool,
}

impl ClauseScope<'_> {
    /// An object that the clause must not change or consume.
    fn lend(&mut self, place: &str, is_borrowed: bool) -> String {
        if is_borrowed {
            return place.to_string();
        }
        self.is_possible &= self.can_clone;
        format!("{place}.clone()")
    }
}

impl Scope for ClauseScope<'_> {
    fn name(&mut self, id: Id, is_borrowed: bool) -> Option<String> {
        let (printer, target) = (self.printer, self.target);
        let spec = target.spec;
        let terms = printer.0;
        if self.moment == Moment::Before {
            return match terms.term(id) {
                Term::State => Some(self.lend("self.real", is_borrowed)),
                Term::Argument(position, Shape::Object) => {
                    let place = format!("{}.real", spec.parameters[*position].0);
                    Some(self.lend(&place, is_borrowed))
                }
                Term::Argument(position, shape) => Some(copy(spec.parameters[*position].0, *shape)),
                _ => None,
            };
        }
        let is_outcome = |id: Id| target.is_outcome(id);
        match terms.term(id) {
            Term::Call(..) if is_outcome(id) && spec.makes_optionally() => {
                Some("ret.is_some()".into())
            }
            Term::Call(..) if is_outcome(id) => Some(copy("ret", spec.result)),
            Term::After(..) if is_outcome(id) => Some(self.lend("self.real", is_borrowed)),
            Term::Made(..) if is_outcome(id) && spec.makes_optionally() => {
                Some(self.lend("ret.as_ref().unwrap().real", is_borrowed))
            }
            Term::Made(..) if is_outcome(id) => Some(self.lend("ret.real", is_borrowed)),
            _ if terms.any(id, &is_outcome) => None,
            Term::Apply(_, inputs) if inputs.is_empty() => None,
            Term::Argument(position, shape) if is_copy(*shape) => {
                Some(spec.parameters[*position].0.into())
            }
            _ => {
                self.moment = Moment::Before;
                let code = printer.code(id, self);
                self.moment = Moment::After;
                Some(format!("old({code})"))
            }
        }
    }

    fn changed(&mut self, object: String, statement: &dyn Fn(&str) -> String) -> String {
        let statement = statement("twin");
        format!("({{ let mut twin = {object}; {statement}; twin }})")
    }
}

fn is_copy(shape: Shape) -> bool {
    match shape {
        Shape::Bool
        | Shape::Char
        | Shape::Int(_)
        | Shape::Float(_)
        | Shape::Divisor
        | Shape::Steps => true,
        Shape::Option(item) | Shape::Array(item, _) => is_copy(*item),
        Shape::Tuple(fields) => fields.iter().all(|field| is_copy(*field)),
        _ => false,
    }
}

pub(super) fn copy(name: &str, shape: Shape) -> String {
    format!("{name}{}", if is_copy(shape) { "" } else { ".clone()" })
}
