//! Saved wrappers: each is run on fresh seeds, and audited as its crate's only test.

use std::fs;

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject, in_workspace, read_json};
use serde_json::Value;

use crate::project::{Bench, items};

/// Each as (crate, version, type).
const CRATES: [(&str, &str, &str); 3] = [
    ("arrayvec", "0.7.9", "arrayvec::ArrayVec<u8, 8>"),
    (
        "linked-hash-map",
        "0.5.6",
        "linked_hash_map::LinkedHashMap<u8, u8>",
    ),
    ("min-max-heap", "1.3.0", "min_max_heap::MinMaxHeap<u8>"),
];
const SEEDS: usize = 20;

pub(crate) fn measure(bench: &Bench) -> Result<()> {
    for (krate, version, ty) in CRATES.into_iter().filter(|it| bench.includes(it.0)) {
        let folder = bench.work.join(format!("{krate}-audited"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let subject = Subject::download(&format!("{krate}@{version}"), &folder)?;
        for tests in ["tests", "benches", "examples"] {
            let _ = fs::remove_dir_all(subject.root.join(tests));
        }
        subject.write("Cargo.toml", &without_tests(&subject.read("Cargo.toml")?))?;
        bench.discover(&subject.root, ty, &["--save", "tests/laws.rs"])?;
        subject.append("Cargo.toml", "[[test]]\nname = 'laws'")?;

        let mut passed = 0;
        for seed in 1..=SEEDS {
            let mut command = bench.command("cargo", &subject.root);
            let output = command
                .args(["test", "--test=laws"])
                .env("MANTIC_SEED", (1000 + seed).to_string())
                .output()?;
            passed += usize::from(output.status.success());
            if !output.status.success() && passed + 1 == seed {
                let [log, errors] =
                    [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
                println!("{}", if log.is_empty() { errors } else { log });
            }
        }
        let mut audit = bench.command(&bench.mantic.0, &subject.root);
        let output = audit.arg("-o").arg(subject.beside("audit")).output()?;
        let has_finished = output
            .status
            .code()
            .is_some_and(|it| Mantic::FINISHED.contains(&it));
        ensure!(
            has_finished,
            "the audit failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let report: Value = read_json(&subject.beside("audit/report.json"))?;
        let count = |verdict: &str| {
            items(&report["mutants"])
                .iter()
                .filter(|it| it["verdict"] == verdict)
                .count()
        };
        let (caught, unreached) = (count("caught"), count("unreached"));
        let reached = caught + count("unnoticed") + count("uninfected") + count("timeout");
        println!(
            "{krate} {version}: passes on {passed} of {SEEDS} seeds; \
             catches {caught} of {reached} reached mutants \
             ({}%); {unreached} are not reached",
            100 * caught / reached.max(1)
        );
    }
    Ok(())
}

/// A published manifest, whose only test is the saved wrapper.
fn without_tests(manifest: &str) -> String {
    let dropped = ["[test]", "[bench]", "[example]", "dev-dependencies", "lib]"];
    let mut tables = Vec::from_iter(
        manifest
            .split("\n[")
            .filter(|table| {
                !dropped
                    .iter()
                    .any(|it| table.lines().next().is_some_and(|head| head.contains(it)))
            })
            .map(str::to_owned),
    );
    tables.push("lib]\ntest = false\ndoctest = false\n".to_owned());
    let library = in_workspace("crates/mantic");

    tables.push(format!(
        "dev-dependencies.mantic]\npath = {library:?}\nfeatures = ['drive']\n"
    ));
    tables.join("\n[")
}
