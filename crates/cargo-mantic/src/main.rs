//! `cargo mantic`: shows whether a project's tests would notice a fault.
//!
//! ARCHITECTURE.md maps the modules.

mod api;
mod audit;
mod build;
mod cache;
mod cargo_mutants;
mod cli;
mod commands;
mod cover;
mod debug_log;
mod diff;
mod digest;
mod discover;
mod events;
mod exec;
mod exit;
mod files;
mod harness;
mod inject;
mod instrument;
mod locate;
mod model;
mod mutate;
mod process;
mod project;
mod reduce;
mod report;
mod schedule;
mod search;
mod secrets;
mod suggest;
#[cfg(test)]
mod surface;
mod syntax;
mod table;
mod terminal;
mod text;
mod timings;
mod verdict;

use std::panic::catch_unwind;
use std::process::ExitCode;

use crate::exit::Exit;

fn main() -> ExitCode {
    debug_log::start();
    // Cargo and the sandbox run this same program for jobs of their own.
    if let Some(code) = build::run_wrapper()
        .or_else(search::run_wrapper)
        .or_else(process::run_helper)
    {
        return code;
    }
    let exit = match catch_unwind(|| cli::parse()?.map_or(Ok(Exit::Clean), commands::run)) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            let exit = Exit::of(&error);
            events::error(&format!("{error:#}"));
            exit
        }
        Err(_) => {
            events::error("this is a bug in Mantic; please report it with the message above");
            Exit::Internal
        }
    };
    exit.into()
}
