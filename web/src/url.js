const ATTRIBUTES = ["username", "password", "hostname", "port", "pathname", "search", "hash"];
/** What Chromium escapes in an attribute, though the standard and the command line do not. */
const ESCAPED_NEEDLESSLY = { username: "'", hostname: "*", pathname: "|" };

/** The parser that the judgement asks for: a URL's attributes as JSON, or "" for what is none. */
export function parseUrl(text) {
  if (!URL.canParse(text)) return "";
  const url = new URL(text);
  // Chromium also lets a host have a space in it.
  if (url.hostname.includes("%20")) return "";
  const parts = Object.fromEntries(ATTRIBUTES.map((name) => [name, url[name]]));
  for (const [name, sign] of Object.entries(ESCAPED_NEEDLESSLY)) {
    const escaped = `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
    if (name === "hostname" || !text.toUpperCase().includes(escaped)) {
      parts[name] = parts[name].replaceAll(escaped, sign);
    }
  }
  return JSON.stringify(parts);
}
