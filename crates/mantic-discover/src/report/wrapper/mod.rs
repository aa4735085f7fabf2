//! Writes the laws as an `#[oracle]` wrapper with a `drive` test.
//!
//! The file outlives this version, so it uses only the library's public API. It is meant to be
//! read, so it has only the laws that tell most.

mod clauses;
mod effects;
mod iterators;
mod method;
mod scope;

use std::collections::BTreeSet;

use super::code::{self, TermPrinter};
use super::laws::HeldLaw;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::mine::candidates::OperationLaws;
use crate::mine::term::Terms;
use crate::names;
use crate::shape::Shape;
pub(super) use effects::EffectFinder;
use method::Method;

pub(super) fn write(
    executor: &CallExecutor,
    terms: &Terms,
    targets: &[OperationLaws],
    laws: &[HeldLaw<'_>],
    effects: &mut EffectFinder<'_, '_>,
) -> String {
    let method = |target| Method::new(executor, TermPrinter(terms), target, laws);
    let mut methods = Vec::from_iter(targets.iter().map(method));
    iterators::merge_rules(&mut methods);
    methods.retain(Method::is_telling);
    remove_implied_rules(&mut methods);

    let (mut names, mut text, mut left_out) = (Vec::new(), String::new(), Vec::new());
    let mut guarded = Vec::new();
    for method in &methods {
        let spec = method.spec;
        match method.write(&unique_name(&method.name(), &mut names)) {
            Some(code) => {
                text += &code;
                guarded.extend(method.demands_effect().then_some(spec));
            }
            None if spec.role == Role::Call => left_out.push(spec.name),
            None => {}
        }
    }
    let tests = tests_of_effects(effects, guarded, &mut names);

    let left_out = match left_out.is_empty() {
        true => String::new(),
        false => format!(
            "//!\n//! Left out, for their panics or their arguments: {}.\n",
            left_out.join(", ")
        ),
    };
    let path = executor.api.path;
    let helpers =
        code::helpers(executor.api, &format!("{text}{tests}")) + &iterators::helpers(&text);
    format!(
        "//! Laws of `{path}`, found by `cargo mantic discover` (format 1).\n\
         //!\n\
         //! They held in every case that was tried. Delete those that the type does not promise.\n\
         {left_out}\n\
         #![allow(unused, deprecated, non_snake_case, clippy::all)]\n\n\
         type Subject = {path};\n\n\
         #[mantic::oracle(real = Subject)]\nimpl Laws {{\n{text}}}\n\n\
         {helpers}\
         #[test]\nfn the_laws_hold() {{\n    \
         mantic::drive::<Laws>().calls(10_000).max_len(40).run();\n}}\n{tests}"
    )
}

/// A test for each mutator that could do nothing unnoticed. `guarded` are those that could not.
fn tests_of_effects(
    effects: &mut EffectFinder<'_, '_>,
    mut guarded: Vec<&'static Spec>,
    names: &mut Vec<String>,
) -> String {
    let mut tests = String::new();
    for (operation, spec) in effects.executor.operations() {
        // A write through the result of `get_refresh` does not show that the call itself refreshes.
        let covers_it = |other: &&Spec| {
            other.name == spec.name || spec.is_chain() && other.function == spec.function
        };
        if let Some(function) = spec.function.filter(|_| !guarded.iter().any(covers_it))
            && let Some(body) = effects.example(operation)
        {
            guarded.push(spec);
            let name = unique_name(&format!("{function} has an effect"), names);
            tests += &format!("\n#[test]\nfn {name}() {{\n{body}\n}}\n");
        }
    }
    tests
}

/// If `==` has a model, it is transitive and so on. Its first rule stays, which also calls `!=`,
/// and so it is with `cmp` and `<`.
fn remove_implied_rules(methods: &mut Vec<Method<'_>>) {
    let family = |spec: &Spec| names::family(spec.method);
    let compares =
        |it: &&Method<'_>| it.spec.inputs() == [Shape::Object; 2] && it.has_model_of_result();
    let modelled = BTreeSet::from_iter(methods.iter().filter(compares).map(|it| family(it.spec)));
    let mut checked = BTreeSet::new();
    methods.retain(|Method { spec, .. }| {
        spec.rule().is_none() || !modelled.contains(family(spec)) || checked.insert(family(spec))
    });
}

fn unique_name(wanted: &str, taken: &mut Vec<String>) -> String {
    let words = wanted.split(|letter: char| !letter.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let mut base = words.join("_").to_lowercase();
    if ["move", "type", "match", "loop", "ref"].contains(&&*base) {
        base += "_";
    }
    let mut name = base.clone();
    while taken.contains(&name) {
        let number = taken.iter().filter(|it| it.starts_with(&base)).count() + 1;
        name = format!("{base}_{number}");
        if taken.contains(&name) {
            name += "_";
        }
    }
    taken.push(name.clone());
    name
}
