// Builds elements and controls. Contributed text only ever becomes a text node.

const drawable = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/**
 * An element, as in el("a.button.primary", { href }, "Go"). The attributes may be left out. Those
 * that are null or false are not set, and "on..." ones are listeners.
 */
export function el(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const node = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(node.style, value);
    else node.setAttribute(key, value === true ? "" : value);
  }
  node.classList.add(...classes);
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

export const caption = (...content) => el("p.caption", content);

export const drawTag = (tone, text) => el("span", { class: `tag tone-${tone}` }, text);

/** A link to a contributed address, or null unless that is a web page's. */
export const outsideLink = (url, content, attributes = {}) =>
  /^https?:\/\//i.test(url ?? "")
    ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, content)
    : null;

export const number = (value) => value.toLocaleString("en");

/** Joined buttons, of which one is pressed. An option is [value, content, tone]. */
export function toggles(label, options, value, onChange, { clearable = false } = {}) {
  const buttons = options.map(([own, content, tone]) =>
    button(content, (click) => choose(own === value && clearable ? null : own, click), {
      class: tone && `press-${tone}`,
    }),
  );
  const show = () => buttons.forEach((each, at) => (each.ariaPressed = options[at][0] === value));
  function choose(next, click) {
    value = next;
    show();
    onChange(next, click);
  }
  show();
  return el("div.toggles", { role: "group", "aria-label": label }, buttons);
}

/** A menu. An option is [value, text]. */
export function menu(options, value, attributes = {}) {
  const drawn = options.map(([own, text]) =>
    el("option", { value: own, selected: own === value }, text),
  );
  return el("select", attributes, drawn);
}

/** A control with its name above it, and any hint below. */
export const field = (name, control, hint) =>
  el("div.field", el("label", el("span", name), control), hint && el("small", hint));

/** A checkbox or a radio button, with its text. */
export const pick = (attributes, ...text) => el("label.pick", el("input", attributes), text);
