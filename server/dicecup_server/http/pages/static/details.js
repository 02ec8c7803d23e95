// What identifies the move on view: its position's IDs, the command that asks a bot about it, and buttons that copy.

import { html } from "./elements.js";

const forShell = (text) => (/^[\w+/:=.,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function hintCommand({ game, rules }, state, dice) {
  const bot = ["backgammon", "nim"].includes(game) ? "champion" : "mcts";
  const position = state.cube ? state.gnubg_id : state.position;
  const words = ["dicecup", "hint", bot, "--game", game, "--rules", rules, `--position=${position}`];
  return [...words, ...(dice.length ? ["--roll", dice.join("")] : [])].map(forShell).join(" ");
}

// A page that is not secure has no `navigator.clipboard`, as on a classroom's own network.
export async function copy(text, button) {
  const byHand = () => {
    const field = document.body.appendChild(html("textarea", { class: "skip" }, text));
    field.setSelectionRange(0, text.length);
    field.focus({ preventScroll: true });
    const isCopied = document.execCommand("copy");
    field.remove();
    button.focus({ preventScroll: true });
    return isCopied;
  };
  const isCopied = await (navigator.clipboard?.writeText(text).then(() => true, byHand) ?? byHand());
  button.dataset.label ??= button.textContent;
  button.textContent = isCopied ? "Copied" : "Not copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

// They are of the position that the move was made from. Before any move, they are of the start.
export function drawDetails(list, pair, match, turn) {
  const number = Math.max(turn - 1, 0), state = match.states[number];
  const dice = (match.moves[number] ?? match.forfeited)?.dice ?? [];
  const values = {
    position: !state.xgid && state.position,
    "position-id": state.xgid && (state.cube ? state.gnubg_id : state.position),
    xgid: state.xgid,
    hint: (number < match.moves.length || match.forfeited) && hintCommand(pair, state, dice),
  };
  for (const row of list.children) {
    const value = values[row.dataset.detail] || "", code = row.querySelector("code");
    row.hidden = !value;
    if (code.textContent !== value) code.textContent = value;
  }
}
