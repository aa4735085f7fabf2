//! The Landlock rules of a policy: the folders outside which the kernel refuses every change.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope, path_beneath_rules,
};

use super::paths::STREAMS;
use crate::process::policy::{Confinement, Elsewhere};

/// Under the first version no file can be moved to another folder, which ordinary tests do.
const OLDEST: ABI = ABI::V2;

/// This version adds truncation. The monitor covers that, and signals, where the kernel is older.
const WANTED: ABI = ABI::V3;

/// What a program needs in order to start, and to learn the time zone and the number of processors.
const SYSTEM: [&str; 12] = [
    "/etc/ld.so.cache",
    "/etc/ld.so.preload",
    "/etc/localtime",
    "/gnu/store",
    "/lib",
    "/lib64",
    "/nix/store",
    "/proc",
    "/sys",
    "/usr",
    "/bin",
    "/sbin",
];

/// What generated calls may read, given the policy's own list.
pub(super) fn readable<'a>(
    confinement: &'a Confinement,
    listed: &'a [std::path::PathBuf],
) -> impl Iterator<Item = &'a Path> {
    let own = listed.iter().chain(&confinement.own_folders);
    let system = SYSTEM.iter().chain(&STREAMS).map(Path::new);
    own.map(|path| path.as_path()).chain(system)
}

pub(super) fn restrict_this_thread(confinement: &Confinement) -> Result<()> {
    let policy = &confinement.policy;
    // A folder that a run will make anew needs the one above it.
    let shared = policy
        .shared_folders()
        .filter_map(|folder| folder.ancestors().find(|it| it.is_dir()));
    let named = [&confinement.own_folders, &policy.kept, &policy.undone];
    let writable = named.into_iter().flatten().map(|path| path.as_path());
    let mut writable: Vec<&Path> = writable.chain(shared).collect();
    writable.extend(STREAMS.iter().chain(&["/proc"]).map(Path::new));
    let readable = match &policy.elsewhere {
        Elsewhere::Nothing { readable: listed } => Some(readable(confinement, listed).collect()),
        Elsewhere::Anything | Elsewhere::Only(_) => None,
    };
    restrict(&writable, readable)
}

/// Checks that a thread with no writable folder cannot open `decoy` for writing.
pub(in crate::process) fn check_landlock(decoy: &Path) -> Result<()> {
    let attempt = || -> Result<()> {
        restrict(&[], None)?;
        let opened = File::options().write(true).open(decoy);
        ensure!(
            opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied),
            "Landlock has not refused a write to a decoy file"
        );
        Ok(())
    };
    thread::scope(|scope| scope.spawn(attempt).join()).map_err(|_| anyhow!("the check panicked"))?
}

/// With no list of `readable` paths, everything can be read.
fn restrict(writable: &[&Path], readable: Option<Vec<&Path>>) -> Result<()> {
    let (writing, reading) = (AccessFs::from_write(WANTED), AccessFs::from_read(WANTED));
    let handled = match readable {
        Some(_) => AccessFs::from_all(WANTED),
        None => writing,
    };
    let required = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(OLDEST))
        .map_err(|_| anyhow!("Landlock is turned off, or older than that of Linux 5.19"))?;
    let restrict = || {
        required
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(handled)?
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(writable, writing))?
            .add_rules(path_beneath_rules(readable.unwrap_or_default(), reading))?
            .restrict_self()
    };
    restrict().map(drop).context("Landlock cannot be used")
}
