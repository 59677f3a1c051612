/** Asking the server. Addresses are relative, so each carries the page's token. */

/**
 * @param {string} question A method of `Questions` in routes.py.
 * @param {object} [query]
 * @returns {Promise<any>}
 */
export async function ask(question, query = {}) {
  const request = { method: "POST", body: JSON.stringify(query) };
  const response = await fetch(`api/${question}`, request).catch(() => {
    throw new Error("The viewer has stopped. Start it again, and open the address that it prints.");
  });
  const text = await response.text();
  if (response.ok) return JSON.parse(text, unpack);
  throw new Error(response.status === 400 ? JSON.parse(text).error : text);
}

/**
 * Wraps a task so that it runs once at a time. Calls that come meanwhile make one more run.
 * @param {() => Promise<void>} task
 * @returns {() => Promise<void>}
 */
export function oneAtATime(task) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * @param {string} _key
 * @param {any} value
 */
function unpack(_key, value) {
  if (typeof value?.float64 !== "string") return value;
  return new Float64Array(Uint8Array.fromBase64(value.float64).buffer);
}
