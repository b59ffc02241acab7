// What the network's orders went for.

/** @type {Page} */
export const marketPage = {
  path: "market",
  title: "Market",
  panels: [],
};
