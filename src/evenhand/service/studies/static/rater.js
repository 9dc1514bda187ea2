// The page behind a raters' link. Its key opens one study's sheets, and nothing else.
import { get } from "/static/api.js";
import { el, fill } from "/static/dom.js";
import { pageHeader } from "/static/frame.js";
import { load } from "/static/states.js";
import { drawRating } from "./rating.js";

const [body, api] = [el("div.page"), location.pathname];
document.title = "Label study · Evenhand";
document.body.classList.add("alone");
fill(document.getElementById("main"), pageHeader("Label study"), body);
load(body, "the study", async () => drawRating(await get(`${api}/guide`), api));
