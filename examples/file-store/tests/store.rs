use std::collections::BTreeMap;
use std::io;

use file_store::Store;
use mantic::{FailureKind, drive, oracle};
use tempfile::TempDir;

#[derive(Default)]
struct Model(BTreeMap<u8, String>);

impl Model {
    fn get(&self, key: u8) -> Option<&String> {
        self.0.get(&key)
    }

    fn put(&mut self, key: u8, value: &str) -> Result<Option<String>, ()> {
        match value.contains('\n') {
            true => Err(()),
            false => Ok(self.0.insert(key, value.to_owned())),
        }
    }

    fn remove(&mut self, key: u8) -> Result<Option<String>, ()> {
        Ok(self.0.remove(&key))
    }
}

#[oracle(
    real = Store<FAULTY>,
    model = Model,
    fixtures(folder: TempDir),
    drive(FAULTY = false),
    drive(FAULTY = true)
)]
impl<const FAULTY: bool> Checked<FAULTY> {
    pub fn new() -> Self {
        let (folder, model) = (TempDir::new().unwrap(), Model::default());
        let real = Store::open(folder.path()).unwrap();
        Self {
            real,
            model,
            folder,
        }
    }

    pub fn get(&self, key: u8) -> Option<&String>;
    #[weight(2)]
    pub fn put(&mut self, key: u8, value: &str) -> io::Result<Option<String>>;
    pub fn remove(&mut self, key: u8) -> io::Result<Option<String>>;

    /// No later call may tell a compacted store from one that was left alone.
    #[same_as(())]
    pub fn compact(&mut self) {
        self.real.compact().unwrap();
    }

    #[action]
    fn reopen(&mut self) {
        self.real = Store::open(self.folder.path()).unwrap();
    }
}

const SEEDS: u64 = 20;

#[test]
fn the_bug_is_found_in_each_seed() {
    for seed in 0..SEEDS {
        let failure = drive::<Checked<true>>().seed(seed).try_run().unwrap_err();
        let report = failure.to_string();
        assert!(
            matches!(failure.kind(), FailureKind::Model | FailureKind::CrossCheck),
            "{report}"
        );
        assert!(
            report.contains("compact()") && report.contains("reopen()"),
            "{report}"
        );
        if seed == 0 {
            println!("{report}");
        }
    }
}

#[test]
fn the_correct_store_passes_in_each_seed() {
    for seed in 0..SEEDS {
        drive::<Checked<false>>().seed(seed).calls(300).run();
    }
}
