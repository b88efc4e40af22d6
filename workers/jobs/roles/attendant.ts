import { changeAttendance } from "@/server/attended/change-attendance";
import { attendedStream } from "@/server/attended/read-attendance";
import type { ReplyTurn, Turn } from "@/server/core/agents/turn";
import type { AttendedEvent, OpenWork } from "@/server/core/attended/attendance";
import { readEvents } from "@/server/platform/log/read-events";
import { reveal } from "@/server/platform/log/redact";
import { waitFor } from "@/server/platform/log/wait-for";
import type { AttendedAgent } from "@/workers/agent/session";
import type { AnyJob } from "@/workers/runtime/leased-job";

type AttendantOptions = Pick<OpenWork, "promptId" | "role" | "thread" | "issue"> &
  Pick<AttendedAgent, "record"> & { betweenSteps?: () => Promise<void> };

function isAnswered({ parts }: ReplyTurn, turns: readonly Turn[]): boolean {
  return parts.some(
    (part) => part.type === "call" && turns.some((turn) => turn.kind === "result" && turn.callId === part.id),
  );
}

/** Holds the job's work open for a person's own agent, and passes on the calls that it sends. */
export function openAttendant(job: AnyJob, { record, betweenSteps, ...place }: AttendantOptions): AttendedAgent {
  const { owner, key, token, signal } = job;
  const stream = attendedStream(owner.id);
  let after = 0;
  return {
    record,
    async open(tools) {
      const data = { ...place, key, token, tools };
      await changeAttendance(owner.id, (): AttendedEvent[] => [{ type: "attended.opened", data }]);
    },
    async nextReply(turns) {
      await betweenSteps?.();
      return waitFor({ stream, signal }, async () => {
        for (;;) {
          const [sent] = await readEvents({ stream, after, thread: job.work.id, limit: 1 });
          if (!sent) return undefined;
          after = sent.seq;
          // An earlier worker may have carried this call out.
          const { turn } = sent.data as { turn: ReplyTurn };
          if (isAnswered(turn, turns)) continue;
          // Brings the job's view of the run, and so people's messages, up to date after the wait.
          await job.record([]);
          return reveal(turn, stream);
        }
      });
    },
  };
}
