//! Time and memory on generated workspaces of the usual size, and of ten times that.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::items;

/// As (packages, modules in each).
const SIZES: [(usize, usize); 3] = [(1, 25), (10, 25), (1, 250)];

const FUNCTIONS_IN_A_MODULE: usize = 10;

/// Every test of a package runs this, and some of its mutants survive them all.
const SHARED: &str = "
fn capped(value: u32) -> u32 {
    if value > 1_000_000 || value % 1_000 == 999 { 0 } else { value }
}
";

pub(crate) fn measure(mantic: &Mantic, folder: &Path) -> Result<()> {
    println!(
        "| Packages | Mutants | Tests | `cargo test` | `cargo mantic` | For each mutant | Peak memory |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for (packages, modules) in SIZES {
        let subject = generate(folder, packages, modules)?;
        let test_time = subject.time(Command::new("cargo").arg("test"), &[0])?;
        let (time, peak_kib) = audit(mantic, &subject)?;
        let report: Value = read_json(&subject.beside("mantic/report.json"))?;
        let mutants = items(&report["mutants"]).count();
        println!(
            "| {packages} | {mutants} | {} | {:.1} s | {:.1} s | {:.1} ms | {} MB |",
            report["tests"]["count"],
            test_time.as_secs_f64(),
            time.as_secs_f64(),
            1000.0 * time.as_secs_f64() / mutants as f64,
            peak_kib * 1024 / 1_000_000,
        );
    }
    Ok(())
}

fn generate(folder: &Path, packages: usize, modules: usize) -> Result<Subject> {
    let subject = Subject::empty(folder)?;
    subject.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['part*']\nresolver = '3'\n",
    )?;
    for package in 0..packages {
        fs::create_dir_all(subject.root.join(format!("part{package}/src")))?;
        let manifest = format!("[package]\nname = 'part{package}'\nedition = '2024'\n");
        subject.write(&format!("part{package}/Cargo.toml"), &manifest)?;
        let mut root = SHARED.to_owned();
        for module in 0..modules {
            writeln!(root, "pub mod m{module};")?;
            subject.write(&format!("part{package}/src/m{module}.rs"), &module_text())?;
        }
        subject.write(&format!("part{package}/src/lib.rs"), &root)?;
    }
    Ok(subject)
}

/// Each function has twelve mutants and two tests.
fn module_text() -> String {
    let function = |n: usize| {
        format!(
            "
pub fn f{n}(price: u32, discount: u32) -> u32 {{
    let mut total = crate::capped(price);
    if total > discount {{
        total -= discount;
    }}
    total + {n}
}}

#[test]
fn f{n}_takes_off_a_small_discount() {{
    assert_eq!(f{n}(20, 5), 15 + {n});
}}

#[test]
fn f{n}_survives_a_large_discount() {{
    assert!(f{n}(5, 20) < 1000);
}}
"
        )
    };
    (0..FUNCTIONS_IN_A_MODULE).map(function).collect()
}

/// The time of a cold audit, and the peak of its own process in KiB. Only Linux tells the latter.
fn audit(mantic: &Mantic, subject: &Subject) -> Result<(Duration, u64)> {
    subject.clean()?;
    let mut command = mantic.command(subject);
    let started = Instant::now();
    let mut audit = subject
        .prepare(&mut command)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let mut peak_kib = None;
    let status = loop {
        peak_kib = peak_so_far(audit.id()).or(peak_kib);
        if let Some(status) = audit.try_wait()? {
            break status;
        }
        thread::sleep(Duration::from_millis(10));
    };
    let has_finished = Mantic::FINISHED.contains(&status.code().unwrap_or(-1));
    ensure!(has_finished, "the audit ended with {status}");
    let peak_kib = peak_kib.context("this system does not tell a process's memory")?;
    Ok((started.elapsed(), peak_kib))
}

fn peak_so_far(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    line.split_whitespace().nth(1)?.parse().ok()
}
