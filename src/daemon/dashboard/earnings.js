// What the leases paid.

/** @type {Page} */
export const earningsPage = {
  path: "earnings",
  title: "Earnings",
  panels: [],
};
