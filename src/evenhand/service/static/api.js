// Requests to the service. A failure is an Error whose message says what to do next.

export const CONFLICT = 409;
export const UNREACHABLE = "The service does not answer. Check your connection, then try again.";

const OPTION = /\{(\w+)\}/g;

/**
 * One of an error's or a result's `details`, as in hints.py. `spell(option, value)` names a field of
 * the page. A hint goes unsaid if it needs a field that the page lacks.
 */
export function worded({ text, hint }, spell = () => null) {
  const spelt = ([, option]) => spell(option, hint.values[option]);
  if (!hint || ![...hint.text.matchAll(OPTION)].every(spelt)) return text;
  return `${text} ${hint.text.replace(OPTION, (...found) => spelt(found))}`;
}

/** A result's notes, each as a text and any hint. */
export const notesOf = ({ notes, details }) => details ?? notes.map((text) => ({ text }));

/** An Error in the page's words, and not in those of HTTP. */
export function failure(message, details, more) {
  const lines = details?.map((note) => worded(note)) ?? [message];
  return Object.assign(new Error(lines.join("\n")), { details, ...more });
}

/** The value in a reply's text, or the error that it stands for. */
export function replied(status, text) {
  let value = null;
  try {
    value = JSON.parse(text);
  } catch {
    // An empty reply, or a proxy's own error page.
  }
  if (status >= 200 && status < 300) return value;
  const message =
    status === 401
      ? "Your session has ended. Reload the page to sign in again."
      : (value?.error?.message ?? UNREACHABLE);
  throw failure(message, value?.error?.details, { status });
}

export async function request(method, url, body) {
  let status, text;
  try {
    const reply = await fetch(url, {
      method,
      body: body instanceof FormData ? body : JSON.stringify(body),
    });
    [status, text] = [reply.status, await reply.text()];
  } catch {
    throw new Error(UNREACHABLE);
  }
  return replied(status, text);
}

export const get = (url) => request("GET", url);
export const post = (url, body) => request("POST", url, body);
export const remove = (url) => request("DELETE", url);
