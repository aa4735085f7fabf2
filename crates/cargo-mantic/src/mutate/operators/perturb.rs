//! Corrupts a value where it is assigned, stored in a field or returned.
//!
//! The faults depend on the value's type, which only the compiler knows. So the mutants are
//! proposed without text, and [`set_value_type`] completes them during the build. Their text does
//! what [`mantic_runtime::perturb`] does, in the same order.

use mantic_runtime::perturb::SLOTS;
use syn::Expr;

use crate::mutate::collector::FileMutants;
use crate::mutate::mutant::{self, Operator};
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::scope::Evaluation;
use crate::mutate::site::{ProbeKind, StoredValue};
use crate::mutate::value_type::{FLOATS, UNSIGNED, ValueType};
use crate::mutate::{analysis, binary, macros};

struct Fault {
    action: String,
    replacement: String,
    /// What the value must be like for the fault to change it.
    needs: String,
}

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Stored(expr, stored) = candidate.node else {
        return None;
    };
    // The probe calls traits, which a `const fn` cannot, and needs a site of its own.
    let can_probe = candidate.scope.evaluation == Evaluation::RunTime
        && candidate.scope.enclosing_site.is_none();
    if !can_probe || !may_have_faults(expr) {
        return None;
    }
    let range = candidate.range();
    // In the mutant's id, the fault's number stands in for the text that is not known yet.
    let pending =
        |fault: u32| Mutation::new(Operator::Perturb, range.clone(), "", fault.to_string());
    let mutations = (0..SLOTS).map(pending).collect();
    let probe = ProbeKind::Store(StoredValue {
        has_effects: analysis::has_effects(expr),
        ..stored.clone()
    });
    Some(Proposal::new(probe, mutations))
}

/// False for an expression that surely has no type with faults, or is always empty.
fn may_have_faults(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => {
            !matches!(&literal.lit, syn::Lit::Str(text) if text.value().is_empty())
        }
        Expr::Path(path) => !path.path.is_ident("None"),
        Expr::Call(call) => {
            let name = analysis::called_name(&call.func).unwrap_or_default();
            !matches!(name.as_str(), "new" | "with_capacity")
        }
        Expr::Macro(call) => {
            let is_plain_name = call.mac.path.get_ident().is_some();
            !(call.mac.tokens.is_empty() || is_plain_name && macros::never_returns(&call.mac))
        }
        // A reference to a temporary would not outlive a probe.
        Expr::Reference(reference) => {
            reference.mutability.is_none() && analysis::is_place(&reference.expr)
        }
        Expr::Binary(both) => !binary::assigns(&both.op),
        Expr::Await(_)
        | Expr::Cast(_)
        | Expr::Field(_)
        | Expr::Index(_)
        | Expr::MethodCall(_)
        | Expr::Try(_)
        | Expr::Unary(_) => true,
        _ => false,
    }
}

/// Completes the mutants of a site that stores a value of type `found`. The mutants beyond that
/// type's faults stay [pending](crate::mutate::Mutant::is_pending).
pub(crate) fn set_value_type(file: &mut FileMutants, site: usize, found: ValueType, text: &str) {
    let site = &mut file.sites[site];
    let ProbeKind::Store(store) = &mut site.probe else {
        return;
    };
    store.value_type = Some(found);
    let original = &text[site.range.clone()];
    let mutants = &mut file.mutants[site.mutants.clone()];
    for (mutant, fault) in mutants.iter_mut().zip(faults(found, store, original)) {
        let Some(fault) = fault else { continue };
        mutant.description = mutant::describe(fault.action, mutant.function.as_deref());
        mutant.replacement = store.field_prefix(original) + &fault.replacement;
        mutant.needs = Some(format!("an input where {} is {}", store.name, fault.needs));
    }
}

/// `None` stands for a fault that could never change this value.
fn faults(found: ValueType, store: &StoredValue, original: &str) -> Vec<Option<Fault>> {
    let name = &store.name;
    let fault = |action: String, replacement: String, needs: &str| {
        Some(Fault {
            action,
            replacement,
            needs: needs.to_owned(),
        })
    };
    // A fault that runs `statement` on the container, under the name `value`.
    let changed = |action: &str, written: &str, statement: &str| {
        let replacement =
            format!("{{ let mut value: {written} = {original}; {statement}; value }}");
        fault(format!("{action} {name}"), replacement, "not empty")
    };
    match found {
        ValueType::Number(number) => number_faults(number, store, original),
        ValueType::Bool => {
            let replacement = format!("!({original})");
            vec![fault(format!("flip {name}"), replacement, "set")]
        }
        ValueType::Option => {
            let replacement = format!("Option::filter({original}, |_| false)");
            vec![fault(format!("set {name} to None"), replacement, "`Some`")]
        }
        ValueType::String => vec![
            changed("empty", "String", "value.clear()"),
            changed("cut the last character off", "String", "value.pop()"),
        ],
        ValueType::Str => {
            let cut = "value = value.strip_suffix(|_: char| true).unwrap_or(value)";
            vec![
                changed("empty", "&str", "value = &value[..0]"),
                changed("cut the last character off", "&str", cut),
            ]
        }
        ValueType::Slice => {
            let cut = "value = &value[..value.len().saturating_sub(1)]";
            vec![changed("drop an element of", "&[_]", cut)]
        }
        ValueType::Collection(collection) => {
            let (written, remove) = (collection.written, collection.remove);
            let repeat = |last: &str| {
                let statement = format!("value.extend(value.{last}().cloned())");
                changed("repeat an element of", written, &statement)
            };
            vec![
                changed("drop an element of", written, &format!("value.{remove}")),
                collection.last.and_then(repeat),
            ]
        }
    }
}

fn number_faults(number: &str, store: &StoredValue, original: &str) -> Vec<Option<Fault>> {
    let name = &store.name;
    let is_float = FLOATS.contains(&number);
    let step = |verb: &str, method: &str, sign: char, end: &str| Fault {
        action: format!("{verb} {name} by 1"),
        replacement: match is_float {
            true => format!("({original}) {sign} 1.0"),
            false => format!("{number}::{method}({original}, 1)"),
        },
        needs: format!("not `{number}::{end}`"),
    };
    let set = |value: &str, typed: &str| Fault {
        action: format!("set {name} to {value}"),
        replacement: match store.has_effects {
            true => format!("{{ let _: {number} = {original}; {typed} }}"),
            false => typed.to_owned(),
        },
        needs: format!("not `{value}`"),
    };
    let (least, greatest) = (format!("{number}::MIN"), format!("{number}::MAX"));
    let digits = original.trim_end_matches(number).trim_end_matches('_');
    let is_zero = digits.parse::<f64>() == Ok(0.0);
    let is_unsigned = UNSIGNED.contains(&number);
    let is_least = original == least || is_unsigned && is_zero;
    let is_greatest = original == greatest;
    vec![
        (!is_greatest).then(|| step("raise", "saturating_add", '+', "MAX")),
        (!is_least).then(|| step("lower", "saturating_sub", '-', "MIN")),
        (!is_zero).then(|| set("0", &format!("0_{number}"))),
        (!is_least && !is_unsigned).then(|| set(&least, &least)),
        (!is_greatest).then(|| set(&greatest, &greatest)),
    ]
}
