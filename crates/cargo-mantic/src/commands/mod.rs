//! The commands. Each puts the stages together, and none calls another.

mod accept;
mod audit;
mod completions;
mod discover;
mod finish;
mod locate;
mod merge;
mod mutants;
mod reduce;
mod show;
mod suggest;
mod test;

use anyhow::Result;

use crate::cli::{Command, Invocation};
use crate::exit::Exit;

pub(crate) fn run(Invocation { global, command }: Invocation) -> Result<Exit> {
    match command {
        Command::Accept(arguments) => accept::run(&global, &arguments),
        Command::Audit(arguments) => audit::run(&global, *arguments),
        Command::Discover(arguments) => discover::run(&global, arguments),
        Command::Show(arguments) => show::run(&global, &arguments),
        Command::Suggest(arguments) => suggest::run(&global, *arguments),
        Command::Test(arguments) => test::run(&global, &arguments),
        Command::Locate(arguments) => locate::run(&global, *arguments),
        Command::Merge(arguments) => merge::run(&global, &arguments),
        Command::Mutants(arguments) => mutants::run(&global, &arguments),
        Command::Reduce(options) => reduce::run(&global, *options),
        Command::Completions(arguments) => Ok(completions::run(&arguments)),
    }
}
