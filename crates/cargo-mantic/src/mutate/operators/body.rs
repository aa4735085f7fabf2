//! Replaces a function's body with a value, chosen from how its return type is written.

use syn::{GenericArgument, PathArguments, PathSegment, ReturnType, Type, TypeParamBound};

use crate::model::Exclusion;
use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::site::ProbeKind;
use crate::syntax::{has_word, pretty, without_spaces};

/// The most values for one type. A tuple has the product of its parts' values.
const MAX_VALUES: usize = 64;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Function {
        signature,
        statements,
        ..
    } = candidate.node
    else {
        return None;
    };
    let (first, last) = (statements.first()?, statements.last()?);
    let range = candidate.source.whole_range(first).start..candidate.source.whole_range(last).end;
    let name = candidate.scope.path.join("::");
    let error_values = &candidate.file.rules.error_values;
    let (subject, values, returns_iterator) = match &signature.output {
        ReturnType::Default => (name, fixed(&["()"]), false),
        ReturnType::Type(_, returned) => (
            format!("{name} {}", pretty(&signature.output)),
            Values { error_values }.of(returned),
            iterator_item(returned).is_some(),
        ),
    };
    // An iterator's mutants need its result wrapped, and the probe wraps only the last expression.
    let cannot_wrap =
        returns_iterator && (signature.constness.is_some() || analysis::returns_early(statements));
    let original = without_spaces(&candidate.source.text[range.clone()]);
    // Elsewhere these stay, to be unviable, since cargo-mutants has them.
    let cannot_default = candidate.scope.is_beyond_first_release
        && (signature.constness.is_some() || has_word(&pretty(&signature.output), "Ordering"));
    let mut mutations: Vec<Mutation> = Vec::new();
    for value in values {
        let is_repeated = mutations.iter().any(|earlier| earlier.replacement == value);
        let is_hopeless = cannot_default && value.contains("Default::default()");
        if is_repeated || is_hopeless || without_spaces(&value) == original {
            continue;
        }
        // Such as an iterator in a `Result`, which must have one type on every path.
        let has_another_type = !returns_iterator && value.contains("::std::iter::");
        let action = format!("replace {subject} with {value}");
        let mutation = Mutation::new(Operator::Body, range.clone(), &value, action);
        mutations.push(mutation.excluded_if(cannot_wrap || has_another_type, Exclusion::NoProbe));
    }
    let probe = ProbeKind::Body { returns_iterator };
    Some(Proposal::new(probe, mutations))
}

/// The item type, if `returned` is `impl Iterator<Item = ..>`.
fn iterator_item(returned: &Type) -> Option<&Type> {
    let Type::ImplTrait(bounds) = returned else {
        return None;
    };
    let TypeParamBound::Trait(bound) = bounds.bounds.first()? else {
        return None;
    };
    let segment = bound.path.segments.last()?;
    arguments(segment).find_map(|argument| match argument {
        GenericArgument::AssocType(item) if segment.ident == "Iterator" => Some(&item.ty),
        _ => None,
    })
}

struct Values<'a> {
    error_values: &'a [String],
}

impl Values<'_> {
    fn of(&self, wanted: &Type) -> Vec<String> {
        let mut values = match wanted {
            Type::Path(path) => match path.path.segments.last() {
                Some(segment) => self.of_named(segment),
                None => Vec::new(),
            },
            Type::Array(array) => {
                let length = pretty(&array.len);
                self.each(&array.elem, |value| format!("[{value}; {length}]"))
            }
            Type::Slice(slice) => self.of_slice(&slice.elem),
            Type::Reference(reference) => match &*reference.elem {
                Type::Path(path) if path.path.is_ident("str") => self.of(&reference.elem),
                Type::Slice(slice) => self.of_slice(&slice.elem),
                inner => self.each(inner, |value| format!("Box::leak(Box::new({value}))")),
            },
            Type::Tuple(tuple) => {
                let rows = self.product(tuple.elems.iter()).into_iter();
                rows.map(|row| format!("({})", row.join(", "))).collect()
            }
            Type::ImplTrait(_) => match iterator_item(wanted) {
                Some(item) => self.empty_and_each("::std::iter::empty()", item, |value| {
                    format!("::std::iter::once({value})")
                }),
                None => Vec::new(),
            },
            Type::Never(_) => Vec::new(),
            _ => fixed(&["Default::default()"]),
        };
        values.truncate(MAX_VALUES);
        values
    }

    fn of_named(&self, segment: &PathSegment) -> Vec<String> {
        let name = segment.ident.to_string();
        let types: Vec<&Type> = arguments(segment)
            .filter_map(|argument| match argument {
                GenericArgument::Type(inner) => Some(inner),
                _ => None,
            })
            .collect();
        match (name.as_str(), types.as_slice()) {
            ("Result", _) => {
                let mut values = match types.first() {
                    Some(inner) => self.each(inner, |value| format!("Ok({value})")),
                    None => fixed(&["Ok(Default::default())"]),
                };
                let errors = self.error_values.iter();
                values.extend(errors.map(|error| format!("Err({error})")));
                values
            }
            ("HttpResponse", _) => fixed(&["HttpResponse::Ok().finish()"]),
            (_, []) => of_plain_name(&name),
            ("NonZero", [inner]) => of_non_zero(!pretty(inner).starts_with('u')),
            (_, [inner]) => self.of_container(&name, inner),
            ("BTreeMap" | "HashMap", [_, _]) => {
                let rows = self.product(types.into_iter()).into_iter();
                let filled = rows.map(|row| format!("{name}::from_iter([({})])", row.join(", ")));
                [format!("{name}::new()")]
                    .into_iter()
                    .chain(filled)
                    .collect()
            }
            _ => fixed(&["Default::default()"]),
        }
    }

    fn of_container(&self, name: &str, inner: &Type) -> Vec<String> {
        let empty = format!("{name}::new()");
        match name {
            "Option" => self.empty_and_each("None", inner, |value| format!("Some({value})")),
            "Vec" => self.empty_and_each("vec![]", inner, |value| format!("vec![{value}]")),
            "Cow" => {
                let both = |value: String| {
                    let borrowed = format!("Cow::Borrowed({value})");
                    [borrowed, format!("Cow::Owned({value}.to_owned())")]
                };
                self.of(inner).into_iter().flat_map(both).collect()
            }
            "Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex" => {
                self.each(inner, |value| format!("{name}::new({value})"))
            }
            "BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque" => self
                .empty_and_each(&empty, inner, |value| {
                    format!("{name}::from_iter([{value}])")
                }),
            _ => {
                let guesses = self.of(inner).into_iter().flat_map(|value| {
                    let collected = format!("{name}::from_iter([{value}])");
                    [
                        collected,
                        format!("{name}::new({value})"),
                        format!("{name}::from({value})"),
                    ]
                });
                [empty].into_iter().chain(guesses).collect()
            }
        }
    }

    fn of_slice(&self, element: &Type) -> Vec<String> {
        self.empty_and_each("Vec::leak(Vec::new())", element, |value| {
            format!("Vec::leak(vec![{value}])")
        })
    }

    fn each(&self, inner: &Type, wrap: impl Fn(&str) -> String) -> Vec<String> {
        self.of(inner).iter().map(|value| wrap(value)).collect()
    }

    fn empty_and_each(
        &self,
        empty: &str,
        inner: &Type,
        wrap: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let mut values = vec![empty.to_owned()];
        values.extend(self.each(inner, wrap));
        values
    }

    fn product<'t>(&self, types: impl Iterator<Item = &'t Type>) -> Vec<Vec<String>> {
        let mut rows: Vec<Vec<String>> = vec![Vec::new()];
        for column in types {
            let values = self.of(column);
            let longer =
                |row: &Vec<String>, value: &String| [row.clone(), vec![value.clone()]].concat();
            rows = rows
                .iter()
                .flat_map(|row| values.iter().map(move |value| longer(row, value)))
                .take(MAX_VALUES)
                .collect();
        }
        rows
    }
}

fn of_plain_name(name: &str) -> Vec<String> {
    match name {
        "bool" => fixed(&["true", "false"]),
        "String" => fixed(&["String::new()", "\"xyzzy\".into()"]),
        "str" => fixed(&["\"\"", "\"xyzzy\""]),
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => fixed(&["0", "1"]),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => fixed(&["0", "1", "-1"]),
        "f32" | "f64" => fixed(&["0.0", "1.0", "-1.0"]),
        _ if name.starts_with("NonZeroU") => of_non_zero(false),
        _ if name.starts_with("NonZeroI") => of_non_zero(true),
        _ => fixed(&["Default::default()"]),
    }
}

fn of_non_zero(signed: bool) -> Vec<String> {
    let mut values = fixed(&["1.try_into().unwrap()"]);
    if signed {
        values.push("(-1).try_into().unwrap()".to_owned());
    }
    values
}

fn fixed(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}
