// Completions, in real shells that also have Cargo's own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { MANTIC, folderWith } from "./mantic.js";

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: "utf8", timeout: 60_000 });
const toolchain = run("rustc", ["--print", "sysroot"]).trim();

const folder = folderWith({
  "mantic.bash": run(MANTIC, ["completions", "bash"]),
  "mantic.fish": run(MANTIC, ["completions", "fish"]),
  "_cargo-mantic": run(MANTIC, ["completions", "zsh"]),
});

const BASH = `
  source /usr/share/bash-completion/bash_completion
  source "$2/etc/bash_completion.d/cargo"
  source mantic.bash
  source mantic.bash
  COMP_LINE=$1 COMP_POINT=\${#1} COMP_WORDS=($1)
  COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
  completer=$(complete -p "\${COMP_WORDS[0]}" | sed -E 's/.*-F ([^ ]+).*/\\1/')
  "$completer" "\${COMP_WORDS[0]}" "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"
  echo "\${COMPREPLY[*]}"
`;

// Zsh completes only at a terminal. Control-T is bound to print the line's last word.
const ZSH = `
  zmodload zsh/zpty
  zpty shell zsh -f -i
  zpty -w shell "fpath=(\${(q)PWD} \${(q)2} \\$fpath); autoload compinit; compinit -u -D"
  zpty -w shell 'tell() { print -r -- "<""\${\${(z)BUFFER}[-1]}"">" }; zle -N tell; bindkey ^T tell'
  zpty -w shell 'echo rea""dy'
  zpty -r shell seen '*ready*'
  zpty -w -n shell "$1"$'\\t\\C-t'
  zpty -r shell seen '*<[a-z-]*>*'
  zpty -d shell
  print -r -- \${\${seen##*<}%%>*}
`;

const FISH = "source mantic.fish; complete --do-complete $argv[1] | cut -f 1";

const SHELLS = {
  bash: (line) => ["-c", BASH, "bash", line, toolchain],
  zsh: (line) => ["-f", "-c", ZSH, "zsh", line, join(toolchain, "share/zsh/site-functions")],
  fish: (line) => ["-c", FISH, line],
};

const COMPLETIONS = [
  ["cargo mantic sugg", "suggest"],
  ["cargo mantic --min-s", "--min-score"],
  ["cargo mantic suggest --inn", "--inner"],
  ["cargo mantic audit --operators arith", "arithmetic"],
  ["cargo-mantic redu", "reduce"],
  ["cargo build --relea", "--release"],
];

for (const [shell, argumentsFor] of Object.entries(SHELLS)) {
  test(`${shell} completes Mantic's words, and still Cargo's`, () => {
    for (const [line, expected] of COMPLETIONS) {
      const word = run(shell, argumentsFor(line), folder).trim();
      assert.equal(word.replace(/=$/, ""), expected, line);
    }
  });
}
