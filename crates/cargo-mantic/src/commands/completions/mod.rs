//! `cargo mantic completions`.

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
    clap_complete::generate(shell, &mut cli::grammar(), name, &mut script);
    terminal::print_exactly(&String::from_utf8_lossy(&script));
    terminal::print_exactly(under_cargo(shell));
    Exit::Clean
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
