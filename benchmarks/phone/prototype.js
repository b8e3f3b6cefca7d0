// The plain way to host the judgement: start Python, import numpy and the judgement, parse the lists.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { parseUrl } from "../../web/src/url.js";
import { judge, network } from "../../web/src/workers/judging.js";

const download = async (name) => (await fetch(name)).arrayBuffer();

self.onmessage = async ({ data: typed }) => {
  const indexURL = new URL(".", location.href).href;
  const [pyodide, archive] = await Promise.all([
    loadPyodide({ createPyodideModule, indexURL, lockFileContents: PYODIDE_LOCK }),
    download("sources.zip"),
    network("link.onnx"),
  ]);
  pyodide.unpackArchive(archive, "zip");
  const phone = pyodide.runPython(`
import numpy
from pathlib import Path
from phone import Phone
from vedette.core.bundle import open_bundle
Phone(open_bundle("qr", Path("bundle")))
`);
  phone.parse_url = parseUrl;
  self.postMessage(await judge(phone, { typed }));
};
