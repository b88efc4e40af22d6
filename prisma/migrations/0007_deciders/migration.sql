ALTER TABLE "Casting" RENAME TO "RoleAssignments";
ALTER TABLE "RoleAssignments" RENAME CONSTRAINT "Casting_pkey" TO "RoleAssignments_pkey";

ALTER TABLE "Scribing" RENAME TO "ScribeJob";
ALTER TABLE "ScribeJob" RENAME CONSTRAINT "Scribing_pkey" TO "ScribeJob_pkey";
ALTER INDEX "Scribing_runId_idx" RENAME TO "ScribeJob_runId_idx";
ALTER INDEX "Scribing_projectId_topic_idx" RENAME TO "ScribeJob_projectId_topic_idx";

DROP TABLE "Errand";

CREATE TABLE "PendingRebuild" (
    "migration" TEXT NOT NULL,

    CONSTRAINT "PendingRebuild_pkey" PRIMARY KEY ("migration")
);

-- The states in the projections have new fields, so a database that holds a log is rebuilt when it is next opened.
INSERT INTO "PendingRebuild" SELECT '0007' WHERE EXISTS (SELECT FROM "Stream");

-- Preview traffic is read once and deleted, so it is neither written to the WAL nor compressed.
CREATE UNLOGGED TABLE "PreviewPacket" (
    "recipient" TEXT NOT NULL,
    "sender" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,
    "closed" BOOLEAN NOT NULL DEFAULT false,
    "sentAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PreviewPacket_pkey" PRIMARY KEY ("recipient", "sender")
);
ALTER TABLE "PreviewPacket" ALTER COLUMN "bytes" SET STORAGE EXTERNAL;
