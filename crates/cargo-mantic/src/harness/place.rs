//! Says whose file a panic is in, in words that are the same on every machine.

use camino::Utf8Path;

/// Where the path of a file of std starts: as std was built, and in a toolchain with its source.
const STD_FOLDERS: [&str; 2] = ["/rustc/", "/rustlib/src/"];

/// `place` is a `FILE:LINE`, and `crates` are the name and the folder of each package. `None` for a
/// place in a harness.
pub(super) fn describe(
    place: &str,
    crates: &[(&str, &Utf8Path)],
    target_folder: &Utf8Path,
) -> Option<String> {
    let place = place.replace('\\', "/");
    if let Some((start, file)) = place.split_once("/library/")
        && STD_FOLDERS.iter().any(|it| start.contains(it))
    {
        return Some(format!("std's {file}"));
    }
    let path = Utf8Path::new(&place);
    // Cargo names only the harness's own files by relative paths.
    if path.starts_with("src") || place.contains("/embedded/mantic-") {
        return None;
    }
    let file_name = path.file_name()?;
    if path.starts_with(target_folder) {
        return Some(format!("{file_name}, which a build script wrote"));
    }
    let owners = crates
        .iter()
        .filter_map(|(name, folder)| Some((name, path.strip_prefix(folder).ok()?)));
    // One package's folder may hold another's.
    Some(match owners.min_by_key(|(_, file)| file.as_str().len()) {
        Some((name, file)) => format!("{name}'s {file}"),
        None => format!("another crate's {file_name}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_has_its_owner_and_no_folder_of_the_machine() {
        let crates = [
            ("shop", "/ann/shop"),
            ("till", "/ann/shop/till"),
            ("lru", "/registry/lru-0.16.0"),
        ];
        let crates = crates.map(|(name, folder)| (name, Utf8Path::new(folder)));
        for (place, expected) in [
            ("/registry/lru-0.16.0/src/lib.rs:12", "lru's src/lib.rs:12"),
            ("/ann/shop/src/library/a.rs:1", "shop's src/library/a.rs:1"),
            ("/ann/shop/till/src/lib.rs:3", "till's src/lib.rs:3"),
            (
                "/rustc/59807616e/library/core/src/num/mod.rs:40",
                "std's core/src/num/mod.rs:40",
            ),
            (
                "/ann/lib/rustlib/src/rust/library/alloc/src/rc.rs:7",
                "std's alloc/src/rc.rs:7",
            ),
            (
                "/ann/shop/target/own/out/table.rs:8",
                "table.rs:8, which a build script wrote",
            ),
            (
                "/rust/deps/hashbrown-0.15.4/src/map.rs:6",
                "another crate's map.rs:6",
            ),
        ] {
            let target_folder = Utf8Path::new("/ann/shop/target/own");
            assert_eq!(describe(place, &crates, target_folder).unwrap(), expected);
        }
        assert_eq!(
            describe("src/main.rs:20", &crates, Utf8Path::new("/ann/shop/target")),
            None
        );
    }
}
