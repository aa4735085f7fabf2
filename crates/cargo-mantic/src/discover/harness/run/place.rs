//! Says whose file a panic is in, in words that are the same on every machine.

use camino::Utf8Path;

/// Where the path of a file of std starts: as std was built, and in a toolchain with its source.
const STD_FOLDERS: [&str; 2] = ["/rustc/", "/rustlib/src/"];

/// `location` is a `FILE:LINE:COLUMN`, and `crates` are the name and the folder of each library.
/// `own_folder` holds the harness and all that is built for it.
pub(super) fn describe(
    location: &str,
    crates: &[(&str, &Utf8Path)],
    own_folder: &Utf8Path,
) -> String {
    let place = location
        .rsplit_once(':')
        .map_or(location, |it| it.0)
        .replace('\\', "/");
    if let Some((start, file)) = place.split_once("/library/")
        && STD_FOLDERS.iter().any(|it| start.contains(it))
    {
        return format!("std's {file}");
    }
    let path = Utf8Path::new(&place);
    // Cargo names only the files of the harness's own workspace by relative paths.
    if path.starts_with("src") || path.starts_with("embedded") {
        return "the generated test".to_owned();
    }
    let file_name = path.file_name().unwrap_or_default();
    if path.starts_with(own_folder) {
        return format!("{file_name}, which a build script wrote");
    }
    let owners = crates
        .iter()
        .filter_map(|(name, folder)| Some((name, path.strip_prefix(folder).ok()?)));
    // One package's folder may hold another's.
    match owners.min_by_key(|(_, file)| file.as_str().len()) {
        Some((name, file)) => format!("{name}'s {file}"),
        None => format!("another crate's {file_name}"),
    }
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
        for (location, expected) in [
            (
                "/registry/lru-0.16.0/src/lib.rs:12:5",
                "lru's src/lib.rs:12",
            ),
            (
                "/ann/shop/src/library/a.rs:1:2",
                "shop's src/library/a.rs:1",
            ),
            ("/ann/shop/till/src/lib.rs:3:4", "till's src/lib.rs:3"),
            (
                "/rustc/59807616e/library/core/src/num/mod.rs:40:1",
                "std's core/src/num/mod.rs:40",
            ),
            (
                "/ann/lib/rustlib/src/rust/library/alloc/src/rc.rs:7:1",
                "std's alloc/src/rc.rs:7",
            ),
            ("src/main.rs:20:9", "the generated test"),
            (
                "/ann/shop/target/own/out/table.rs:8:1",
                "table.rs:8, which a build script wrote",
            ),
            (
                "/rust/deps/hashbrown-0.15.4/src/map.rs:6:1",
                "another crate's map.rs:6",
            ),
        ] {
            let own_folder = Utf8Path::new("/ann/shop/target/own");
            assert_eq!(describe(location, &crates, own_folder), expected);
        }
    }
}
