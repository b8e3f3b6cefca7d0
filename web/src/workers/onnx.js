import * as ort from "onnxruntime-web/wasm";

// Threads need headers that few static hosts send.
ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmPaths = { wasm: new URL("onnxruntime.wasm", location.href).href };

export { ort };

export function loadNetwork(name) {
  return ort.InferenceSession.create(name, { logSeverityLevel: 3 });
}
