// A bot for any game, which prefers plays that hit. Try it: dicecup play examples/js_bot random

import { createInterface } from "node:readline";

const hits = (play) => play.move.split("*").length - 1;

console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const turn = JSON.parse(line);
  // At the cube, nothing hits, and the first of `legal` is to roll or to take.
  const best = turn.legal.reduce((best, play) => (hits(play) > hits(best) ? play : best));
  console.log(JSON.stringify({ type: "move", id: turn.id, move: best.move, info: { nodes: turn.legal.length } }));
}
