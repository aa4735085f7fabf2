//! Checks all the rules about one iterator in one method. Each would take some 25 lines alone.

use super::method::Method;

/// The functions that the short checks call, each with its name.
const HELPERS: [(&str, &str); 3] = [
    (
        "all_items",
        "fn all_items<T>(iter: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(iter.take(20_000).collect::<Vec<_>>()).filter(|items| items.len() < 20_000)
}",
    ),
    (
        "check_size_hints",
        "fn check_size_hints(mut iter: impl Iterator, len: usize, is_exact: bool) {
    for left in (0..=len).rev() {
        let (least, most) = iter.size_hint();
        assert!(least <= left && left <= most.unwrap_or(left));
        assert!(!is_exact || most == Some(least));
        iter.next();
    }
}",
    ),
    (
        "check_both_ends",
        "fn check_both_ends<T: PartialEq>(iter: impl DoubleEndedIterator<Item = T>, items: &[T], front: usize) {
    let (mut iter, front) = (iter, front.min(items.len()));
    items[..front].iter().for_each(|item| assert!(iter.next().as_ref() == Some(item)));
    items[front..].iter().rev().for_each(|item| assert!(iter.next_back().as_ref() == Some(item)));
    assert!(iter.next_back().is_none() && iter.next().is_none());
}",
    ),
];

/// Moves the checks of the rules that held into the first of them, and removes the others.
pub(super) fn merge_rules(methods: &mut Vec<Method<'_>>) {
    methods.retain(|it| it.short_check.is_empty() || it.is_held_rule);
    methods.dedup_by(
        |later, first| match (&later.short_check[..], first.short_check.first()) {
            ([items, checks @ ..], Some(own))
                if items == own && later.spec.function == first.spec.function =>
            {
                first.short_check.extend(checks);
                true
            }
            _ => false,
        },
    );
}

pub(super) fn helpers(methods: &str) -> String {
    let called = HELPERS
        .iter()
        .filter(|(name, _)| methods.contains(&format!(" {name}(")));
    String::from_iter(called.map(|(_, code)| format!("{code}\n\n")))
}
