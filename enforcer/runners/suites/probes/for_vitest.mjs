// A Vitest reporter. Vitest's own reports show `test.fails` as a pass, and leave out unhandled errors.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const described = (errors) => (errors?.length ? `${errors[0].name ?? "Error"}: ${errors[0].message}` : "");

// A suite's errors are its hooks', and fail every test in it.
function* testsIn(task, path, name, broken) {
  if (task.tasks) {
    for (const inner of task.tasks) {
      yield* testsIn(inner, path, [...name, inner.name], broken || described(task.result?.errors));
    }
    return;
  }
  const state = task.result?.state ?? task.mode;
  const test = { path, name, line: task.location?.line, flaky: task.result?.retryCount > 0 };
  if (state === "fail" || broken) {
    const where = broken || task.result?.hooks?.beforeEach === "run" ? "in set-up: " : "";
    yield { ...test, status: "failed", message: where + (described(task.result?.errors) || broken) };
  } else if (state === "pass") {
    yield task.fails ? { ...test, status: "skipped", message: "is expected to fail" } : { ...test, status: "passed" };
  } else {
    yield { ...test, status: "skipped", message: ["skip", "todo"].includes(state) ? "" : "did not finish" };
  }
}

function write(files, errors) {
  const failure = (path, errors) => ({ path, name: [], status: "failed", message: described(errors) });
  const tests = files.flatMap((file) =>
    file.result?.errors?.length && !file.tasks.length
      ? [failure(file.filepath, file.result.errors)]
      : [...testsIn(file, file.filepath, [], "")],
  );
  tests.push(...errors.map((error) => failure(error.VITEST_TEST_PATH ?? ".", [error])));
  writeFileSync(fileURLToPath(import.meta.url).replace(/node_modules.(\w+\.)mjs$/, "$1report"), JSON.stringify({ tests }));
}

export default class {
  onInit(vitest) {
    // Otherwise Vitest writes a missing snapshot, and passes its test. `CI=true` would reach the product too.
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.snapshotOptions.updateSnapshot = "none";
    // Older versions refuse the option that does this.
    for (const project of vitest.projects ?? []) project.config.includeTaskLocation = true;
  }

  // Up to Vitest 3.
  onFinished(files = [], errors = []) {
    write(files, errors);
  }

  // From Vitest 3.
  onTestRunEnd(modules, errors) {
    write(modules.map((module) => module.task), errors);
  }
}
