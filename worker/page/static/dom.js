// Text only ever enters the page as text nodes, so nothing from the air can become markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export function dot(shipClass) {
  const node = element("span", { className: "dot" });
  node.style.background = `var(--${shipClass})`;
  return node;
}

/** A link in a list, with two lines on the left and two on the right. */
export function row(href, lead, [title, subtitle], [figure, remark]) {
  const lines = (className, strong, soft) =>
    element("span", { className }, element("b", {}, strong), element("small", {}, soft));
  const cells = [...lead, lines("what", title, subtitle), lines("figure", figure, remark)];
  return element("li", {}, element("a", { href }, ...cells));
}

/** Pairs of a label and a value; one with no value is left out. */
export function describe(list, pairs) {
  const known = pairs.filter(([, value]) => value);
  const pair = ([label, value]) =>
    element("div", {}, element("dd", {}, value), element("dt", {}, label));
  list.replaceChildren(...known.map(pair));
}
