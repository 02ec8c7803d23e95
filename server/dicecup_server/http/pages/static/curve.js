// The first seat's expected points after each move, over its luck and both players' blunders.

import { svg } from "./elements.js";

const BLUNDER_POINTS = 0.08;
const WIDTH = 560, HEIGHT = 110, LEFT = 26, PADDING = 8;

export const isBlunder = (move) => move?.loss >= BLUNDER_POINTS;

export function drawCurve(moves, turns, turn, goTo) {
  const forFirst = (points, index) => (index % 2 ? -points : points);
  const reach = Math.ceil(Math.max(1, ...moves.map((move) => Math.abs(move.value) - 0.01)));
  const step = (WIDTH - LEFT - PADDING) / Math.max(turns, 1);
  const x = (made) => LEFT + made * step;
  const y = (points) => HEIGHT / 2 - (Math.max(-1, Math.min(points / reach, 1)) * (HEIGHT - 2 * PADDING)) / 2;
  const heights = moves.map((move, index) => y(forFirst(move.value, index)));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Expected points after each move" },
    [reach, 0, -reach].map((points) => [
      svg("path", { class: "level", d: `M${LEFT} ${y(points)}H${WIDTH - PADDING}` }),
      svg("text", { x: 0, y: y(points) }, points > 0 ? `+${points}` : `${points}`),
    ]),
    svg("path", { class: "luck", d: moves.map((move, n) => `M${x(n + 1)} ${y(0)}V${y(forFirst(move.luck, n))}`).join("") }),
    svg("polyline", { class: "equity", points: heights.map((height, index) => `${x(index + 1)},${height}`).join(" ") }),
    moves.map((move, index) => isBlunder(move) && svg("circle", { class: "blunder", cx: x(index + 1), cy: heights[index], r: 3.5 })),
    svg("path", { class: "now", d: `M${x(turn)} 0V${HEIGHT}` }),
  );
  picture.addEventListener("click", (click) => {
    const box = picture.getBoundingClientRect();
    goTo(Math.round((((click.clientX - box.left) / box.width) * WIDTH - LEFT) / step));
  });
  return picture;
}
