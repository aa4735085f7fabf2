// The published schemas, from the npm packages of Stryker and of Microsoft.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv";

function schema(path) {
  return JSON.parse(readFileSync(new URL(`node_modules/${path}`, import.meta.url), "utf8"));
}

const ajv = new Ajv({ schemaId: "auto", format: "full" });
ajv.addMetaSchema(schema("ajv/lib/refs/json-schema-draft-04.json"));

export const isStryker = ajv.compile(
  schema("mutation-testing-report-schema/src/mutation-testing-report-schema.json"),
);
export const isSarif = ajv.compile(
  schema("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"),
);

export function assertValid(run) {
  assert.ok(isStryker(run.json("stryker.json")), ajv.errorsText(isStryker.errors));
  assert.ok(isSarif(run.json("report.sarif")), ajv.errorsText(isSarif.errors));
}
