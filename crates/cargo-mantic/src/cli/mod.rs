//! The command line.

mod examples;
mod global_args;

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

pub(crate) use global_args::GlobalArgs;

use crate::cargo_mutants::MutantsArgs;
use crate::exit::Exit;
use crate::project::{Options, Shard, parse_percent, parse_seconds};

/// Shows whether a project's tests would notice a fault. With no command, it runs the audit.
#[derive(Debug, Parser)]
#[command(name = "cargo-mantic", bin_name = "cargo mantic", version)]
struct Cli {
    #[command(flatten)]
    audit: AuditArgs,
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Seed faults, and list those that the tests let through (the default)
    Audit(Box<AuditArgs>),
    /// Explain a mutant of the last audit, or list its survivors
    Show(ShowArgs),
    /// Record in .cargo/mantic.toml that survivors are harmless
    Accept(AcceptArgs),
    /// Show where the fault behind a failing test may be
    Locate(Box<LocateArgs>),
    /// Write tests that are proven to catch the surviving mutants
    Suggest(Box<SuggestArgs>),
    /// Run `cargo test` with the tests' inner oracles checked
    Test(TestArgs),
    /// Find few tests that catch all that the whole suite catches
    Reduce(Box<Options>),
    /// Find the laws and the likely bugs of a library, or what has changed since another version
    Discover(DiscoverArgs),
    /// Make one report from those of an audit's shards
    Merge(MergeArgs),
    /// Run an audit with the command line and the output of cargo-mutants
    Mutants(Box<MutantsArgs>),
    /// Print a script that completes this command in a shell
    Completions(CompletionsArgs),
}

#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct AuditArgs {
    /// List the mutants, and run no tests
    #[arg(long)]
    pub list: bool,
    /// Test only part K of N, counted from 0; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Stop after this long, and report the mutants that are left as open
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub max_time: Option<Duration>,
    /// Show the time of each stage, and the tests that cost most
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub options: Options,
}

// What decides the exit code of a command that ends with a report.
#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct GateArgs {
    /// Exit with 0 if the score is at least this or there is none, and with 2 otherwise
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub min_score: Option<f64>,
    /// Fail only for the survivors and timeouts that this earlier report.json lacks
    #[arg(long, value_name = "REPORT")]
    pub known: Option<Utf8PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct MergeArgs {
    /// The directory of each shard's results
    #[arg(required = true, value_name = "DIR")]
    pub folders: Vec<Utf8PathBuf>,
    #[command(flatten)]
    pub gate: GateArgs,
}

#[derive(Debug, Args)]
#[command(
    mut_arg("since", |arg| arg.help("Favour the lines that have changed since the branch left this git revision")),
    mut_arg("in_diff", |arg| arg.help("Favour the lines that this diff touches; `-` reads standard input")),
)]
pub(crate) struct LocateArgs {
    /// Explain only the failing tests whose names contain this; all passing tests still count
    #[arg(value_name = "FILTER")]
    pub filter: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Args)]
pub(crate) struct ShowArgs {
    /// A mutant's id or the start of it, FILE:LINE, or FILE [default: every survivor]
    #[arg(value_name = "ID")]
    pub mutant: Option<String>,
    /// Print only a patch that puts the mutant into the real source
    #[arg(long, requires = "mutant")]
    pub diff: bool,
}

#[derive(Debug, Args)]
pub(crate) struct AcceptArgs {
    /// A mutant's id or the start of it, the FILE:LINE of one survivor, or an id from `discover`
    #[arg(
        value_name = "ID",
        requires = "reason",
        required_unless_present = "prune"
    )]
    pub ids: Vec<String>,
    /// Why they are harmless
    #[arg(long, value_name = "TEXT", requires = "ids")]
    pub reason: Option<String>,
    /// Remove the accepted mutants that the source no longer has, and renew ids of release 0.1.0
    #[arg(long)]
    pub prune: bool,
}

#[derive(Debug, Args)]
pub(crate) struct SuggestArgs {
    /// Also suggest inner oracles, which look inside the code
    #[arg(long)]
    pub inner: bool,
    /// Add the suggestions to the tests, instead of printing a patch
    #[arg(long)]
    pub write: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Args)]
pub(crate) struct DiscoverArgs {
    /// A crate, module, type or function of the project or of a dependency, such as `semver` or
    /// 'lru::LruCache<u8, u8>' [default: the project's library]
    #[arg(value_name = "PATH")]
    pub path: Option<String>,
    /// Report what behaves differently from this git revision, or from the release @VERSION
    #[arg(long, value_name = "BASE", conflicts_with = "save")]
    pub against: Option<String>,
    /// Write the laws of a type to this new file, as an `#[oracle]` wrapper with a `drive` test
    #[arg(long, value_name = "FILE", requires = "path")]
    pub save: Option<Utf8PathBuf>,
    /// Never call this function or method
    #[arg(long, value_name = "OP")]
    pub skip: Vec<String>,
    /// Make this many calls in each search
    #[arg(long, value_name = "N")]
    pub calls: Option<u64>,
    /// Draw other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Stop each search after this long, even if it has calls left
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    pub time: Duration,
    /// Turn on these features of the project's own package
    #[arg(long, value_name = "LIST")]
    pub features: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct TestArgs {
    /// What to pass on to `cargo test`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct CompletionsArgs {
    /// The shell that will run the script
    pub shell: Shell,
}

#[derive(Debug)]
pub(crate) struct Invocation {
    pub global: GlobalArgs,
    pub command: Command,
}

/// Every command and flag.
pub(crate) fn grammar() -> clap::Command {
    examples::add_to(Cli::command())
}

/// `None` if the help or the version was asked for, and has been printed.
pub(crate) fn parse() -> Result<Option<Invocation>> {
    read(std::env::args_os().collect())
}

fn read(mut arguments: Vec<OsString>) -> Result<Option<Invocation>> {
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mantic") {
        arguments.remove(1);
    }
    let matches = grammar().try_get_matches_from(&arguments);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(stop) => return explain(&stop, &arguments).map(|()| None),
    };
    let command = match cli.command {
        None => Command::Audit(Box::new(cli.audit)),
        Some(_) if cli.audit != AuditArgs::default() => {
            return Err(Exit::BadInput.error("put the options after the command's name"));
        }
        Some(Command::Test(mut test)) => {
            // clap swallows a `--` that comes first, and Cargo needs it.
            let first = arguments.len() - test.arguments.len();
            if arguments[first - 1] == "--" {
                test.arguments.insert(0, "--".into());
            }
            Command::Test(test)
        }
        Some(command) => command,
    };
    Ok(Some(Invocation {
        global: cli.global,
        command,
    }))
}

/// Prints the help or the version, or turns clap's complaint into an error of ours.
fn explain(stop: &clap::Error, arguments: &[OsString]) -> Result<()> {
    if let Some(flag) = flag_of_cargo_mutants(stop, arguments) {
        return Err(Exit::BadInput.error(format!(
            "`{flag}` is a flag of cargo-mutants; `cargo mantic mutants` takes that tool's whole \
             command line"
        )));
    }
    if stop.use_stderr() {
        let complaint = stop.to_string();
        return Err(Exit::BadInput.error(complaint.trim_start_matches("error: ").trim_end()));
    }
    // A closed pipe is no error.
    let _ = stop.print();
    Ok(())
}

/// The flag that has stopped clap, if an audit was given it and only `mutants` has it.
fn flag_of_cargo_mutants(stop: &clap::Error, arguments: &[OsString]) -> Option<String> {
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let flag = match stop.kind() {
        // cargo-mutants lists unviable mutants under `-V`. A job that passes it must not just succeed.
        ErrorKind::DisplayVersion if has("-V") && arguments.len() > 2 => return Some("-V".into()),
        ErrorKind::UnknownArgument => stop.get(ContextKind::InvalidArg)?.to_string(),
        _ => return None,
    };
    let lenient = grammar().ignore_errors(true);
    let matches = lenient.try_get_matches_from(arguments).ok()?;
    let with_mutants = Cli::try_parse_from(["cargo-mantic", "mutants", &flag]);
    let is_unknown = with_mutants.is_err_and(|error| error.kind() == ErrorKind::UnknownArgument);
    (matches!(matches.subcommand_name(), None | Some("audit")) && !is_unknown).then_some(flag)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_line(line: &str) -> Result<Command> {
        let words = ["cargo-mantic"].into_iter().chain(line.split(' '));
        Ok(read(words.map(Into::into).collect())?.unwrap().command)
    }

    #[test]
    fn a_flag_of_cargo_mutants_leads_to_the_command_that_takes_it() {
        for flags in [
            "--baseline=skip",
            "-vV",
            "-j2 -V",
            "-C--release",
            "--regex a",
            "--in-place",
        ] {
            let error = read_line(flags).unwrap_err().to_string();
            assert!(error.contains("`cargo mantic mutants`"), "{error}");
            assert!(read_line(&format!("mutants {flags}")).is_ok(), "{flags}");
        }
        let error = read_line("--in-plaice").unwrap_err().to_string();
        assert!(error.starts_with("unexpected argument"), "{error}");
    }

    #[test]
    fn cargo_test_gets_its_arguments_as_they_are() {
        let Ok(Command::Test(test)) = read_line("test --release -V -- --lib") else {
            panic!("it is not read as `test`");
        };
        assert_eq!(test.arguments, ["--release", "-V", "--", "--lib"]);
    }
}
