//! Whole crates at current releases, on which a suspect is more likely false than true.

use anyhow::Result;

use crate::project::{Bench, items};

const CRATES: &str = "base64@0.23.1 bs58@0.5.1 cron-parser@0.12.0 data-encoding@2.12.0 deunicode@1.6.2 \
    euclid@0.22.14 glob@0.3.4 heck@0.5.0 hex@0.4.3 humantime@2.4.0 ipnet@2.12.3 \
    mime@0.3.18 percent-encoding@2.3.2 roman@0.2.2 shlex@2.0.1 smol_str@0.3.7 \
    textwrap@0.16.4 unicode-segmentation@1.14.0 urlencoding@2.1.3 uuid@1.30.0";

pub(crate) fn measure(bench: &Bench) -> Result<()> {
    println!("| Crate | Release | Driven | Laws | Suspects | Time |");
    println!("|---|---|---|---|---|---|");
    let mut suspects = String::new();
    let crates = CRATES
        .split_whitespace()
        .filter_map(|it| it.split_once('@'));
    for (krate, version) in crates.filter(|it| bench.includes(it.0)) {
        let root = bench.package(krate, krate, version, "")?;
        let discovery = bench.discover(&root, &krate.replace('-', "_"), &[])?;
        let count = |field: &str| items(&discovery.found[field]).len();
        println!(
            "| {krate} | {version} | {} of {} | {} | {} | {:.0?} |",
            count("driven"),
            count("driven") + count("not_driven"),
            count("laws"),
            count("suspects"),
            discovery.build.wall + discovery.run.wall,
        );
        for suspect in items(&discovery.found["suspects"]) {
            suspects += &format!("\n{krate}, tier {}: {}", suspect["tier"], suspect["text"]);
        }
    }
    println!("{suspects}");
    Ok(())
}
