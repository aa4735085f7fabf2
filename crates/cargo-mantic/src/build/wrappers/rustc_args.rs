//! The command line of one call of rustc, as Cargo wrote it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::tool;
use crate::build::kind::Effort;
use crate::project::Layout;

#[derive(Clone, Debug)]
pub(super) struct RustcArgs {
    /// The user's wrappers, if any, and then the compiler.
    programs: Vec<PathBuf>,
    /// Each flag with its value, as one word, such as `--cfg=test` or `-Cdebuginfo=2`.
    flags: Vec<String>,
    /// The crate's root file. Cargo gives it relative to the workspace, for a member.
    pub source: Utf8PathBuf,
    layout: Layout,
}

/// The flags that Cargo may write apart from their values.
const FLAGS_WITH_VALUES: &str = "-A -C -D -F -L -W -Z -l --allow --cap-lints --cfg --check-cfg \
    --codegen --crate-name --crate-type --deny --edition --emit --extern --forbid --force-warn \
    --out-dir --remap-path-prefix --sysroot --target --warn";

impl RustcArgs {
    /// `None` unless `words` compile a crate for Cargo. A build script may call the wrapper too.
    pub(super) fn parse(layout: &Layout, words: &[OsString]) -> Option<RustcArgs> {
        let words: Vec<&str> = words
            .iter()
            .map(|word| word.to_str())
            .collect::<Option<_>>()?;
        let first_flag = words.iter().position(|word| word.starts_with(['-', '@']));
        let first_flag = first_flag.filter(|&index| index > 0)?;
        let expanded = tool::with_files_read(&words[first_flag..]).ok()?;
        let mut flags = Vec::new();
        let mut source = None;
        let mut rest = expanded.into_iter();
        while let Some(word) = rest.next() {
            if FLAGS_WITH_VALUES.split(' ').any(|flag| flag == word) {
                let joint = if word.starts_with("--") { "=" } else { "" };
                flags.push(format!("{word}{joint}{}", rest.next()?));
            } else if source.is_none() && !word.starts_with('-') {
                source = Some(word.into());
            } else {
                flags.push(word);
            }
        }
        let args = RustcArgs {
            programs: words[..first_flag].iter().map(PathBuf::from).collect(),
            flags,
            source: source?,
            layout: layout.clone(),
        };
        let is_from_cargo =
            args.has("--error-format=json") && args.emits("dep-info") && args.out_dir().is_ok();
        is_from_cargo.then_some(args)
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

    pub(super) fn without(&self, prefixes: &[&str]) -> RustcArgs {
        let mut args = self.clone();
        let is_dropped = |flag: &str| prefixes.iter().any(|prefix| flag.starts_with(prefix));
        args.flags.retain(|flag| !is_dropped(flag));
        args
    }

    /// The arguments for the crate as it is compiled outside its own tests.
    pub(super) fn without_tests(mut self) -> RustcArgs {
        self.flags
            .retain(|flag| flag != "--test" && flag != "--cfg=test");
        match self.value("--crate-type=") {
            Some(_) => self,
            None if self.has("--extern=proc_macro") => self.with(["--crate-type=proc-macro"]),
            None => self.with(["--crate-type=lib"]),
        }
    }

    pub(super) fn with(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> RustcArgs {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    pub(super) fn wrapped_in(mut self, wrapper: Option<&PathBuf>) -> RustcArgs {
        self.programs.splice(..0, wrapper.cloned());
        self
    }

    /// The compiler, without wrappers.
    pub(super) fn compiler(&self) -> &Path {
        &self.programs[self.programs.len() - 1]
    }

    pub(super) fn command(&self) -> Result<Command> {
        let arguments = [self.flags.as_slice(), &[self.source.to_string()]].concat();
        let mut command = tool::command(&self.programs);
        command.args(tool::shortened(arguments, &self.layout)?);
        Ok(command)
    }

    pub(super) fn output(&self) -> Result<Output> {
        tool::output(&mut self.command()?)
    }

    pub(super) fn crate_name(&self) -> &str {
        self.value("--crate-name=").unwrap_or_default()
    }

    /// Whether the crate has a type that other crates can link to.
    pub(super) fn has_library_type(&self) -> bool {
        self.value("--crate-type=")
            .is_some_and(|kind| kind != "bin")
    }

    pub(super) fn edition(&self) -> u16 {
        self.value("--edition=")
            .and_then(|year| year.parse().ok())
            .unwrap_or(2015)
    }

    /// A name that no other crate of the build has.
    pub(super) fn unit(&self) -> String {
        // Cargo's flag comes before any of the user's.
        let mut hashes = self
            .flags
            .iter()
            .filter_map(|it| it.strip_prefix("-Cmetadata="));
        let hash = hashes.next().unwrap_or_default();
        format!("{}-{hash}", self.crate_name())
    }

    /// What the names of the crate's outputs start with. It is unique only within their folder.
    pub(super) fn output_stem(&self) -> String {
        self.crate_name().to_owned() + self.value("-Cextra-filename=").unwrap_or_default()
    }

    pub(super) fn out_dir(&self) -> Result<&Utf8Path> {
        let folder = self.value("--out-dir=").map(Utf8Path::new);
        folder.context("rustc has no output directory")
    }

    /// The file in which rustc lists the crate's inputs for Cargo.
    pub(super) fn dep_info(&self) -> Result<Utf8PathBuf> {
        Ok(self.out_dir()?.join(format!("{}.d", self.output_stem())))
    }

    fn emits(&self, kind: &str) -> bool {
        self.value("--emit=").is_some_and(|all| all.contains(kind))
    }

    /// Whether the flags make errors of the warnings that a mutant can cause.
    pub(super) fn denies_warnings(&self) -> bool {
        let mut denied = self.flags.iter().filter_map(|flag| {
            let mut prefixes = ["-D", "--deny=", "-F", "--forbid="].into_iter();
            prefixes.find_map(|prefix| flag.strip_prefix(prefix))
        });
        let starts = ["warnings", "unused", "dead", "unreachable"];
        denied.any(|lint| starts.iter().any(|start| lint.starts_with(start)))
    }

    /// Whether this is a program that starts without the C library, which runs the constructors.
    pub(super) fn lacks_start_files(&self) -> bool {
        let is_it = |flag: &String| flag.contains("-nostartfiles") || flag.contains("-nostdlib");
        self.has("--crate-type=bin") && self.flags.iter().any(is_it)
    }

    pub(super) fn is_optimised(&self) -> bool {
        self.value("-Copt-level=").is_some_and(|level| level != "0")
    }

    /// The arguments for faster code that has the same run-time checks.
    pub(super) fn optimised(self, effort: Effort) -> RustcArgs {
        let runs_in_compiler = self.has("--crate-type=proc-macro");
        if self.is_optimised() || runs_in_compiler {
            return self;
        }
        // Optimising turns debug assertions off unless they are asked for. Overflow checks follow
        // them.
        let assertions = self
            .value("-Cdebug-assertions")
            .is_none()
            .then_some("-Cdebug-assertions=on");
        let chooses_lto =
            |it: &String| it.starts_with("-Clto") || it.starts_with("-Clinker-plugin-lto");
        // Without this flag, rustc also optimises across the crate's own codegen units.
        let lto =
            (effort == Effort::Quick && !self.flags.iter().any(chooses_lto)).then_some("-Clto=off");
        // At level 1, the crate would share the unoptimised generic code of its dependencies.
        self.with(["-Copt-level=2"]).with(assertions).with(lto)
    }

    pub(super) fn is_build_script(&self) -> bool {
        // A package's own program may have such a name too, but then Cargo sets this variable.
        self.crate_name().starts_with("build_script_")
            && std::env::var_os("CARGO_BIN_NAME").is_none()
            && !self.is_for_tests()
            && !self.has_library_type()
    }

    /// Whether the crate is a test program, with or without a harness.
    pub(super) fn is_for_tests(&self) -> bool {
        self.has("--test") || self.has("--cfg=test")
    }

    /// The flags that bear on what the crate does, and not on how its errors look or how soon it is built.
    pub(super) fn meaningful_flags(&self) -> impl Iterator<Item = &str> {
        let flags = self.flags.iter().map(String::as_str);
        let others = ["--diagnostic-width", "--json", "-Cincremental="];
        flags.filter(move |flag| !others.iter().any(|it| flag.starts_with(it)))
    }

    /// The files of the crates that this crate depends on directly.
    pub(super) fn externs(&self) -> impl Iterator<Item = &Utf8Path> {
        let named = self
            .flags
            .iter()
            .filter_map(|flag| flag.strip_prefix("--extern="));
        named.filter_map(|named| Some(named.split_once('=')?.1.into()))
    }

    /// Whether rustc generates code, as `cargo check` does not.
    pub(super) fn links(&self) -> bool {
        self.emits("link")
    }
}
