// Builds elements. Contributed text only ever becomes a text node.

const drawable = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element. Attributes that are null or false are left out, and "on..." ones are listeners. */
export function el(name, attributes = {}, ...children) {
  const node = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(node.style, value);
    else node.setAttribute(key, value === true ? "" : value);
  }
  node.append(...drawable(children));
  return node;
}

/** Replace a node's children, which may be nested lists, or false. */
export function fill(node, ...children) {
  node.replaceChildren(...drawable(children));
  return node;
}

export const button = (content, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, content);

export const notice = (tone, ...content) =>
  el("div", { class: `notice tone-${tone}`, role: tone === "bad" && "alert" }, content);

export const caption = (...content) => el("p", { class: "caption" }, content);

/** A link to a contributed address, or null unless that is a web page's. */
export const outsideLink = (url, content, attributes = {}) =>
  /^https?:\/\//i.test(url ?? "")
    ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, content)
    : null;

export const number = (value) => value.toLocaleString("en");
