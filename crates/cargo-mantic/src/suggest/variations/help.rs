//! The options that a program lists for `--help`. No I/O.

use std::sync::LazyLock;

use mantic_calls::Value;
use regex::Regex;

/// The values to start from, for an option that does not list its own.
const ANY_VALUES: [&str; 2] = ["2", "a"];

/// The start of an option's entry: its last flag, and what stands between that and a value's name.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^ +(?:-\w,? +)?(--?[A-Za-z][\w-]*)(?:(\[?=| \[?)(?:<|[A-Z][A-Z_]*\b))?")
        .expect("the pattern is valid")
});
/// The values that clap lists in one line, or one that it lists in a line of its own.
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)\[possible\s+values:([^\]]*)\]|^ +- ([\w-]+)(?::|$)")
        .expect("the pattern is valid")
});

/// Each option of `help` as arguments, once for each of its values.
pub(super) fn options_in(help: &str) -> Vec<Value> {
    let entries = Vec::from_iter(ENTRY.captures_iter(help));
    let ends = entries
        .iter()
        .skip(1)
        .map(|it| it.get_match().start())
        .chain([help.len()]);
    let mut options = Vec::new();
    for (entry, end) in entries.iter().zip(ends) {
        let flag = &entry[1];
        let Some(joint) = entry.get(2) else {
            options.push(vec![flag.to_owned()]);
            continue;
        };
        let lists = VALUES
            .captures_iter(&help[entry.get_match().end()..end])
            .filter_map(|it| it.get(1).or(it.get(2)));
        let mut values = Vec::from_iter(lists.flat_map(|it| it.as_str().split(',')).map(str::trim));
        if values.is_empty() {
            values.extend(ANY_VALUES);
        }
        options.extend(
            values
                .into_iter()
                .map(|value| match joint.as_str().ends_with('=') {
                    true => vec![format!("{flag}={value}")],
                    false => vec![flag.to_owned(), value.to_owned()],
                }),
        );
    }
    let as_value = |option: Vec<String>| Value::List(option.into_iter().map(Value::Text).collect());
    options.into_iter().map(as_value).collect()
}

#[cfg(test)]
mod tests {
    use super::super::holes::text_of;
    use super::*;

    #[test]
    fn options_come_with_the_values_that_they_list() {
        let help = "Usage: cut [OPTIONS]

Options:
  -q, --quiet  Says nothing, unlike --loud
  -n LINES     Stops early
      --color[=<WHEN>]  Paints [possible values: always,
                        never]
  -s, --style <STYLE>
          Possible values:
          - plain: Has no border
          - boxed
";
        let line = |option: &Value| Vec::from_iter(option.items().iter().map(text_of)).join(" ");
        let expected = [
            "--quiet",
            "-n 2",
            "-n a",
            "--color=always",
            "--color=never",
            "--style plain",
            "--style boxed",
        ];
        assert_eq!(Vec::from_iter(options_in(help).iter().map(line)), expected);
    }
}
