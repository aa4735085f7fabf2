//! Real bugs: discovery sees only the buggy release, and the fixed one judges its suspects.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::{Bench, items};

const FIRST_SUSPECTS: usize = 10;
const LONGEST_TEST: Duration = Duration::from_secs(30);

type Row<'a> = BTreeMap<&'a str, &'a str>;

pub(crate) fn measure(bench: &Bench, folder: &Path) -> Result<()> {
    let table = fs::read_to_string(folder.join("bugs.tsv")).context("cannot read bugs.tsv")?;
    let mut lines = table.lines().filter(|line| !line.trim().is_empty());
    let columns = lines.next().context("bugs.tsv is empty")?;
    let rows = lines.map(|line| Row::from_iter(columns.split('\t').zip(line.split('\t'))));
    let (mut found, mut all) = (0, 0);
    for row in rows.filter(|row| bench.includes(row["dir"])) {
        let outcome = match judge(bench, folder, &row) {
            Ok((Some(rank), suspects)) => {
                found += 1;
                format!("found by suspect {rank} of {suspects}")
            }
            Ok((None, suspects)) => format!("missed, with {suspects} suspects"),
            Err(error) => format!("missed: {error:#}"),
        };
        all += 1;
        println!("{:<36}{outcome}", row["dir"]);
    }
    println!("found {found} of {all}");
    Ok(())
}

/// The rank of the first suspect that tells the releases apart, and the number of suspects.
fn judge(bench: &Bench, folder: &Path, row: &Row<'_>) -> Result<(Option<usize>, usize)> {
    let package = |release: &str| -> Result<PathBuf> {
        let name = format!("{}-{release}", row["dir"]);
        let root = bench.package(&name, row["crate"], row[release], row["features"])?;
        // A bug's own package may need more, such as an older release of a dependency.
        if let Ok(manifest) = fs::read_to_string(folder.join(row["dir"]).join("Cargo.toml")) {
            let [old, new] = ["buggy", release].map(|it| format!("\"={}\"", row[it]));
            fs::write(root.join("Cargo.toml"), manifest.replacen(&old, &new, 1))?;
        }
        Ok(root)
    };
    let (buggy, fixed) = (package("buggy")?, package("fixed")?);
    let found = bench.discover(&buggy, row["type"], &[])?.found;
    let suspects = items(&found["suspects"]);
    for (position, suspect) in suspects.iter().take(FIRST_SUSPECTS).enumerate() {
        let test = suspect["test"].as_str().context("a suspect has no test")?;
        if passes(bench, &fixed, test)? == Some(true) && passes(bench, &buggy, test)? == Some(false)
        {
            return Ok((Some(position + 1), suspects.len()));
        }
    }
    Ok((None, suspects.len()))
}

/// Whether the test passes alone, if it compiles.
fn passes(bench: &Bench, root: &Path, test: &str) -> Result<Option<bool>> {
    fs::write(root.join("src/lib.rs"), test)?;
    let mut build = bench.command("cargo", root);
    let output = build
        .args(["test", "--lib", "--no-run", "--message-format=json"])
        .output()?;
    let messages = String::from_utf8_lossy(&output.stdout).into_owned();
    let program = messages.lines().find_map(|line| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some(message["executable"].as_str()?.to_owned())
    });
    let Some(program) = program else {
        return Ok(None);
    };
    let mut child = bench
        .command(program, root)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > LONGEST_TEST {
            child.kill()?;
        }
        sleep(Duration::from_millis(10));
    }
    Ok(Some(child.wait()?.success()))
}
