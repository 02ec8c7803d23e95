// Keeps a page up to date by asking for it again, for as long as its <main> says `data-live`.

const REST_MS = 1500;
const main = document.querySelector("main");
let shown = main.innerHTML;

function replaceWith(fresh) {
  const focusable = () => [...main.querySelectorAll("a, [tabindex]")];
  const focused = document.activeElement;
  const isAlike = (other) => other.href === focused.href && other.ariaLabel === focused.ariaLabel;
  const place = focusable().filter(isAlike).indexOf(focused);
  const scrolled = [...main.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  shown = fresh.innerHTML;
  main.replaceChildren(...fresh.childNodes);
  main.querySelectorAll(".scroll").forEach((box, index) => box.scrollTo(...(scrolled[index] ?? [0, 0])));
  focusable().filter(isAlike)[place]?.focus({ preventScroll: true });
}

while (main.hasAttribute("data-live")) {
  await new Promise((resolve) => setTimeout(resolve, REST_MS));
  if (document.hidden || !getSelection().isCollapsed) continue;
  const html = await fetch(location.href).then((reply) => (reply.ok ? reply.text() : null)).catch(() => null);
  document.getElementById("offline").hidden = html !== null;
  if (html === null) continue;
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  main.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
  if (fresh.innerHTML !== shown) replaceWith(fresh);
}
