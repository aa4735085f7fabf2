//! The commands. Each puts the stages together, and none calls another.

mod audit;
mod completions;
mod discover;
mod ending;
mod merge;
mod reduce;
mod show;
mod suggest;
mod test;

use anyhow::Result;

use crate::cli::{Command, Invocation};
use crate::exit::Exit;

pub(crate) fn run(Invocation { place, command }: Invocation) -> Result<Exit> {
    match command {
        Command::Audit(arguments) => audit::run(&place, *arguments),
        Command::Discover(arguments) => discover::run(&place, arguments),
        Command::Show(arguments) => show::run(&place, &arguments),
        Command::Suggest(arguments) => suggest::run(&place, *arguments),
        Command::Test(arguments) => test::run(&place, &arguments),
        Command::Merge(arguments) => merge::run(&place, &arguments),
        Command::Reduce(options) => reduce::run(&place, *options),
        Command::Completions(arguments) => Ok(completions::run(&arguments)),
    }
}
