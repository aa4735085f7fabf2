//! The functions that may leave something in their process for the next test to meet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::build::BuildInfo;
use crate::files;
use crate::syntax::{has_word, words};

/// The functions and types through which code changes its process, or the files around it.
const GLOBAL_EFFECTS: &[&str] = &[
    "File::create",
    "OpenOptions",
    "create_dir",
    "create_dir_all",
    "fs::write",
    "remove_dir",
    "remove_dir_all",
    "remove_file",
    "remove_var",
    "set_current_dir",
    "set_global_default",
    "set_hook",
    "set_max_level",
    "set_var",
    "take_hook",
];

/// A `static`, also of `lazy_static!`, and an alias of a type.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let of_static = r"static\s+(?:(?<mut>mut)\s+|ref\s+)?(?<static>\w+)\s*:(?<type>[^=;]*)";
    let of_alias = r"type\s+(?<alias>\w+)\s*=(?<target>[^;]*);";
    Regex::new(&format!(r"(?:^|[^'\w])(?:{of_static}|{of_alias})")).expect("the pattern is valid")
});

/// The hash buckets of the functions whose text names a mutable static, or has a global effect.
pub(super) fn stateful_functions(build: &BuildInfo) -> BTreeSet<u16> {
    let sources: BTreeMap<_, _> = build
        .units
        .iter()
        .flatten()
        .flat_map(|unit| &unit.files)
        .filter(|(_, bodies)| !bodies.is_empty())
        .collect();
    let texts = sources
        .into_iter()
        .filter_map(|(path, bodies)| Some((files::read(path).ok()?, bodies)));
    let texts: Vec<_> = texts.collect();
    let all_texts = texts
        .iter()
        .map(|(text, _)| text)
        .chain(build.catalog.code.files.values().map(|file| &file.text));
    let mut words = mutable_statics(all_texts.map(String::as_str));
    words.extend(GLOBAL_EFFECTS);
    let mut buckets = BTreeSet::new();
    for (text, bodies) in &texts {
        let is_stateful = |code: &str| words.iter().any(|word| has_word(code, word));
        let stateful = bodies
            .iter()
            .filter(|body| text.get(body.braces.clone()).is_some_and(is_stateful));
        buckets.extend(stateful.map(|body| body.bucket));
    }
    buckets
}

/// The names of the statics in `texts`, but for the immutable ones that hold only primitives.
fn mutable_statics<'t>(texts: impl Iterator<Item = &'t str>) -> BTreeSet<&'t str> {
    let declarations = Vec::from_iter(texts.flat_map(|text| DECLARATION.captures_iter(text)));
    let is_primitive = |word: &str| !word.starts_with(char::is_uppercase);
    let is_alias_of_primitives = |word: &str| {
        let aliases = declarations
            .iter()
            .filter(|it| it.name("alias").is_some_and(|it| it.as_str() == word));
        let mut targets = aliases.flat_map(|it| words(&it["target"])).peekable();
        targets.peek().is_some() && targets.all(is_primitive)
    };
    let name_if_mutable = |found: &regex::Captures<'t>| {
        let name = found.name("static")?.as_str();
        let is_plain =
            words(&found["type"]).all(|it| is_primitive(it) || is_alias_of_primitives(it));
        (found.name("mut").is_some() || !is_plain).then_some(name)
    };
    declarations.iter().filter_map(name_if_mutable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_static_that_could_change_counts() {
        let code = "static mut A: u8 = 0; pub static B: AtomicU8 = x();
            static ref C: std::sync::Mutex<u8> = x(); static D: &'static [(u8, &str)] = &[E];
            type Digit = u64; static F: [(Digit, usize); 9] = x();
            type Count = AtomicU8; static G: Count = x();";
        assert_eq!(
            mutable_statics([code].into_iter()),
            ["A", "B", "C", "G"].into()
        );
    }
}
