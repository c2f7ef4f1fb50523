/** Drafts over HTTP, and a controller that knows no framework. */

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
export type { Clash, Controller, ControllerOptions, Flow, Problem, Status } from "./view.js";
