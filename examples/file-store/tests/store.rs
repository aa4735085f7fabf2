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

fn check(seed: u64, quiet_calls: u64) {
    let failure = drive::<Checked<true>>().seed(seed).try_run().unwrap_err();
    let report = failure.to_string();
    println!("{report}");
    assert!(matches!(
        failure.kind(),
        FailureKind::Model | FailureKind::CrossCheck
    ));
    assert!(report.contains("compact()") && report.contains("reopen()"));
    drive::<Checked<false>>()
        .seed(seed)
        .calls(quiet_calls)
        .run();
}

#[test]
fn the_bug_is_found_and_the_correct_store_passes() {
    check(0, 500);
}

#[test]
#[ignore = "it takes minutes"]
fn so_it_is_in_each_of_20_seeds() {
    (0..20).for_each(|seed| check(seed, 2_000));
}
