//! The rustc wrapper: compiles a crate with its mutants, taking out those that do not compile.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode, Output};
use std::thread;

use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};

use super::call::Call;
use super::overlay::Overlay;
use super::survey::{Member, survey};
use super::{diagnostics, exit_code};
use crate::build::plan::Plan;
use crate::build::record::{self, FileRecord, Record};
use crate::build::runtime;
use crate::files;
use crate::instrument::{Complaint, Instrumented, RUNTIME_CRATE, Setback};
use crate::mutate::on_large_stack;
use crate::project::Layout;

/// Each round takes out at least one probe. After this many, whole files lose theirs.
const PATIENT_ROUNDS: usize = 12;

pub(super) fn play(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let Some(call) = Call::parse(&words) else {
        let mut words = plan
            .tools
            .rustc_wrapper
            .iter()
            .map(OsString::from)
            .chain(words);
        let mut command = Command::new(words.next().context("no compiler was named")?);
        return Ok(exit_code(command.args(words).status()?));
    };
    // Nobody will debug this build, and debug information is a good part of its cost.
    let call = call
        .without(&["-Cdebuginfo=", "-Cstrip=", "-Csplit-debuginfo="])
        .with(["-Cstrip=debuginfo"]);
    let is_member = call.source.is_relative() && env::current_dir()? == plan.tree;
    if !is_member {
        return Ok(exit_code(
            call.wrapped_in(plan.tools.rustc_wrapper.as_ref())
                .command()
                .status()?,
        ));
    }
    let is_production = plan.roots.contains(&call.source);
    let output = if !plan.probes {
        call.clone()
            .wrapped_in(plan.tools.rustc_wrapper.as_ref())
            .command()
            .output()?
    } else if is_production || takes_in_other_files(&call) {
        let call = call.clone().without(&["-Cincremental="]);
        on_large_stack(|| compile_with_mutants(layout, plan, &call, !is_production))??
    } else {
        let call = call.clone().without(&["-Cincremental="]);
        call.wrapped_in(plan.tools.rustc_wrapper.as_ref())
            .command()
            .output()?
    };
    if output.status.success() {
        add_input(&call, &Plan::path(layout))?;
    }
    // Cargo starts on dependents as soon as it reads of an output, so nothing is passed on sooner.
    std::io::stdout().write_all(&output.stdout)?;
    std::io::stderr().write_all(&output.stderr)?;
    Ok(exit_code(output.status))
}

/// Whether a test crate may compile production files into itself.
fn takes_in_other_files(call: &Call) -> bool {
    let mentions_a_path = |text: String| text.contains("#[path") || text.contains("include!");
    call.has("--test") && files::read(&call.source).is_ok_and(mentions_a_path)
}

fn compile_with_mutants(
    layout: &Layout,
    plan: &Plan,
    call: &Call,
    is_test_crate: bool,
) -> Result<Output> {
    let (members, runtime) = thread::scope(|scope| {
        let runtime = scope.spawn(|| {
            call.links()
                .then(|| provide_runtime(layout, plan, call))
                .transpose()
        });
        let members = survey(layout, plan, call, is_test_crate);
        (
            members,
            runtime
                .join()
                .map_err(|_| anyhow!("cannot compile the runtime")),
        )
    });
    let mut members = members?;
    let plain = call.clone().wrapped_in(plan.tools.rustc_wrapper.as_ref());
    let mut output = match runtime?? {
        Some(runtime) => {
            let overlay = Overlay::new(&plan.tree, &call.unit())?;
            compile_rolling_back(layout, &plain, &runtime, &overlay, &mut members)?
        }
        None => plain.command().output()?,
    };
    if output.status.success() {
        let path = layout
            .state("records")
            .join(format!("{}.json", call.unit()));
        files::write_json(&path, &record_of(members, is_test_crate))?;
        writeln!(output.stderr, "{}", record::announcement(&path))?;
    }
    Ok(output)
}

fn provide_runtime(layout: &Layout, plan: &Plan, call: &Call) -> Result<Utf8PathBuf> {
    let library = runtime::compiled(layout, call.compiler(), &plan.tree, call.value("--target="))?;
    runtime::put_in(
        &call.out_dir().context("rustc has no output folder")?,
        &library,
    )
}

fn compile_rolling_back(
    layout: &Layout,
    plain: &Call,
    runtime: &Utf8Path,
    overlay: &Overlay,
    members: &mut [Member],
) -> Result<Output> {
    let added = [
        "--cap-lints=allow".to_owned(),
        format!("--extern={RUNTIME_CRATE}={runtime}"),
    ];
    let instrumenting = plain
        .clone()
        .without(&["--cap-lints=", "--remap-path-prefix="])
        .with(added);
    let mut is_known_to_compile = false;
    for round in 1.. {
        if !members.iter().any(|member| member.subject.has_probes()) {
            break;
        }
        let texts: Vec<Instrumented> = members
            .iter()
            .map(|member| member.subject.instrument())
            .collect();
        for (member, instrumented) in members.iter().zip(&texts) {
            if Overlay::covers(&member.path) {
                overlay.write(&member.path, &instrumented.text)?;
            }
        }
        let output = instrumenting
            .command()
            .current_dir(&overlay.root)
            .output()
            .context("cannot run rustc")?;
        let errors = diagnostics::errors(&String::from_utf8_lossy(&output.stderr));
        // A failure that points at no source, such as a full disk, is not the probes' doing.
        if output.status.success() || errors.is_empty() && output.status.code() == Some(1) {
            return Ok(output);
        }
        let mut setbacks: Vec<Vec<Setback>> = Vec::new();
        let mut accused: Vec<bool> = Vec::new();
        for (member, instrumented) in members.iter().zip(&texts) {
            let about_member = |error| diagnostics::complaint(error, member.path.as_str());
            let complaints: Vec<Complaint> = errors.iter().filter_map(about_member).collect();
            setbacks.push(instrumented.blame(&member.subject, &complaints));
            accused.push(!complaints.is_empty() && member.subject.has_probes());
        }
        let has_unviable = setbacks
            .iter()
            .flatten()
            .any(|s| matches!(s, Setback::Unviable { .. }));
        let has_setbacks = setbacks.iter().any(|setbacks| !setbacks.is_empty());
        // Before giving up much, make sure that the fault is not the user's own.
        if !is_known_to_compile && (!has_setbacks || round > 2 && !has_unviable) {
            let checked = check(layout, plain)?;
            if !checked.status.success() {
                return Ok(checked);
            }
            is_known_to_compile = true;
        }
        let anyone_accused = accused.contains(&true);
        for ((member, setbacks), accused) in members.iter_mut().zip(setbacks).zip(accused) {
            if has_setbacks && round <= PATIENT_ROUNDS {
                setbacks
                    .into_iter()
                    .for_each(|setback| member.subject.accept(setback));
            } else if (accused || !anyone_accused) && member.subject.has_probes() {
                member.subject.give_up();
                let cause = errors
                    .first()
                    .map_or("the compiler failed", |error| &error.message);
                let warning = format!(
                    "the mutants of {} cannot share one build: {cause}",
                    member.name
                );
                member.subject.examined.warnings.push(warning);
            }
        }
    }
    plain.command().output().context("cannot run rustc")
}

/// Type-checks the source as the user wrote it.
fn check(layout: &Layout, plain: &Call) -> Result<Output> {
    let folder = layout.temporary(&format!("check-{}", plain.unit()));
    let call = plain.clone().without(&["--emit=", "--out-dir="]);
    let call = call.with(["--emit=metadata".to_owned(), format!("--out-dir={folder}")]);
    call.command().output().context("cannot run rustc")
}

fn record_of(members: Vec<Member>, is_test_crate: bool) -> Record {
    let mut record = Record {
        is_test_crate,
        ..Record::default()
    };
    for Member { name, subject, .. } in members {
        let examined = subject.examined;
        let is_active = |(index, _): &(usize, _)| examined.inactive.binary_search(index).is_err();
        let active = examined.mutants.into_iter().enumerate().filter(is_active);
        let mutants = active
            .map(|(index, mutant)| (subject.first_slot + index as u32, mutant))
            .collect();
        record.files.push(FileRecord {
            name,
            functions: examined.functions,
            mutants,
        });
        record.const_uses.extend(examined.const_uses);
        record.warnings.extend(examined.warnings);
    }
    record
}

/// Tells Cargo that the crate must be rebuilt when `input` changes.
fn add_input(call: &Call, input: &Utf8Path) -> Result<()> {
    let path = call.dep_info().context("rustc lists no inputs")?;
    let listing = files::read(&path)?;
    let (first_rule, rest) = listing.split_once('\n').unwrap_or((&listing, ""));
    files::write(
        path,
        format!(
            "{first_rule} {}\n{rest}",
            input.as_str().replace(' ', "\\ ")
        ),
    )
}
