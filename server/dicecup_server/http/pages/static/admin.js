// The admin's forms. They are on the pages for everybody, hidden, and do nothing but call the API with the admin token.
//
//   data-post     the route; the fields make its JSON, where a name such as `settings.pairs` nests
//   data-confirm  a question to ask first
//   data-then     a key of AFTERWARDS

import { complain, keepToken, keptToken, request, showToken } from "./api.js";
import { refresh } from "./live.js";

const AFTERWARDS = {
  open: ({ tournament }) => location.assign(new URL(`../tournaments/${tournament}`, import.meta.url)),
  ladder: () => location.assign(new URL("../ladder", import.meta.url)),
  clear: (_, form) => form.reset(),
  tokens: (bots, form) => {
    form.reset();
    [bots].flat().forEach(showToken);
  },
};

// Bots are entered in the order in which they were ticked, since that is their seeding.
const ticked = new Set();

function tick(box, isChecked) {
  box.checked = isChecked;
  ticked[isChecked ? "add" : "delete"](box);
}

function signIn(token) {
  keepToken("admin", token);
  document.body.classList.toggle("is-admin", Boolean(token));
}

function bodyOf(form) {
  const lines = form.querySelector("textarea");
  if (lines) return lines.value.split("\n").map((line) => line.trim()).filter(Boolean).map((name) => ({ name }));
  const body = {};
  for (const field of form.querySelectorAll("[name]")) {
    const keys = field.name.split("."), key = keys.pop(), place = keys.reduce((outer, name) => (outer[name] ??= {}), body);
    const value = field.type === "number" ? field.valueAsNumber : field.type === "datetime-local" ? new Date(field.value) : field.value;
    if (field.type === "checkbox") place[key] ??= [...ticked].filter((box) => box.form === form && box.checked).map((box) => box.value);
    else if (field.hasAttribute("data-json")) Object.assign(place, JSON.parse(value));
    else if (field.value.trim()) place[key] = value;
  }
  return body;
}

async function send(form) {
  if (form.id === "sign-out") return signIn(null);
  if (form.id === "sign-in") {
    const token = form.querySelector("input").value.trim();
    await request("POST", "/admin/check", { token }).catch((error) => {
      throw error.status === 401 ? new Error("That is not this arena's admin token.") : error;
    });
    form.reset();
    return signIn(token);
  }
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const answer = await request("POST", form.dataset.post, { token: keptToken("admin"), body: bodyOf(form) });
  AFTERWARDS[form.dataset.then]?.(answer, form);
  refresh();
}

const sending = new Set();

document.addEventListener("submit", async (event) => {
  const form = event.target, output = form.querySelector("output");
  if (!form.matches("[data-post], #sign-in, #sign-out")) return;
  event.preventDefault();
  if (sending.has(form)) return;
  sending.add(form);
  output.replaceChildren();
  await send(form).catch((error) => {
    const text = error.status === 401 ? "The admin token has changed. Sign out on the Admin page, and sign in again." : error.message;
    complain(output, { message: text, status: error.status });
  });
  sending.delete(form);
});

document.addEventListener("click", (click) => {
  const { target } = click;
  if (click.detail > 1 && target.matches("[data-post] > button")) click.preventDefault(); // the second of a double click
  if (target.matches("[type=checkbox]")) tick(target, target.checked);
  if (!target.matches("[data-choose]")) return;
  const boxes = [...target.form.querySelectorAll("[type=checkbox]")];
  for (const box of boxes) tick(box, box.matches(target.dataset.choose));
  if (target.id !== "seed") return;
  const best = boxes.filter((box) => box.dataset.seed < document.getElementById("finalists").valueAsNumber);
  for (const box of best.sort((one, other) => one.dataset.seed - other.dataset.seed)) tick(box, true);
});

signIn(keptToken("admin"));
