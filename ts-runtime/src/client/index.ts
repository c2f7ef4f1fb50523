/** `@trax-sm/runtime/client`: a controller for any framework, and the bare HTTP calls. */

export { createController } from "./controller.js";
export { formValidator } from "./forms.js";
export {
  type Client,
  type ClientOptions,
  createClient,
  type Draft,
  type DraftPage,
  type DraftRejected,
  type Upload,
  type Uploaded,
} from "./http.js";
export { forgetUnsent } from "./outbox.js";
export type { Clash, Controller, ControllerOptions, Flow, Problem, Side, Status } from "./view.js";
