//! Follows docs/tutorial.md on a terminal, as a reader would.
//!
//! | A block of | Is |
//! |---|---|
//! | `sh` | run; a line must succeed, unless it ends with `# exits with N` |
//! | `text` | found in what the last block of `sh` printed; `...` stands for any text |
//! | `rust`, after "to `FILE`:" | added to the end of that file |
//! | `diff` | applied to `src/lib.rs` |

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::project::{Project, shared_target};

/// The tutorial's reader.
struct Reader {
    /// Stands for a clone of the repository.
    clone: Project,
    directory: PathBuf,
    /// What each block of commands has printed.
    printed: Vec<String>,
}

struct Block {
    /// The text since the block before.
    prose: String,
    language: String,
    code: String,
}

#[test]
fn the_tutorial_works_as_written_and_prints_what_the_readme_shows() {
    let mut reader = Reader::in_a_clone();
    for Block {
        prose,
        language,
        code,
    } in blocks("docs/tutorial.md")
    {
        match language.as_str() {
            "sh" => reader.run(&code),
            "text" => assert_shows(reader.printed.last().unwrap(), &code),
            "rust" => reader.add_or_read(&prose, &code),
            "diff" => reader.apply(&code),
            "yaml" => assert!(read("docs/recipes/github-action.yml").ends_with(&code)),
            other => panic!("nothing checks a block of `{other}`"),
        }
    }
    let mut readme = blocks("README.md");
    readme.retain(|block| block.language == "console");
    let mut shown = String::from_iter(readme.into_iter().map(|block| block.code));
    assert!(shown.contains("Score"), "{shown}");
    let commands = Regex::new(r"(?m)^\$ .*").unwrap();
    shown = commands.replace_all(&shown, "...").into_owned();
    assert_shows(&reader.printed.concat(), &shown);
}

impl Reader {
    fn in_a_clone() -> Reader {
        let clone = Project::empty();
        for name in ["crates", "examples", "Cargo.toml"] {
            std::os::unix::fs::symlink(repository().join(name), clone.root.join(name)).unwrap();
        }
        Reader {
            directory: clone.root.clone(),
            clone,
            printed: Vec::new(),
        }
    }

    fn run(&mut self, commands: &str) {
        let printed = String::from_iter(commands.lines().map(|line| self.run_line(line)));
        self.printed.push(printed);
    }

    fn run_line(&mut self, line: &str) -> String {
        if let Some(directory) = line.strip_prefix("cd ") {
            self.directory.push(directory);
            return String::new();
        }
        // The command under test takes the place of the installed one.
        if line.starts_with("cargo install ") {
            return String::new();
        }
        if line.starts_with("cargo add ") {
            // These are the versions that have been downloaded and built already.
            fs::write(self.directory.join("Cargo.lock"), read("Cargo.lock")).unwrap();
        }
        let program = Path::new(env!("CARGO_BIN_EXE_cargo-mantic"));
        let path = std::env::var("PATH").unwrap();
        let mut terminal = self.clone.command("script");
        terminal
            .args([
                "-qec",
                &format!("stty rows 50 cols 100; {line}"),
                "/dev/null",
            ])
            .current_dir(&self.directory)
            .env(
                "PATH",
                format!("{}:{path}", program.with_file_name("").display()),
            )
            .env("MANTIC", self.clone.root.as_os_str())
            .envs([("TERM", "dumb"), ("CARGO_NET_OFFLINE", "true")]);
        if line.starts_with("cargo test") {
            terminal.env("CARGO_TARGET_DIR", shared_target());
        }
        let output = terminal.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).replace('\r', "");
        let printed = anstream::adapter::strip_str(&printed).to_string();
        let code = line.split_once("# exits with ").map_or("0", |it| it.1);
        assert_eq!(output.status.code(), code.parse().ok(), "{line}\n{printed}");
        printed
    }

    /// A block that is not to be added must be in the source already.
    fn add_or_read(&self, prose: &str, code: &str) {
        let target = Regex::new(r"to\s+`([^`]+)`:\s*$").unwrap();
        let Some(file) = target.captures(prose) else {
            let source = fs::read_to_string(self.directory.join("src/lib.rs")).unwrap();
            return assert_shows(&source, code);
        };
        let path = self.directory.join(&file[1]);
        let present = fs::read_to_string(&path).unwrap_or_default();
        fs::write(path, format!("{present}\n{code}")).unwrap();
    }

    fn apply(&self, diff: &str) {
        let side = |other: char| {
            let lines = diff
                .split_inclusive('\n')
                .filter(|it| !it.starts_with(other));
            String::from_iter(lines.map(|line| &line[1..]))
        };
        let path = self.directory.join("src/lib.rs");
        let source = fs::read_to_string(&path).unwrap();
        assert_eq!(source.matches(&side('+')).count(), 1, "{diff}");
        fs::write(path, source.replace(&side('+'), &side('-'))).unwrap();
    }
}

/// `shown` must be whole lines of `printed`.
#[track_caller]
fn assert_shows(printed: &str, shown: &str) {
    let line = |line: &str| match line.trim() {
        "..." | "// ..." => r"(?:.*\n)*?".to_owned(),
        _ => regex::escape(line).replace(r"\.\.\.", ".*") + r" *\n",
    };
    let pattern = format!("(?m)^{}", String::from_iter(shown.lines().map(line)));
    let is_shown = Regex::new(&pattern).unwrap().is_match(printed);
    assert!(is_shown, "the page shows\n{shown}\nand not\n{printed}");
}

fn blocks(page: &str) -> Vec<Block> {
    let text = read(page);
    let parts = Vec::from_iter(text.split("```"));
    let block = |pair: &[&str]| {
        let (language, code) = pair[1].split_once('\n').unwrap();
        Block {
            prose: pair[0].to_owned(),
            language: language.to_owned(),
            code: code.to_owned(),
        }
    };
    parts.chunks_exact(2).map(block).collect()
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}
