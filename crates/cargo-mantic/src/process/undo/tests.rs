use std::os::unix::fs::{MetadataExt, PermissionsExt};

use tempfile::TempDir;

use super::*;

/// A folder `work` with some of everything in it, and an empty log.
fn decoys() -> (TempDir, PathBuf, UndoLog) {
    let top = tempfile::tempdir().unwrap();
    let work = top.path().canonicalize().unwrap().join("work");
    files::write(work.join("folder/inner"), "inner").unwrap();
    files::write(work.join("file"), "before").unwrap();
    files::link("file", work.join("link")).unwrap();
    let log = UndoLog::new(top.path().join("undo/0"));
    (top, work, log)
}

/// The name, mode, time, and content or target of all that is in `folder`.
fn state(folder: &Path) -> Vec<String> {
    let describe = |entry: walkdir::DirEntry| {
        let (path, found) = (entry.path(), entry.path().symlink_metadata().unwrap());
        let time = found.is_file().then(|| found.modified().unwrap());
        let (content, target) = (fs::read(path).ok(), fs::read_link(path).ok());
        format!(
            "{path:?} {:o} {time:?} {content:?} {target:?}",
            found.mode()
        )
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.flatten().map(describe).collect()
}

fn change_everything(work: &Path, log: &mut UndoLog) {
    log.save(&work.join("file")).unwrap();
    fs::write(work.join("file"), "after").unwrap();
    fs::set_permissions(work.join("file"), PermissionsExt::from_mode(0o400)).unwrap();
    for name in ["folder/inner", "folder", "link"] {
        log.save_before_removal(&work.join(name)).unwrap();
        files::remove(work.join(name)).unwrap();
    }
    fs::write(work.join("folder"), "now a file").unwrap();
    log.save(&work.join("new")).unwrap();
    files::write(work.join("new/deep/file"), "").unwrap();
    fs::set_permissions(work.join("new/deep"), PermissionsExt::from_mode(0o500)).unwrap();
}

#[test]
fn every_kind_of_change_is_undone() {
    let (_top, work, mut log) = decoys();
    let before = state(&work);
    change_everything(&work, &mut log);
    log.roll_back().unwrap();
    assert_eq!(state(&work), before);
}

#[test]
fn the_journal_alone_is_enough_to_undo_them() {
    for age in [Age::Fresh, Age::Unknown] {
        let (top, work, mut log) = decoys();
        let before = state(&work);
        change_everything(&work, &mut log);
        let far_ahead = SystemTime::now() + Duration::from_secs(3600);
        log.journal.unwrap().set_modified(far_ahead).unwrap();
        roll_back_all(&top.path().join("undo"), age).unwrap();
        assert_eq!(state(&work), before);
    }
}

#[test]
fn a_write_after_a_removal_that_failed_does_not_reach_the_backup() {
    let (_top, work, mut log) = decoys();
    let file = work.join("file");
    log.save_before_removal(&file).unwrap();
    log.save(&file).unwrap();
    fs::write(&file, "after").unwrap();
    log.roll_back().unwrap();
    assert_eq!(files::read(file).unwrap(), "before");
}

#[test]
fn an_old_journal_spares_what_has_changed_since_and_keeps_its_backup() {
    let (top, work, mut log) = decoys();
    log.save(&work.join("file")).unwrap();
    log.journal
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    fs::write(work.join("file"), "edited by the user").unwrap();
    roll_back_all(&top.path().join("undo"), Age::Unknown).unwrap();
    assert_eq!(
        files::read(work.join("file")).unwrap(),
        "edited by the user"
    );
    let mut kept = WalkDir::new(top.path().join("backups"))
        .into_iter()
        .flatten();
    assert!(kept.any(|entry| files::read(entry.path()).is_ok_and(|text| text == "before")));
}

#[test]
fn committed_changes_stand() {
    let (top, work, mut log) = decoys();
    change_everything(&work, &mut log);
    let after = state(&work);
    log.commit().unwrap();
    roll_back_all(&top.path().join("undo"), Age::Fresh).unwrap();
    assert_eq!(state(&work), after);
    files::remove(work).unwrap();
}
