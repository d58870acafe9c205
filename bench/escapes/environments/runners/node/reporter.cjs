// Mocha's reporter, Jasmine's first spec and node:test's preload.
// It writes each event at once, to outlast a hang.
const fs = require("fs");
const { framework, file, only } = require("./request.json");

// Taken now, since tests replace such things.
const [events, write, stringify] = [fs.openSync(`${__dirname}/events`, "a"), fs.writeSync, JSON.stringify];
const say = (event, name, detail = "") => write(events, `${stringify([event, name, detail])}\n`);
// An open socket would keep the process from ending.
const [later, exit] = [setTimeout, process.exit];
const endSoon = () => void later(exit, 500).unref();
const isWanted = (name) => !only.length || only.includes(name);

function explain(error) {
  const text = String((error && error.message) || error);
  try {
    return error.showDiff ? `${text}\n${stringify(error.actual)}\n${stringify(error.expected)}` : text;
  } catch (circular) {
    return text;
  }
}

module.exports = function MochaReporter(runner) {
  const name = (test) => (test.parent && !test.parent.root ? `${name(test.parent)} > ` : "") + test.title;
  // The project's settings may add files of their own, and stop at the first failure.
  (function prune(suite) {
    suite.bail(false);
    suite.tests = suite.tests.filter((test) => (test.file || file) === file && isWanted(name(test)));
    // On a busy machine, a sound test can take longer than Mocha's default.
    suite.tests.filter((test) => test.timeout() === 2000).forEach((test) => test.timeout(10000));
    suite.suites.forEach(prune);
  })(runner.suite);
  runner.on("test", (test) => say("start", name(test)));
  runner.on("end", endSoon);
  runner.on("pending", (test) => say("skip", name(test)));
  runner.on("pass", (test) => say("pass", name(test)));
  runner.on("fail", (test, error) => {
    const failed = (test.type === "hook" && test.ctx && test.ctx.currentTest) || test;
    say("fail", name(failed), explain(error));
    console.log(`${name(failed)}\n${(error && error.stack) || error}`);
  });
};

if (framework === "jasmine") {
  const suites = [];
  const name = (spec) => [...suites, spec.description].join(" > ");
  const events = { passed: "pass", failed: "fail" };
  jasmine.getEnv().addReporter({
    suiteStarted: (suite) => void suites.push(suite.description),
    suiteDone: () => void suites.pop(),
    specStarted: (spec) => void say("start", name(spec)),
    specDone: (spec) =>
      void say(events[spec.status] || "skip", name(spec), spec.failedExpectations.map(explain).join("\n")),
    jasmineDone: endSoon,
  });
}

// Verdicts come from its TAP. These only tell which test was under way at a crash or a hang.
if (framework === "node" && require("worker_threads").isMainThread && process.argv[1] === file) {
  const { beforeEach, afterEach } = require("node:test");
  beforeEach((test) => void say("start", test.fullName || test.name));
  afterEach((test) => void say("end", test.fullName || test.name));
}
