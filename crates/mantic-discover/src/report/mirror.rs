//! Leaves out a law that is an earlier one with its sides swapped, whatever its variables are
//! called.

use std::collections::BTreeSet;

use super::laws::HeldLaw;
use super::wording::Wording;
use crate::mine::basics::NOT;
use crate::mine::term::{Id, Term, Terms};

pub(super) fn remove_mirror_images(terms: &Terms, laws: &mut Vec<HeldLaw<'_>>) {
    let mut seen = BTreeSet::new();
    laws.retain(|held| {
        let (left, right) = (held.law.left, held.law.right);
        let [own, mirrored] = [[left, right], [right, left]].map(|it| key(terms, held, it));
        // The overloads of an operator read the same, and each needs its own law of symmetry.
        let is_new = own == mirrored || !seen.contains(&mirrored);
        if is_new {
            seen.insert(own);
        }
        is_new
    });
}

/// The law with these sides, and with its variables numbered as they appear. A `!` counts the same
/// on either side.
fn key(terms: &Terms, held: &HeldLaw<'_>, sides: [Id; 2]) -> String {
    let mut is_negated = false;
    let sides = sides.map(|side| match terms.term(side) {
        Term::Apply(function, inputs) if **function == NOT => {
            is_negated ^= true;
            inputs[0]
        }
        _ => side,
    });
    let mut variables = Vec::new();
    for side in sides {
        add_variables(terms, side, &mut variables);
    }
    let wording = Wording::new(terms, held.target.spec).numbering(&variables);
    let [left, right] = sides.map(|it| wording.term(it));
    let sign = if is_negated { "!=" } else { "==" };
    format!("{}{left} {sign} {right}", held.condition(wording))
}

fn add_variables(terms: &Terms, id: Id, variables: &mut Vec<Id>) {
    let term = terms.term(id);
    if matches!(term, Term::State | Term::Argument(..)) && !variables.contains(&id) {
        variables.push(id);
    }
    for input in term.inputs() {
        add_variables(terms, *input, variables);
    }
}
