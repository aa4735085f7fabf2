#!/usr/bin/env bash
# Swaps a wrapper into lru's own test suite by one `use` line, and runs the suite. The recorded
# profile shows which calls were checked.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
export CARGO_TARGET_DIR=$root/target
work=$root/target/lru-suite

manifest=$(cargo metadata --format-version 1 --manifest-path "$here/Cargo.toml" |
  grep -o '"manifest_path":"[^"]*/lru-[0-9][^"]*"' | cut -d '"' -f 4)
rm -rf "$work"
cp -r "$(dirname "$manifest")" "$work"
cd "$work"
printf '\n[workspace]\n[profile.dev]\ndebug = "line-tables-only"\n' >>Cargo.toml
printf "[dev-dependencies.mantic]\npath = '%s'\n" "$root/crates/mantic" >>Cargo.toml
cp "$here/lru-suite.rs" src/oracles.rs
printf '#[cfg(test)]\nextern crate mantic;\n#[cfg(test)]\nmod oracles;\n' >>src/lib.rs
sed -i.orig 's/^    use super::LruCache;/    use crate::oracles::Lru as LruCache;/' src/lib.rs

MANTIC_RECORD=$work/suite.profile cargo test --lib --quiet
grep -v -e '->' suite.profile
