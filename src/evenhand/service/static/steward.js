// Who is judging: the name in the sidebar or, without one, this browser.

// Browsers keep crypto.randomUUID from pages that come over plain HTTP from another machine.
localStorage.browser ??= crypto.getRandomValues(new Uint32Array(3)).join("-");

/** What a verdict is signed with. */
export const signature = () => ({
  ...(localStorage.steward && { steward: localStorage.steward }),
  browser: localStorage.browser,
});

export const isMine = ({ steward, browser }) =>
  steward
    ? steward.toLowerCase() === localStorage.steward?.toLowerCase()
    : browser === localStorage.browser;

export const giverOf = (given) => (isMine(given) ? "You" : (given.steward ?? "Someone else"));
