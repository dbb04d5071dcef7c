// Writes the reports on the public API: npm run api
import { mkdirSync, writeFileSync } from "node:fs";
import { apiReports } from "./api/reports";

mkdirSync("api", { recursive: true });
for (const [path, text] of apiReports()) writeFileSync(path, text);
