// Edits in the web app. service/static/kinds.js says what each export is.

export const iconPath = "M4 16l.8-3.6L13.2 4a1.7 1.7 0 012.8 2.8l-8.4 8.4zM11.8 5.5l2.7 2.7";
export const question = "Does this edit do damage?";
export const urgent = [["flagged", "bad"]];
export const audited =
  "Each edit is scored again as if a newcomer, a veteran or an anonymous editor had made it.";

export const filterAdvice = (tags) =>
  tags.some((tag) => tag.startsWith("author: ")) &&
  "The shipped model ignores who wrote an edit. To trust a group, hide it here, where the choice stays in view.";

export const judge = () => ({
  verdicts: [
    { key: "d", name: "Damaging", tone: "tone-bad" },
    { key: "g", name: "Good", tone: "tone-good" },
  ],
  words: ({ damaging }) => (damaging ? ["damaging", "bad"] : ["good", "good"]),
  open: () => ({ verdict: (key) => ({ damaging: key === "d" }) }),
});
