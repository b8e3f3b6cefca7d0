// Runs the bundle's networks between the two halves of the Python judgement.

import { fromBase64 } from "../bytes.js";
import { loadNetwork, ort } from "./onnx.js";

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array };
const networks = new Map();

/** One of the bundle's networks, loaded on first use. */
export function network(name) {
  if (!networks.has(name)) networks.set(name, loadNetwork(name));
  return networks.get(name);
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

/** The cards for a request, which `read_scene` in scene.py describes. */
export async function judge(phone, request) {
  const outputs = [];
  for (const job of JSON.parse(phone.open(JSON.stringify(request)))) outputs.push(await run(job));
  return JSON.parse(phone.close(JSON.stringify(outputs)));
}
