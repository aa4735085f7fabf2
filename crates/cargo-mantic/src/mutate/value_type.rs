//! The types whose values `perturb` can corrupt.

pub(super) const UNSIGNED: [&str; 6] = ["u8", "u16", "u32", "u64", "u128", "usize"];
const SIGNED: [&str; 6] = ["i8", "i16", "i32", "i64", "i128", "isize"];
pub(super) const FLOATS: [&str; 2] = ["f32", "f64"];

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

/// One of the standard library's collections, with calls on a value of it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Collection {
    pub(super) written: &'static str,
    /// The call that removes one element.
    pub(super) remove: &'static str,
    /// The method that gives the last element, if the collection can hold it twice.
    pub(super) last: Option<&'static str>,
}

const COLLECTIONS: [Collection; 7] = [
    collection("Vec<_>", "pop()", Some("last")),
    collection("std::collections::VecDeque<_>", "pop_back()", Some("back")),
    collection("std::collections::BinaryHeap<_>", "pop()", None),
    collection("std::collections::BTreeSet<_>", "pop_last()", None),
    collection("std::collections::BTreeMap<_, _>", "pop_last()", None),
    collection(
        "std::collections::HashSet<_, _>",
        "extract_if(|_| true).next()",
        None,
    ),
    collection(
        "std::collections::HashMap<_, _, _>",
        "extract_if(|_, _| true).next()",
        None,
    ),
];

const fn collection(
    written: &'static str,
    remove: &'static str,
    last: Option<&'static str>,
) -> Collection {
    Collection {
        written,
        remove,
        last,
    }
}

impl ValueType {
    /// `printed` is the compiler's name for one of the types that the runtime knows.
    pub(crate) fn parse(printed: &str) -> Option<ValueType> {
        if printed.starts_with('&') {
            let is_slice = printed.ends_with(']');
            return Some(if is_slice { Self::Slice } else { Self::Str });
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

    /// Whether the type's second fault repeats an element.
    pub(crate) fn repeats(self) -> bool {
        matches!(self, ValueType::Collection(collection) if collection.last.is_some())
    }
}

fn bare_name(written: &str) -> &str {
    let path = written.split('<').next().unwrap_or(written);
    path.rsplit("::").next().unwrap_or(path)
}
