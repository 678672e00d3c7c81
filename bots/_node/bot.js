// A bot in JavaScript. Run `npm install` in this folder, then enter it with:
//   - {command: [node, bot.js], dir: ../bots/_node, name: node-bot}
import { Pair } from "zeromq";

const decide = {
  play: (view, params) => (view.total < (params.stand_at ?? 5) ? "hit" : "stand"),
  bet: (view) => view.min_bet,
};

const socket = new Pair();
socket.connect(process.env.ARENA_ADDRESS);
const receive = async () => JSON.parse((await socket.receive())[0]);
const send = (message) => socket.send(JSON.stringify(message));

const start = await receive();
await send({ protocol: 1, asks: Object.keys(decide) });
for (;;) {
  const request = await receive();
  await send({ id: request.id, answers: request.views.map((view) => decide[request.type](view, start.params)) });
}
