//! Where the source of two versions differs, so that the search can start there.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::syntax::{Definition, SourceText, definitions, on_large_stack, tokenize};

/// How many calls away from a change a function still counts as affected. Names match by chance, so
/// at some distance every function would.
const MAX_DISTANCE: usize = 3;

/// The names of the definitions that differ between two lists of (path, text), and of their callers.
pub(super) fn affected_names(
    present: &[(String, String)],
    earlier: &[(String, String)],
) -> Result<BTreeSet<String>> {
    Ok(on_large_stack(|| {
        let [present, earlier] = [present, earlier].map(definitions_in);
        let [ours, theirs] = [&present, &earlier].map(|all| {
            HashSet::<(&str, &str)>::from_iter(all.iter().map(|it| (&*it.name, &*it.code)))
        });
        let mut names =
            BTreeSet::from_iter(ours.symmetric_difference(&theirs).map(|it| it.0.to_owned()));
        for _ in 0..MAX_DISTANCE {
            let callers = present
                .iter()
                .filter(|it| it.uses.iter().any(|used| names.contains(used)));
            let callers = Vec::from_iter(callers.map(|it| it.name.clone()));
            names.extend(callers);
        }
        names
    })?)
}

fn definitions_in(files: &[(String, String)]) -> Vec<Definition> {
    let sources = files
        .iter()
        .filter(|it| it.0.ends_with(".rs"))
        .map(|it| SourceText::new(&it.1));
    sources
        .flat_map(|source| definitions(tokenize(&source).unwrap_or_default(), &source))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_affects_its_callers_and_layout_affects_nothing() {
        let version = |text: &str| [("lib.rs".to_owned(), text.to_owned())];
        let earlier = version("const N: u8 = 1; fn a() { N } fn b() { a() } fn c() { 2 }");
        let present =
            version("const N: u8 = 2; fn a() { N } fn b() { a() } fn c() {\n 2 // two\n}");
        assert_eq!(
            Vec::from_iter(affected_names(&present, &earlier).unwrap()),
            ["N", "a", "b"]
        );
    }
}
