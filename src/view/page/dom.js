// Finds and makes elements. Text enters the page only as text nodes, never as markup.

/**
 * @template {Element} Type
 * @param {string} selector
 * @param {new () => Type} type
 * @param {ParentNode} root
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export const part = (selector, root = document) => find(selector, HTMLElement, root);

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * The contents of a description list.
 * @param {string[][]} facts pairs of a name and a value
 */
export function terms(facts) {
  return facts.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value)));
}
