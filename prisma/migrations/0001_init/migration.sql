-- CreateEnum
CREATE TYPE "ChannelKind" AS ENUM ('webhook', 'slack');

-- CreateEnum
CREATE TYPE "Role" AS ENUM ('viewer', 'member', 'maintainer', 'admin', 'owner');

-- CreateEnum
CREATE TYPE "LinkPurpose" AS ENUM ('owner', 'invitation', 'reset');

-- CreateTable
CREATE TABLE "ForgeLink" (
    "runId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "issue" INTEGER,
    "labelling" TEXT,
    "endedAt" TIMESTAMPTZ(3),
    "finished" BOOLEAN NOT NULL,

    CONSTRAINT "ForgeLink_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "ForgeWatch" (
    "projectId" TEXT NOT NULL,
    "readAt" TIMESTAMPTZ(3),
    "webhookAt" TIMESTAMPTZ(3),
    "retryAt" TIMESTAMPTZ(3),
    "error" TEXT,

    CONSTRAINT "ForgeWatch_pkey" PRIMARY KEY ("projectId")
);

-- CreateTable
CREATE TABLE "ForgeDelivery" (
    "projectId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "issue" INTEGER,
    "sender" TEXT,
    "brief" TEXT,

    CONSTRAINT "ForgeDelivery_pkey" PRIMARY KEY ("projectId","id")
);

-- CreateTable
CREATE TABLE "Agent" (
    "name" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "archived" BOOLEAN NOT NULL,

    CONSTRAINT "Agent_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "AgentVersion" (
    "name" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "version" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "restores" INTEGER,
    "byName" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "AgentVersion_pkey" PRIMARY KEY ("name","number")
);

-- CreateTable
CREATE TABLE "Casting" (
    "projectId" TEXT NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Casting_pkey" PRIMARY KEY ("projectId")
);

-- CreateTable
CREATE TABLE "Article" (
    "projectId" TEXT NOT NULL,
    "slug" TEXT NOT NULL,
    "removed" BOOLEAN NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Article_pkey" PRIMARY KEY ("projectId","slug")
);

-- CreateTable
CREATE TABLE "Lesson" (
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Lesson_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LessonUse" (
    "lessonId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "work" TEXT NOT NULL,

    CONSTRAINT "LessonUse_pkey" PRIMARY KEY ("lessonId","runId","work")
);

-- CreateTable
CREATE TABLE "Mistake" (
    "runId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "issueKey" TEXT,
    "summary" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "read" BOOLEAN NOT NULL,
    "lessonIds" TEXT[],
    "repeats" TEXT[],
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Mistake_pkey" PRIMARY KEY ("runId","id")
);

-- CreateTable
CREATE TABLE "Scribing" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "topic" TEXT NOT NULL,
    "ended" BOOLEAN NOT NULL,
    "problem" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Scribing_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Comparison" (
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Comparison_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Stream" (
    "id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,

    CONSTRAINT "Stream_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "stream" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "version" SMALLINT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actorId" TEXT,
    "actorName" TEXT,
    "thread" TEXT,
    "data" JSON NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("stream","seq")
);

-- CreateTable
CREATE TABLE "Blob" (
    "hash" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Blob_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "Bundle" (
    "projectId" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "requires" TEXT[],
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Bundle_pkey" PRIMARY KEY ("projectId","commit")
);

-- CreateTable
CREATE TABLE "Redaction" (
    "stream" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "Redaction_pkey" PRIMARY KEY ("stream","id")
);

-- CreateTable
CREATE TABLE "Pass" (
    "projectId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" JSON NOT NULL,
    "stream" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Pass_pkey" PRIMARY KEY ("projectId","key")
);

-- CreateTable
CREATE TABLE "Worker" (
    "id" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "pid" INTEGER NOT NULL,
    "version" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "cpuPercent" DOUBLE PRECISION NOT NULL,
    "rssBytes" DOUBLE PRECISION NOT NULL,
    "gateSlots" INTEGER NOT NULL,
    "holding" TEXT[],

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Channel" (
    "id" TEXT NOT NULL,
    "kind" "ChannelKind" NOT NULL,
    "name" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "projectId" TEXT,
    "instanceUrl" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "lastSentAt" TIMESTAMPTZ(3),
    "lastError" TEXT,

    CONSTRAINT "Channel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "channelId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "itemAt" TIMESTAMPTZ(3) NOT NULL,
    "tries" INTEGER NOT NULL,
    "dueAt" TIMESTAMPTZ(3),

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("channelId","runId","key","itemAt")
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL,
    "value" JSON NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Project" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "settings" JSON NOT NULL,
    "archived" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Act" (
    "stream" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actorId" TEXT NOT NULL,
    "actorName" TEXT NOT NULL,
    "projectId" TEXT,
    "runId" TEXT,

    CONSTRAINT "Act_pkey" PRIMARY KEY ("stream","seq")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "filedById" TEXT NOT NULL,
    "filedByName" TEXT NOT NULL,
    "filedAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,
    "readyAt" TIMESTAMPTZ(3),
    "endedAt" TIMESTAMPTZ(3),
    "issuesTotal" INTEGER NOT NULL,
    "issuesMerged" INTEGER NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "costUsd" DOUBLE PRECISION,
    "state" JSON NOT NULL,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Brief" (
    "runId" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "Brief_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "Plan" (
    "runId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("runId","version")
);

-- CreateTable
CREATE TABLE "Issue" (
    "runId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "costUsd" DOUBLE PRECISION,
    "filedAt" TIMESTAMPTZ(3) NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Issue_pkey" PRIMARY KEY ("runId","key")
);

-- CreateTable
CREATE TABLE "Failure" (
    "runId" TEXT NOT NULL,
    "issueKey" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "projectId" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "counted" BOOLEAN NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Failure_pkey" PRIMARY KEY ("runId","seq")
);

-- CreateTable
CREATE TABLE "Finding" (
    "runId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "severity" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "rule" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "Finding_pkey" PRIMARY KEY ("runId","id")
);

-- CreateTable
CREATE TABLE "Opinion" (
    "runId" TEXT NOT NULL,
    "findingId" TEXT NOT NULL,
    "judge" TEXT NOT NULL,
    "verdict" TEXT,
    "verifier" TEXT,

    CONSTRAINT "Opinion_pkey" PRIMARY KEY ("runId","findingId","judge")
);

-- CreateTable
CREATE TABLE "Validation" (
    "runId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "issueKey" TEXT,
    "attempt" INTEGER,
    "train" INTEGER,
    "state" JSON NOT NULL,

    CONSTRAINT "Validation_pkey" PRIMARY KEY ("runId","number")
);

-- CreateTable
CREATE TABLE "Work" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "role" TEXT,
    "issueKey" TEXT,
    "attempt" INTEGER,
    "thread" TEXT,
    "status" TEXT NOT NULL,
    "worker" TEXT,
    "model" TEXT,
    "note" TEXT,
    "requestedAt" TIMESTAMPTZ(3) NOT NULL,
    "startedAt" TIMESTAMPTZ(3),
    "endedAt" TIMESTAMPTZ(3),
    "dueAt" TIMESTAMPTZ(3) NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "costUsd" DOUBLE PRECISION,

    CONSTRAINT "Work_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ModelCall" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "issueKey" TEXT,
    "role" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "open" BOOLEAN NOT NULL,
    "estimated" BOOLEAN NOT NULL,
    "inputTokens" INTEGER NOT NULL,
    "cacheReadTokens" INTEGER NOT NULL,
    "cacheWriteTokens" INTEGER NOT NULL,
    "outputTokens" INTEGER NOT NULL,
    "tokens" INTEGER NOT NULL,
    "costUsd" DOUBLE PRECISION,

    CONSTRAINT "ModelCall_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Spending" (
    "runId" TEXT NOT NULL,
    "issueKey" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "day" DATE NOT NULL,
    "projectId" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "unpricedCalls" INTEGER NOT NULL,
    "inputTokens" DOUBLE PRECISION NOT NULL,
    "outputTokens" DOUBLE PRECISION NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "usd" DECIMAL(18,8) NOT NULL,

    CONSTRAINT "Spending_pkey" PRIMARY KEY ("runId","issueKey","role","model","day")
);

-- CreateTable
CREATE TABLE "InboxItem" (
    "runId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "issueKey" TEXT,
    "subject" TEXT,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "assigneeId" TEXT,
    "assigneeName" TEXT,

    CONSTRAINT "InboxItem_pkey" PRIMARY KEY ("runId","key")
);

-- CreateTable
CREATE TABLE "secrets" (
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "secrets_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "passwordHash" TEXT,
    "allProjects" BOOLEAN NOT NULL DEFAULT true,
    "projectIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "disabledAt" TIMESTAMP(3),
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Login" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "method" TEXT NOT NULL,
    "userAgent" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Login_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lastUsedAt" TIMESTAMP(3),
    "expiresAt" TIMESTAMP(3),

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Identity" (
    "issuer" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "Identity_pkey" PRIMARY KEY ("issuer","subject")
);

-- CreateTable
CREATE TABLE "AccessLink" (
    "id" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "purpose" "LinkPurpose" NOT NULL,
    "email" TEXT,
    "role" "Role" NOT NULL,
    "allProjects" BOOLEAN NOT NULL DEFAULT true,
    "projectIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "createdById" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "AccessLink_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RateLimit" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resetsAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "RateLimit_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE INDEX "ForgeLink_projectId_finished_idx" ON "ForgeLink"("projectId", "finished");

-- CreateIndex
CREATE INDEX "ForgeLink_projectId_issue_idx" ON "ForgeLink"("projectId", "issue");

-- CreateIndex
CREATE INDEX "ForgeDelivery_projectId_issue_idx" ON "ForgeDelivery"("projectId", "issue");

-- CreateIndex
CREATE INDEX "ForgeDelivery_at_idx" ON "ForgeDelivery"("at");

-- CreateIndex
CREATE INDEX "Lesson_projectId_status_idx" ON "Lesson"("projectId", "status");

-- CreateIndex
CREATE INDEX "Mistake_at_idx" ON "Mistake"("at");

-- CreateIndex
CREATE INDEX "Mistake_projectId_idx" ON "Mistake"("projectId");

-- CreateIndex
CREATE INDEX "Scribing_runId_idx" ON "Scribing"("runId");

-- CreateIndex
CREATE INDEX "Scribing_projectId_topic_idx" ON "Scribing"("projectId", "topic");

-- CreateIndex
CREATE INDEX "Event_stream_thread_seq_idx" ON "Event"("stream", "thread", "seq");

-- CreateIndex
CREATE UNIQUE INDEX "Project_origin_key" ON "Project"("origin");

-- CreateIndex
CREATE INDEX "Act_at_idx" ON "Act"("at");

-- CreateIndex
CREATE INDEX "Act_projectId_at_idx" ON "Act"("projectId", "at");

-- CreateIndex
CREATE INDEX "Run_projectId_filedAt_idx" ON "Run"("projectId", "filedAt");

-- CreateIndex
CREATE INDEX "Run_status_idx" ON "Run"("status");

-- CreateIndex
CREATE INDEX "Run_filedAt_idx" ON "Run"("filedAt");

-- CreateIndex
CREATE INDEX "Issue_projectId_filedAt_idx" ON "Issue"("projectId", "filedAt");

-- CreateIndex
CREATE INDEX "Issue_status_filedAt_idx" ON "Issue"("status", "filedAt");

-- CreateIndex
CREATE INDEX "Issue_filedAt_idx" ON "Issue"("filedAt");

-- CreateIndex
CREATE INDEX "Failure_at_idx" ON "Failure"("at");

-- CreateIndex
CREATE INDEX "Finding_at_idx" ON "Finding"("at");

-- CreateIndex
CREATE INDEX "Validation_runId_issueKey_idx" ON "Validation"("runId", "issueKey");

-- CreateIndex
CREATE INDEX "Work_runId_requestedAt_idx" ON "Work"("runId", "requestedAt");

-- CreateIndex
CREATE INDEX "Work_status_idx" ON "Work"("status");

-- CreateIndex
CREATE INDEX "ModelCall_provider_open_idx" ON "ModelCall"("provider", "open");

-- CreateIndex
CREATE INDEX "ModelCall_provider_at_idx" ON "ModelCall"("provider", "at");

-- CreateIndex
CREATE INDEX "ModelCall_projectId_at_idx" ON "ModelCall"("projectId", "at");

-- CreateIndex
CREATE INDEX "Spending_day_idx" ON "Spending"("day");

-- CreateIndex
CREATE INDEX "Spending_projectId_day_idx" ON "Spending"("projectId", "day");

-- CreateIndex
CREATE INDEX "InboxItem_at_idx" ON "InboxItem"("at");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE INDEX "Login_userId_idx" ON "Login"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_tokenHash_key" ON "ApiToken"("tokenHash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE INDEX "Identity_userId_idx" ON "Identity"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "AccessLink_tokenHash_key" ON "AccessLink"("tokenHash");

-- CreateIndex
CREATE INDEX "RateLimit_resetsAt_idx" ON "RateLimit"("resetsAt");

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_channelId_fkey" FOREIGN KEY ("channelId") REFERENCES "Channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Login" ADD CONSTRAINT "Login_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Identity" ADD CONSTRAINT "Identity_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;
