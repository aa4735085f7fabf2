//! One call of rustc, as Cargo wrote it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::files;

#[derive(Clone, Debug)]
pub(super) struct Call {
    /// The user's wrappers, if any, and then the compiler.
    programs: Vec<PathBuf>,
    /// Each flag with its value, as one word, such as `--cfg=test` or `-Cdebuginfo=2`.
    flags: Vec<String>,
    /// The crate's root file. Cargo gives it relative to the workspace, for a member.
    pub source: Utf8PathBuf,
}

/// The flags that Cargo may write apart from their values.
const FLAGS_WITH_VALUES: &[&str] = &[
    "-A",
    "-C",
    "-D",
    "-F",
    "-L",
    "-W",
    "-Z",
    "-l",
    "--allow",
    "--cap-lints",
    "--cfg",
    "--check-cfg",
    "--codegen",
    "--crate-name",
    "--crate-type",
    "--deny",
    "--edition",
    "--emit",
    "--extern",
    "--forbid",
    "--force-warn",
    "--out-dir",
    "--remap-path-prefix",
    "--sysroot",
    "--target",
    "--warn",
];

impl Call {
    /// `None` unless it compiles a crate for Cargo. A build script may call the wrapper too.
    pub(super) fn parse(words: &[OsString]) -> Option<Call> {
        let words: Vec<&str> = words
            .iter()
            .map(|word| word.to_str())
            .collect::<Option<_>>()?;
        let first_flag = words.iter().position(|word| word.starts_with(['-', '@']));
        let first_flag = first_flag.filter(|&index| index > 0)?;
        let mut expanded: Vec<String> = Vec::new();
        for word in &words[first_flag..] {
            match word.strip_prefix('@') {
                Some(path) => expanded.extend(files::read(path).ok()?.lines().map(str::to_owned)),
                None => expanded.push((*word).to_owned()),
            }
        }
        let mut flags = Vec::new();
        let mut source = None;
        let mut rest = expanded.into_iter();
        while let Some(word) = rest.next() {
            if FLAGS_WITH_VALUES.contains(&word.as_str()) {
                let joint = if word.starts_with("--") { "=" } else { "" };
                flags.push(format!("{word}{joint}{}", rest.next()?));
            } else if source.is_none() && !word.starts_with('-') {
                source = Some(word.into());
            } else {
                flags.push(word);
            }
        }
        let call = Call {
            programs: words[..first_flag].iter().map(PathBuf::from).collect(),
            flags,
            source: source?,
        };
        let is_from_cargo = call.has("--error-format=json") && call.dep_info().is_some();
        is_from_cargo.then_some(call)
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|present| present == flag)
    }

    /// What follows `prefix` in the last flag that has it.
    pub(super) fn value(&self, prefix: &str) -> Option<&str> {
        self.flags
            .iter()
            .rev()
            .find_map(|flag| flag.strip_prefix(prefix))
    }

    pub(super) fn without(mut self, prefixes: &[&str]) -> Call {
        self.flags
            .retain(|flag| !prefixes.iter().any(|prefix| flag.starts_with(prefix)));
        self
    }

    /// The same crate as it is compiled outside its own tests.
    pub(super) fn without_tests(mut self) -> Call {
        self.flags
            .retain(|flag| flag != "--test" && flag != "--cfg=test");
        match self.value("--crate-type=") {
            Some(_) => self,
            None if self.has("--extern=proc_macro") => self.with(["--crate-type=proc-macro"]),
            None => self.with(["--crate-type=lib"]),
        }
    }

    pub(super) fn with(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Call {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    pub(super) fn wrapped_in(mut self, wrapper: Option<&PathBuf>) -> Call {
        self.programs.splice(..0, wrapper.cloned());
        self
    }

    /// The compiler, without wrappers.
    pub(super) fn compiler(&self) -> &Path {
        &self.programs[self.programs.len() - 1]
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.programs[0]);
        command
            .args(&self.programs[1..])
            .args(&self.flags)
            .arg(&self.source);
        command
    }

    pub(super) fn edition(&self) -> u16 {
        self.value("--edition=")
            .and_then(|year| year.parse().ok())
            .unwrap_or(2015)
    }

    /// A name that no other crate of the build has.
    pub(super) fn unit(&self) -> String {
        let name = self.value("--crate-name=").unwrap_or_default();
        format!(
            "{name}{}",
            self.value("-Cextra-filename=").unwrap_or_default()
        )
    }

    pub(super) fn out_dir(&self) -> Option<Utf8PathBuf> {
        self.value("--out-dir=").map(Utf8PathBuf::from)
    }

    /// The file in which rustc lists the crate's inputs for Cargo.
    pub(super) fn dep_info(&self) -> Option<Utf8PathBuf> {
        self.value("--emit=")?.contains("dep-info").then_some(())?;
        Some(self.out_dir()?.join(format!("{}.d", self.unit())))
    }

    pub(super) fn is_optimised(&self) -> bool {
        self.value("-Copt-level=").is_some_and(|level| level != "0")
    }

    /// The same crate, with the same checks, as faster code.
    pub(super) fn optimised(self) -> Call {
        let runs_in_compiler = self.has("--crate-type=proc-macro");
        if self.is_optimised() || runs_in_compiler {
            return self;
        }
        // Optimising turns them off unless they are asked for. Overflow checks follow them.
        let assertions = self
            .value("-Cdebug-assertions")
            .is_none()
            .then_some("-Cdebug-assertions=on");
        // At level 1, it would share the unoptimised generic code of its dependencies.
        self.with(["-Copt-level=2"]).with(assertions)
    }

    /// Whether it is a test program, with or without a harness.
    pub(super) fn is_for_tests(&self) -> bool {
        self.has("--test") || self.has("--cfg=test")
    }

    /// The flags that bear on what the crate does, and not on how its errors look.
    pub(super) fn meaningful_flags(&self) -> impl Iterator<Item = &str> {
        let flags = self.flags.iter().map(String::as_str);
        flags.filter(|flag| !flag.starts_with("--diagnostic-width") && !flag.starts_with("--json"))
    }

    /// The files of the crates that it depends on directly.
    pub(super) fn externs(&self) -> impl Iterator<Item = &Utf8Path> {
        let named = self
            .flags
            .iter()
            .filter_map(|flag| flag.strip_prefix("--extern="));
        named.filter_map(|named| Some(named.split_once('=')?.1.into()))
    }

    /// Whether it makes code, as `cargo check` does not.
    pub(super) fn links(&self) -> bool {
        self.value("--emit=")
            .is_some_and(|outputs| outputs.contains("link"))
    }
}
