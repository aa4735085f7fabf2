//! Describes a function to its clauses.

use super::function::Function;
use crate::clause::{Access, Context, Kind, TypeClass, Variable};
use crate::syntax::types::Passing;

/// The four places of a function at which a clause is checked.
pub(super) struct Contexts {
    pub(super) precondition: Context,
    pub(super) postcondition: Context,
    pub(super) invariant_at_entry: Context,
    pub(super) invariant_at_exit: Context,
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Entry,
    Exit,
}

impl Contexts {
    pub(super) fn new(function: &Function, names_caller: bool) -> Contexts {
        let context = |kind: Kind, title: &str, moment: Moment| Context {
            kind,
            oracle: format!("{title} of {}", function.name),
            variables: variables(function, moment),
            subject: function.subject.clone().filter(|subject| subject != "self"),
            is_const: function.is_const(),
            tracks_caller: names_caller || function.has_attribute("track_caller"),
            blames_caller: false,
        };
        let invariant = |title: &str, moment: Moment| context(Kind::Invariant, title, moment);
        Contexts {
            precondition: Context {
                blames_caller: names_caller,
                ..context(Kind::Precondition, "Pre-condition", Moment::Entry)
            },
            postcondition: context(Kind::Postcondition, "Post-condition", Moment::Exit),
            invariant_at_entry: invariant("Invariant (as pre-condition)", Moment::Entry),
            invariant_at_exit: invariant("Invariant (as post-condition)", Moment::Exit),
        }
    }
}

/// The variables that a failure may show.
fn variables(function: &Function, moment: Moment) -> Vec<Variable> {
    let mut variables = Vec::new();
    for argument in &function.arguments {
        let access = match argument.passing {
            Passing::Exclusive => Access::Exclusive,
            _ if !argument.may_move() => Access::Shared,
            // On entry the body still needs the argument. At the exit a condition may consume it.
            _ if moment == Moment::Exit => continue,
            _ if argument.is_mut => Access::Exclusive,
            _ => Access::Shared,
        };
        variables.push(Variable {
            name: argument.name.to_string(),
            access,
            type_class: argument.type_class,
        });
    }
    if moment == Moment::Exit {
        variables.push(Variable {
            name: "ret".to_owned(),
            access: Access::Shared,
            type_class: function.output().map_or(TypeClass::Unknown, TypeClass::of),
        });
    }
    variables
}
