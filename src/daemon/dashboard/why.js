// An order's story. A decision links to #/why?owner=OWNER, with dseq=DSEQ if it is known.

/** @type {Page} */
export const whyPage = {
  path: "why",
  title: "Why",
  panels: [],
};
