// Runs the command that `cargo build -p cargo-mantic` made, or the one that MANTIC names.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const MANTIC = process.env.MANTIC ?? join(targetFolder(), "debug/cargo-mantic");

const scratch = mkdtempSync(join(tmpdir(), "mantic-readers-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function targetFolder() {
  const options = { cwd: new URL(".", import.meta.url) };
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], options);
  return JSON.parse(metadata).target_directory;
}

/** A new folder with `files`, which maps paths to texts. */
export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "folder-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export function library(files) {
  const manifest = '[package]\nname = "shop"\nedition = "2024"\n[workspace]\n';
  return folderWith({ "Cargo.toml": manifest, ...files });
}

/** Runs the command in `folder` as GitHub Actions would, with its results in `out`. */
export function mantic(folder, ...args) {
  const out = join(folder, "out");
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: join(folder, "target"),
    GITHUB_ACTIONS: "true",
    GITHUB_STEP_SUMMARY: join(out, "summary.md"),
    GITHUB_SERVER_URL: "https://example.com",
    GITHUB_REPOSITORY: "team/shop",
    GITHUB_SHA: "abc",
  };
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: Infinity };
  const { status, stdout, stderr, error } = spawnSync(MANTIC, [...args, "-o", out], options);
  assert.ifError(error);
  assert.ok([0, 2, 3].includes(status), `exit ${status}:\n${stderr}`);
  const read = (name) => readFileSync(join(out, name), "utf8");
  const json = (name) => JSON.parse(read(name));
  return { status, stdout, out, read, json, page: join(out, "report.html") };
}

/** Every format of a made-up `report.json`: it is merged as the only shard, with no project. */
export function published(report, { files = {}, args = [] } = {}) {
  const places = [...report.mutants.keys()];
  const shard = { ...report, shard: { index: 0, count: 1, audit: {}, places } };
  const folder = folderWith({ "shard/report.json": JSON.stringify(shard), ...files });
  return mantic(folder, "merge", "shard", ...args);
}
