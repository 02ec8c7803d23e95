// The front page's form, on which a visitor trades the join code for a token.

import { complain, keepToken, request, showToken } from "./api.js";

const form = document.getElementById("join");
let isSending = false;

document.getElementById("address")?.replaceChildren(new URL("..", import.meta.url).href.slice(0, -1));
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  form.querySelector("output").replaceChildren();
  try {
    const bot = await request("POST", "/join", { body: Object.fromEntries(new FormData(form)) });
    keepToken("bot", bot.token); // for the upload page
    showToken(bot);
    form.reset();
  } catch (error) {
    complain(form.querySelector("output"), error);
  }
  isSending = false;
});
