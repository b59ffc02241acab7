// What a page is. Each has a row in pages.js, and the address #/PATH?QUERY.
//
// A page keeps no state and fetches nothing: what the reader chose is in the query (controls.js
// writes it), and each panel names a route and draws its answer as new nodes. The rest is done for
// every panel alike. sources.js polls the routes of the page in view. panel.js marks old figures,
// and shows a refusal in their place. patch.js changes only the nodes that differ, so give rows that
// come and go a key with `keyed`, and listen with `onclick` and its like, not `addEventListener`.

/** False leaves a child out. */
type Child = Node | string | false;

interface Page {
  path: string;
  title: string;
  /** Whether the menu has it, which by default it does. Its address works either way. */
  listed?: (health: Health | undefined) => boolean;
  panels: Panel[];
}

interface Panel<Answer = any> {
  /** Of its element. */
  id: string;
  title: string;
  /** Beside the title, also while there is no answer. */
  controls?: (query: URLSearchParams) => Child[];
  /** Such as "v1/leases". With none, or false, the answer is undefined. */
  source?: (query: URLSearchParams) => string | false;
  /** For a report that is costly: it is asked for seldom, and may take long. */
  slow?: boolean;
  /** What the panel would show, if its route answers 404. The daemon adds what to turn on. */
  hint?: string;
  /** Why even a new answer has old figures, if it does. */
  stale?: (answer: Answer) => string | undefined;
  /**
   * For a list that grows at its top, in an element of the class "rows". If the latest answer would
   * move rows that are in use, it waits behind a button, whose title this gives.
   */
  news?: (shown: Answer, latest: Answer) => string | false;
  /** With no children and no controls, the panel is hidden. */
  draw: (answer: Answer, query: URLSearchParams) => Child[];
}
