// Listings in the web app. service/static/kinds.js says what each export is.

export const iconPath = "M4 4h6l6 6-6 6-6-6z";
export const question = "Is this listing a scam?";
export const urgent = [["flagged", "bad"]];
export const audited = "Each listing is scored again as if another seller had posted it.";

export const judge = () => ({
  verdicts: [
    { key: "s", name: "Scam", tone: "tone-bad" },
    { key: "h", name: "Honest", tone: "tone-good" },
  ],
  words: ({ scam }) => (scam ? ["scam", "bad"] : ["honest", "good"]),
  open: () => ({ verdict: (key) => ({ scam: key === "s" }) }),
});
