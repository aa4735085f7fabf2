//! Each misuse gives one error, at the user's own tokens. `UPDATE_EXPECT=1` updates the texts.
//!
//! The cases are built as the other projects are. `trybuild` would compile the macros once more.

use std::fs;
use std::path::Path;

use expect_test::expect_file;

use crate::project::{CRATE, Project, text};

#[test]
fn each_misuse_says_what_to_write() {
    let folder = Path::new(CRATE).join("tests/fixtures/misuse");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path());
    let cases = Vec::from_iter(files.filter(|file| file.extension().unwrap() == "rs"));
    assert!(!cases.is_empty());
    for case in cases {
        let project = Project::new("misuse", &case, "main.rs");
        let mut check = project.cargo("check");
        check.args(["--features=drive", "--color=never"]);
        check.arg("--config=profile.release.package.misuse.debug-assertions=true");
        let output = check.output().unwrap();
        assert!(!output.status.success(), "{} compiles", case.display());
        expect_file![case.with_extension("stderr")].assert_eq(&errors(&text(&output.stderr)));
    }
}

/// The diagnostics, without the summary, and each up to its first note about the library's source.
/// Advice that comes as a macro's name follows that note, and is kept.
fn errors(output: &str) -> String {
    let is_summary = |block: &&str| {
        let starts = [
            "Some errors have",
            "For more information",
            "error: could not compile",
        ];
        starts.iter().any(|start| block.starts_with(start))
    };
    let mut errors = String::new();
    for block in output.split("\n\n").filter(|block| !is_summary(block)) {
        let own = block.lines().take_while(|line| !line.contains(CRATE));
        let later = block.lines().skip(own.clone().count());
        for line in own.chain(later.filter(|line| line.contains("so_write_this"))) {
            errors += line;
            errors.push('\n');
        }
        errors.push('\n');
    }
    errors
}
