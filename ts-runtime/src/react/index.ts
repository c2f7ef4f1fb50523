/** `@trax-sm/runtime/react`: the hook, which is a thin layer on the controller. */

import { useEffect, useMemo, useSyncExternalStore } from "react";
import { controllerOver } from "../client/controller.js";
import type { ControllerOptions, Flow } from "../client/view.js";
import type { Machine } from "../engine/machine.js";
import type { Spec } from "../engine/spec.js";

export { formValidator } from "../client/forms.js";
export type { Flow };

/**
 * Runs a flow, and renders again whenever it changes. With `url` and `id` it is a stored draft.
 *
 * Another `machine`, `url`, `id` or `ownerTag` starts a new flow. `headers`, `fetch`, `credentials`
 * and `autosave` may change with any render.
 */
export function useMachine<S extends Spec>(
  machine: Machine<S>,
  options?: ControllerOptions<NoInfer<S>>,
): Flow<S>;
export function useMachine(machine: Machine, options: ControllerOptions = {}): Flow {
  const ownerTag = options.url === undefined ? undefined : options.ownerTag;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the other options are read through `latest`
  const { latest, controller } = useMemo(() => {
    // Each controller has its own `latest`, so one that is still sending keeps its own options.
    const latest = { options };
    return { latest, controller: controllerOver(machine, () => latest.options) };
  }, [machine, options.url, options.id, ownerTag]);
  useEffect(() => {
    latest.options = options;
  });
  return useSyncExternalStore(controller.subscribe, controller.current, controller.current);
}
