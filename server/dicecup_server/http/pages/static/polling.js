// Asks the arena again and again, and tells the reader whenever what is shown may be out of date.

import { mendComplaints } from "./api.js";

const SLOW_MS = 5000, GIVE_UP_MS = 60000, REST_AFTER_FAILURE_MS = 1500;
const notices = new Map();

// `text` is shown at the top of the page until the same `owner` withdraws it with null.
export function notify(owner, text) {
  if (text) notices.set(owner, text);
  else notices.delete(owner);
  const banner = document.getElementById("stale"), first = notices.values().next().value ?? "";
  if (banner.textContent !== first) banner.textContent = first;
  document.body.classList.toggle("stale", notices.size > 0);
}

// `ask` gets fetch's options. `show` gets the status and the text of each reply that is not a failure of the arena,
// and returns the milliseconds to rest. The result is a function that asks again at once.
export function poll(ask, show) {
  let wake, isWanted = false, currentAt = new Date();
  const outOfDate = (cause) => notify(ask, `${cause} This is how things stood at ${currentAt.toLocaleTimeString()}.`);

  async function once() {
    const started = performance.now(), slow = setTimeout(() => outOfDate("The arena is slow to answer."), SLOW_MS);
    const reply = await ask({ signal: AbortSignal.timeout(GIVE_UP_MS), cache: "no-store" })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => null);
    clearTimeout(slow);
    if (!reply || reply.status >= 500 || reply.status === 429) {
      outOfDate("The arena does not answer; still trying.");
      return REST_AFTER_FAILURE_MS;
    }
    currentAt = new Date();
    notify(ask, null);
    mendComplaints();
    // The longer an answer takes, the less often it is asked for, so that a crowd cannot pile up.
    return show(reply) + Math.min(performance.now() - started, SLOW_MS / 2);
  }

  function askNow() {
    isWanted = true;
    wake?.();
  }

  document.addEventListener("visibilitychange", askNow);
  (async () => {
    for (let isFirst = true; ; isFirst = false) {
      isWanted = false;
      const restMs = document.hidden && !isFirst ? GIVE_UP_MS : await once();
      if (!isWanted) await new Promise((resolve) => setTimeout((wake = resolve), restMs));
    }
  })();
  return askNow;
}
