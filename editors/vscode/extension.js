// @ts-check
// Starts `fud3 lsp` for .fud files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = function (context) {
  /** @type {string} */
  const command = vscode.workspace.getConfiguration("fud3").get("path", "fud3");
  const documentSelector = [{ scheme: "file", language: "fud" }];
  const client = new LanguageClient("fud3", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  return client.start();
};
