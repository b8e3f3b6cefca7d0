// Bundles scripts and styles with esbuild. Its options come as JSON on standard input.

import { readFileSync } from "node:fs";
import { build } from "esbuild";

await build({
  bundle: true,
  minify: true,
  target: "es2022",
  // Pyodide's branches for Node.js, which a browser never takes.
  external: ["node:*", "ws"],
  ...JSON.parse(readFileSync(0, "utf8")),
});
