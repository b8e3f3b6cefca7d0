// Draws the server's OpenAPI document, with nothing from another origin.

import { h } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const { schemas } = api.components;
const nameOf = (schema) => schema.$ref.split("/").pop();
const joined = (parts, word) => parts.flatMap((part, index) => (index ? [word, part] : [part]));

function typeOf(schema) {
  if (schema.$ref) return h("a", { href: `#${nameOf(schema)}` }, schemas[nameOf(schema)].title);
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " or ");
  if (schema.enum) return joined(schema.enum.map((value) => JSON.stringify(value)), " or ");
  if ("const" in schema) return JSON.stringify(schema.const);
  if (schema.prefixItems) return ["[", joined(schema.prefixItems.map(typeOf), ", "), "]"];
  if (schema.items) return ["list of ", typeOf(schema.items)];
  return schema.contentMediaType ? "file" : (schema.type ?? "anything");
}

function table(rows) {
  const pairs = rows.map(([name, type, said]) => [
    h("dt", null, name),
    h("dd", null, type && [h("code", null, type), " "], h("span", { class: "soft" }, said)),
  ]);
  return h("dl", null, pairs);
}

function fields({ properties, required = [] }) {
  return table(
    Object.entries(properties).map(([name, field]) => [
      required.includes(name) ? name : `${name}?`,
      typeOf(field),
      field.description,
    ]),
  );
}

function route(path, method, { summary, parameters = [], requestBody, responses }) {
  const query = parameters.map(({ name, schema, description }) => [`${name}?`, typeOf(schema), description]);
  const bodies = Object.entries(requestBody?.content ?? {}).map(([type, { schema }]) => [
    h("h4", null, `Body: ${type}`),
    fields(schemas[nameOf(schema)]),
  ]);
  const answers = Object.entries(responses).map(([status, { description, content }]) => {
    const schema = content?.["application/json"]?.schema;
    return [status, schema && typeOf(schema), description];
  });
  return h(
    "section",
    { class: "panel pad" },
    h("h3", null, h("span", { class: "method" }, method.toUpperCase()), " ", path),
    h("p", null, `${summary}.`),
    query.length > 0 && [h("h4", null, "Query"), table(query)],
    bodies,
    h("h4", null, "Answers"),
    table(answers),
  );
}

function type(name, schema) {
  return h(
    "section",
    { class: "panel pad", id: name },
    h("h3", null, schema.title),
    h("p", null, schema.description),
    schema.properties ? fields(schema) : h("p", null, h("code", null, typeOf(schema))),
  );
}

document.querySelector("main").append(
  h("p", null, api.info.description),
  h("h2", null, "Routes"),
  ...Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => route(path, method, operation)),
  ),
  h("h2", null, "Types"),
  ...Object.entries(schemas)
    .filter(([name]) => !name.startsWith("Body_"))
    .map(([name, schema]) => type(name, schema)),
);
