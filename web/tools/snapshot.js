// Loads the judgement and its lists under Pyodide, and saves the interpreter's memory.
// node snapshot.js OUT BUNDLE PYTHON_PATH...

import { writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [out, bundle, ...paths] = process.argv.slice(2);
const pyodide = await loadPyodide({ _makeSnapshot: true, env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/bundle", bundle);
paths.forEach((path, index) => pyodide.mountNodeFS(`/source/${index}`, path));
pyodide.runPython(`
import gc, sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path += [f"/source/{index}" for index in range(${paths.length})]

from phone import Phone
from vedette.core.bundle import open_bundle
from vedette.qr.judging.context.pressure import demands_of
from vedette.qr.judging.domains import parse_every_ending

phone = Phone(open_bundle("qr", Path("/bundle")))
# What would load on first use goes into the snapshot.
parse_every_ending()
demands_of("")
# The lists last as long as the app, so no collection need walk them again.
gc.collect()
gc.freeze()
`);
writeFileSync(out, pyodide.makeMemorySnapshot());
