//! What the arguments after `--` mean to Rust's test harness.

/// The flags that only change what the harness prints, and those of them that take a value.
const OUTPUT_FLAGS: &[&str] = &[
    "--nocapture",
    "--no-capture",
    "--show-output",
    "--report-time",
    "--quiet",
    "-q",
];
const OUTPUT_FLAGS_WITH_VALUES: &[&str] = &["--color", "--format", "--logfile"];

/// The other flags that take a value.
const FLAGS_WITH_VALUES: &[&str] = &["--skip", "--test-threads", "--shuffle-seed", "-Z"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TestArguments {
    /// As the user has given them, for a program without the harness.
    pub given: Vec<String>,
    filters: Vec<String>,
    skips: Vec<String>,
    is_exact: bool,
    pub ignored: Ignored,
    /// The value of `--test-threads`.
    pub threads: Option<String>,
    /// The flags that each run gets as they are.
    pub others: Vec<String>,
}

/// What becomes of the tests that are marked `#[ignore]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ignored {
    #[default]
    LeftOut,
    Included,
    Only,
}

impl TestArguments {
    pub(crate) fn parse(given: &[String]) -> TestArguments {
        let mut parsed = TestArguments {
            given: given.to_vec(),
            ..TestArguments::default()
        };
        let mut words = given.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) if flag.starts_with("--") => (flag, Some(value)),
                _ => (word.as_str(), None),
            };
            let takes_value =
                FLAGS_WITH_VALUES.contains(&flag) || OUTPUT_FLAGS_WITH_VALUES.contains(&flag);
            let value = attached.or_else(|| takes_value.then(|| words.next())?.map(String::as_str));
            let value = value.map(str::to_owned);
            match flag {
                "--skip" => parsed.skips.extend(value),
                "--test-threads" => parsed.threads = value,
                "--exact" => parsed.is_exact = true,
                "--include-ignored" => parsed.ignored = Ignored::Included,
                "--ignored" => parsed.ignored = Ignored::Only,
                _ if OUTPUT_FLAGS.contains(&flag) || OUTPUT_FLAGS_WITH_VALUES.contains(&flag) => {}
                _ if flag.starts_with('-') => {
                    parsed.others.push(word.clone());
                    parsed.others.extend(value.filter(|_| attached.is_none()));
                }
                _ => parsed.filters.push(word.clone()),
            }
        }
        parsed
    }

    /// Whether the filters let the test through that the harness calls `name`.
    pub(crate) fn selects(&self, name: &str) -> bool {
        let matches = |filter: &String| match self.is_exact {
            true => name == filter,
            false => name.contains(filter),
        };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skips.iter().any(matches)
    }
}

impl Ignored {
    /// The harness's flag for this.
    pub(crate) fn flag(self) -> Option<&'static str> {
        match self {
            Ignored::LeftOut => None,
            Ignored::Included => Some("--include-ignored"),
            Ignored::Only => Some("--ignored"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> TestArguments {
        TestArguments::parse(&Vec::from_iter(line.split(' ').map(str::to_owned)))
    }

    #[test]
    fn a_flags_value_is_never_taken_for_a_filter() {
        let parsed = parse("--color never add --test-threads 1 -Z unstable-options --skip=slow");
        assert!(parsed.selects("tests::adds"));
        assert!(!parsed.selects("never") && !parsed.selects("adds_slowly"));
        assert_eq!(parsed.threads.as_deref(), Some("1"));
        assert_eq!(parsed.others, ["-Z", "unstable-options"]);
    }

    #[test]
    fn exact_holds_for_filters_and_for_skips() {
        assert!(parse("add --exact").selects("add") && !parse("add --exact").selects("adds"));
        assert!(parse("--exact --skip add").selects("adds"));
    }
}
