-- CreateTable
CREATE TABLE "ProjectCheck" (
    "projectId" TEXT NOT NULL,
    "checkId" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "progress" JSON,
    "output" TEXT NOT NULL,
    "result" JSON,
    "resultAt" TIMESTAMPTZ(3),

    CONSTRAINT "ProjectCheck_pkey" PRIMARY KEY ("projectId")
);
