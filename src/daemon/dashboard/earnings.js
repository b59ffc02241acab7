// What the leases paid, and the GPU time that nobody leased.

import {download, withQuery} from "./api.js";
import {choice, chosen, field} from "./controls.js";
import {caption, element, empty, having, notes, tile} from "./dom.js";
import {byModel, byMonth, byOwner, monthName} from "./earnings_tables.js";
import {count, dollars, money, number, sentence} from "./format.js";
import {redraw} from "./route.js";

// A report covers no more.
const MOST_MONTHS = 120;

/**
 * The latest download. It is shown only while the question is the same.
 * @type {{path: string, awaited?: boolean, problem?: string} | undefined}
 */
let saving;

/**
 * @param {string} word Before each month's name.
 * @param {string} byDefault
 */
function monthChoices(word, byDefault) {
  const now = new Date();
  const months = Array.from({length: MOST_MONTHS}, (_, back) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)).toISOString().slice(0, 7));
  return [["", byDefault], ...months.map((month) => [month, `${word} ${monthName(month)}`])];
}

const firstMonths = () => monthChoices("From", "12 months");
const lastMonths = () => monthChoices("To", "To now");

/** @param {URLSearchParams} query */
function question(query) {
  return {from: chosen(query, "from", firstMonths()), to: chosen(query, "to", lastMonths()),
    owner: query.get("owner")};
}

/** @param {URLSearchParams} query */
function csvControls(query) {
  const asked = question(query);
  const path = withQuery("v1/earnings", {...asked, format: "csv"});
  const name = ["earnings", asked.from && `from-${asked.from}`, asked.to && `to-${asked.to}`];
  const {awaited = false, problem = ""} = saving?.path === path ? saving : {};
  const button = having({id: "csv", type: "button"},
    element("button", "", awaited ? "Preparing…" : "Download CSV"));
  button.onclick = async () => {
    if (awaited) return;
    saving = {path, awaited: true};
    redraw();
    saving = await download(path, `${name.filter(Boolean).join("-")}.csv`).then(() => undefined,
      ({status, message}) => (status === 401 ?
        undefined : {path, problem: `The CSV was not saved. ${sentence(message)}`}));
    redraw();
  };
  return [button, having({role: "alert"}, element("p", "bad small whole-line", problem))];
}

/** @param {Earnings} report */
function earningsTiles({total, months, gpu_time: time, owner_count: owners}) {
  const title = months.length === 1 ? `Earned in ${monthName(months[0].month)}` : "Earned";
  return element("div", "tiles",
    tile(title, money(total.usd, total.estimated), caption(total.estimated ?
      `${dollars(total.estimated_usd)} of it is estimated (~)` : "None of it is estimated")),
    tile("Leases", number(total.leases), caption(`of ${count(owners, "owner")}`)),
    time !== undefined && tile("GPU time leased", `${number(time.leased_gpu_hours)} h`,
      caption(`of ${number(time.installed_gpu_hours)} h`),
      time.own_gpu_hours > 0 && caption(`Your own pods took ${number(time.own_gpu_hours)} h`)),
    time !== undefined && tile("GPU time idle", `${time.idle_percent}%`,
      caption(`${number(time.idle_gpu_hours)} h`), time.out_of_service_gpu_hours > 0 &&
        caption(`${number(time.out_of_service_gpu_hours)} h of it out of service`)));
}

/** @type {Panel<Earnings>} */
const earningsPanel = {
  id: "earnings",
  title: "Earnings",
  controls: (query) => [
    choice(query, "from", "First month", firstMonths()),
    choice(query, "to", "Last month", lastMonths()),
    field(query, "owner", "Owner's address"),
    ...csvControls(query),
  ],
  source: (query) => withQuery("v1/earnings", question(query)),
  slow: true,
  draw: (report) => report.total.leases === 0 && report.gpu_time === undefined ?
    [empty("Nothing was earned in these months."), notes(report.notes)] :
    [earningsTiles(report), notes(report.notes), byMonth(report), byModel(report), byOwner(report)],
};

/** @type {Page} */
export const earningsPage = {path: "earnings", title: "Earnings", panels: [earningsPanel]};
