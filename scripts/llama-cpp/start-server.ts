import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { freePort } from "@/e2e/support/free-port";

export const WINDOW = 16_384;
export const MODEL_NAME = "local";
const START_MS = 120_000;

export interface LlamaServer {
  url: string;
  /** What the server found that its template can do. It never lets a model make calls that the template lacks. */
  template: { supports_tools: boolean; supports_parallel_tool_calls: boolean };
  stop(): Promise<unknown>;
}

/** Starts `llama-server` on loopback, with one thread. Without a template file, it uses the model's own template. */
export async function startServer(model: string, template?: string): Promise<LlamaServer> {
  const port = await freePort();
  const options = {
    "--model": model,
    "--alias": MODEL_NAME,
    "--host": "127.0.0.1",
    "--port": port,
    "--ctx-size": WINDOW,
    "--threads": 1,
    "--parallel": 1,
    // A request that is given up costs at most a batch.
    "--batch-size": 32,
    ...(template && { "--chat-template-file": template }),
  };
  const flags = ["--jinja", "--offline", "--no-warmup", ...Object.entries(options).flat().map(String)];
  const env = { PATH: process.env.PATH, OMP_NUM_THREADS: "1" };
  const child = execa("llama-server", flags, { env, extendEnv: false, reject: false, stdout: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  let ended: string | undefined;
  void child.then(({ code, stderr }) => {
    ended = code === "ENOENT" ? "It is not on the PATH." : stderr.slice(-1_000);
  });
  const stop = (): Promise<unknown> => {
    child.kill("SIGKILL");
    return child;
  };
  for (const deadline = Date.now() + START_MS; ended === undefined && Date.now() < deadline; await delay(100)) {
    const props = await fetch(`${url}/props`).catch(() => null);
    if (props?.ok) return { url, template: (await props.json()).chat_template_caps, stop };
  }
  await stop();
  throw new Error(`llama-server did not start. ${ended}`);
}
