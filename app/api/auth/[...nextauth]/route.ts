import type { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { refusePost } from "@/server/platform/auth/refuse-post";
import { authOptions } from "@/server/team/auth-options";

export async function GET(
  request: NextRequest,
  context: { params: Promise<{ nextauth: string[] }> },
): Promise<Response> {
  return refusePost({ request, maxBytes: 64_000 }) ?? NextAuth(request, context, await authOptions(request.headers));
}

export const POST = GET;
