//! The faults that `perturb` gives a value of each type, as text.
//!
//! They do what those of [`mantic_runtime::perturb`] do, and are in the same order.

use super::Examined;
use super::site::{Shape, Store};

const UNSIGNED: [&str; 6] = ["u8", "u16", "u32", "u64", "u128", "usize"];
const SIGNED: [&str; 6] = ["i8", "i16", "i32", "i64", "i128", "isize"];
const FLOATS: [&str; 2] = ["f32", "f64"];

/// A type that has faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ValueType {
    Number(&'static str),
    Bool,
    Option,
    String,
    Str,
    Slice,
    Collection(&'static Collection),
}

/// One of the standard library's collections, with statements about a `value` of it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Collection {
    written: &'static str,
    lose: &'static str,
    /// The method that gives the last element, if the collection can hold it twice.
    last: Option<&'static str>,
}

const COLLECTIONS: [Collection; 7] = [
    Collection::new("Vec<_>", "pop()", Some("last")),
    Collection::new("std::collections::VecDeque<_>", "pop_back()", Some("back")),
    Collection::new("std::collections::BinaryHeap<_>", "pop()", None),
    Collection::new("std::collections::BTreeSet<_>", "pop_last()", None),
    Collection::new("std::collections::BTreeMap<_, _>", "pop_last()", None),
    Collection::new(
        "std::collections::HashSet<_, _>",
        "extract_if(|_| true).next()",
        None,
    ),
    Collection::new(
        "std::collections::HashMap<_, _, _>",
        "extract_if(|_, _| true).next()",
        None,
    ),
];

struct Fault {
    action: String,
    replacement: String,
    /// What the value must be like for the fault to change it.
    needs: String,
}

impl Collection {
    const fn new(
        written: &'static str,
        lose: &'static str,
        last: Option<&'static str>,
    ) -> Collection {
        Collection {
            written,
            lose,
            last,
        }
    }
}

impl ValueType {
    /// `printed` is the compiler's name for one of the types that the runtime knows.
    pub(crate) fn parse(printed: &str) -> Option<ValueType> {
        if printed.starts_with('&') {
            let is_slice = printed.ends_with(']');
            return Some(if is_slice {
                ValueType::Slice
            } else {
                ValueType::Str
            });
        }
        let name = bare_name(printed);
        let mut numbers = UNSIGNED.iter().chain(&SIGNED).chain(&FLOATS);
        if let Some(number) = numbers.find(|number| **number == name) {
            return Some(ValueType::Number(number));
        }
        match name {
            "bool" => Some(ValueType::Bool),
            "Option" => Some(ValueType::Option),
            "String" => Some(ValueType::String),
            _ => COLLECTIONS
                .iter()
                .find(|collection| bare_name(collection.written) == name)
                .map(ValueType::Collection),
        }
    }

    /// Whether its second fault repeats an element.
    pub(crate) fn repeats(self) -> bool {
        matches!(self, ValueType::Collection(collection) if collection.last.is_some())
    }
}

fn bare_name(written: &str) -> &str {
    let path = written.split('<').next().unwrap_or(written);
    path.rsplit("::").next().unwrap_or(path)
}

impl Examined {
    /// Fills in the mutants of a site that stores a value of type `found`. The rest stay blank.
    pub(crate) fn fill_in(&mut self, site: usize, found: ValueType, text: &str) {
        let site = &mut self.sites[site];
        let Shape::Store(store) = &mut site.shape else {
            return;
        };
        store.value_type = Some(found);
        let original = &text[site.range.clone()];
        let mutants = &mut self.mutants[site.mutants.clone()];
        for (mutant, fault) in mutants.iter_mut().zip(faults(found, store, original)) {
            let Some(fault) = fault else { continue };
            mutant.description = match &mutant.function {
                Some(function) => format!("{} in {function}", fault.action),
                None => fault.action,
            };
            mutant.replacement = match store.is_shorthand {
                true => format!("{original}: {}", fault.replacement),
                false => fault.replacement,
            };
            mutant.needs = Some(format!("an input where {} is {}", store.name, fault.needs));
        }
    }
}

/// `None` stands for a fault that could never change this value.
fn faults(found: ValueType, store: &Store, original: &str) -> Vec<Option<Fault>> {
    let name = &store.name;
    let fault = |action: String, replacement: String, needs: &str| {
        Some(Fault {
            action,
            replacement,
            needs: needs.to_owned(),
        })
    };
    // What is done to a container, which is called `value` meanwhile.
    let changed = |action: &str, written: &str, statement: &str| {
        let replacement =
            format!("{{ let mut value: {written} = {original}; {statement}; value }}");
        fault(format!("{action} {name}"), replacement, "not empty")
    };
    match found {
        ValueType::Number(number) => number_faults(number, store, original),
        ValueType::Bool => {
            vec![fault(
                format!("flip {name}"),
                format!("!({original})"),
                "set",
            )]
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
        ValueType::Collection(Collection {
            written,
            lose,
            last,
        }) => {
            let repeat = |last: &str| {
                let statement = format!("value.extend(value.{last}().cloned())");
                changed("repeat an element of", written, &statement)
            };
            vec![
                changed("drop an element of", written, &format!("value.{lose}")),
                last.and_then(repeat),
            ]
        }
    }
}

fn number_faults(number: &str, store: &Store, original: &str) -> Vec<Option<Fault>> {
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
