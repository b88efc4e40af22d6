import type { Contract } from "@/server/core/run/plan/contract";

/** One issue of the sample brief, and what the scripted agents say about it. */
export interface Chapter extends Pick<Contract, "key" | "title" | "objective" | "dependsOn"> {
  /** Each with the test that shows it, and the reviewer's reason. */
  criteria: [text: string, test: string, evidence: string][];
  reads: string;
  /** The coder's words as it starts, as it writes, and as it submits. */
  says: [string, string, string];
}

export const CHAPTERS: Chapter[] = [
  {
    key: "rounding",
    title: "Percentages and shares in whole cents",
    objective:
      "Add `percentOf` and `allocate` to `src/money.js`. Discounts and tax both need them, so they come first.",
    dependsOn: [],
    criteria: [
      ["`percentOf` rounds half a cent up", "rounds half a cent up", "It multiplies first, and rounds once."],
      [
        "`allocate` splits an amount by weight, and the shares add up to it",
        "allocates without losing a cent",
        "The shares are differences of one running total, so they cannot drift.",
      ],
    ],
    reads: "src/money.js",
    says: [
      "I'll read how amounts are handled today, so that the new helpers match.",
      "Everything is in whole cents. Rounding each share on its own can lose a cent: 100 in three parts would give 33, 33 and 33. I'll round the **running total** instead and take differences, which always add up.",
      "Added `percentOf` and `allocate`, with a test for each.",
    ],
  },
  {
    key: "due-dates",
    title: "Due dates from payment terms",
    objective: "Add `dueDate(issued, terms)` for terms of the form `net N`. Dates are ISO strings, without a time.",
    dependsOn: [],
    criteria: [
      [
        "`net 30` falls due 30 days after the date of issue",
        "adds the days of the terms",
        "The days are read from the terms and added to the date.",
      ],
      [
        "A date on a weekend moves to the next Monday",
        "moves a weekend to the Monday",
        "`DAYS_TO_MONDAY` covers Saturday and Sunday.",
      ],
    ],
    reads: "test/basics.js",
    says: [
      "This needs nothing from the other issues. I'll look at the existing tests for their style.",
      "The trap with dates is the time zone. I'll keep to the UTC methods throughout, so that a clock change cannot move a due date, and refuse terms that I don't recognise rather than guess.",
      "Added `dueDate`, which works in UTC and skips weekends.",
    ],
  },
  {
    key: "discounts",
    title: "A discount spread over the lines",
    objective: "Add `discount(lines, percent)`, which returns the lines with their share of the discount taken off.",
    dependsOn: ["rounding"],
    criteria: [
      [
        "The lines' shares add up to the discount on the whole",
        "spreads a discount over the lines",
        "It rounds the whole once, then uses `allocate`.",
      ],
      [
        "A percentage outside 0 to 100 is refused",
        "refuses a discount over 100 percent",
        "The guard also refuses `NaN`.",
      ],
    ],
    reads: "src/money.js",
    says: [
      "The rounding helpers should already be in my workspace. I'll check their signatures.",
      "`allocate` does the hard part. I'll work out the discount on the whole invoice once, then spread it by each line's amount, and return new lines rather than change the caller's.",
      "Added `discount`, built on `allocate`.",
    ],
  },
  {
    key: "tax",
    title: "Tax by rate",
    objective: "Let a line carry a `taxRate`, and add `taxByRate(lines)`. What `line()` returns today must not change.",
    dependsOn: ["rounding"],
    criteria: [
      [
        "Tax is rounded once for each rate, not for each line",
        "rounds tax once for each rate",
        "Amounts are summed by rate before `percentOf`.",
      ],
      [
        "A line without a rate is not taxed",
        "leaves a line without a rate untaxed",
        "Lines without a rate are filtered out.",
      ],
    ],
    reads: "src/line.js",
    says: [
      "A line has to carry its rate, so I'll start with `line()`.",
      "I'll pass `taxRate` through `line()` and group by it. Two rolls at 10 cents and 5% owe one cent together but two if each is rounded alone, which makes a good test.",
      "Lines carry a `taxRate`, and `taxByRate` sums them. All tests pass.",
    ],
  },
  {
    key: "totals",
    title: "An invoice's totals",
    objective: "Add `totals(invoice)`, which gives the subtotal, the discount, the taxes and the total.",
    dependsOn: ["discounts", "tax"],
    criteria: [
      [
        "Tax is worked out after the discount",
        "taxes what is left after the discount",
        "`taxByRate` gets the discounted lines.",
      ],
      [
        "Subtotal, less discount, plus tax is the total",
        "the parts add up to the total",
        "All three come from the same lines.",
      ],
    ],
    reads: "src/tax.js",
    says: [
      "This joins discounts and tax. I'll see what shape the tax comes in.",
      "Order matters here: the discount comes off each line first, and tax is worked out on what is left. Since the discount is already spread over the lines, mixed rates need no special case.",
      "Added `totals`, which discounts first and taxes after.",
    ],
  },
  {
    key: "print",
    title: "A plain-text invoice",
    objective:
      "Add `print(invoice)`: a row for each line, then discount, taxes, total and the due date, 40 columns wide.",
    dependsOn: ["totals", "due-dates"],
    criteria: [
      [
        "Each line, the discount, each tax and the total has a row",
        "prints lines, discount, tax and total",
        "`print` builds the rows in that order.",
      ],
      ["The last row gives the due date", "ends with the due date", "It comes from `dueDate`."],
    ],
    reads: "src/totals.js",
    says: [
      "All the figures exist by now, so this is only layout. I'll check what `totals` returns.",
      "One helper can make every row: the label padded on the left, the amount aligned on the right. The discount row is left out when there is none.",
      "Added `print`, which lays an invoice out in 40 columns.",
    ],
  },
];

/** What the coder does when an issue comes back: after a red gate, and if a person sends the S3 back. */
export const FIXES: Record<string, { path: string; oldText: string; newText: string; says: [string, string] }> = {
  tax: {
    path: "src/line.js",
    oldText: "quantity, taxRate };",
    newText: "quantity, ...(taxRate && { taxRate }) };",
    says: [
      "I ran only my own test file, and missed this: every line now has a `taxRate` key, even when it is `undefined`, which changes what existing callers get. The old test is right, so I'll fix the code and add the key only when there is a rate.",
      "`line()` adds `taxRate` only when one is given. This time I ran the whole suite.",
    ],
  },
  print: {
    path: "src/print.js",
    oldText: "label.padEnd(28)",
    newText: "label.slice(0, 27).padEnd(28)",
    says: [
      "A long label pushes its amount out of the column. I'll cut labels to fit.",
      "Labels are cut to 27 characters, so amounts stay in their column.",
    ],
  },
};

/** The reviewer's findings on first attempts, and how the verifier tries each. */
export const FINDINGS = {
  "due-dates": {
    finding: {
      severity: "S2",
      file: "src/due-date.js",
      line: 9,
      summary: "Adding days across a change to summer time may put the due date a day early.",
    },
    command: `TZ=America/New_York node -e 'import("./src/due-date.js").then((m) => console.log(m.dueDate("2025-03-04", "net 7")))'`,
    verdict: {
      confirmed: false,
      evidence:
        "Under `TZ=America/New_York`, `net 7` from 2025-03-04 crosses the change and gives 2025-03-11, which is right. Only UTC methods are used.",
    },
  },
  print: {
    finding: {
      severity: "S3",
      file: "src/print.js",
      line: 6,
      summary: "A label longer than 28 characters pushes its amount out of the column.",
    },
    command: `node -e 'import("./src/print.js").then((m) => console.log(m.print({ lines: [{ item: "Millstone, dressed and delivered", quantity: 1, amount: 900 }], issued: "2025-03-04", terms: "net 7" })))'`,
    verdict: {
      confirmed: true,
      evidence:
        'With the item "Millstone, dressed and delivered" the row is 48 columns wide. The figures are still right.',
    },
  },
};
