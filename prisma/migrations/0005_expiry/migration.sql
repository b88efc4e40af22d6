-- CreateTable
CREATE TABLE "Expiry" (
    "runId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,

    CONSTRAINT "Expiry_pkey" PRIMARY KEY ("runId","kind")
);
