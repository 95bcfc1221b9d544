"use strict";

// What the four scripts share. They run in JSH, Neo's embedded JavaScript.

const process = require("process");
const service = require("service");
const settings = require("./settings");

// Gives the callback of a step: on an error it says what failed and exits, and else it goes on.
function step(failure, next) {
  return function (error) {
    if (error) {
      console.println("Tagtalk could not be " + failure + ": " + (error.message || error));
      process.exit(1);
    } else {
      next();
    }
  };
}

function running() {
  console.println("Tagtalk is starting. Open its tab, or port " + settings.port + ".");
}

module.exports = {
  install: function () {
    const launcher = settings.folder + "/scripts/serve.js";
    const wanted = { name: settings.name, enable: true, working_dir: settings.folder, executable: launcher };
    // An earlier version's service would make this fail, and there may be none to remove.
    service.stop(settings.name, function () {
      service.uninstall(settings.name, function () {
        service.install(wanted, step("installed", running));
      });
    });
  },
  start: function () {
    service.start(settings.name, step("started", running));
  },
  stop: function () {
    service.stop(settings.name, step("stopped", function () {
      console.println("Tagtalk is stopped.");
    }));
  },
  uninstall: function () {
    service.stop(settings.name, function () { // it may not be running
      service.uninstall(settings.name, step("uninstalled", function () {
        console.println("Tagtalk is uninstalled. Its conversations and settings are kept.");
      }));
    });
  },
};
