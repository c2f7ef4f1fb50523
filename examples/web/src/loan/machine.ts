/** The loan application's machine, and the types that its components share. */

import type { Flow } from "@trax-sm/runtime/react";
import {
  type ApplicationSpec,
  createApplicationMachine,
} from "../../../../machines/application/application.g";

export const application = createApplicationMachine();

export type LoanFlow = Flow<ApplicationSpec>;
export type Page = ApplicationSpec["pages"];
