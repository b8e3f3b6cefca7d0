const ATTRIBUTES = ["username", "password", "hostname", "port", "pathname", "search", "hash"];

/** The parser that the judgement asks for: a URL's attributes as JSON, or "" for what is none. */
export function parseUrl(text) {
  return URL.canParse(text) ? JSON.stringify(attributesOf(new URL(text))) : "";
}

function attributesOf(url) {
  return Object.fromEntries(ATTRIBUTES.map((name) => [name, url[name]]));
}
