// Requests go out one at a time, so that neither an undo nor a new list can overtake a verdict.

let outbox = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());

export const allSent = () => outbox;

export function send(work) {
  unsent++;
  const sent = outbox.then(work).finally(() => unsent--);
  outbox = sent.catch(() => {});
  return sent;
}
