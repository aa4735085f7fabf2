
complete -r cargo_mantic
complete -F _cargo_mantic -o bashdefault -o default cargo-mantic

# Bash has one completer for `cargo`, so this one hands all but `cargo mantic` to the one before it.
_cargo_or_mantic() {
    local position=1
    if [[ ${COMP_WORDS[1]} == +* ]]; then
        position=2
    fi
    if [[ ${COMP_WORDS[position]} == mantic ]] && ((COMP_CWORD > position)); then
        local COMP_WORDS=(cargo-mantic "${COMP_WORDS[@]:position+1}")
        local COMP_CWORD=$((COMP_CWORD - position))
        _cargo_mantic cargo-mantic "$2" "$3"
    elif [[ -n ${_cargo_without_mantic-} ]]; then
        "$_cargo_without_mantic" "$@"
    fi
}

_cargo_add_mantic() {
    # bash-completion loads Cargo's own script only on first use, which would be too late.
    if ! complete -p cargo &>/dev/null && declare -F _completion_loader >/dev/null; then
        _completion_loader cargo
    fi
    local names_function=' -F ([^ ]+) '
    if [[ $(complete -p cargo 2>/dev/null) =~ $names_function ]] &&
        [[ ${BASH_REMATCH[1]} != _cargo_or_mantic ]]; then
        _cargo_without_mantic=${BASH_REMATCH[1]}
    fi
    complete -F _cargo_or_mantic -o bashdefault -o default cargo
}
_cargo_add_mantic
