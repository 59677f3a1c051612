/** The page as a whole: which screen the address asks for, the theme and the help. */

import { ask } from "./api.js";
import { forgetColours } from "./canvas.js";
import { byId, showProblem, showScreen, typedById } from "./dom.js";
import { addressOf, arrangement, FilesScreen } from "./files.js";
import { useCommands } from "./keys.js";
import { RecordingScreen } from "./recording.js";

/**
 * @import { Column } from "./files.js"
 * @import { Command, Host, Layers } from "./types.js"
 * @typedef {{tool: string, columns: Column[], nFiles: number, firstFile: string}} About
 */

let closer = new AbortController();
/** @type {RecordingScreen | null} */
let recordingScreen = null;

/**
 * Starts the page. A tool's `layers.js` calls it.
 * @param {(host: Host) => Layers} makeLayers
 */
export async function start(makeLayers) {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    showProblem(event.reason);
  });
  byId("dismiss").onclick = () => byId("problem").toggleAttribute("hidden", true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  for (const [name, isPrinting] of Object.entries({ beforeprint: true, afterprint: false })) {
    addEventListener(name, () => {
      document.documentElement.classList.toggle("printing", isPrinting);
      repaint();
    });
  }
  /** @type {About} */
  const about = await ask("about");
  byId("tool").textContent = about.tool;
  if (about.nFiles === 1 && !location.hash) {
    history.replaceState(null, "", addressOf(about.firstFile));
  }
  addEventListener("hashchange", () => route(about, makeLayers));
  await route(about, makeLayers);
}

/**
 * @param {About} about
 * @param {(host: Host) => Layers} makeLayers
 */
async function route(about, makeLayers) {
  closer.abort();
  closer = new AbortController();
  recordingScreen = null;
  const closing = closer.signal;
  const address = new URLSearchParams(location.hash.slice(1));
  const file = address.get("file");
  document.title = `${file ?? "Files"} · ${about.tool}`;
  byId("file-name").textContent = file;
  byId("about-file").textContent = "";
  byId("file-steps").hidden = !file || about.nFiles === 1;

  showScreen(file ? "message-screen" : "files-screen");
  const opening = new AbortController();
  useCommands({ Page: pageCommands(file) }, AbortSignal.any([closing, opening.signal]));
  const screen = file
    ? await openRecording(file, address, makeLayers, closing)
    : new FilesScreen(about, closing);
  if (closing.aborted) return;
  opening.abort();
  useCommands({ ...screen?.commands, Page: pageCommands(file) }, closing);
  await screen?.start();
}

/**
 * @param {string} file
 * @param {URLSearchParams} address
 * @param {(host: Host) => Layers} makeLayers
 * @param {AbortSignal} closing
 */
async function openRecording(file, address, makeLayers, closing) {
  const message = byId("message");
  const recording = await ask("recording", { file }).catch((error) => {
    message.textContent = `This file cannot be shown: ${error.message}`;
  });
  if (!recording || closing.aborted) return null;
  showScreen("recording-screen");
  recordingScreen = new RecordingScreen(recording, address, makeLayers, closing);
  return recordingScreen;
}

/**
 * @param {string | null} file
 * @returns {Command[]}
 */
function pageCommands(file) {
  const showHelp = () => typedById("help", HTMLDialogElement).showModal();
  /** @param {number} step */
  const stepFiles = (step) => async () => {
    const { name } = await ask("next_file", { ...arrangement, file, step });
    if (name) location.assign(addressOf(name));
  };
  const amongFiles = [
    { id: "next-file", label: "Next file", keys: [">"], run: stepFiles(1) },
    { id: "last-file", label: "Previous file", keys: ["<"], run: stepFiles(-1) },
    { id: "list", label: "The list of files", keys: ["l"], run: () => location.assign("#files") },
  ];
  return [
    ...(file ? amongFiles : []),
    { id: "theme", label: "Light or dark", keys: ["d"], run: switchTheme },
    { id: "show-help", label: "List the keys", keys: ["?"], run: showHelp },
  ];
}

function switchTheme() {
  document.documentElement.classList.toggle("other-theme");
  repaint();
}

function repaint() {
  forgetColours();
  recordingScreen?.drawAll();
}
