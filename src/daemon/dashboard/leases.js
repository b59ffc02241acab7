// Who runs what, and what it strands.

/** @type {Page} */
export const leasesPage = {
  path: "leases",
  title: "Leases",
  panels: [],
};
