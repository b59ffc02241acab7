// In observe mode, what enforcing would have done.

/** @type {Page} */
export const observePage = {
  path: "observe",
  title: "Safe to enforce?",
  listed: (health) => health?.mode === "observe",
  panels: [],
};
