// Hosts the Python judgement, from a snapshot of the interpreter's memory.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { serve } from "../calls.js";
import { parseUrl } from "../url.js";
import { judge, network } from "./judging.js";

async function start() {
  const loading = loadPyodide({
    createPyodideModule,
    indexURL: new URL(".", location.href).href,
    lockFileContents: PYODIDE_LOCK,
    // Python needs nothing of the browser but its URL parser.
    jsglobals: {},
    _loadSnapshot: fetch("python.snapshot").then((response) => response.arrayBuffer()),
  });
  const [pyodide] = await Promise.all([loading, network("link.onnx")]);
  const phone = pyodide.globals.get("phone");
  phone.parse_url = parseUrl;
  return phone;
}

async function expectWords() {
  await network("context.onnx");
}

serve(start(), { judge, expectWords });
