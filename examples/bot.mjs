// A bot with no dependencies: DICECUP_TOKEN=... node bot.mjs
// For Node.js 22 or later; version 20 needs `node --experimental-websocket bot.mjs`.

const url = (process.env.DICECUP_URL ?? "http://127.0.0.1:8750").replace("http", "ws").replace(/\/?$/, "/play");

function choose(turn) {
  return turn.legal[Math.floor(Math.random() * turn.legal.length)]; // turn.board and turn.dice are there to do better
}

function connect() {
  const socket = new WebSocket(url);
  const send = (message) => socket.send(JSON.stringify(message));
  let retry;
  socket.onopen = () => send({ type: "hello", protocol: 1, token: process.env.DICECUP_TOKEN });
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "turn") send({ type: "move", id: message.id, move: choose(message).move });
    if (message.type === "error") console.error(message.message);
  };
  socket.onclose = socket.onerror = ({ code }) => {
    if (code === 1008) process.exit(1); // refused: trying again will not help
    retry ??= setTimeout(connect, 500);
  };
}

connect();
