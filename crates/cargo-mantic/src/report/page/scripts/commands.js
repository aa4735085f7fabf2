// The commands that the page offers for a mutant.
//
// They read `report.json`, which lies beside the page. The page finds that directory from its own
// address, so the commands still work after the results have been moved or downloaded.

import { element } from "./dom.js";
import { isOpen } from "./report.js";
import { copyable, note, prose } from "./widgets.js";

/** With the page in one of these, the command finds `report.json` by itself. */
const USUAL_DIRECTORIES = ["/target/mantic/report", "/mutants.out"];

const results = directoryOfPage();

/** Null unless the page is a file that a Unix shell on this machine can name. */
function directoryOfPage() {
  const { protocol, host, pathname } = location;
  if (protocol !== "file:" || host !== "" || /^\/[a-z]:/i.test(pathname)) {
    return null;
  }
  try {
    return decodeURIComponent(pathname.slice(0, pathname.lastIndexOf("/"))) || "/";
  } catch {
    // The name is not UTF-8.
    return null;
  }
}

/** `text` as one word, for fish too, which obeys a backslash within single quotes. */
function shellWord(text) {
  if (/^[\w./:@+,-]+$/.test(text)) {
    return text;
  }
  return `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}

function commandLine(words) {
  const isUsual = results === null || USUAL_DIRECTORIES.some((end) => results.endsWith(end));
  return `cargo mantic ${words}${isUsual ? "" : ` -o ${shellWord(results)}`}`;
}

export function commandsFor(mutant) {
  const download =
    "The commands read this audit's `report.json`. If it is not in `target/mantic/report`, " +
    "download it and name its directory with `-o DIR`.";
  return [
    element("h3", {}, "Try it in the real source"),
    copyable(`${commandLine(`show ${mutant.id} --diff`)} | patch -p1`, "the command to try it"),
    note(prose("Run it in the workspace's root. With `patch -R -p1`, it undoes the change.")),
    isOpen(mutant) && acceptance(mutant),
    results === null && note(prose(download)),
  ];
}

function acceptance(mutant) {
  const holder = element("div");
  const reason = element("input", {
    type: "text",
    "aria-label": "Why it is harmless",
    placeholder: "Why it is harmless",
    input: showCommand,
  });

  function showCommand() {
    const text = reason.value.trim();
    // After a space, a reason that starts with a dash would be taken for a flag.
    const option = `--reason${text.startsWith("-") ? "=" : " "}${shellWord(text)}`;
    const obstacle = text === "" ? "Write the reason first." : null;
    const command = commandLine(`accept ${mutant.id} ${option}`);
    holder.replaceChildren(copyable(command, "the command to accept it", obstacle));
  }

  showCommand();
  return [element("h3", {}, "If it is harmless, accept it"), reason, holder];
}
