//! The time to compile the same contracts with Mantic and with the `contracts` crate.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const MODULES: usize = 50;
const REBUILDS: usize = 3;

/// Four checked functions, in the syntax that both crates share.
const MODULE: &str = "
    use oracles::*;

    #[requires(n > 0)]
    #[ensures(ret < n)]
    pub fn halve(n: u64) -> u64 { n / 2 }

    #[requires(!text.is_empty(), \"need input\")]
    #[ensures(ret.is_some() -> *position > old(*position))]
    pub fn next(text: &str, position: &mut usize) -> Option<u8> {
        let byte = text.as_bytes().get(*position).copied();
        *position += 1;
        byte
    }

    pub struct Stack { items: Vec<u8>, limit: usize }

    #[invariant(self.items.len() <= self.limit)]
    impl Stack {
        #[ensures(self.items.len() == old(self.items.len()) + 1)]
        pub fn push(&mut self, item: u8) { self.items.push(item); }

        pub fn pop(&mut self) -> Option<u8> { self.items.pop() }
    }
";

pub(crate) fn run() -> Result<(), Box<dyn Error>> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = workspace.join("target/bench-contracts");
    let mantic = format!("path = '{}'", workspace.join("crates/mantic").display());
    let peer = Package::create(&folder, "contracts", "version = '=0.6.11'")?;
    let ours = Package::create(&folder, "mantic", &mantic)?;

    println!("{} functions, dev profile", MODULES * 4);
    println!(
        "{:<32}{:>14}{:>12}{:>8}",
        "", "contracts, s", "mantic, s", "ratio"
    );
    print_row("cold, with dependencies", peer.build()?, ours.build()?);
    let (mut peer_best, mut our_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..REBUILDS {
        peer_best = peer_best.min(peer.build()?);
        our_best = our_best.min(ours.build()?);
    }
    print_row("the crate alone", peer_best, our_best);
    Ok(fs::remove_dir_all(folder)?)
}

fn print_row(name: &str, peer: f64, ours: f64) {
    println!("{name:<32}{peer:>14.2}{ours:>12.2}{:>8.2}", ours / peer);
}

struct Package {
    folder: PathBuf,
}

impl Package {
    /// A package that uses `dependency`, with everything fetched and nothing built.
    fn create(parent: &Path, dependency: &str, source: &str) -> Result<Package, Box<dyn Error>> {
        let folder = parent.join(dependency);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'subject'\nedition = '2024'\n\
             [dependencies]\n{dependency} = {{ {source} }}\n\
             [profile.dev]\nincremental = false\n\
             [workspace]\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;

        let module = MODULE.replace("oracles", dependency);
        let modules = (0..MODULES).map(|index| format!("pub mod m{index} {{ {module} }}\n"));
        fs::write(folder.join("src/lib.rs"), String::from_iter(modules))?;
        let package = Package { folder };
        package.cargo("fetch")?;
        Ok(package)
    }

    /// The seconds that a build takes after the source is saved.
    fn build(&self) -> Result<f64, Box<dyn Error>> {
        let source = self.folder.join("src/lib.rs");
        fs::write(&source, fs::read(&source)?)?;
        let start = Instant::now();
        self.cargo("build")?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn cargo(&self, subcommand: &str) -> Result<(), Box<dyn Error>> {
        let status = Command::new(env!("CARGO"))
            .args([subcommand, "--quiet"])
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", self.folder.join("target"))
            .status()?;
        if !status.success() {
            return Err(format!("`cargo {subcommand}` failed in {}", self.folder.display()).into());
        }
        Ok(())
    }
}
