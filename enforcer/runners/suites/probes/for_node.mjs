// A reporter for node:test, whose JUnit report names no files and counts an empty file as a test.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const pathOf = (file = ".") => resolve(file.startsWith("file:") ? fileURLToPath(file) : file);

export default async function* (events) {
  const tests = [];
  const open = []; // by nesting: the title, and where its results begin
  const unfinished = new Map(); // by file: how many tests were queued, less those that ended
  const errors = new Map(); // by file: the first error that it printed

  for await (const { type, data } of events) {
    const path = pathOf(data?.file);
    if (type === "test:stderr" && !errors.has(path) && /^\w*Error\b/m.test(data.message)) {
      errors.set(path, data.message.match(/^\w*Error\b.*/m)[0]);
    }
    if (!["test:enqueue", "test:start", "test:pass", "test:fail"].includes(type)) continue;
    const isFile = data.nesting === 0 && resolve(data.name) === path;
    if (type === "test:start") {
      open.splice(data.nesting, Infinity, { title: data.name, first: tests.length });
      continue;
    }
    if (!isFile) unfinished.set(path, (unfinished.get(path) ?? 0) + (type === "test:enqueue" ? 1 : -1));
    if (type === "test:enqueue") continue;

    const error = data.details?.error;
    const where = error?.failureType === "hookFailed" ? "in set-up: " : "";
    const message = where + String(error?.cause?.message ?? error?.message ?? "");
    const isExcused = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
    const status = isExcused ? "skipped" : error ? "failed" : "passed";
    const name = [...open.slice(0, data.nesting).map((group) => group.title), data.name];
    const inside = tests.slice(open[data.nesting]?.first ?? tests.length);
    if (isFile) {
      const why = error ? (errors.get(path) ?? message) : "holds no test, or exits before its first has ended";
      tests.push({ path, name: [], status: error ? "failed" : "skipped", message: why });
    } else if (data.details?.type !== "suite") {
      tests.push({ path, name, status, message, line: data.line, flaky: data.details?.attempt > 0 });
    } else if (isExcused || (error && error.failureType !== "subtestsFailed")) {
      // A group that is skipped, or whose hook failed, decides for its tests.
      for (const test of inside) Object.assign(test, { status, message });
      if (!inside.length) tests.push({ path, name, status, message });
    }
  }
  for (const [path, count] of unfinished) {
    if (count > 0 && !tests.some((test) => test.path === path && test.status === "failed")) {
      tests.push({ path, name: [], status: "failed", message: "the process exited before its tests had ended" });
    }
  }
  writeFileSync(fileURLToPath(import.meta.url).replace(/mjs$/, "report"), JSON.stringify({ tests }));
}
