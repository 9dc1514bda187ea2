// Porter's stemmer (1980), with the departures of SQLite's, so that a query meets SQLite's terms.

const [SHORTEST, LONGEST] = [3, 64];
const endings = (pairs) => pairs.split(/\s+/).map((pair) => `${pair}:`.split(":"));
const DOUBLE_ENDINGS = endings(`ational:ate tional:tion enci:ence anci:ance izer:ize logi:log
  bli:ble alli:al entli:ent eli:e ousli:ous ization:ize ation:ate ator:ate alism:al iveness:ive
  fulness:ful ousness:ous aliti:al iviti:ive biliti:ble`);
const DERIVED_ENDINGS = endings("icate:ic ative alize:al iciti:ic ical:ic ful ness");
const LAST_ENDINGS = endings(`al ance ence er ic able ible ant ement ment ent ion ou ism ate iti
  ous ive ize`);

/** A word as "c" and "v", for consonants and vowels. A "y" is a vowel after a consonant. */
const shapeOf = (word) =>
  [...word].reduce(
    (shape, letter) =>
      shape + ("aeiou".includes(letter) || (letter === "y" && shape.endsWith("c")) ? "v" : "c"),
    "",
  );
const measure = (word) => shapeOf(word).split("vc").length - 1;
const hasVowel = (word) => shapeOf(word).includes("v");
const isShort = (word) =>
  measure(word) === 1 && shapeOf(word).endsWith("cvc") && !/[wxy]$/.test(word);

/** Only the first ending that fits is tried, and what comes before it must be `allowed`. */
function swapped(word, swaps, allowed) {
  const [ending, other] = swaps.find(([each]) => word.slice(1).endsWith(each)) ?? [];
  const start = ending && word.slice(0, -ending.length);
  return start && allowed(start, ending) ? start + other : word;
}

function uninflected(word) {
  word = word.replace(/(?<=.ss|.i)es$|(?<!s)s$/, "");
  if (/.eed$/.test(word)) return measure(word.slice(0, -3)) > 0 ? word.slice(0, -1) : word;
  const start = word.replace(/(?:ed|ing)$/, "");
  if (start === word || !hasVowel(start)) return word;
  if (/.(?:at|bl|iz)$/.test(start)) return `${start}e`;
  if (/([^aeioulsz])\1$/.test(start)) return start.slice(0, -1);
  return isShort(start) ? `${start}e` : start;
}

function stemOf(word) {
  if (word.length < SHORTEST || word.length > LONGEST) return word;
  word = swapped(uninflected(word), [["y", "i"]], hasVowel);
  word = swapped(word, DOUBLE_ENDINGS, measure);
  word = swapped(word, DERIVED_ENDINGS, measure);
  word = swapped(
    word,
    LAST_ENDINGS,
    (start, ending) => measure(start) > 1 && (ending !== "ion" || /[st]$/.test(start)),
  );
  word = swapped(word, [["e", ""]], (start) => measure(start) > 0 && !isShort(start));
  return word.endsWith("ll") && measure(word.slice(0, -1)) > 1 ? word.slice(0, -1) : word;
}

/** SQLite counts bytes and not letters, which shows in a word such as "straße". */
export function stem(word) {
  const bytes = stemOf(String.fromCharCode(...new TextEncoder().encode(word)));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}
