// Keeps every page up to date, by asking for it again and changing only what differs. So focus, scrolling and what
// has been typed all stay. An element with `data-own` belongs to a script, and is left alone.

import { notify, poll } from "./polling.js";

const REST_MS = 1500;
const main = document.querySelector("main");
let shown = null;

const keyOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.key ?? ""}`;

function update(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.hasAttribute("data-own")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  updateChildren(old, fresh);
}

function updateChildren(parent, fresh) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(keyOf(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  let last = null;
  for (const [old, node] of pairs) {
    let next = last ? last.nextSibling : parent.firstChild;
    // Moving an element would reset its scrolling, so text that is in its way is taken out, and put back later.
    while (old instanceof Element && next instanceof Text) {
      const text = next;
      next = text.nextSibling;
      text.remove();
    }
    if (!old || old !== next) parent.insertBefore(old ?? node, next);
    if (old) update(old, node);
    last = old ?? node;
  }
}

function show({ text }) {
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (fresh?.dataset.page !== main.dataset.page) {
    location.reload(); // it has been deleted, or may be seen at last; and each kind of page has its own scripts
    return 10 * REST_MS;
  }
  const html = fresh.innerHTML, selection = getSelection();
  const isHeld = html !== (shown ?? html) && !selection.isCollapsed && main.contains(selection.anchorNode);
  notify(main, isHeld ? "There is news, which waits while text is selected." : null);
  if (!isHeld && html !== shown) {
    const focused = document.activeElement;
    updateChildren(main, fresh);
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    shown = html;
  }
  return REST_MS;
}

const ask = (options) => fetch(location.href, { ...options, headers: { Accept: "text/html" } });
let askNow = null;

// After a change of the reader's own.
export function refresh() {
  if (askNow) askNow();
  else askNow = poll(ask, show);
}

setTimeout(refresh, REST_MS);
