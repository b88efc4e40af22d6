import type { CommandService, Service } from "@/server/core/settings/service";
import { quote } from "@/server/core/text/quote";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { failureText } from "@/workers/sandbox/setup/dependency-layer";
import { BUILT_IN, FOLDER } from "./built-in-services";

const READY_WITHIN_S = 60;

function define(service: Service, env: Record<string, string> = {}): CommandService {
  return typeof service === "string" ? { ...BUILT_IN[service], run: BUILT_IN[service].run(env) } : service;
}

/** The variables that tell commands where the services are. */
export function serviceEnv(services: Service[]): Record<string, string> {
  const variables = services.map((service) => {
    const { name, port, env } = define(service);
    const prefix = name.toUpperCase().replaceAll("-", "_");
    return { ...(port && { [`${prefix}_PORT`]: String(port), [`${prefix}_URL`]: `http://127.0.0.1:${port}` }), ...env };
  });
  return Object.fromEntries(variables.flatMap(Object.entries));
}

/** Starts each service in turn and waits until it is ready. Returns what went wrong, or null. */
export async function startServices(
  sandbox: Sandbox,
  services: Service[],
  env: Record<string, string>,
): Promise<string | null> {
  for (const { name, run, ready = "true", port } of services.map((service) => define(service, env))) {
    const log = `${FOLDER}/${name}.log`;
    const listening = port ? `(: </dev/tcp/127.0.0.1/${port} || : </dev/tcp/::1/${port}) &&` : "";
    const result = await sandbox.exec({
      command: `
        mkdir -p ${FOLDER}
        bash -c ${quote(run)} >${log} 2>&1 </dev/null &
        service=$!
        until { ${listening} bash -c ${quote(ready)}; } >/dev/null 2>&1; do
          # A service that exits with 0 may have left a daemon running.
          kill -0 $service 2>/dev/null || wait $service || { tail -n 50 ${log}; exit 1; }
          ((SECONDS < ${READY_WITHIN_S})) || { tail -n 50 ${log}; echo 'It was not ready in ${READY_WITHIN_S} s.'; exit 1; }
          sleep 0.03
        done`,
      env,
      timeoutMs: (READY_WITHIN_S + 10) * 1000,
    });
    if (result.exitCode !== 0) return `The service ${name} did not start.\n${failureText(result)}`;
  }
  return null;
}
