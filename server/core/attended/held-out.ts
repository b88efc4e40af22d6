import type { Evidence } from "../evidence/evidence";
import type { Attendance, Attendant, Lease } from "./attendance";

const SEES_THE_AUTHORS_WORDS = ["planner", "plan-reviewer", "coder"];

/** For each role that judges, the roles whose work shows an agent what that judge must not know. */
const HELD_OUT_FROM: Record<string, string[]> = {
  "plan-reviewer": ["planner"],
  reviewer: SEES_THE_AUTHORS_WORDS,
  verifier: SEES_THE_AUTHORS_WORDS,
};

/** Taking work shows its prompt, so a lease counts even if nothing came of it. */
export function isHeldOut(leases: readonly Lease[], { by, context, role }: Attendant & { role: string }): boolean {
  return !leases.some(
    (lease) => lease.by.id === by.id && lease.context === context && HELD_OUT_FROM[role]?.includes(lease.role),
  );
}

function verdicts({ leases }: Attendance, heldOut: boolean): Lease[] {
  return leases.filter((lease) => {
    if (!HELD_OUT_FROM[lease.role] || lease.submitted === null) return false;
    const before = leases.filter(({ number }) => number < (lease.submitted as number));
    return isHeldOut(before, lease) === heldOut;
  });
}

export function reviewsNotHeldOut(attendance: Attendance): Lease[] {
  return verdicts(attendance, false);
}

function listOf(leases: Lease[]): string {
  const names = leases.map(({ role, issue, by, context }) => {
    const subject = issue ?? (role === "plan-reviewer" ? "the plan" : "the whole");
    return `the ${role === "verifier" ? "verification" : "review"} of ${subject} (${by.name}, context "${context}")`;
  });
  return [...new Set(names)].join("; ");
}

/** Adds what the factory could not enforce for attended agents, and which of their reviews count as held out. */
export function withAttendance(evidence: Evidence, attendance: Attendance): Evidence {
  const roles = [...new Set(attendance.leases.map(({ role }) => role))];
  if (roles.length === 0) return evidence;
  const [heldOut, own] = [verdicts(attendance, true), reviewsNotHeldOut(attendance)];
  const warning = own.length > 0 ? [`Not held out, since the same context also planned or coded: ${listOf(own)}.`] : [];
  const notChecked = [
    `A person's own agent worked as ${roles.join(", ")}, in attended mode. For that agent the factory cannot enforce a held-out reviewer, the sandbox or the meter, and the cost leaves it out. The factory ran every gate itself.`,
    ...warning,
    ...(heldOut.length > 0
      ? [`Held out, since the agent said that it came from another context: ${listOf(heldOut)}.`]
      : []),
    ...evidence.notChecked,
  ];
  return {
    ...evidence,
    notChecked,
    pointers: [...evidence.pointers, ...warning.map((text) => ({ level: "look" as const, text }))],
  };
}
