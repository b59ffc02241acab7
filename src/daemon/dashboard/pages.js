// Every page, in the menu's order. The first is the one that opens. See page.d.ts.

import {checkPage} from "./check.js";
import {demandPage} from "./demand.js";
import {earningsPage} from "./earnings.js";
import {leasesPage} from "./leases.js";
import {marketPage} from "./market.js";
import {nodesPage} from "./nodes.js";
import {observePage} from "./observe.js";
import {ordersPage} from "./orders.js";
import {overviewPage} from "./overview.js";
import {whyPage} from "./why.js";

/** @type {Page[]} */
export const PAGES = [
  overviewPage,
  observePage,
  ordersPage,
  whyPage,
  nodesPage,
  leasesPage,
  earningsPage,
  demandPage,
  marketPage,
  checkPage,
];
