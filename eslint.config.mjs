import js from "@eslint/js";
import tseslint from "typescript-eslint";
import { LAYERS } from "./scripts/lint/layers.mjs";
import architecture from "./scripts/lint/rules.mjs";

const PULUMI = { regex: "^@pulumi/", message: "This layer must work without Pulumi." };
const IO = { regex: "^(node:(?!(crypto|util)$)|@kubernetes/|undici$)", message: "This layer does no I/O." };
const CLOUD_SDKS = { regex: "^@pulumi/(?!(pulumi|kubernetes)(/|$))", message: "A cloud's SDK belongs in its folder." };
const CLIENTS = { regex: "/(src/clients|client)/", message: "A program asks a cluster or a cloud through lookups." };
const CLI = { regex: "/cli/", message: "Only the command line uses its own code." };
const INTERNALS = { regex: "^(\\.\\./|pulumi-gpu-platform/dist)", message: "Use the package's public API." };

const filesOf = (entries) => entries.map((entry) => (entry.endsWith(".ts") ? entry : `${entry}/**/*.ts`));
const forbid = (entries, ...patterns) => ({
  files: filesOf(entries),
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

export default tseslint.config(
  { ignores: ["dist", ".lab"] },
  js.configs.recommended,
  tseslint.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { project: "tsconfig.json" } },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  { files: ["test/**", "**/*.test.ts", "**/*.mjs"], extends: [tseslint.configs.disableTypeChecked] },
  {
    files: filesOf(["src", "clouds", "components"]),
    // Generated from the schema, it has every cloud's keys.
    ignores: ["src/spec.ts"],
    plugins: { architecture },
    rules: { "architecture/layers": "error", "architecture/no-cloud-names": "error" },
  },
  forbid(LAYERS.PURE, PULUMI, IO),
  forbid(LAYERS.IO, PULUMI),
  forbid(LAYERS.HANDLERS, CLI),
  forbid(["components"], CLI, CLIENTS, CLOUD_SDKS),
  forbid(["stacks", "examples"], INTERNALS),
);
