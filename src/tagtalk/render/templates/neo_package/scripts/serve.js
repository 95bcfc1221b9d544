"use strict";

// The service. Neo has no Python, so this runs the one on its host: the @ means a host's program.

const process = require("process");
const settings = require("./settings");

const status = process.exec("@" + settings.python, ...settings.arguments);
if (status) {
  console.println("Tagtalk ended with " + status + ". Is it installed for " + settings.python + "?");
  process.exit(1);
}
