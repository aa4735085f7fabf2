
# Prints the line as `cargo-mantic ...`, and fails unless it is `cargo mantic ...`.
function __fish_cargo_as_mantic
    set -l line (commandline --current-process --cut-at-cursor)
    string replace --filter --regex '^\s*\S+\s+(\+\S+\s+)?mantic\s' 'cargo-mantic ' -- "$line"
end

complete --command cargo --condition '__fish_cargo_as_mantic >/dev/null' --no-files \
    --arguments '(complete --do-complete (__fish_cargo_as_mantic))'
