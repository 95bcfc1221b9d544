// Runs one script of a package as Neo's JSH would, with mocks of its `service` and `process`.
// Usage: node jsh.js SCRIPT STATE. STATE is the JSON of the services, and what became of them is printed.

const fs = require("fs");
const path = require("path");
const vm = require("vm");

const state = { services: {}, status: 0, ...JSON.parse(process.argv[3]), said: [], ran: null, exit: 0 };

function action(change) {
  return (given, done) => setTimeout(() => done(change(given, state.services[given.name || given])));
}

const missing = () => new Error("no such service");
const modules = {
  service: {
    install: action((given, known) => {
      if (known || state.isFull) return new Error(known ? "already exists" : "no space left");
      state.services[given.name] = { ...given, isRunning: given.enable };
    }),
    start: action((name, known) => (known ? void (known.isRunning = true) : missing())),
    stop: action((name, known) => (known ? void (known.isRunning = false) : missing())),
    uninstall: action((name, known) => {
      if (!known || known.isRunning) return known ? new Error("it is running") : missing();
      delete state.services[name];
    }),
  },
  process: {
    exec: (...command) => ((state.ran = command), state.status),
    exit: (code) => void (state.exit = code),
  },
};

function load(file) {
  const module = {};
  const require = (name) => (name[0] === "." ? load(path.join(path.dirname(file), name + ".js")) : modules[name]);
  const console = { println: (text) => state.said.push(text) };
  vm.runInNewContext(fs.readFileSync(file, "utf8"), { module, require, console });
  return module.exports;
}

load(process.argv[2]);
process.on("exit", () => console.log(JSON.stringify(state)));
