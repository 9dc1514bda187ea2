// Verdicts on edits. queue.js says what a judge is.

export const editJudge = async () => ({
  verdicts: [
    { key: "d", name: "Damaging", tone: "tone-bad" },
    { key: "g", name: "Good", tone: "tone-good" },
  ],
  words: ({ damaging }) => (damaging ? ["damaging", "bad"] : ["good", "good"]),
  row: ({ view }) => [view.title, view.gist],
  open: ({ view }) => ({ view, verdict: (key) => ({ damaging: key === "d" }) }),
});
