//! `cargo mantic completions`.

use clap::Command;
use clap_complete::Shell;

use crate::cli::{self, CompletionsArgs};
use crate::exit::Exit;
use crate::terminal;

pub(super) fn run(arguments: &CompletionsArgs) -> Exit {
    let shell = arguments.shell;
    let mut script = Vec::new();
    // clap's script for bash loses the commands of a program with a hyphen in its name.
    let name = match shell {
        Shell::Bash => "cargo_mantic",
        _ => "cargo-mantic",
    };
    clap_complete::generate(
        shell,
        &mut without_trailing_arguments(&cli::grammar()),
        name,
        &mut script,
    );
    terminal::print_exactly(&String::from_utf8_lossy(&script));
    terminal::print_exactly(under_cargo(shell));
    Exit::Clean
}

/// clap's script for zsh would take a command's name for the `-- ARGS` that can stand in its place.
fn without_trailing_arguments(grammar: &Command) -> Command {
    let flags = grammar.get_arguments().filter(|it| !it.is_last_set());
    Command::new("cargo-mantic")
        .version(env!("CARGO_PKG_VERSION"))
        .args(flags)
        .subcommands(grammar.get_subcommands())
}

/// What makes the completions of `cargo-mantic` serve for `cargo mantic` too.
fn under_cargo(shell: Shell) -> &'static str {
    match shell {
        Shell::Bash => include_str!("under_cargo.bash"),
        Shell::Fish => include_str!("under_cargo.fish"),
        // Cargo's own script for zsh calls ours. Other shells have one completer for a program.
        _ => "",
    }
}
