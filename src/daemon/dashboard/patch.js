// Makes the page equal to newly drawn nodes by changing only what differs, so that the reader's
// place, focus, selection, typing and open rows outlive a refresh.

const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onchange", "onsubmit"]);

/**
 * A node may be changed into one of the same identity.
 * @param {Node} node
 */
function identity(node) {
  const key = node instanceof Element ? node.getAttribute("data-key") ?? node.id : "";
  return `${node.nodeName} ${key}`;
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    // The content security policy lets a style be set only in this way.
    if (name === "style") old.style.cssText = value ?? "";
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    if (name === "value" && old instanceof HTMLInputElement && old.value !== old.defaultValue) {
      old.value = old.defaultValue;
    }
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patchNode(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const [target, model] = /** @type {HTMLElement[]} */ ([old, fresh]);
  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : "";
  patchAttributes(target, model);
  for (const name of HANDLERS) Object.assign(target, {[name]: model[name]});
  patchChildren(target, Array.from(fresh.childNodes));
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
function patchChildren(parent, children) {
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const old of Array.from(parent.childNodes).reverse()) {
    const alike = unused.get(identity(old)) ?? [];
    alike.push(old);
    unused.set(identity(old), alike);
  }
  const wanted = children.flatMap((child) => {
    if (child === false) return [];
    const fresh = typeof child === "string" ? new Text(child) : child;
    const old = unused.get(identity(fresh))?.pop();
    if (old) patchNode(old, fresh);
    return [old ?? fresh];
  });
  // These go first, so that the rest need not be moved past them: a move ends a selection.
  for (const old of [...unused.values()].flat()) old.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const focused = document.activeElement;
  patchChildren(parent, children);
  // A row loses the focus when it changes its place.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({preventScroll: true});
  }
}
