import { pool } from "@/server/platform/db/pool";
import { dropUnlinkedAttachments } from "./expire-attachments";

/** Rows that are no part of the record, and that nothing will read again or that can be computed again. */
export async function dropStaleRows(): Promise<void> {
  await pool().query(
    `DELETE FROM "Pass" WHERE "createdAt" < now() - interval '30 days';
     DELETE FROM "Login" WHERE "expiresAt" < now();
     DELETE FROM "AccessLink" WHERE "expiresAt" < now();
     -- Longer than a forge keeps a webhook to send again.
     DELETE FROM "ForgeDelivery" WHERE at < now() - interval '14 days';
     DELETE FROM "PreviewPacket" WHERE "sentAt" < now() - interval '30 minutes';
     DELETE FROM "Delivery" d WHERE NOT EXISTS (
       SELECT FROM "InboxItem" i WHERE (i."runId", i.key, i.at) = (d."runId", d.key, d."itemAt"))`,
  );
  await dropUnlinkedAttachments();
}
