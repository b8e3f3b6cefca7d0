// Hosts the Python judgement, and runs the networks between its two halves.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { fromBase64 } from "../bytes.js";
import { serve } from "../calls.js";
import { parseUrl } from "../url.js";
import { loadNetwork, ort } from "./onnx.js";

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array };
const networks = new Map();

function network(name) {
  if (!networks.has(name)) networks.set(name, loadNetwork(name));
  return networks.get(name);
}

async function start() {
  const loading = loadPyodide({
    createPyodideModule,
    indexURL: new URL(".", location.href).href,
    lockFileContents: PYODIDE_LOCK,
    // Python gets no way to the network or the page: only the URL parser.
    jsglobals: {},
    _loadSnapshot: fetch("python.snapshot").then((response) => response.arrayBuffer()),
  });
  const [pyodide] = await Promise.all([loading, network("link.onnx")]);
  const phone = pyodide.globals.get("phone");
  phone.parse_url = parseUrl;
  return phone;
}

async function run([name, inputs]) {
  const feeds = {};
  for (const [input, [type, shape, data]] of Object.entries(inputs)) {
    feeds[input] = new ort.Tensor(type, new ARRAYS[type](fromBase64(data).buffer), shape);
  }
  const session = await network(name);
  const { data, dims } = (await session.run(feeds))[session.outputNames[0]];
  const [rows, columns] = dims;
  return Array.from({ length: rows }, (_, i) => [...data.subarray(i * columns, (i + 1) * columns)]);
}

async function judge(phone, request) {
  const outputs = [];
  for (const job of JSON.parse(phone.open(JSON.stringify(request)))) outputs.push(await run(job));
  return JSON.parse(phone.close(JSON.stringify(outputs)));
}

serve(start(), { judge });
