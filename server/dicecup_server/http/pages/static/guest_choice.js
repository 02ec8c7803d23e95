// Starts a guest's match.

import { API, complain, request } from "./api.js";

const byId = (id) => document.getElementById(id);
const LAST = `${API} guest`;
const pageOf = (match) => new URL(`../guest/${match}`, import.meta.url);

function offerGames() {
  const games = byId("bot").selectedOptions[0]?.dataset.games.split(",") ?? [], options = [...byId("game").options];
  for (const option of options) option.disabled = !games.includes(option.value);
  if (byId("game").selectedOptions[0].disabled) byId("game").value = options.find((option) => !option.disabled)?.value;
}

let isStarting = false;

byId("bot").addEventListener("change", offerGames);
byId("new").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isStarting) return;
  isStarting = true;
  const [game, rules] = byId("game").value.split(" ");
  try {
    const { id } = await request("POST", "/guests", { body: { bot: byId("bot").value, game, rules } });
    localStorage.setItem(LAST, id);
    location.assign(pageOf(id));
  } catch (error) {
    complain(byId("new").querySelector("output"), error);
  }
  isStarting = false;
});

offerGames();
const last = localStorage.getItem(LAST);
if (last && (await request("GET", `/guests/${last}`).catch((error) => (error.status === 404 ? localStorage.removeItem(LAST) : null)))) {
  byId("last").firstChild.href = pageOf(last);
  byId("last").hidden = false;
}
