-- CreateTable
CREATE TABLE "Recurrence" (
    "id" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "dueAt" TIMESTAMPTZ(3),
    "state" JSON NOT NULL,

    CONSTRAINT "Recurrence_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Recurrence_dueAt_idx" ON "Recurrence"("dueAt");
