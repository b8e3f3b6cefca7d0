// Other people's text only ever enters the page as text nodes, through here.

export const byId = (id) => document.getElementById(id);

/** An element with attributes and children. Children that are null or false are left out. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}
