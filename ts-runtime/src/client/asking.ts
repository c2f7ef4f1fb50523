/** The route that each of the reducer's requests goes to. */

import type { Request } from "./core/state.js";
import type { Client, Reply } from "./http.js";

export function ask(client: Client, id: string, request: Request): Promise<Reply> {
  switch (request.type) {
    case "start":
    case "load":
      return client[request.type](id);
    case "form":
      return client.keepForm(id, request.trigger, request.form, { revision: request.revision });
    case "step": {
      const { token, step } = request;
      if (step.saves) return client.save(id, { snapshot: step.saves, token });
      const { trigger, input } = step;
      return client.advance(id, { trigger, input, token, requestId: step.id });
    }
    case "decision": {
      const { token, decision } = request;
      const { kind, trigger = "", input, ids } = decision;
      if (kind === "discard") return client.discard(id, { token });
      if (kind === "step") return client.advance(id, { trigger, input, token, requestId: ids[0] });
      return client.send(id, { trigger, token, request: input, fresh: true });
    }
  }
}
