// Hosts the Python judgement, from a snapshot of the interpreter's memory.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { serve } from "../calls.js";
import { parseUrl } from "../url.js";
import { judge, network } from "./judging.js";

const GROWTH_BYTES = 1 << 20;

/** Pyodide asks for the snapshot's size, but its module always starts with the same memory. */
async function withRoomForSnapshot(settings) {
  const module = await createPyodideModule(settings);
  // The snapshot then overwrites the allocator's records, so nothing leaks.
  while (module.HEAP8.length < settings.INITIAL_MEMORY) {
    if (!module._malloc(GROWTH_BYTES)) throw new Error("There is not enough memory.");
  }
  return module;
}

async function start() {
  const loading = loadPyodide({
    createPyodideModule: withRoomForSnapshot,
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
