//! What a mutant's id survives.

use super::*;

#[test]
fn line_endings_and_a_byte_order_mark_change_no_name_or_id() {
    let plain = "fn größe() -> bool {\n    \"é\" == a\n        && b\n}\n";
    let saved = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let names = |text: &str| -> Vec<(String, String)> {
        mutants_of(text, 2021)
            .mutants
            .iter()
            .map(|mutant| (mutant.id.clone(), mutant.name()))
            .collect()
    };
    assert_eq!(names(&saved), names(plain));
    assert!(
        names(plain)
            .iter()
            .any(|(_, name)| name == "lib.rs:2:9: replace == with != in größe")
    );
}

#[test]
fn ids_are_unique_and_survive_edits_to_other_items() {
    let ids = |text: &str| -> Vec<String> {
        let mutants = mutants_of(text, 2021).mutants;
        mutants
            .into_iter()
            .filter(|m| m.function.as_deref() == Some("f"))
            .map(|m| m.id)
            .collect()
    };
    let twins =
        "#[cfg(unix)] fn f() -> u8 { a + a + a } #[cfg(windows)] fn f() -> u8 { a + a + a }";
    let mut before = ids(twins);
    assert_eq!(ids(&format!("fn g() -> u8 {{ 1 + 2 }}\n\n{twins}")), before);
    before.sort();
    before.dedup();
    assert_eq!(before.len(), 12);
}

/// The ids of the mutants whose description has `part`, in a function with this `body`.
fn ids_in_body(body: &str, part: &str) -> Vec<String> {
    let mutants = mutants_of(&format!("fn f() {{ {body} }}"), 2024).mutants;
    let wanted = mutants.into_iter().filter(|it| it.name().contains(part));
    wanted.map(|mutant| mutant.id).collect()
}

#[test]
fn an_id_survives_layout_and_edits_to_other_statements() {
    let ids = ids_in_body("v.reserve(8); put(a + b, c);", "+ with");
    assert_eq!(ids.len(), 2);
    let edited = "if x < y { go(); }\n// Why.\nput(\n    a + b,\n    c,\n);\nv.sort();";
    assert_eq!(ids_in_body(edited, "+ with"), ids);
}

#[test]
fn an_id_never_passes_to_another_mutant() {
    let lapses = |before: &str, after: &str, part: &str| {
        let gone = &ids_in_body(before, part)[0];
        !ids_in_body(after, "").contains(gone)
    };
    assert!(lapses(
        "v.reserve(8); v.sort(); x",
        "v.sort(); x",
        "reserve"
    ));
    assert!(lapses("put(a + b)", "put(a + c)", "+ with -"));
    let twins = "v.pop(); look(); v.pop(); x";
    assert!(lapses(twins, "look(); v.pop(); x", "v.pop"));
}

#[test]
fn the_ids_of_the_first_release_mean_the_same_mutants() {
    let source = include_str!("../../../tests/formats/ids-1.rs");
    let mutants = mutants_in("src/lib.rs", source, 2024, true).mutants;
    for line in include_str!("../../../tests/formats/ids-1.txt").lines() {
        let (id, name) = line.split_once(' ').unwrap();
        let mut meant = mutants
            .iter()
            .filter(|it| it.former_id.as_deref() == Some(id));
        let mutant = meant.next().unwrap_or_else(|| panic!("{line} is lost"));
        assert!(meant.next().is_none(), "{line} is ambiguous");
        // A `perturb` mutant is described only once the compiler has named its type.
        let place = format!("src/lib.rs:{}:{}:", mutant.start.line, mutant.start.column);
        let is_perturb = mutant.operator == Operator::Perturb;
        assert!(
            is_perturb && name.starts_with(&place) || mutant.name() == name,
            "{line}"
        );
    }
}
