//! Real bugs: discovery sees only the buggy release, and the fixed one judges its suspects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::{Bench, items};
use crate::table::{self, Row};

const FIRST_SUSPECTS: usize = 10;
const LONGEST_TEST: Duration = Duration::from_secs(30);

/// What a bug is looked for with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Oracle {
    Laws,
    FixedRelease,
}

pub(crate) fn measure(bench: &Bench, folder: &Path, oracle: Oracle) -> Result<()> {
    let (mut found, mut all) = (0, 0);
    for row in table::read(folder)?
        .iter()
        .filter(|row| bench.includes(name(row)))
    {
        let outcome = match judge(bench, folder, row, oracle) {
            Ok((Some((rank, text)), count)) => {
                found += 1;
                format!("found by {rank} of {count}: {text}")
            }
            Ok((None, count)) => format!("missed, with {count} others"),
            Err(error) => format!("missed: {error:#}"),
        };
        all += 1;
        println!("{:<36}{outcome}", name(row));
    }
    println!("found {found} of {all}");
    Ok(())
}

fn name(row: &Row) -> &str {
    row.get("dir").unwrap_or(&row["crate"])
}

/// The rank and the text of the first finding that tells the releases apart, and the number of findings.
fn judge(
    bench: &Bench,
    folder: &Path,
    row: &Row,
    oracle: Oracle,
) -> Result<(Option<(usize, String)>, usize)> {
    let package = |release: &str| -> Result<PathBuf> {
        let features = row.get("features").map_or("", String::as_str);
        let root = bench.package(
            &format!("{}-{release}", name(row)),
            &row["crate"],
            &row[release],
            features,
        )?;
        let manifest = root.join("Cargo.toml");
        // A bug's own package may need more, such as an older release of a dependency.
        if let Ok(own) = fs::read_to_string(folder.join(name(row)).join("Cargo.toml")) {
            let [old, new] = ["buggy", release].map(|it| format!("\"={}\"", row[it]));
            fs::write(&manifest, own.replacen(&old, &new, 1))?;
        }
        if let Some((other, version)) = row.get("needs").and_then(|it| it.split_once('@')) {
            fs::write(
                &manifest,
                format!("{}{other} = '{version}'\n", fs::read_to_string(&manifest)?),
            )?;
        }
        Ok(root)
    };
    let (buggy, fixed) = (package("buggy")?, package("fixed")?);
    let path = row
        .get("type")
        .cloned()
        .unwrap_or_else(|| row["crate"].replace('-', "_"));
    let against = format!("--against=@{}", row["fixed"]);
    let (flags, list): (&[&str], &str) = match oracle {
        Oracle::Laws => (&[], "suspects"),
        Oracle::FixedRelease => (&[&against], "differences"),
    };
    let found = bench.discover(&buggy, &path, flags)?.found;
    let findings = items(&found[list]);
    for (position, finding) in findings.iter().take(FIRST_SUSPECTS).enumerate() {
        let test = finding["test"].as_str().context("a finding has no test")?;
        if passes(bench, &fixed, test)? == Some(true) && passes(bench, &buggy, test)? == Some(false)
        {
            return Ok((
                Some((position + 1, finding["text"].to_string())),
                findings.len(),
            ));
        }
    }
    Ok((None, findings.len()))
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
