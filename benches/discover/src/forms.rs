//! Pairs of versions that differ only in form, between which `--against` must find no difference.

use std::fs;

use anyhow::{Result, ensure};
use bench_harness::Subject;

use crate::project::{Bench, items};

const CRATES: &str = "semver@1.0.26 strsim@0.11.1 humantime@2.2.0 fixedbitset@0.5.7 heck@0.5.0 \
    hex@0.4.3 urlencoding@2.1.3 shlex@1.3.0 percent-encoding@2.3.1 version-compare@0.2.0";
const COMMIT: [&str; 3] = [
    "git init",
    "git add --all",
    "git -c user.name=bench -c user.email=bench@example.invalid commit --message=base",
];
/// Clippy rewrites expressions, and rustfmt moves every line.
const REWRITE: [&str; 2] = [
    "cargo clippy --lib --fix --allow-dirty -- --cap-lints=warn -Wclippy::pedantic -Wclippy::implicit_return",
    "cargo fmt -- --config=max_width=60,hard_tabs=true",
];

pub(crate) fn measure(bench: &Bench) -> Result<()> {
    for spec in CRATES.split_whitespace().filter(|it| bench.includes(it)) {
        let folder = bench.work.join(format!("{spec}-rewritten"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let subject = Subject::download(spec, &folder)?;
        for line in COMMIT.into_iter().chain(REWRITE) {
            let words = Vec::from_iter(line.split(' '));
            let output = bench
                .command(words[0], &subject.root)
                .args(&words[1..])
                .output()?;
            ensure!(
                output.status.success(),
                "`{line}` failed: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        let changes = bench
            .command("git", &subject.root)
            .args(["diff", "--shortstat"])
            .output()?;
        let library = spec.split('@').next().unwrap_or(spec).replace('-', "_");
        let discovery = bench.discover(&subject.root, &library, &["--against=HEAD"])?;
        println!(
            "{spec:<26}{} differences in {:.0?};{}",
            items(&discovery.found["differences"]).len(),
            discovery.build.wall + discovery.run.wall,
            String::from_utf8_lossy(&changes.stdout).trim_end(),
        );
    }
    Ok(())
}
