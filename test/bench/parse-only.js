// What `diff` spends before any of its own code runs: it loads its libraries, and decodes and parses both files.
/* global require, process */
/* eslint-disable @typescript-eslint/no-require-imports -- Node runs this file as it is. */
const { readFileSync } = require("node:fs");
const { parseDocument } = require("yaml");
const { decodeText } = require("../../dist/src/base/encoding");
require("commander");
require("zod");

for (const file of process.argv.slice(2)) parseDocument(decodeText(readFileSync(file)).text, { uniqueKeys: false });
