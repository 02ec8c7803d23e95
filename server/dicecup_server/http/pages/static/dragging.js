// Dragging a checker from its spot to one of its targets. A press that hardly moves is left to be a tap.

import { svg } from "./elements.js";

const LEAST_PIXELS = 10;

// `drop` gets the target that it is let go on, if any.
export function dragFrom(spot, { picture, areaOf }, targetsOf, drop) {
  const placeOf = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
  let press = null, checker = null;

  spot.addEventListener("pointerdown", (event) => spot.setPointerCapture((press = event).pointerId));
  spot.addEventListener("pointermove", (event) => {
    if (!press || (!checker && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < LEAST_PIXELS)) return;
    if (!checker) {
      checker = svg("circle", { class: "piece moved", r: 16 });
      picture.append(...targetsOf().map(({ place }) => svg("rect", { class: "spot target", rx: 5, ...areaOf(place) })), checker);
    }
    const { x, y } = placeOf(event);
    checker.setAttribute("transform", `translate(${x} ${y})`);
  });
  spot.addEventListener("pointerup", (event) => {
    const at = placeOf(event), holds = ({ x, y, width, height }) => at.x >= x && at.x <= x + width && at.y >= y && at.y <= y + height;
    if (checker) drop(targetsOf().find(({ place }) => holds(areaOf(place))));
    press = null;
  });
  spot.addEventListener("pointercancel", () => drop());
}
