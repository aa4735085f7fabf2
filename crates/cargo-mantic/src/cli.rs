//! The command line.

use std::ffi::OsString;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::exit::Exit;
use crate::files;
use crate::project::{Options, Shard, Workspace, parse_percent};

/// Shows whether a project's tests would notice a fault.
///
/// With no command, runs the audit: it seeds faults in a scratch copy, runs the existing tests,
/// and lists the faults that they let through.
#[derive(Debug, Parser)]
#[command(name = "cargo-mantic", bin_name = "cargo mantic", version)]
struct Cli {
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    audit: AuditArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

/// Where the project and the results are.
#[derive(Debug, Args)]
pub(crate) struct Place {
    /// Work on the project in this folder
    #[arg(
        short,
        long,
        value_name = "DIR",
        global = true,
        conflicts_with = "manifest_path"
    )]
    pub dir: Option<Utf8PathBuf>,
    /// Work on the project with this Cargo.toml
    #[arg(long, value_name = "PATH", global = true)]
    pub manifest_path: Option<Utf8PathBuf>,
    /// The folder of the results [default: mantic/report in Cargo's target folder]
    #[arg(short, long, value_name = "DIR", global = true)]
    pub output: Option<Utf8PathBuf>,
}

impl Place {
    pub(crate) fn workspace(&self) -> Result<Workspace> {
        Workspace::find(self.dir.as_deref(), self.manifest_path.as_deref())
    }

    /// Makes the folder for results. It is better to learn before the work that they cannot be kept.
    pub(crate) fn prepare_output(&self, workspace: &Workspace) -> Result<Utf8PathBuf> {
        Place::prepare(
            self.output
                .clone()
                .unwrap_or_else(|| workspace.report_folder()),
        )
    }

    pub(crate) fn prepare(folder: Utf8PathBuf) -> Result<Utf8PathBuf> {
        files::create_folder(&folder)
            .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        Ok(folder)
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Seed faults, and list those that the tests let through (the default)
    Audit(Box<AuditArgs>),
    /// Explain one mutant of the last audit
    Show(ShowArgs),
    /// Write assertions that are proven to catch the unnoticed mutants
    Suggest(Box<SuggestArgs>),
    /// Run `cargo test` with the tests' inner oracles woven in
    Test(TestArgs),
    /// Find few tests that catch all that the whole suite catches
    Reduce(Box<Options>),
    /// Find the laws of a type, and its likely bugs, from its API alone
    Discover(DiscoverArgs),
    /// Print a script that completes this command in a shell
    Completions(CompletionsArgs),
    /// Make one report from those of an audit's shards
    Merge(MergeArgs),
}

#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct AuditArgs {
    /// List the mutants, and run no tests
    #[arg(long)]
    pub list: bool,
    /// Test only part K of N, counted from 0; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub gate: Gate,
    #[command(flatten)]
    pub options: Options,
}

/// What decides the exit code of a command that ends with a report.
#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct Gate {
    /// Exit with 0 if the score is at least this or there is none, and with 2 otherwise
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub min_score: Option<f64>,
}

#[derive(Debug, Args)]
pub(crate) struct MergeArgs {
    /// The folder of each shard's results
    #[arg(required = true, value_name = "DIR")]
    pub folders: Vec<Utf8PathBuf>,
    #[command(flatten)]
    pub gate: Gate,
}

#[derive(Debug, Args)]
pub(crate) struct ShowArgs {
    /// The mutant's id, or the start of it
    pub id: String,
    /// Print only a patch that puts the mutant into the real source
    #[arg(long)]
    pub diff: bool,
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
    /// A type of the project or of a dependency, such as 'lru::LruCache<u8, u8>'
    #[arg(value_name = "TYPE")]
    pub subject: String,
    /// Write the laws to this new file, as an `#[oracle]` wrapper with a `drive` test
    #[arg(long, value_name = "FILE")]
    pub save: Option<Utf8PathBuf>,
    /// Never call this method
    #[arg(long, value_name = "OP")]
    pub skip: Vec<String>,
    /// Search for this much processor time
    #[arg(long, value_name = "SECONDS", default_value = "8", value_parser = crate::project::parse_seconds)]
    pub time: std::time::Duration,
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
    pub place: Place,
    pub command: Command,
}

/// Every command and flag.
pub(crate) fn grammar() -> clap::Command {
    Cli::command()
}

pub(crate) fn parse() -> Result<Invocation> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mantic") {
        arguments.remove(1);
    }
    let cli = Cli::try_parse_from(&arguments).unwrap_or_else(|error| {
        let _ = error.print();
        let exit = if error.use_stderr() {
            Exit::BadInput
        } else {
            Exit::Clean
        };
        std::process::exit(exit as i32)
    });
    let command = match cli.command {
        None => Command::Audit(Box::new(cli.audit)),
        Some(Command::Test(mut test)) if cli.audit == AuditArgs::default() => {
            // clap swallows a `--` that comes first, and Cargo needs it.
            let first = arguments.len() - test.arguments.len();
            if arguments[first - 1] == "--" {
                test.arguments.insert(0, "--".into());
            }
            Command::Test(test)
        }
        Some(command) if cli.audit == AuditArgs::default() => command,
        Some(_) => return Err(Exit::BadInput.error("put the options after the command's name")),
    };
    Ok(Invocation {
        place: cli.place,
        command,
    })
}
