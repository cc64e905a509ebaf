// Typed access to the page's elements.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Whether a key press is meant for the page, and not for a form field or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut({ target, ctrlKey, metaKey, altKey, key }) {
  const isTyping =
    target instanceof Element && target.matches("select, input:not([type=checkbox])");
  // Many keyboard layouts need Alt for brackets.
  return !isTyping && !ctrlKey && !metaKey && (!altKey || "[]".includes(key));
}

/**
 * Replaces "~" and "-" in numbers with "≈" and "−", which stay distinct at small sizes.
 * A hair space separates the two.
 * @param {string} text
 */
export function typesetNumbers(text) {
  return text.replace(/~/g, "≈\u200a").replace(/-(?=\d)/g, "−");
}
