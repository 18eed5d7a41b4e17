// AideMemo's Rust core, put through the same job as worker.py.
const { readFileSync } = require("node:fs");
const { AideMemoStore } = require("aidememo-napi");

const job = JSON.parse(readFileSync(0, "utf8"));
const sourceId = "bench";
let store;
const open = () => (store = new AideMemoStore(job.store));
const search = (query) => JSON.parse(store.search(query, { limit: 10, sourceId, bm25Only: true }));
const add = (content) => store.factAdd(content, { sourceId });
const operations = {
  batch: (texts) => store.factAddMany(texts.map((content) => ({ content, sourceId }))),
  first: (query) => (open(), search(query)),
  search,
  add,
  turn: ([content, query]) => (add(content), search(query)),
  workflow: (title) => JSON.parse(store.workflowStart(title, { sourceId, bm25Only: true })),
};

if (!job.steps.first) open();
const times = {};
for (const [name, inputs] of Object.entries(job.steps)) {
  times[name] = inputs.map((input) => {
    const start = performance.now();
    operations[name](input);
    return performance.now() - start;
  });
}
const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
console.log(JSON.stringify({ times, peak }));
