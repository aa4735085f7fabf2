//! What the name of a method lets one expect of it.
//!
//! A name alone never makes a law: that takes evidence. The name only decides whether a candidate
//! law that sometimes fails is a likely bug or a coincidence.

/// Prefixes that change only what happens on overflow.
const OVERFLOW_PREFIXES: [&str; 4] = ["saturating_", "wrapping_", "overflowing_", "unbounded_"];
const PREFIXES: [&str; 7] = [
    "checked_", "try_", "strict_", "into_", "to_", "as_", "from_",
];
const SUFFIXES: [&str; 10] = [
    "_assign",
    "_mut",
    "_with",
    "_count",
    "_len",
    "_ref",
    "_in_place",
    "_inplace",
    "_unstable",
    "_owned",
];
const SYNONYMS: [(&str, &[&str]); 12] = [
    ("union", &["bitor", "or"]),
    ("intersection", &["bitand", "and", "intersect"]),
    ("symmetric_difference", &["bitxor", "xor"]),
    ("sub", &["difference"]),
    ("str", &["string", "parse", "display"]),
    ("iter", &["view", "vec", "slice"]),
    ("cmp", &["partial_cmp"]),
    ("get", &["index"]),
    ("contains", &["contains_key"]),
    ("first", &["front"]),
    ("last", &["back"]),
    ("len", &["count"]),
];
/// The second undoes the first.
const INVERSES: [(&str, &str); 14] = [
    ("add", "sub"),
    ("sub", "add"),
    ("shl", "shr"),
    ("neg", "neg"),
    ("not", "not"),
    ("reverse", "reverse"),
    ("swap", "swap"),
    ("toggle", "toggle"),
    ("swap_bytes", "swap_bytes"),
    ("symmetric_difference", "symmetric_difference"),
    ("rotate_left", "rotate_right"),
    ("rotate_right", "rotate_left"),
    ("succ", "pred"),
    ("next", "previous"),
];

/// The name that a method shares with its variants, such as `add` for `checked_add`.
pub(crate) fn family(name: &'static str) -> &'static str {
    let mut stem = name;
    while let Some(rest) = OVERFLOW_PREFIXES
        .iter()
        .chain(&PREFIXES)
        .find_map(|it| stem.strip_prefix(it))
    {
        stem = rest;
    }
    while let Some(rest) = SUFFIXES.iter().find_map(|it| stem.strip_suffix(it)) {
        stem = rest;
    }
    let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&stem));
    synonym.map_or(stem, |(first, _)| first)
}

/// Whether the method saturates or wraps where the plain operation overflows.
pub(crate) fn handles_overflow(name: &str) -> bool {
    OVERFLOW_PREFIXES.iter().any(|edge| name.starts_with(edge))
}

pub(crate) fn is_checked(name: &str) -> bool {
    name.starts_with("checked_") || name.starts_with("try_")
}

pub(crate) fn undoes(first: &'static str, second: &'static str) -> bool {
    !handles_overflow(first)
        && !handles_overflow(second)
        && INVERSES.contains(&(family(first), family(second)))
}

pub(crate) fn commutes(name: &'static str) -> bool {
    ["add", "mul", "eq", "gcd", "lcm", "is_disjoint", "abs_diff"].contains(&family(name))
}

pub(crate) fn is_idempotent(name: &'static str) -> bool {
    let starts = [
        "normalize",
        "abs",
        "trunc",
        "round",
        "floor",
        "ceil",
        "sort",
        "dedup",
    ];
    starts.iter().any(|start| family(name).starts_with(start))
}

/// Whether the method should leave the content as it was, though it may take `&mut self`.
pub(crate) fn is_pure(name: &'static str) -> bool {
    let starts = [
        "contains",
        "peek",
        "is_",
        "len",
        "reserve",
        "shrink",
        "make_contiguous",
        "optimize",
        "normalize",
        "iter",
        "values",
        "keys",
    ];
    name == "clone"
        || !name.contains('.') && starts.iter().any(|start| family(name).starts_with(start))
}

/// Whether the method shows how the content is stored, which may depend on the object's history.
pub(crate) fn shows_storage(name: &str) -> bool {
    let words = [
        "cap",
        "capacity",
        "ptr",
        "spilled",
        "inline",
        "heap",
        "allocated",
        "memory",
        "slices",
        "raw",
        "storage",
        "blocks",
        "chunk",
        "chunks",
        "hasher",
        "serialized",
        "statistics",
        "unique",
        "load",
        "collisions",
        "instance",
        "vacant",
        "now",
        "random",
        "spare",
        "full",
    ];
    name.split(['_', '.']).any(|word| words.contains(&word))
}

/// Whether types differ in what they mean by this name, as a `Vec` and a map do by `insert`.
pub(crate) fn is_ambiguous(name: &'static str) -> bool {
    let families = [
        "insert",
        "remove",
        "push",
        "pop",
        "put",
        "get",
        "peek",
        "take",
        "set",
        "replace",
        "iter",
        "from",
        "str",
        "extend",
        "append",
        "eq",
        "cmp",
        "drain",
        "add",
        "sub",
        "mul",
        "div",
        "rem",
        "round",
        "split_off",
        "range",
        "slice",
    ];
    families.contains(&family(name))
}

/// Whether the method leaves the type's invariants to its caller.
pub(crate) fn trusts_caller(name: &str) -> bool {
    name.split('_')
        .any(|word| ["raw", "unchecked", "assume", "internal"].contains(&word))
}

pub(crate) fn is_length(name: &str) -> bool {
    ["len", "len_chars", "length", "least length"].contains(&name)
}

pub(crate) fn is_capacity(name: &str) -> bool {
    ["capacity", "cap"].contains(&name)
}

/// Whether `getter` shows what `setter` was given.
pub(crate) fn reads_back(setter: &'static str, getter: &'static str) -> bool {
    let prefixes = [
        "set_",
        "with_",
        "replace_",
        "try_set_",
        "from_",
        "try_from_",
    ];
    let field = prefixes
        .iter()
        .find_map(|prefix| setter.strip_prefix(prefix));
    let getter = getter.strip_prefix("get_").unwrap_or(getter);
    field.is_some_and(|field| field == getter || family(setter) == family(getter))
}
