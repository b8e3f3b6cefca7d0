// Every request that the page makes.

const BUSY_TRIES = 30;

/** The server's answer was not a report. The message is a sentence for the user. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, { headers, ...options } = {}) {
  const token = sessionStorage.getItem("token");
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};
  for (let tries = 1; ; tries++) {
    let response;
    try {
      response = await fetch(path, { ...options, headers: { ...headers, ...authorization } });
    } catch {
      throw new Refusal("The server did not answer. Check that it is running, then try again.");
    }
    if (response.ok) return response.status === 204 ? null : response.json();
    const seconds = Number(response.headers.get("Retry-After"));
    if (response.status !== 503 || !seconds || tries === BUSY_TRIES) {
      const problem = await response.json().catch(() => ({}));
      throw new Refusal(problem.detail ?? `The server answered ${response.status}.`, response.status);
    }
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

/** The detectors, the largest upload, and whether a token is needed. */
export function describe() {
  return request("page/detectors");
}

/** Whether the server takes this token, or the one kept from before. */
export async function unlock(token = sessionStorage.getItem("token")) {
  if (!/^[!-~]+$/.test(token ?? "")) return false;
  sessionStorage.setItem("token", token);
  try {
    await request("page/token");
    return true;
  } catch (refusal) {
    if (refusal.status !== 401) throw refusal;
    sessionStorage.removeItem("token");
    return false;
  }
}

/** The report on a file, with its secrets masked. */
export async function scan(detector, file, maxBytes, signal) {
  if (file.size > maxBytes) {
    const limit = maxBytes.toLocaleString("en");
    throw new Refusal(`The file is larger than the ${limit} bytes that this server takes.`);
  }
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Refusal("It cannot be read. If it is a folder, choose the files in it.");
  }
  const body = new FormData();
  body.append("file", file);
  return request(`page/${detector}/scan`, { method: "POST", body, signal });
}

/** The report on what was typed, with its secrets masked. */
export function check(detector, fields, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(fields);
  return request(`page/${detector}/check`, { method: "POST", headers, body, signal });
}
