// Long work on the service, with its progress.
import { failure, get, remove } from "./api.js";
import { caption, el, fill } from "./dom.js";
import { refreshSoon } from "./overview.js";
import { action } from "./states.js";

const POLL_MILLISECONDS = 300;
const MISSES_ALLOWED = 10;

/** By a job's name. A feature adds those of its own jobs. */
export const JOB_TITLES = {
  import: "Importing",
  samples: "Importing the samples",
  rescore: "Scoring again",
  summary: "Summarising",
  audit: "Auditing",
  retrain: "Retraining and comparing",
};

export const unfinished = (job) => job?.status === "waiting" || job?.status === "running";

export const progressBar = (title, share) =>
  el("progress", { "aria-label": title, max: 1, value: share });

export const drawJob = (title, cancel, ...progress) =>
  el("div.job.stack.card", el("div.row", el("h2.grow", title), cancel), progress);

/** Show a job's progress in `node`, and resolve to the finished job. It throws unless that is done. */
export async function follow(job, node, signal) {
  const title = JOB_TITLES[job.name];
  const [bar, message] = [progressBar(title, job.progress), el("p.soft")];
  const cancel = action("Cancel", () => remove(`/api/jobs/${job.id}`));
  const advice = caption("You can leave this page. The work goes on.");
  fill(node, drawJob(title, cancel, bar, message, advice));
  refreshSoon();
  for (let misses = 0; unfinished(job) && !signal?.aborted;) {
    message.textContent =
      job.status === "waiting" ? "Waiting for its turn" : job.message || "Starting";
    if (job.progress == null) bar.removeAttribute("value");
    else bar.value = job.progress;
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    try {
      [job, misses] = [await get(`/api/jobs/${job.id}`), 0];
    } catch (error) {
      if (++misses > MISSES_ALLOWED) throw error;
    }
  }
  refreshSoon();
  // Once the page has gone, nobody is left to hear how the job ends.
  if (signal?.aborted) await new Promise(() => {});
  if (job.status === "done") return job;
  const cancelled = "It was cancelled. Start it again when you want it.";
  throw failure(job.status === "cancelled" ? cancelled : job.message, job.result?.details, { job });
}
