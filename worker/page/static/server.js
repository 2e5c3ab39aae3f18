// Requests to the API. Paths are relative, so the page also works below a proxy's prefix.

import { $ } from "./dom.js";

export async function request(path) {
  const response = await fetch(path.replace(/^\//, "")).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  throw new Error(said.error ?? `The server answered ${response.status}.`);
}

export const get = async (path) => (await request(path)).json();

/** Wraps an action, so that its failure is shown until it next succeeds or another begins. */
export function telling(action, { quiet = false } = {}) {
  return async (...given) => {
    const trouble = $("trouble");
    if (!quiet) trouble.hidden = true;
    try {
      await action(...given);
      if (trouble.cause === action) trouble.hidden = true;
    } catch (error) {
      Object.assign(trouble, { textContent: error.message, hidden: false, cause: action });
    }
  };
}

/** A `get` whose answer never comes if a later one was asked for meanwhile. */
export function latestOnly() {
  let asked = 0;
  return async (path) => {
    const turn = ++asked;
    const answer = await (path && get(path));
    return turn === asked ? answer : new Promise(() => {});
  };
}
