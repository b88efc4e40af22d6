import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export interface ListenAddress {
  port: number;
  host: string;
}

/** Listens for a moment, and returns the port that it got: for port 0, a free one. */
export async function tryPort({ port, host }: ListenAddress): Promise<number> {
  const server = createServer().listen(port, host);
  await once(server, "listening");
  const address = server.address() as AddressInfo;
  await once(server.close(), "close");
  return address.port;
}
