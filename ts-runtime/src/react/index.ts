/** The React hook: a thin layer on the controller. */

import { useEffect, useMemo, useSyncExternalStore } from "react";
import { controllerOver } from "../client/controller.js";
import type { ControllerOptions, Flow } from "../client/view.js";
import type { Machine } from "../engine/machine.js";
import type { Spec } from "../engine/spec.js";

export { formValidator } from "../client/forms.js";
export type { Flow };

/**
 * Runs a flow, and renders again whenever it changes. With `url` and `id` it is a stored draft.
 * Another `machine`, `url` or `id` starts afresh. `headers`, `fetch` and `autosave` may change with
 * any render.
 */
export function useMachine<S extends Spec>(
  machine: Machine<S>,
  options?: ControllerOptions<NoInfer<S>>,
): Flow<S>;
export function useMachine(machine: Machine, options: ControllerOptions = {}): Flow {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the others follow through `latest`
  const { latest, controller } = useMemo(() => {
    // Each controller has its own, so one that is still sending never gets its successor's options.
    const latest = { options };
    return { latest, controller: controllerOver(machine, () => latest.options) };
  }, [machine, options.url, options.id]);
  useEffect(() => {
    latest.options = options;
  });
  return useSyncExternalStore(controller.subscribe, controller.current, controller.current);
}
