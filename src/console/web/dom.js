// Makes elements. Text only ever becomes a text node or an attribute's value, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .flat(2)
    .filter((child) => child !== false && child !== null && child !== undefined)
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/**
 * A function among the attributes is a handler, such as `onclick`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/**
 * Gives an element these children by changing those that it has, so that the focus, a selection and
 * scrolling outlast a refresh. They must hold no input and no chart, and no handler but `onclick`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const wanted = nodesOf(children);
  const present = [...parent.childNodes];
  for (const node of present.slice(wanted.length)) node.remove();
  wanted.forEach((next, index) => {
    const now = present.at(index);
    if (!now) parent.append(next);
    else if (now.nodeName !== next.nodeName) now.replaceWith(next);
    else if (now instanceof HTMLElement && next instanceof HTMLElement) change(now, next);
    else if (now.nodeValue !== next.nodeValue) now.nodeValue = next.nodeValue;
  });
}

/**
 * @param {HTMLElement} now
 * @param {HTMLElement} next
 */
function change(now, next) {
  for (const name of now.getAttributeNames()) {
    if (!next.hasAttribute(name)) now.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (now.getAttribute(name) !== value) now.setAttribute(name, value);
  }
  now.onclick = next.onclick;
  show(now, [...next.childNodes]);
}

/**
 * A form that is never sent by the browser.
 * @param {Attributes} attributes
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(attributes, submit, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { ...attributes, onsubmit }, ...children);
}
