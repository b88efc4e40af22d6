-- CreateTable
CREATE TABLE "Fleet" (
    "id" INTEGER NOT NULL,
    "sealed" TEXT NOT NULL,
    "queue" TEXT NOT NULL,

    CONSTRAINT "Fleet_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Errand" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "payload" JSON NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "worker" TEXT,
    "declinedBy" TEXT[],
    "answer" JSON,

    CONSTRAINT "Errand_pkey" PRIMARY KEY ("id")
);
