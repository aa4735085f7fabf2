#!/usr/bin/env bash
# For nine real bugs: the driver finds each with its default settings, the test that it prints
# fails when pasted, and both are quiet on the fixed release.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
export CARGO_TARGET_DIR=$root/target
work=$root/target/real-bugs
bugs=(
  "bit-vec 0.6.2 0.6.3" "circular-buffer 0.1.3 0.1.4" "fixedbitset 0.5.7 0.5.9"
  "hashlink 0.9.0 0.9.1" "intmap 1.0.0 1.1.0" "lru 0.16.0 0.16.1"
  "patricia_tree 0.5.0 0.5.5" "rangemap 0.1.8 0.1.9" "slab 0.4.3 0.4.4"
)

make_package() {
  local release=$1 folder=$work/$1 bug name buggy fixed module
  mkdir -p "$folder/src"
  printf '[package]\nname = "%s"\nedition = "2021"\n[workspace]\n' "$release" >"$folder/Cargo.toml"
  printf '[profile.dev]\ndebug = "line-tables-only"\n[dependencies]\n' >>"$folder/Cargo.toml"
  echo "mantic = { path = '$root/crates/mantic', features = ['drive'] }" >>"$folder/Cargo.toml"
  echo '#![cfg(test)]' >"$folder/src/lib.rs"
  for bug in "${bugs[@]}"; do
    read -r name buggy fixed <<<"$bug"
    module=${name//-/_}
    echo "$name = '=${!release}'" >>"$folder/Cargo.toml"
    echo "mod $module;" >>"$folder/src/lib.rs"
    cp "$here/real-bugs/$module.rs" "$folder/src" 2>/dev/null ||
      cp "$root/examples/real-bugs/src/$module.rs" "$folder/src"
    echo '#[test] fn driven() { mantic::drive::<Checked>().run(); }' >>"$folder/src/$module.rs"
  done
}

run_tests() { cargo test --lib --manifest-path "$work/$1/Cargo.toml" >"$work/$1.log" 2>&1 || true; }
outcome() { sed -n "s/^test $2 \.\.\. //p" "$work/$1.log"; }

make_package buggy
make_package fixed
run_tests buggy
for bug in "${bugs[@]}"; do
  module=${bug%% *} module=${module//-/_}
  sed -n "/^---- $module::driven /,/^}/p" "$work/buggy.log" | sed -n '/^#\[test\]/,$p' |
    tee -a "$work/buggy/src/$module.rs" >>"$work/fixed/src/$module.rs"
done
run_tests buggy
run_tests fixed

status=0
printf '%-16s %-28s %s\n' crate 'buggy: driver, pasted test' 'fixed: driver, pasted test'
for bug in "${bugs[@]}"; do
  module=${bug%% *} module=${module//-/_}
  on_buggy="$(outcome buggy "$module::driven") $(outcome buggy "$module::.*_regression")"
  on_fixed="$(outcome fixed "$module::driven") $(outcome fixed "$module::.*_regression")"
  printf '%-16s %-28s %s\n' "$module" "$on_buggy" "$on_fixed"
  [[ $on_buggy == 'FAILED FAILED' && $on_fixed == 'ok ok' ]] || status=1
done
echo "The reports are in $work."
exit $status
