//! The examples at the end of each command's `--help`.

use clap::Command;

/// What follows `cargo mantic`, and what it does.
type Example = (&'static str, &'static str);

/// For `cargo mantic` itself.
const FIRST_STEPS: &[Example] = &[
    ("", "Find the faults that the tests miss"),
    ("show src/lib.rs:12", "Explain the mutants on one line"),
    ("suggest --write", "Add tests that catch the survivors"),
    ("--known base.json", "Fail only on new survivors"),
];

fn examples_of(command: &str) -> &'static [Example] {
    match command {
        "audit" => &[
            ("audit -f src/parser.rs", "Audit one file"),
            ("audit --since main", "Audit what the branch has changed"),
            ("audit --known base.json", "Fail only on new survivors"),
        ],
        "show" => &[
            ("show", "List every survivor"),
            ("show src/lib.rs:12", "Explain the mutants on one line"),
            ("show 19036f --diff", "Print one mutant as a patch"),
        ],
        "accept" => &[
            ("accept 19036f --reason 'only logs'", "Accept one survivor"),
            ("accept --prune", "Remove stale entries"),
        ],
        "locate" => &[
            ("locate", "Explain every failing test"),
            ("locate parse --since main", "Explain some, after a change"),
        ],
        "suggest" => &[
            ("suggest", "Print the tests as a patch"),
            (
                "suggest --write -f src/lib.rs",
                "Add the tests for one file",
            ),
        ],
        "test" => &[("test --lib -- parse", "Run some unit tests")],
        "reduce" => &[("reduce -p shop", "Print commands that run those tests")],
        "discover" => &[
            ("discover", "Search the whole library"),
            ("discover Cache --save tests/laws.rs", "Keep a type's laws"),
            ("discover --against main", "Find changed behaviour"),
        ],
        "merge" => &[("merge shard-0 shard-1 -o report", "Join two shards")],
        "mutants" => &[("mutants --in-diff pr.diff", "Write mutants.out for a diff")],
        "completions" => &[("completions bash", "Print the script for bash")],
        _ => &[],
    }
}

pub(super) fn add_to(grammar: Command) -> Command {
    let with_examples = |command: Command| {
        let examples = examples_of(command.get_name());
        command.after_help(section(examples))
    };
    let grammar = grammar.mut_subcommands(with_examples);
    grammar.after_help(section(FIRST_STEPS))
}

fn section(examples: &[Example]) -> String {
    let styles = clap::builder::Styles::default();
    let style = styles.get_header();
    let width = examples.iter().map(|(words, _)| words.len()).max();
    let width = width.unwrap_or_default();
    let line = |(words, effect): &Example| format!("\n  cargo mantic {words:width$}  # {effect}");
    let lines = String::from_iter(examples.iter().map(line));
    format!("{style}Examples:{style:#}{lines}")
}

#[cfg(test)]
mod tests {
    use crate::cli::grammar;

    #[test]
    fn the_help_of_each_command_has_examples_that_parse_and_fit_a_line() {
        let root = grammar();
        for command in root.get_subcommands().chain([&root]) {
            let name = command.get_name();
            let help = command.get_after_help().unwrap().to_string();
            let examples = Vec::from_iter(help.lines().skip(1));
            assert!(!examples.is_empty(), "{name} has no example");
            for example in examples {
                assert!(example.len() <= 80, "{example}");
                let words = shlex::split(example).unwrap();
                let matches = grammar().try_get_matches_from(&words[1..]).unwrap();
                let is_root = name == root.get_name();
                assert!(is_root || matches.subcommand_name() == Some(name));
            }
        }
    }
}
