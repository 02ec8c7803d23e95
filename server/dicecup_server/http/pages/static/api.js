// Requests to the arena's API. A token goes in a header, never in a cookie, so no other site can make one for us.

import { html } from "./elements.js";

const PATIENCE_MS = 20000;
export const API = new URL("../api/v1", import.meta.url).href;

// Tokens last as long as the tab does.
export const keptToken = (kind) => sessionStorage.getItem(`${API} ${kind}`);
export const keepToken = (kind, token) =>
  token ? sessionStorage.setItem(`${API} ${kind}`, token) : sessionStorage.removeItem(`${API} ${kind}`);

// The answer's JSON. It throws an Error with the arena's own sentence, and with the `status`.
export async function request(method, path, { token, body } = {}) {
  if (/[^ -~]/.test(token ?? "")) throw new Error("That is no token: a token has only plain letters and digits.");
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const content = isFile ? { body } : { body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(API + path, { method, headers, ...content }).catch(() => {
    throw Object.assign(new Error("The arena does not answer."), { status: 503 });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw Object.assign(new Error(answer?.detail ?? `The arena answered with status ${response.status}.`), { status: response.status });
}

// It goes when its form is next changed. If it says that the arena is away, it is mended when that is over.
export const complain = (output, { message, status }) =>
  output.replaceChildren(html("span", { class: status >= 502 ? "complaint outage bad" : "complaint bad" }, message));

export function mendComplaints() {
  for (const outage of document.querySelectorAll(".outage")) {
    complain(outage.parentNode, { message: "That may not have got through. The arena is back, so look, and try again." });
  }
}

document.addEventListener("input", ({ target }) => target.form?.querySelector(".complaint")?.remove());

// Each stays until the page is left, or its bot gets another.
export function showToken({ name, token }) {
  const list = document.getElementById("tokens");
  [...list.children].find((row) => row.dataset.bot === name)?.remove();
  if (!list.firstChild) list.append(html("p", {}, html("strong", {}, "Keep a copy: each token is shown only this once.")));
  list.append(html("p", { "data-bot": name }, html("bdi", {}, name), ": ", html("code", { class: "token" }, token)));
  list.scrollIntoView({ block: "nearest" });
}
