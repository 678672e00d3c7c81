// Your bot. Try it with `arena check my_bot`, and enter it with `arena submit my_bot`.
// Each line of standard input is a JSON message: see docs/reference/protocol.md.
// Print for debugging with console.error only.
const readline = require("node:readline");

let params; // From your entry in the league file.

const decide = {
  play: (view) => (view.total < (params.stand_at ?? 5) ? "hit" : "stand"),
  bet: (view) => view.min_bet,
};

const send = (message) => console.log(JSON.stringify(message));

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "start") {
    params = message.params;
    send({ protocol: 1, asks: Object.keys(decide) });
  } else {
    send({ id: message.id, answers: message.views.map(decide[message.type]) });
  }
});
