//! `cargo mantic mutants`.

use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;

use crate::audit::{self, AuditResult, Session};
use crate::build::Catalog;
use crate::cargo_mutants::{
    self, Annotations, Described, Folder, MutantsArgs, Outcome, Summary, Translation,
};
use crate::cli::GlobalArgs;
use crate::exit::Exit;
use crate::model::Exclusion;
use crate::process::Mode;
use crate::report::{self, Report, github};
use crate::{debug_log, events, files, terminal};

pub(super) fn run(global: &GlobalArgs, args: &MutantsArgs) -> Result<Exit> {
    let started = Instant::now();
    if args.version {
        terminal::print(&format!("cargo-mantic {}\n", env!("CARGO_PKG_VERSION")));
        return Ok(Exit::Clean);
    }
    args.colors.into_iter().for_each(terminal::choose_colours);
    let workspace = global.workspace()?;
    let Translation { settings, output } = cargo_mutants::translate(args, workspace.root())?;
    let only_lists = args.list || args.list_files;
    let mode = match only_lists || args.check {
        true => Mode::Off,
        false => global.sandbox_mode(),
    };
    let reports = workspace.report_folder();
    let session = Session::open(&workspace, settings, mode, reports.clone())?;
    if only_lists {
        let catalog = audit::list(&session, args.shard, false)?;
        let list = match args.list_files {
            true => cargo_mutants::list_files,
            false => cargo_mutants::list_mutants,
        };
        terminal::print_exactly(&list(&listed(&catalog), args));
        return Ok(Exit::Clean);
    }
    let folder = Folder::create(global.output.as_deref().unwrap_or(&output))
        .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
    debug_log::write_in(&folder.path)?;
    let finish = |outcomes: &[Outcome<'_>]| -> Result<()> {
        folder.write(outcomes, None)?;
        terminal::print(&cargo_mutants::results(outcomes, args, started.elapsed()));
        Ok(())
    };
    let note_failure = |error: anyhow::Error| {
        if Exit::of(&error) == Exit::Baseline {
            // The failure itself is what the user must hear of.
            let _ = folder.write(&[], Some(&format!("{error:#}")));
        }
        error
    };
    if args.check || session.has_empty_diff() {
        let catalog = audit::list(&session, args.shard, true).map_err(note_failure)?;
        finish(&checked(&catalog))?;
        return Ok(Exit::Clean);
    }
    let audit = audit::run(&session, &mut session.builder()?, args.shard).map_err(note_failure)?;
    finish(&tested(&audit))?;
    write_reports(&audit.report, &reports, &folder, args.annotations)?;
    exit_of(&audit.report)
}

/// The mutants that the user has not suppressed.
fn listed(catalog: &Catalog) -> Vec<Described<'_>> {
    let mutants = catalog.mutants.iter().map(|(_, mutant)| mutant);
    let wanted = mutants.filter(|it| !matches!(it.exclusion, Some(Exclusion::Suppressed(_))));
    let described = wanted.map(|mutant| Described {
        mutant,
        text: &catalog.code.files[&mutant.file].text,
    });
    described.collect()
}

fn checked(catalog: &Catalog) -> Vec<Outcome<'_>> {
    let outcomes = listed(catalog).into_iter().map(|described| Outcome {
        summary: match described.mutant.exclusion {
            Some(Exclusion::Unviable) => Summary::Unviable,
            _ => Summary::Success,
        },
        log: described.mutant.name() + "\n",
        described,
    });
    outcomes.collect()
}

fn tested(audit: &AuditResult) -> Vec<Outcome<'_>> {
    let report = &audit.report;
    let pairs = audit.mutants.iter().zip(&report.mutants);
    let outcomes = pairs.filter_map(|((_, mutant), entry)| {
        let text = &report.sources[&mutant.file];
        let log = report::explain(report, entry, |words| format!("cargo mantic {words}"));
        Some(Outcome {
            described: Described { mutant, text },
            summary: Summary::of(entry.verdict)?,
            log: anstream::adapter::strip_str(&log).to_string(),
        })
    });
    outcomes.collect()
}

/// Writes our own reports in their usual place, and the page also where a workflow will upload it.
fn write_reports(
    report: &Report,
    usual: &Utf8Path,
    folder: &Folder,
    annotations: Annotations,
) -> Result<()> {
    files::create_folder(usual)?;
    report::write_all(report, usual)?;
    report::write_page(report, &folder.path)?;
    if annotations == Annotations::Github
        || annotations == Annotations::Auto && terminal::is_on_github()
    {
        terminal::print_exactly(&github::annotations(report));
    }
    events::status("Finished", &format!("the results are in {}", folder.path));
    Ok(())
}

/// cargo-mutants has no exit code for code that was not judged, so that is a failure of the tool.
fn exit_of(report: &Report) -> Result<Exit> {
    let unjudged = report::not_judged(report).join("\n");
    match report::Summary::of(report).exit() {
        Exit::NotJudged => Err(Exit::Internal.error(format!("not judged:\n{unjudged}"))),
        exit if unjudged.is_empty() => Ok(exit),
        exit => {
            events::warning(&format!("not judged:\n{unjudged}"));
            Ok(exit)
        }
    }
}
