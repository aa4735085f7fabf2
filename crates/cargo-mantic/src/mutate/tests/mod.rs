mod equivalence;
mod ids;
mod operators;
mod parsing;

use cargo_metadata::cargo_platform::Cfg;
use expect_test::{Expect, expect};

use super::*;
use crate::syntax::{SourceText, on_large_stack};

fn mutants_of(text: &str, edition: u16) -> FileMutants {
    mutants_in("lib.rs", text, edition, false)
}

fn mutants_in(name: &str, text: &str, edition: u16, perturb: bool) -> FileMutants {
    let cfg: Vec<Cfg> = ["unix", r#"feature="on""#]
        .map(|option| option.parse().unwrap())
        .into();
    let rules = Rules {
        perturb,
        like_cargo_mutants: false,
        skip_calls: vec!["with_capacity".to_owned()],
        error_values: vec!["Failure".to_owned()],
    };
    let file = FileContext {
        package: "shop",
        name,
        source: SourceText::new(text),
        edition,
        cfg: &cfg,
        rules: &rules,
    };
    on_large_stack(|| find_mutants(&file)).unwrap()
}

fn listing(text: &str, edition: u16) -> String {
    let found = mutants_of(text, edition);
    let mut lines = String::new();
    for (index, mutant) in found.mutants.iter().enumerate() {
        if !found.inactive.contains(&index) {
            let exclusion = mutant
                .exclusion
                .as_ref()
                .map_or(String::new(), |exclusion| format!(" [{exclusion:?}]"));
            lines += &format!("{}{exclusion}\n", mutant.name());
        }
    }
    lines.extend(found.gaps.iter().map(|gap| format!("not judged: {gap}\n")));
    lines.extend(found.warnings.iter().map(|it| format!("warning: {it}\n")));
    lines
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&listing(text, 2024));
}
