// The script tag that a review site embeds. The service joins it to its imports, and defines STYLE.
import { button, caption, el, fill, notice } from "/static/dom.js";
import { drawWriter } from "./writer.js";

const script = document.currentScript;
const { target = "textarea", labeller, stars: starsSelector } = script.dataset;

/** The site's own rating: a menu, a number, or whichever radio button is checked. */
function siteStars() {
  const controls = starsSelector ? [...document.querySelectorAll(starsSelector)] : [];
  const value = Number(
    controls.find((control) => control.type !== "radio" || control.checked)?.value,
  );
  return value >= 1 && value <= 5 ? value : null;
}

async function fillHelper(node, box) {
  fill(node, caption("Loading help with your review. You can start typing."));
  try {
    const writer = await drawWriter({
      service: new URL(script.src).origin,
      labeller,
      box,
      stars: siteStars,
    });
    if (starsSelector)
      document.addEventListener(
        "change",
        (event) => event.target.matches(starsSelector) && writer.starsChanged(),
      );
    fill(
      node,
      writer.coverage,
      el(
        "details",
        { open: true },
        el("summary", "Get help putting it into words"),
        writer.verdicts,
      ),
      caption("Suggestions use only what you tell them. Your draft is not stored."),
    );
  } catch (error) {
    console.error(`Evenhand: ${error.message}`);
    fill(
      node,
      notice("plain", "Help with writing is not available now. Carry on in your own words."),
      button("Try again", () => fillHelper(node, box)),
    );
  }
}

function embed() {
  const box = document.querySelector(target);
  if (!(box instanceof HTMLTextAreaElement)) {
    return console.error(
      `Evenhand: "${target}" is no textarea on this page. Set data-target to a selector for one.`,
    );
  }
  const host = el("div.evenhand-writer");
  const node = el("div.embedded.card.stack");
  const shadow = host.attachShadow({ mode: "open" });
  // A site's policy may forbid style elements, but not a sheet that a script builds.
  shadow.adoptedStyleSheets = [new CSSStyleSheet()];
  shadow.adoptedStyleSheets[0].replaceSync(STYLE);
  shadow.append(node);
  (box.closest("label") ?? box).after(host);
  fillHelper(node, box);
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", embed);
else embed();
